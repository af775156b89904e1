//! `show`, `replay` and `prune`.

use std::path::{Path, PathBuf};

use chartcheck::Fixture;

use crate::cargo::{Package, Workspace};
use crate::output::{self, complain, say};
use crate::replayer::{Replayer, Status};
use crate::{Result, Verdict};

#[derive(clap::Args)]
pub(crate) struct Show {
    /// A saved failure
    file: PathBuf,
}

#[derive(clap::Args)]
pub(crate) struct Replay {
    /// A saved failure
    file: PathBuf,
    /// Passed on to `cargo test`, such as `--release` or `--features NAME`
    #[arg(last = true, value_name = "CARGO ARGUMENTS")]
    cargo_arguments: Vec<String>,
}

#[derive(clap::Args)]
pub(crate) struct Prune {
    /// Delete those that are stale or pass. One that no test replayed is always kept
    #[arg(long)]
    delete: bool,
    /// Folders of saved failures [default: each package's chartcheck-regressions]
    #[arg(value_name = "DIR")]
    folders: Vec<PathBuf>,
    /// Passed on to `cargo test`, such as `--release` or `--features NAME`
    #[arg(last = true, value_name = "CARGO ARGUMENTS")]
    cargo_arguments: Vec<String>,
}

fn read(file: &Path) -> Result<Fixture> {
    Fixture::parse(&output::read(file)?)
        .map_err(|why| format!("cannot read {}: {why}", file.display()))
}

impl Show {
    pub fn run(self) -> Result {
        say(read(&self.file)?.to_string().trim_end())?;
        Ok(Verdict::Passed)
    }
}

impl Replay {
    pub fn run(self) -> Result {
        let (file, cargo_arguments) = (&*self.file, &*self.cargo_arguments);
        let replayer = Replayer { file, fixture: read(file)?, cargo_arguments, loud: true };
        let file = file.display();
        match replayer.replay()? {
            Status::Passing => say(&format!("{file} passes")).map(|()| Verdict::Passed),
            Status::Failing => say(&format!("{file} still fails")).map(|()| Verdict::Failed),
            Status::Stale => Err(format!("{file} is stale: it no longer fits its chart")),
            Status::Unowned => Err(format!(
                "no test replayed {file}. {}, or have `record` turned off",
                replayer.owner().missing()
            )),
        }
    }
}

/// Links to folders are not followed, so nothing outside the folder is ever deleted.
fn saved_in(folder: &Path, files: &mut Vec<PathBuf>) -> std::io::Result<()> {
    for entry in folder.read_dir()? {
        let entry = entry?;
        if entry.file_type()?.is_dir() {
            saved_in(&entry.path(), files)?;
        } else if entry.path().extension().is_some_and(|extension| extension == "json") {
            files.push(entry.path());
        }
    }
    Ok(())
}

impl Prune {
    fn files(&self) -> Result<Vec<PathBuf>> {
        let mut folders = self.folders.clone();
        if folders.is_empty() {
            let packages = Workspace::current()?.packages;
            folders
                .extend(packages.iter().map(Package::regressions).filter(|folder| folder.exists()));
        }
        let mut files = Vec::new();
        for folder in folders {
            saved_in(&folder, &mut files)
                .map_err(|error| format!("cannot read {}: {error}", folder.display()))?;
        }
        files.sort();
        files.dedup();
        Ok(files)
    }

    pub fn run(self) -> Result {
        let (files, here) = (self.files()?, std::env::current_dir().unwrap_or_default());
        let (mut spent, mut unjudged, cargo_arguments) = (0, 0, &*self.cargo_arguments);
        for file in &files {
            let shown = file.strip_prefix(&here).unwrap_or(file).display();
            let replay =
                |fixture| Replayer { file, fixture, cargo_arguments, loud: false }.replay();
            let status = match read(file).and_then(replay) {
                Ok(status) => status,
                Err(why) => {
                    complain("error", &format!("{shown} is kept: {why}"));
                    unjudged += 1;
                    continue;
                }
            };
            let (word, is_spent) = match status {
                Status::Failing => ("failing", false),
                Status::Unowned => ("unowned", false),
                Status::Passing => ("passing", true),
                Status::Stale => ("stale", true),
            };
            let deleted = is_spent && self.delete;
            if deleted {
                std::fs::remove_file(file)
                    .map_err(|error| format!("cannot delete {shown}: {error}"))?;
            }
            spent += usize::from(is_spent);
            say(&format!("{word:<8} {shown}{}", if deleted { " (deleted)" } else { "" }))?;
        }
        let hint = if spent > 0 && !self.delete { "; --delete deletes them" } else { "" };
        say(&format!("{spent} of {} saved failures are stale or passing{hint}", files.len()))?;
        match unjudged {
            0 => Ok(Verdict::Passed),
            _ => Err(format!("{unjudged} could not be replayed")),
        }
    }
}
