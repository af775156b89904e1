//! The subcommands that work on a Cargo package.

use std::fs;

use chartcheck_tests::assert_says;
use chartcheck_tests::scratch::Scratch;

use crate::{Ended, PROGRAM};

const TEST: &str = r#"
use chartcheck::prelude::*;

statechart! {
    Counter {
        context { n: u32 }
        events { Add(u32 in 1..=9), Reset }
        on Add(by) do { ctx.n += by; }
        on Reset do { ctx.n = 0; }
    }
}

#[model_test(shards = 2, runs = 20, seed = 1)]
fn counts(run: &mut Run<Counter>) {
    while run.next().is_some() {
        assert!(std::env::var_os("BROKEN").is_none() || run.model().ctx.n < 5);
    }
}

#[model_test(runs = 20, suite = "tests/counter.suite.json")]
fn kept(run: &mut Run<Counter>) {
    while run.next().is_some() {}
}
"#;

fn command(scratch: &Scratch, variables: &[(&str, &str)], line: &str) -> Ended {
    Ended::of(scratch.command(PROGRAM).envs(variables.iter().copied()).args(line.split(' ')))
}

#[test]
fn a_saved_failure_is_shown_replayed_and_pruned() {
    let scratch = Scratch::new("command-saved");
    scratch.write("tests/saved-counter.rs", TEST);
    let printed = scratch
        .run("BROKEN=1 CHARTCHECK_RECORDS=off cargo test --tests counts_shard_1")
        .failed()
        .text();
    let file = printed.lines().find_map(|line| line.strip_prefix("saved   ")).unwrap();
    let run = |variables, line: &str| command(&scratch, variables, &line.replace("FILE", file));

    assert_says(
        &run(&[], "show FILE").with(0).out,
        &["test    counts", "1  Add(5)", "failed  panicked"],
    );
    assert_says(&run(&[], "show Cargo.toml").with(2).err, &["cannot read Cargo.toml"]);
    assert_says(&run(&[("BROKEN", "1")], "replay FILE").with(1).out, &["Add(5)", "still fails"]);
    assert_says(&run(&[], "replay FILE").with(0).out, &["1 passed", "passes"]);
    assert_says(
        &run(&[("BROKEN", "1")], "prune --delete").with(0).out,
        &[&format!("failing  {file}")],
    );

    let text = fs::read_to_string(scratch.path().join(file)).unwrap();
    let (stale, unowned) =
        (file.replace(".json", "-stale.json"), "chartcheck-regressions/old/a.json");
    scratch
        .write(&stale, &text.replace("Add", "Plus"))
        .write(unowned, &text.replace("saved_counter", "old"));
    let left = || [file, &stale, unowned].map(|file| scratch.path().join(file).exists());
    let listed =
        [format!("passing  {file}"), format!("stale    {stale}"), format!("unowned  {unowned}")];
    assert_says(&run(&[], "prune").with(0).out, &listed.each_ref().map(String::as_str));
    assert_eq!(left(), [true; 3]);
    run(&[], "prune --delete").with(0);
    assert_eq!(left(), [false, false, true]);
}

#[test]
fn a_saved_crash_is_replayed_and_kept() {
    let scratch = Scratch::new("command-crash");
    let check = "assert!(std::env::var_os(\"BROKEN\").is_none() || run.model().ctx.n < 5);";
    let crash = "if std::env::var_os(\"BROKEN\").is_some() { std::process::abort() }";
    scratch.write("tests/crashing.rs", &TEST.replace(check, crash).replace("shards = 2, ", ""));
    let test = "BROKEN=1 CHARTCHECK_RECORDS=off cargo test --test crashing counts";
    assert_says(&scratch.run(test).failed().text(), &["the process died"]);
    let printed = scratch.run(test).failed().text();
    assert!(!printed.contains("--include-ignored"), "{printed}");

    let file = printed.lines().find_map(|line| line.strip_prefix("saved   ")).unwrap();
    let (replay, broken) = (format!("replay {file}"), [("BROKEN", "1")]);
    assert_says(&command(&scratch, &broken, &replay).with(1).out, &["crashed", "still fails"]);
    assert_says(&command(&scratch, &broken, "prune --delete").with(0).out, &["failing"]);
    assert_says(&command(&scratch, &[], &replay).with(0).out, &["passes"]);
}

#[test]
fn a_rerun_replaces_its_record_and_an_edit_starts_afresh() {
    let scratch = Scratch::new("command-records");
    scratch.write("tests/recorded.rs", TEST);
    let test =
        |line: &str| scratch.run(&format!("CHARTCHECK_RECORDS=records {line} --test recorded"));
    let report = || command(&scratch, &[], "report --format json records").with(0).out;

    assert_says(&test("cargo test").failed().text(), &["CHARTCHECK_SUITE=record"]);
    test("CHARTCHECK_SUITE=record cargo test").passed();
    test("cargo test").passed();
    let first = report();
    test("cargo test").passed();
    assert_eq!(report(), first);

    scratch.write("tests/recorded.rs", &TEST.replace("ctx.n = 0", "ctx.n = 1"));
    test("cargo test kept").passed();
    let text = command(&scratch, &[], "report records").with(0).out;
    assert_says(&text, &["1 test)", "Left out: 2 records of Counter"]);
}

#[test]
fn init_writes_a_test_that_passes_at_once() {
    let scratch = Scratch::new("command-init");
    scratch.write("charts/2-awkward chart.json", include_str!("awkward.json"));
    scratch.write("bad.json", r#"{"initial": "a", "states": {"a": {"on": {"GO": "nowhere"}}}}"#);
    let init = |file: &str| Ended::of(scratch.command(PROGRAM).args(["init", file]));

    assert_says(
        &init("charts/2-awkward chart.json").with(0).out,
        &["wrote tests/awkward_chart.rs"],
    );
    let tested = scratch.run("cargo test --test awkward_chart").passed().text();
    assert!(tested.contains("1 passed") && !tested.contains("warning"), "{tested}");
    assert_says(
        &command(&scratch, &[], "draw AwkwardChart --format dot").with(0).out,
        &["digraph"],
    );

    assert_says(&init("charts/2-awkward chart.json").with(2).err, &["exists"]);
    assert_says(&init("bad.json").with(2).err, &["cannot be imported", "nowhere"]);
    assert!(!scratch.path().join("tests/bad.rs").exists());
}
