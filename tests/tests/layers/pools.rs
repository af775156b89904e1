use std::collections::BTreeSet;

use chartcheck::prelude::*;
use chartcheck_tests::assert_says;

use crate::campaign;

/// It has no trait at all.
struct File {
    id: usize,
    mode: u8,
}

chartcheck::model_test! {
    #[options(runs = 30, steps = 40)]
    fn files {
        let (mut files, mut open, mut made) = (Pool::new(), BTreeSet::new(), 0);

        #[weight(3)]
        rule open(mode: u8 in 0..4) {
            made += 1;
            open.insert(made);
            files.put(run, File { id: made, mode });
        }
        rule read(file in reuse(files)) { assert!(open.contains(&file.id)); }
        rule close(file: File in consume(files)) when file.mode > 0 { assert!(open.remove(&file.id)); }
        rule merge(into in reuse(files), from in consume(files)) {
            assert_ne!(into.id, from.id);
            assert!(open.remove(&from.id));
        }

        compare files.iter().map(|file| file.id).collect::<BTreeSet<_>>() == open;
    }

    #[options(expect_failure = "rule write panicked")]
    fn one_bad_file {
        let mut files = Pool::new();

        #[weight(4)]
        rule open(mode: u8 in 0..40) { files.put(run, (mode, std::cell::Cell::new(0))); }
        rule close(_file in consume(files)) {}
        rule write(file in reuse(files)) {
            file.1.set(file.1.get() + 1);
            assert!(file.0 != 17 || file.1.get() < 3);
        }
    }
}

#[test]
fn a_value_is_reused_until_it_is_consumed() {
    let report = campaign(1).step_budget(2_000).check(files_body).unwrap();
    assert_eq!(report.idle_rules(), [""; 0]);
}

#[test]
fn a_value_keeps_its_identity_while_the_others_are_shrunk_away() {
    use OneBadFileRulesEvent::{Open, Write};
    for seed in 0..10 {
        let failure = campaign(seed).check(one_bad_file_body).unwrap_err();
        assert_eq!(failure.events(), [Open { mode: 17 }, Write, Write, Write], "{failure}");
        assert_says(&failure, &["made      Handle(0)", "drew      file: Handle(0)"]);
        let again = campaign(0).replay_json(failure.to_json().unwrap(), one_bad_file_body);
        assert!(again.unwrap_err().is_counterexample());
    }
}

statechart! {
    Desk {
        events { Make, Use, Spend }
        on _;
    }
}

fn desk(run: &mut Run<Desk>, careful: bool) {
    let mut pool = Pool::new();
    while let Some(event) = run.next() {
        match event {
            DeskEvent::Make => pool.put(run, 0),
            _ if careful && pool.is_empty() => {}
            DeskEvent::Use => *pool.reuse(run) += 1,
            DeskEvent::Spend => assert!(pool.consume(run) < 2),
        }
    }
}

#[test]
fn a_pool_serves_any_test_in_mid_step() {
    use DeskEvent::{Make, Spend, Use};
    let failure = campaign(1).check(|run| desk(run, true)).unwrap_err();
    assert_eq!(failure.events(), [Make, Use, Use, Spend]);
}

#[test]
fn drawing_from_an_empty_pool_is_misuse() {
    let failure = campaign(1).weight("Make", 0).check(|run| desk(run, false)).unwrap_err();
    assert!(!failure.is_counterexample());
    assert_says(&failure, &["the pool is empty", "pools.rs:", "`!pool.is_empty()`"]);
}

chartcheck::model_test! {
    #[options(expect_failure = "rule take")]
    fn one_bad_value {
        let mut pool = Pool::new();

        rule make { pool.put(run, pool.len()); }
        rule take(second in reuse(pool)) { assert_ne!(*second, 1); }
    }
}

#[test]
fn a_value_keeps_its_identity_in_another_process() {
    let failure = campaign(1).steps(6).isolate(true).check(one_bad_value_body).unwrap_err();
    assert!(!failure.is_flaky(), "{failure}");
    assert_says(&failure, &["after 3 steps", "drew      second: Handle(1)"]);
}
