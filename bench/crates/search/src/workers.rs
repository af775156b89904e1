//! Builds the workers and runs jobs on them.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::process::Command;

use trial::{Job, Outcome, Tool};

use crate::Result;

/// Settings from the environment that would override a job's.
const OVERRIDES: [&str; 4] =
    ["CHARTCHECK_SEED", "CHARTCHECK_RUNS", "CHARTCHECK_TIME", "CHARTCHECK_REPLAY"];

/// A cargo profile, with no overrides.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Profile {
    /// What `cargo test` uses.
    Dev,
    /// What `cargo test --release` uses.
    Release,
}

impl Profile {
    /// Its name in cargo.
    pub fn name(self) -> &'static str {
        if self == Self::Dev { "dev" } else { "release" }
    }
}

/// The workers of one profile.
#[derive(Debug)]
pub struct Workers {
    /// Their profile.
    pub profile: Profile,
    directory: PathBuf,
}

impl Workers {
    /// Builds the workers that `tools` need, beside the running driver.
    pub fn build(tools: &[Tool], profile: Profile) -> Result<Self> {
        // One at a time, or cargo would merge the features of their dependencies.
        for package in tools.iter().map(|tool| tool.worker()).collect::<BTreeSet<_>>() {
            let args = ["build", "--quiet", "--profile", profile.name(), "--package", package];
            if !Command::new("cargo").args(args).status()?.success() {
                return Err(format!("{package} did not build").into());
            }
        }
        let driver = std::env::current_exe()?;
        let target = driver.ancestors().nth(2).ok_or("the driver is not in a target directory")?;
        let directory = target.join(if profile == Profile::Dev { "debug" } else { "release" });
        Ok(Self { profile, directory })
    }

    /// Runs `job` in a new process. An error gives the command that repeats it.
    pub fn run(&self, job: &Job) -> Result<Outcome> {
        let (worker, job) = (self.directory.join(job.tool.worker()), serde_json::to_string(job)?);
        let mut command = Command::new(&worker);
        command.arg(&job).env("RUST_BACKTRACE", "0");
        for name in OVERRIDES {
            command.env_remove(name);
        }
        let output = command.output()?;
        if !output.status.success() {
            let message = String::from_utf8_lossy(&output.stderr);
            return Err(
                format!("{} '{job}': {}\n{message}", worker.display(), output.status).into()
            );
        }
        let text = String::from_utf8_lossy(&output.stdout);
        Ok(serde_json::from_str(text.lines().last().unwrap_or_default())?)
    }
}
