//! Where the records are.

use std::path::PathBuf;

use chartcheck::record::FOLDER;
use chartcheck_report::Summary;

use crate::cargo::Workspace;
use crate::{Result, Verdict, output};

/// The workspace's folders of records, of those that exist.
fn in_target() -> Result<Vec<PathBuf>> {
    let workspace = Workspace::current()?;
    let targets = workspace.build_directory.into_iter().chain([workspace.target_directory]);
    let mut folders: Vec<_> =
        targets.map(|target| target.join(FOLDER)).filter(|f| f.exists()).collect();
    folders.dedup();
    Ok(folders)
}

/// Reads the given folders, or else those that the tests write to.
pub(crate) fn read(given: &[PathBuf]) -> Result<Summary> {
    let variable = std::env::var_os("CHARTCHECK_RECORDS")
        .filter(|value| !value.is_empty() && !value.eq_ignore_ascii_case("off"));
    let folders = match (given, variable) {
        ([_, ..], _) => given.to_vec(),
        ([], Some(folder)) => vec![folder.into()],
        ([], None) => {
            in_target().map_err(|why| format!("{why}\nName a folder of records instead."))?
        }
    };
    Summary::read(folders).map_err(|error| error.to_string())
}

pub(crate) fn clean() -> Result {
    for folder in in_target()? {
        std::fs::remove_dir_all(&folder)
            .map_err(|error| format!("cannot delete {}: {error}", folder.display()))?;
        output::say(&format!("deleted {}", folder.display()))?;
    }
    Ok(Verdict::Passed)
}
