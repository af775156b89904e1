//! Where the records are, and which chart of theirs a name means.

use std::path::PathBuf;

use chartcheck::record::FOLDER;
use chartcheck_report::{ChartSummary, Summary};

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

fn listed<'a>(charts: impl IntoIterator<Item = &'a ChartSummary>) -> String {
    let line = |chart: &ChartSummary| {
        let (path, file) = (&chart.records()[0].chart_type, &chart.outline().file);
        format!("\n  {path}, in {file} (fingerprint {})", chart.fingerprint())
    };
    charts.into_iter().map(line).collect()
}

/// The chart with this name, id, path or fingerprint, or else the only one.
pub(crate) fn chart<'a>(summary: &'a Summary, wanted: Option<&str>) -> Result<&'a ChartSummary> {
    let named = summary.charts().iter().filter(|chart| {
        let Some(wanted) = wanted else { return true };
        let suffix = format!("::{wanted}");
        let mut paths = chart.records().iter().map(|record| &record.chart_type);
        [&chart.outline().name, &chart.outline().id, chart.fingerprint()].contains(&wanted)
            || paths.any(|path| path == wanted || path.ends_with(&suffix))
    });
    let wanted = wanted.unwrap_or_default();
    match named.collect::<Vec<_>>()[..] {
        [chart] => Ok(chart),
        [] if summary.charts().is_empty() => {
            Err("nothing has been recorded. Run a test of the chart first".into())
        }
        [] => Err(format!(
            "no chart `{wanted}` has been recorded. There are:{}",
            listed(summary.charts())
        )),
        ref several => Err(format!(
            "name one chart, by its path or its fingerprint if need be:{}",
            listed(several.iter().copied())
        )),
    }
}

pub(crate) fn clean() -> Result {
    for folder in in_target()? {
        std::fs::remove_dir_all(&folder)
            .map_err(|error| format!("cannot delete {}: {error}", folder.display()))?;
        output::say(&format!("deleted {}", folder.display()))?;
    }
    Ok(Verdict::Passed)
}
