//! Runs an ignored test of this binary in a process of its own, to see what it prints.

use std::process::Command;

use chartcheck_tests::scratch::{Output, without_settings};

/// The child's package is an empty folder, so that it saves no failure in the checkout.
pub fn run(test: &str, variables: &[(&str, &str)]) -> Output {
    let package = tempfile::tempdir().unwrap();
    let mut child = Command::new(std::env::current_exe().unwrap());
    without_settings(&mut child).args([test, "--exact", "--ignored", "--nocapture"]);
    let child = child.env("CARGO_MANIFEST_DIR", package.path()).envs(variables.iter().copied());
    let output = Output::of(child);
    assert!(output.stdout.contains("running 1 test"), "no such test: {test}");
    output
}
