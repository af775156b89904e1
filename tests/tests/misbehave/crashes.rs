//! Runs the victims in real processes, under a cap on time and memory.

use std::path::PathBuf;
use std::process::Command;

use chartcheck_tests::assert_says;
use chartcheck_tests::scratch::{Output, without_settings};
use tempfile::TempDir;

use crate::victims::{FOLDER, MENDED, STEERED};

/// Runs a command with 2 GiB of data, no core file and two minutes.
const CAPPED: &str = r#"ulimit -c 0; ulimit -d 2097152
command -v timeout >/dev/null && exec timeout -s KILL 120 "$@"; exec "$@""#;

const TIMEOUT: (&str, &str) = ("CHARTCHECK_STEP_TIMEOUT", "400ms");
const ISOLATE: (&str, &str) = ("CHARTCHECK_ISOLATE", "1");

/// A victim, with a package folder of its own.
struct Victim(&'static str, TempDir);

impl Victim {
    fn new(name: &'static str) -> Self {
        Self(name, TempDir::new().unwrap())
    }

    fn run(&self, variables: &[(&str, &str)]) -> Output {
        self.run_under(&[], variables)
    }

    fn run_under(&self, wrapper: &[&str], variables: &[(&str, &str)]) -> Output {
        let mut command = Command::new("sh");
        without_settings(&mut command)
            .args(["-c", CAPPED, "sh"])
            .args(wrapper)
            .arg(std::env::current_exe().unwrap());
        command.args(["--ignored", "--exact", &format!("victims::{}", self.0)]);
        command.args(wrapper.first().map(|_| "--show-output"));
        command.env(FOLDER, self.1.path()).env("CARGO_MANIFEST_DIR", self.1.path());
        Output::of(command.envs(variables.iter().copied()))
    }

    fn saved(&self) -> Vec<PathBuf> {
        let folder = self.1.path().join(format!("misbehave/victims.{}", self.0));
        std::fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path()).collect()
    }

    /// The steps of the last run that met the bug.
    fn log(&self) -> String {
        std::fs::read_to_string(self.1.path().join("log")).unwrap()
    }

    /// The report's steps are those that the system logged, and are saved.
    #[track_caller]
    fn assert_is_true(&self, report: &str) {
        assert_eq!(steps(report).join(" "), self.log(), "{report}");
        assert_eq!(self.saved().len(), 1, "{report}");
    }
}

fn steps(report: &str) -> Vec<&str> {
    let rows = report.lines().map(|line| line.split_whitespace().collect::<Vec<_>>());
    rows.filter(|row| row.len() > 1 && row[0].parse::<usize>().is_ok()).map(|row| row[1]).collect()
}

#[test]
fn a_hang_is_saved_and_printed_and_ends_the_process() {
    for variables in [&[TIMEOUT][..], &[TIMEOUT, (STEERED, "1")]] {
        let victim = Victim::new("hangs");
        let first = victim.run(variables).failed();
        assert_says(
            &first.stderr,
            &["the system hung after", "for 400ms", "shrink  CHARTCHECK_ISOLATE=1"],
        );
        assert!(!first.stderr.contains("the process died"), "{}", first.stderr);
        victim.assert_is_true(&first.stderr);

        let again = victim.run(&[variables, &[("CHARTCHECK_SEED", "77")]].concat()).failed();
        assert_eq!(steps(&again.stderr), steps(&first.stderr));
        victim.run(&[variables, &[(MENDED, "1")]].concat()).passed();
    }
}

#[test]
fn a_hang_that_no_other_process_can_come_to_still_shows_its_steps() {
    let output = Victim::new("hangs_by_chance").run(&[TIMEOUT]).failed();
    assert_says(&output.stderr, &["fed       Echoed { times: 7 }", "cannot be saved"]);
    assert_eq!(steps(&output.stderr).len(), 3, "{}", output.stderr);

    let victim = Victim::new("hangs_on_a_thread_of_its_own");
    let output = victim.run(&[TIMEOUT]).failed();
    assert_eq!(steps(&output.stderr).join(" "), victim.log(), "{}", output.stderr);
}

#[test]
fn the_printed_command_shrinks_a_hang_without_waiting_as_long() {
    let output = Victim::new("hangs").run(&[(TIMEOUT.0, "2100ms")]).failed();
    assert_says(&output.stderr, &["shrink  CHARTCHECK_STEP_TIMEOUT=2s CHARTCHECK_ISOLATE=1"]);
}

#[test]
fn a_step_that_ends_too_late_still_fails() {
    let late = Victim::new("dawdles").run(&[TIMEOUT]).failed();
    assert_says(&late.stderr, &["the system hung after"]);
}

#[test]
fn a_hang_in_teardown_is_found_in_the_right_campaign() {
    let output = Victim::new("hangs_in_teardown_of_a_second_campaign").run(&[TIMEOUT]).failed();
    assert_says(&output.stderr, &["the system hung after", "hung, after the last step"]);
}

#[test]
fn a_deadlock_between_branches_is_reported_with_its_lanes() {
    let victim = Victim::new("deadlocks");
    let output = victim.run(&[TIMEOUT]).failed();
    assert_says(&output.stderr, &["the system hung after", "Branch(1)", "Branch(2)"]);
    assert_eq!(victim.saved().len(), 1);
}

#[test]
fn after_a_crash_the_next_run_shows_its_steps_until_it_is_mended() {
    let deaths = [
        ("aborts", "SIGABRT", None),
        ("aborts", "SIGABRT", Some((STEERED, "1"))),
        ("overflows", "has overflowed its stack", None),
        ("is_killed", "SIGKILL", None),
        ("exits_elsewhere", "exit status: 0", None),
    ];
    for (name, cause, steered) in deaths {
        let victim = Victim::new(name);
        let run = |variable| victim.run(&[steered.as_slice(), &[variable]].concat());
        let died = run(("CHARTCHECK_SEED", "8"));
        assert_says(&died.stderr, &["the process died while", "CHARTCHECK_SEED=8 cargo test"]);
        let logged = victim.log();

        for _ in 0..2 {
            let next = run(("CHARTCHECK_SEED", "9")).failed();
            assert_says(&next.stdout, &["the system crashed after", cause, "1 failed"]);
            assert_eq!(steps(&next.stdout).join(" "), logged);
            victim.assert_is_true(&next.stdout);
        }
        assert_eq!(run((MENDED, "1")).passed().stderr, "");
    }
}

#[test]
#[cfg(any(all(target_os = "linux", target_env = "gnu"), target_os = "macos"))]
fn a_system_that_exits_with_zero_does_not_pass() {
    for variables in [&[][..], &[(STEERED, "1")]] {
        let victim = Victim::new("exits");
        let output = victim.run(variables).failed();
        assert_says(&output.stderr, &["the system crashed after", "it called `process::exit`"]);
        victim.assert_is_true(&output.stderr);
    }
}

#[test]
#[cfg(any(all(target_os = "linux", target_env = "gnu"), target_os = "macos"))]
fn nor_does_one_that_exits_on_a_thread_of_the_campaign() {
    let in_a_task = cfg!(feature = "tokio").then_some("exits_in_a_task");
    for name in ["exits_in_a_branch"].into_iter().chain(in_a_task) {
        assert_says(&Victim::new(name).run(&[]).failed().stderr, &["it called `process::exit`"]);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn calls_overlap_even_on_one_core() {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let allowed = status.split("Cpus_allowed_list:").nth(1).unwrap().trim_start();
    let core = allowed.split(|c: char| !c.is_ascii_digit()).next().unwrap();
    let output = Victim::new("calls_briefly").run_under(&["taskset", "-c", core], &[]).passed();
    assert_says(&output.stdout, &["  calls overlapped"]);
}

#[test]
fn a_run_that_was_only_cut_off_is_noted_once_and_passes() {
    let victim = Victim::new("is_killed");
    victim.run(&[]).failed();
    assert_says(
        &victim.run(&[(MENDED, "1")]).passed().stderr,
        &["was cut off last time, with seed 5"],
    );
    assert_eq!(victim.run(&[(MENDED, "1")]).passed().stderr, "");
}

#[test]
fn a_panic_in_drop_while_unwinding_gives_both_panics_and_the_steps() {
    let victim = Victim::new("panics_twice");
    let output = victim.run(&[]).failed();
    assert_says(
        &output.stderr,
        &["the step failed", "the destructor failed", "aborts the process"],
    );
    victim.assert_is_true(&output.stderr);
}

#[test]
fn isolation_shrinks_crashes_and_hangs_as_far_as_a_panic_shrinks() {
    let panic = Victim::new("panics").run(&[]).failed();
    let losses = [
        ("overflows", "the system crashed", "overflowed its stack"),
        ("panics_twice", "the system crashed", "the step failed"),
        ("hangs", "the system hung", "nothing happened"),
    ];
    for (name, headline, cause) in losses {
        let victim = Victim::new(name);
        let variables = if name == "hangs" { &[ISOLATE, TIMEOUT][..] } else { &[ISOLATE] };
        let output = victim.run(variables).failed();
        assert_says(
            &output.stdout,
            &[headline, "(shrunk from", cause, "rerun   CHARTCHECK_ISOLATE=1 "],
        );
        assert_eq!(steps(&output.stdout), steps(&panic.stdout));
        assert_says(&victim.run(variables).failed().stdout, &["a saved failure"]);
    }
}

#[test]
fn isolation_changes_neither_a_pass_nor_a_failure() {
    for mended in [&[][..], &[(MENDED, "1")]] {
        let said = |isolate| {
            let variables =
                [mended, &[(STEERED, "1"), ("RUST_TEST_NOCAPTURE", "1"), isolate]].concat();
            let text = Victim::new("panics").run(&variables).text();
            text.lines().filter(|line| !line.starts_with("test ")).collect::<Vec<_>>().join("\n")
        };
        assert_eq!(said(ISOLATE), said((ISOLATE.0, "0")));
    }
}

#[test]
fn isolation_shrinks_a_race_and_a_deadlock() {
    let race = Victim::new("loses_updates").run(&[ISOLATE]).failed();
    assert_says(
        &race.stdout,
        &["after 3 steps (shrunk from", "Get -> 1   ← no order explains this"],
    );
    let deadlock = Victim::new("deadlocks").run(&[ISOLATE, TIMEOUT]).failed();
    assert_says(&deadlock.stdout, &["the system hung after 2 steps", "Branch(1)", "Branch(2)"]);
}

#[test]
fn each_attempt_at_a_concurrent_run_has_the_whole_timeout() {
    for variables in [&[TIMEOUT][..], &[TIMEOUT, ISOLATE]] {
        Victim::new("is_slow_only_in_sum").run(variables).passed();
    }
}

#[test]
fn isolation_carries_every_kind_of_choice() {
    let victim = Victim::new("uses_everything");
    let parts = [
        "crashed after 2 steps",
        "limit: 3",
        "Erase(\"a\")",
        "\"wild\"",
        "101",
        "Echoed { times: 2 }",
    ];
    assert_says(&victim.run(&[]).failed().stdout, &parts);
    assert_says(&victim.run(&[]).failed().stdout, &[&parts[..], &["a saved failure"]].concat());
}

#[test]
fn a_joined_panic_is_not_printed_again_for_each_run_of_shrinking() {
    let output = Victim::new("joins").run(&[]).failed();
    assert_eq!(output.text().matches("the worker failed").count(), 2, "{}", output.text());
}
