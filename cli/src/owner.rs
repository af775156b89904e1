//! Finds the test that owns a saved failure, and has it replay the file.

use std::path::Path;
use std::process::Command;

use chartcheck::record::{Cause, Record};
use chartcheck::{Fixture, Stop};
use chartcheck_report::Summary;

use crate::Result;
use crate::cargo::{Package, Target, Workspace, cargo, output_of};

/// What replaying a saved failure showed.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Status {
    Failing,
    Passing,
    /// It no longer fits its chart.
    Stale,
    /// No test replayed it. Its own may be gone, or only left out of this build.
    Unowned,
}

pub(crate) struct Replayer<'a> {
    pub file: &'a Path,
    pub fixture: Fixture,
    /// For `cargo test`, such as `--features`.
    pub cargo_arguments: &'a [String],
    /// Whether the test's output is shown.
    pub loud: bool,
}

/// The arguments that select the target, if it is the one that a saved failure names.
fn selector<'a>(target: &'a Target, wanted: &str) -> Option<Vec<&'a str>> {
    let krate = target.name.replace('-', "_");
    let (prefix, selector) = match target.kind.first()?.as_str() {
        "test" => ("", vec!["--test", &target.name]),
        "bench" => ("", vec!["--bench", &target.name]),
        "example" => ("example-", vec!["--example", &target.name]),
        "bin" => ("src-", vec!["--bin", &target.name]),
        "custom-build" => return None,
        _ => ("src-", vec!["--lib"]),
    };
    (wanted == format!("{prefix}{krate}") || prefix == "src-" && wanted == krate)
        .then_some(selector)
}

impl Replayer<'_> {
    pub fn replay(&self) -> Result<Status> {
        let unreadable = |error| format!("cannot read {}: {error}", self.file.display());
        let file = self.file.canonicalize().map_err(unreadable)?;
        let beside = file.ancestors().find(|folder| folder.join("Cargo.toml").is_file());
        let workspace = Workspace::around(beside.unwrap_or(Path::new(".")))?;
        let packages: Vec<&Package> = match workspace.package_of(&file) {
            Some(package) if file.starts_with(package.root().join("chartcheck-regressions")) => {
                vec![package]
            }
            _ => workspace.packages.iter().collect(),
        };
        for package in packages {
            for selector in package.targets.iter().filter_map(|t| selector(t, &self.fixture.target))
            {
                let test = || {
                    let mut command = cargo();
                    command.current_dir(package.root()).arg("test").args(&selector);
                    command.args(self.cargo_arguments).arg("--");
                    command
                };
                match self.replay_in(&test, &file)? {
                    Status::Unowned => {}
                    status => return Ok(status),
                }
            }
        }
        Ok(Status::Unowned)
    }

    fn replay_in(&self, test: &dyn Fn() -> Command, file: &Path) -> Result<Status> {
        let (name, listing) = (&self.fixture.test, output_of(test().arg("--list"))?);
        let first_shard = format!("{name}_shard_1_of_");
        let mut tests = listing.lines().filter_map(|line| line.strip_suffix(": test"));
        let mut command = test();
        // A campaign that was given a name of its own may be in any test of the target.
        if let Some(own) = tests.find(|test| test == name || test.starts_with(&first_shard)) {
            command.args(["--include-ignored", "--exact", own]);
        }
        let records =
            tempfile::tempdir().map_err(|error| format!("cannot make a folder: {error}"))?;
        command.env("CHARTCHECK_REPLAY", file).env("CHARTCHECK_RECORDS", records.path());
        command.env_remove("CHARTCHECK_SUITE");
        // A crash in the test's own process would leave no record.
        if self.fixture.failure.starts_with("crashed") {
            command.env("CHARTCHECK_ISOLATE", "1");
        }
        let ran =
            if self.loud { command.status() } else { command.output().map(|output| output.status) };
        let ran = ran.map_err(|error| format!("cannot run cargo: {error}"))?;

        let summary = Summary::read([records.path()]).map_err(|error| error.to_string())?;
        let named =
            summary.charts().iter().flat_map(|chart| chart.records()).filter(|r| r.name == *name);
        let same_chart = |record: &&Record| record.chart().id == self.fixture.chart;
        let Some(record) = named.clone().find(same_chart).or(named.clone().next()) else {
            return match ran.success() {
                true => Ok(Status::Unowned),
                false => Err("the tests failed without saying what became of it".into()),
            };
        };
        // Another campaign of that name may have failed for reasons of its own.
        let leaf = file.file_name().unwrap_or_default().to_string_lossy();
        match &record.failure {
            Some(failure) => match failure.cause {
                Cause::Stale if failure.report.contains(&*leaf) => Ok(Status::Stale),
                Cause::Run if failure.report.contains(&*leaf) => Ok(Status::Failing),
                _ => Err(failure.report.clone()),
            },
            None if !same_chart(&record) || record.runs == 0 => Ok(Status::Unowned),
            None if record.stop == Stop::Replayed.to_string() => Ok(Status::Passing),
            None if record.stop == Stop::ExpectedFailure.to_string() => Ok(Status::Failing),
            None => Ok(Status::Unowned),
        }
    }
}
