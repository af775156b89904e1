//! Whatever kind of target a failure is in, what its report offers brings it back.

use std::fs;

use chartcheck_tests::assert_says;
use chartcheck_tests::scratch::Scratch;

use crate::{labelled, offered_tests};

const COUNTER: &str = include_str!("sources/counter.rs");
const BUG: &str = "the planted bug";

fn with_counter(code: &str) -> String {
    format!("#![allow(dead_code)]\n{COUNTER}\n{code}")
}

#[test]
fn every_rerun_line_fails_again() {
    const TEST: &str = "#[model_test] fn overflows(run: &mut Run<Counter>) { overflow(run) }";
    const MAIN: &str = "fn main() { Campaign::new().check(overflow).unwrap(); }";
    const TESTS: &str = r#"
        #[model_test] #[ignore] fn slow(run: &mut Run<Counter>) { overflow(run) }
        #[test] fn by_builder() { Campaign::new().name("it's named").check(overflow).unwrap(); }
        #[model_test(runs = 1)] fn late(run: &mut Run<Counter>) {
            static RUNS: std::sync::Mutex<u32> = std::sync::Mutex::new(0);
            let mut runs = RUNS.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
            *runs += 1;
            while run.next().is_some() { assert!(*runs < 5, "the planted bug") }
        }
        #[model_test(runs = 2)] fn unmet(run: &mut Run<Counter>) {
            while run.next().is_some() { run.sometimes("the planted bug", false) }
        }"#;
    let package = Scratch::new("every-target");
    package
        .write(
            "src/lib.rs",
            &with_counter(&format!(
                "mod documented; #[cfg(test)] mod tests {{ use super::*; {TEST} }}"
            )),
        )
        .write(
            "src/documented.rs",
            &format!(
                "//! ```\n//! use {{chartcheck::prelude::*, every_target::*}};\n//! {MAIN}\n//! ```"
            ),
        )
        .write("tests/with-hyphen.rs", &with_counter(&format!("{TEST}{TESTS}")))
        .write("src/bin/the-tool.rs", &with_counter(MAIN))
        .write("src/bin/other.rs", "fn main() {}")
        .write("examples/the-demo.rs", &with_counter(MAIN));
    let first_runs = [
        "cargo test --lib",
        "cargo test --doc",
        "cargo test --test with-hyphen overflows",
        "cargo test --test with-hyphen -- --ignored",
        "cargo test --test with-hyphen by_builder -- --test-threads=1",
        "CHARTCHECK_TIME=1h cargo test --test with-hyphen late",
        "cargo test --test with-hyphen unmet",
        "cargo run --bin the-tool",
        "cargo run --example the-demo",
    ];
    let fails = |line: &str| {
        let output = package.run(line).failed();
        assert_says(&format!("{line}\n{}", output.text()), &[BUG]);
        output
    };
    for first in first_runs {
        let by_seed = labelled(&fails(first), "rerun ").remove(0);
        // `late` fails only in a fifth run, which a replay of its file is not.
        if !first.ends_with("late") {
            fails(&labelled(&fails(first), "rerun ")[0]);
        }
        _ = fs::remove_dir_all(package.path().join("chartcheck-regressions"));
        assert_eq!(labelled(&fails(&by_seed), "rerun ")[0], by_seed);
    }

    // One test's file says nothing about a namesake in another target.
    let saved = labelled(&fails("CHARTCHECK_REPLAY=off cargo run --example the-demo"), "saved ");
    let namesake = fails(&format!("CHARTCHECK_REPLAY={} cargo run --bin the-tool", saved[0]));
    assert_says(&namesake.stderr, &["runs as usual"]);
}

#[test]
fn the_rust_in_every_report_compiles_and_fails_the_same_way() {
    let tests = include_str!("sources/offers.rs");
    let package = Scratch::new("offers");
    package.write("src/counter.rs", COUNTER).write("tests/offers.rs", tests);
    let offered = offered_tests(&package.run("cargo test").failed());
    assert_eq!(offered.len(), 6);
    package.write("tests/offers.rs", &format!("{tests}{}", offered.concat()));
    let output = package.run("cargo test regression").failed();
    assert_says(&output.text(), &["0 passed; 6 failed"]);
    assert_eq!(output.stdout.matches(&format!("\n  {BUG}")).count() + 1, 6, "{}", output.stdout);
    assert_says(&output.stdout, &[&format!("{BUG:?}")]);
}
