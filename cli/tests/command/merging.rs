//! Many records as one report, and the exit status.

use std::fs;
use std::path::Path;

use chartcheck::prelude::*;
use chartcheck_tests::assert_says;
use tempfile::TempDir;

use crate::{agree, campaign, command};

statechart! {
    Fork {
        events { Left, Right }
        state Start { on Left => West; on Right => East; }
        final West;
        final East;
        reachable West;
        reachable East;
    }
}

fn walk(folder: &Path, event: ForkEvent) {
    campaign(folder, &format!("{event:?}")).replay(Fork::new(), [event], agree).unwrap();
}

fn only_file(folder: &Path) -> std::path::PathBuf {
    folder.read_dir().unwrap().next().unwrap().unwrap().path()
}

fn two_folders() -> TempDir {
    let top = TempDir::new().unwrap();
    walk(&top.path().join("a"), ForkEvent::Left);
    walk(&top.path().join("b"), ForkEvent::Right);
    top
}

#[test]
fn fail_under_is_judged_on_the_merge() {
    let top = two_folders();
    let alone = command(top.path(), "report --fail-under 100 a").with(1);
    assert_says(&alone.err, &["Fork: 2 of 3 states", "missed  Start: on Right => East"]);
    command(top.path(), "report --fail-under 50 a").with(0);
    command(top.path(), "report --fail-under 100 a b").with(0);
    for bad in ["101", "NaN", "most"] {
        command(top.path(), &format!("report --fail-under {bad} a")).with(2);
    }
}

#[test]
fn equal_coverage_gives_equal_bytes() {
    let (one, other) = (two_folders(), two_folders());
    for format in ["text", "markdown", "json", "junit", "html"] {
        let report = |top: &TempDir, folders| {
            command(top.path(), &format!("report --format {format} {folders}")).out
        };
        assert_eq!(report(&one, "a b"), report(&other, "b . a"));
    }
}

#[test]
fn nothing_recorded_fails_a_threshold_and_a_missing_folder_is_an_error() {
    let top = TempDir::new().unwrap();
    assert_says(&command(top.path(), "report .").with(0).out, &["Nothing was recorded"]);
    command(top.path(), "report --fail-under 0 .").with(1);
    assert_says(&command(top.path(), "report absent").with(2).err, &["cannot read absent"]);
}

#[test]
fn a_bad_record_is_named_and_not_counted() {
    let top = two_folders();
    let file = only_file(&top.path().join("b"));
    let (text, name) =
        (fs::read_to_string(&file).unwrap(), file.file_name().unwrap().to_str().unwrap());
    let newer = text.replace("\"chartcheck-record\":1", "\"chartcheck-record\":9");
    for (bad, why) in
        [(&text[..99], "cut short"), ("{}", "not a chartcheck record"), (&newer, "format 9")]
    {
        fs::write(&file, bad).unwrap();
        let ended = command(top.path(), "report a b").with(2);
        assert_says(&ended.err, &[name, why]);
        assert_says(&ended.out, &["missed  East"]);
    }
}

#[test]
fn an_output_is_written_even_below_the_threshold_or_else_is_an_error() {
    let top = two_folders();
    command(top.path(), "report --fail-under 100 --output out/report.txt a").with(1);
    assert_says(&fs::read_to_string(top.path().join("out/report.txt")).unwrap(), &["Fork"]);
    assert_says(&command(top.path(), "report --output out a").with(2).err, &["cannot write out"]);
}

#[test]
fn the_demands_of_shards_are_judged_together() {
    let top = TempDir::new().unwrap();
    let shard = |folder: &str, number, never: &str| {
        let campaign = campaign::<Fork>(&top.path().join(folder), "split").weight(never, 0);
        // A process that has seen every shard judges them too.
        _ = campaign.shard(number, 2).check(agree);
    };
    shard("one", 1, "Left");
    assert_says(&command(top.path(), "report one").with(1).err, &["only 1 of its 2 shards"]);
    shard("two", 2, "Right");
    command(top.path(), "report one two").with(0);

    let second = fs::read_to_string(only_file(&top.path().join("one"))).unwrap();
    fs::write(only_file(&top.path().join("two")), second.replace("\"number\":1", "\"number\":2"))
        .unwrap();
    assert_says(&command(top.path(), "report one two").with(1).err, &["never met: reachable West"]);
}

#[test]
fn several_formats_are_written_in_one_call() {
    let top = two_folders();
    let run = |formats: &str| command(top.path(), &format!("report a --title Forks {formats}"));
    let read = |file| fs::read_to_string(top.path().join(file)).unwrap();
    let ended =
        run("--format text --format html --format junit=out/j.xml --format html --format text");
    assert_eq!(ended.with(0).out, run("--format text").out);
    assert_eq!(read("chartcheck.html"), run("--format html").out);
    assert_says(&read("out/j.xml"), &["<testsuites name=\"Forks\""]);

    assert_says(&run("--format html=out --format json").with(2).err, &["cannot write out"]);
    assert_says(&read("chartcheck.json"), &["\"version\": 1"]);
    assert_says(&run("--format html=x --format json=x").with(2).err, &["two formats"]);
    assert_says(
        &run("--format html --format json --output x").with(2).err,
        &["--output is for one"],
    );
    assert!(!top.path().join("x").exists());
}

#[test]
fn coverage_is_partial_if_a_test_stopped_early_or_lacks_a_shard() {
    let top = TempDir::new().unwrap();
    let fork = |name: &str| campaign::<Fork>(&top.path().join(name), name);
    let report =
        |name: &str, format| command(top.path(), &format!("report --format {format} {name}")).out;
    fork("fails").check(|run| assert!(run.next().is_none())).unwrap_err();
    fork("replays").saved(chartcheck::Saved::Only).check(agree).unwrap();
    fork("shard").shard(1, 3).check(agree).unwrap();
    for (name, why) in [
        ("fails", "fails stopped early, because it failed"),
        ("replays", "stopped early, because there was nothing more to replay"),
        ("shard", "has records of 1 of its 3 shards"),
    ] {
        assert_says(
            &report(name, "text"),
            &["1 test, partial)", "The coverage of Fork is partial", why],
        );
        ["markdown", "json", "html"]
            .iter()
            .for_each(|format| assert_says(&report(name, format), &[why]));
    }

    fork("whole").check(agree).unwrap();
    fork("whole").weight("Left", 0).check(agree).unwrap_err();
    walk(&top.path().join("whole"), ForkEvent::Left);
    assert!(!report("whole", "text").contains("partial"), "a demand is judged at the end");
}
