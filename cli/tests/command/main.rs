//! `cargo chartcheck`, as a user runs it.

mod drawing;
mod formats;
mod gallery;
mod merging;
mod project;
mod simulating;

use std::path::Path;
use std::process::Command;

use chartcheck::prelude::*;
use chartcheck_tests::scratch::without_settings;

const PROGRAM: &str = env!("CARGO_BIN_EXE_cargo-chartcheck");

/// How the command ended.
struct Ended {
    code: i32,
    out: String,
    err: String,
}

impl Ended {
    fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            code: output.status.code().unwrap(),
            out: text(output.stdout),
            err: text(output.stderr),
        }
    }

    #[track_caller]
    fn with(self, code: i32) -> Self {
        assert_eq!(self.code, code, "{}{}", self.out, self.err);
        self
    }
}

/// Runs the command in a folder, with the words of `line` as its arguments.
fn command(folder: &Path, line: &str) -> Ended {
    Ended::of(
        without_settings(&mut Command::new(PROGRAM)).current_dir(folder).args(line.split(' ')),
    )
}

fn agree<C: Chart>(run: &mut Run<C>) {
    while run.next().is_some() {}
}

/// A short campaign that leaves only its record, in `folder`.
fn campaign<C: Chart>(folder: &Path, name: &str) -> Campaign<C> {
    Campaign::new().name(name).seed(1).step_budget(1_000).save_failures(false).records_dir(folder)
}
