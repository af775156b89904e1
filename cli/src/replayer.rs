//! Has the test that owns a saved failure replay it, and reads the outcome from its record.

use std::path::Path;
use std::process::Command;

use chartcheck::record::{Cause, Record};
use chartcheck::{Fixture, Stop};
use chartcheck_report::Summary;

use crate::cargo::{Workspace, ran};
use crate::owner::Owner;
use crate::{Result, output};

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

impl Replayer<'_> {
    pub fn owner(&self) -> Owner<'_> {
        let Fixture { target, test, .. } = &self.fixture;
        Owner { package: None, target, test, cargo_arguments: self.cargo_arguments }
    }

    pub fn replay(&self) -> Result<Status> {
        let file = output::canonical(self.file)?;
        let beside = file.ancestors().find(|folder| folder.join("Cargo.toml").is_file());
        let workspace = Workspace::around(beside.unwrap_or(Path::new(".")))?;
        let package = workspace.package_of(&file).filter(|p| file.starts_with(p.regressions()));
        let owner = Owner { package: package.map(|package| &*package.name), ..self.owner() };
        let status = owner.find(&workspace, |test| {
            Ok(Some(self.replay_in(test, &file)?).filter(|status| *status != Status::Unowned))
        });
        Ok(status?.unwrap_or(Status::Unowned))
    }

    fn replay_in(&self, mut command: Command, file: &Path) -> Result<Status> {
        let (name, records) = (&self.fixture.test, output::scratch()?);
        command.env("CHARTCHECK_REPLAY", file).env("CHARTCHECK_RECORDS", records.path());
        // A crash in the test's own process would leave no record.
        if self.fixture.failure.starts_with("crashed") {
            command.env("CHARTCHECK_ISOLATE", "1");
        }
        let ran = ran(if self.loud {
            command.status()
        } else {
            command.output().map(|output| output.status)
        })?;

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
