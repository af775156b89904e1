//! Failures that come and go, come from elsewhere, or are not panics.

use std::cell::Cell;
use std::thread;
use std::time::Duration;

use chartcheck::{Failure, Report};
use chartcheck_tests::assert_says;

use crate::charts::*;

/// Calls `bug` when the count has come to 9.
fn check(seed: u64, bug: impl Fn()) -> Result<Report, Failure<Counter>> {
    campaign::<Counter>(seed).check(|run| {
        while run.next().is_some() {
            if run.model().ctx.count >= 9 {
                return bug();
            }
        }
    })
}

#[test]
fn a_failure_that_never_comes_back_is_flaky_and_keeps_its_trace() {
    let (steps, seen) = (Cell::new(0), Cell::new(Vec::new()));
    let failure = campaign::<Counter>(1).check(|run| {
        let mut events = Vec::new();
        while let Some(event) = run.next() {
            events.push(format!("{event:?}"));
            if steps.replace(steps.get() + 1) == 25 {
                seen.set(events);
                panic!("once");
            }
        }
    });
    let failure = failure.unwrap_err();
    assert!(failure.is_flaky());
    assert_says(&failure, &["(flaky)", "0 of 10 replays failed", "once"]);
    assert_eq!(
        Vec::from_iter(failure.events().iter().map(|event| format!("{event:?}"))),
        seen.take()
    );
}

#[test]
fn a_failure_that_skips_one_time_in_four_is_never_called_minimal() {
    for seed in 0..20 {
        let times = Cell::new(seed);
        let failure = check(seed, || assert!(times.replace(times.get() + 1) % 4 == 0)).unwrap_err();
        assert!(failure.is_flaky() && !failure.to_string().contains("shrunk from"), "{failure}");
    }
}

#[test]
fn a_panic_on_a_joined_thread_is_reported_with_its_words_and_place() {
    let line = line!() + 2;
    fn work() {
        panic!("the worker gave up");
    }
    let joins: [fn(); 3] = [
        || thread::spawn(work).join().unwrap(),
        || thread::scope(|scope| drop(scope.spawn(work))),
        || std::panic::resume_unwind(thread::spawn(work).join().unwrap_err()),
    ];
    for join in joins {
        let failure = check(1, join).unwrap_err();
        assert_says(&failure, &["the worker gave up", &format!("wavering.rs:{line}:")]);
        assert!(failure.events().len() == 1 && !failure.is_flaky(), "{failure}");
    }
}

#[test]
fn a_panic_in_drop_comes_after_the_last_step() {
    struct Leaky(u32);
    impl Drop for Leaky {
        fn drop(&mut self) {
            assert!(self.0 < 9, "leaked");
        }
    }
    let failure = campaign::<Counter>(1).check(|run| {
        let mut system = Leaky(0);
        while run.next().is_some() {
            system.0 = run.model().ctx.count;
        }
    });
    assert_says(
        &failure.unwrap_err(),
        &["after 1 step", "Add(9)", "after the last step", "leaked"],
    );
}

#[test]
fn an_error_is_a_failure_and_shrinks() {
    let failure = campaign::<Counter>(1).try_check(|run| {
        while run.next().is_some() {
            (run.model().ctx.count < 9).then_some(()).ok_or("full")?;
        }
        Ok::<_, &str>(())
    });
    assert_says(&failure.unwrap_err(), &["after 1 step", "returned an error", "\"full\""]);
}

#[test]
fn shrinking_ends_when_a_drawn_value_is_at_its_simplest() {
    let failure = campaign::<Counter>(1).check(|run| {
        while run.next().is_some() {
            run.draw(0..100_u8);
            assert!(run.model().ctx.count < 9);
        }
    });
    assert!(failure.unwrap_err().shrink_steps() < 1_000);
}

#[test]
fn a_body_that_leaves_nearly_every_run_early_fails_like_one_that_checks_nothing() {
    assert_says(&check(1, || {}).unwrap_err(), &["the body left", "early"]);
    let idle = campaign::<Counter>(1).check(|run| _ = run.next());
    assert_says(&idle.unwrap_err(), &["no step was checked"]);
}

#[test]
fn a_timeout_of_zero_and_isolation_off_the_tests_thread_are_refused() {
    let zero = campaign::<Counter>(1).step_timeout(Duration::ZERO).check(|_| {});
    assert_says(&zero.unwrap_err(), &["`step_timeout` is 0"]);
    let elsewhere = thread::spawn(|| {
        campaign::<Counter>(1).isolate(true).check(|_| {}).unwrap_err().to_string()
    });
    assert_says(&elsewhere.join().unwrap(), &["neither a test's own thread nor the main one"]);
}
