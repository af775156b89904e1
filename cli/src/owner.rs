//! Finds the test that a saved failure or a record names.

use std::process::Command;

use crate::Result;
use crate::cargo::{Package, Target, Workspace, cargo, output_of};

pub(crate) struct Owner<'a> {
    /// Its package's name, if that is known.
    pub package: Option<&'a str>,
    pub target: &'a str,
    /// The name of its campaign.
    pub test: &'a str,
    /// For `cargo test`, such as `--features`.
    pub cargo_arguments: &'a [String],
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

impl Owner<'_> {
    /// Gives `attempt` the command that runs the test in each target that may hold it, until it has a result.
    pub fn find<T>(
        &self,
        workspace: &Workspace,
        mut attempt: impl FnMut(Command) -> Result<Option<T>>,
    ) -> Result<Option<T>> {
        let named = |package: &&Package| self.package.is_none_or(|name| name == package.name);
        for package in workspace.packages.iter().filter(named) {
            for selector in package.targets.iter().filter_map(|t| selector(t, self.target)) {
                if let Some(result) = attempt(self.command(package, &selector)?)? {
                    return Ok(Some(result));
                }
            }
        }
        Ok(None)
    }

    fn command(&self, package: &Package, selector: &[&str]) -> Result<Command> {
        let test = || {
            let mut command = cargo();
            command.current_dir(package.root()).arg("test").args(selector);
            command.args(self.cargo_arguments).arg("--").env_remove("CHARTCHECK_SUITE");
            command
        };
        let (listing, mut command) = (output_of(test().arg("--list"))?, test());
        let first_shard = format!("{}_shard_1_of_", self.test);
        let mut tests = listing.lines().filter_map(|line| line.strip_suffix(": test"));
        // A campaign that was given a name of its own may be in any test of the target.
        if let Some(own) = tests.find(|&test| test == self.test || test.starts_with(&first_shard)) {
            command.args(["--include-ignored", "--exact", own]);
        }
        Ok(command)
    }

    /// What to say if it is not found.
    pub fn missing(&self) -> String {
        let Self { test, target, .. } = self;
        format!(
            "It belongs to `{test}` in the target `{target}`, which may have been renamed or need a feature"
        )
    }
}
