//! `#[model_test]` and `model_test!`.

use std::cell::Cell;
use std::task::Poll;

use chartcheck::prelude::*;
use chartcheck_tests::assert_says;
use chartcheck_tests::cart::{Cart, Store};

use crate::{Counter, CounterEvent, campaign, child, idle, one_digit};

/// Returns to the executor once, and is woken from another thread.
async fn pause() {
    let mut waited = false;
    std::future::poll_fn(|context| {
        if std::mem::replace(&mut waited, true) {
            return Poll::Ready(());
        }
        let waker = context.waker().clone();
        std::thread::spawn(|| waker.wake());
        Poll::Pending
    })
    .await;
}

#[model_test(runs = 3, steps = 4, seed = 7)]
fn options_reach_the_campaign(run: &mut Run<Counter>) {
    idle(run);
    assert!(run.steps() <= 4);
}

#[model_test(expect_failure = "TryFromIntError")]
fn an_error_fails_the_run(run: &mut Run<Counter>) -> Result<(), std::num::TryFromIntError> {
    while run.next().is_some() {
        u8::try_from(run.model().ctx.total * 20)?;
    }
    Ok(())
}

#[model_test(expect_failure = "after 2 steps", steps = 10)]
async fn a_body_may_be_async(run: &mut Run<Counter>) {
    pause().await;
    one_digit(run);
}

#[model_test(runs = 5, steps = 3)]
async fn a_body_may_be_async_and_return_a_result(run: &mut Run<Counter>) -> std::io::Result<()> {
    while run.next().is_some() {
        pause().await;
    }
    Ok(())
}

#[model_test]
#[should_panic(expected = "two digits")]
fn should_panic_sees_the_report(run: &mut Run<Counter>) {
    one_digit(run);
}

#[model_test]
#[cfg(any())]
fn a_test_that_is_configured_out_is_not_compiled(run: &mut Run<Missing>) {}

#[model_test(runs = 3, weight("Add", 0), weight("Reset", 0))]
fn an_option_may_take_several_arguments(run: &mut Run<Counter>) {
    while let Some(event) = run.next() {
        assert_eq!(event, CounterEvent::Read);
    }
}

#[model_test(expect_failure, runs = 3)]
#[ignore = "another test sees it fail"]
fn wrongly_expected(run: &mut Run<Counter>) {
    idle(run);
}

#[test]
fn a_test_that_expects_a_failure_fails_without_one() {
    let output = child::run("forms::wrongly_expected", &[]).failed();
    assert_says(&output.stderr, &["forms::wrongly_expected: a failure was expected"]);
}

#[model_test(expect_failure)]
#[ignore = "the next test reads what it prints"]
fn rightly_expected(run: &mut Run<Counter>) {
    one_digit(run);
}

#[test]
fn an_expected_failure_shows_its_steps() {
    let output = child::run("forms::rightly_expected", &[]).passed();
    assert_says(&output.text(), &["as expected, forms::rightly_expected: ", "after 2 steps"]);
}

chartcheck::model_test! {
    #[options(expect_failure = "on Read => total.min(9), at")]
    fn a_block_compares_replies for Counter {
        let mut total = 0;
        on Add(n) => total += n,
        on Reset => total = 0,
        on Read => total.min(9),
    }

    #[options(expect_failure = "after 0 steps")]
    fn a_block_checks_the_starting_state for Counter {
        on _ => (),
        compare 1 == ctx.total;
    }

    #[options(expect_failure = "in Done panicked")]
    fn a_block_checks_a_state_only_while_it_is_active for Cart {
        on _ => (),
        in Done { assert!(!is!(Done)); }
        in Shopping | Paying { assert!(!is!(Done)); }
    }

    #[options(expect_failure = "never \"a large order\", at")]
    fn a_block_names_its_properties for Cart {
        let mut store = Store::new(3);
        on Add { sku, qty } => store.add(sku, qty),
        on _ => (),
        never "a large order": store.balance() > 7;
    }

    #[options(expect_failure = "on Add(n) if n > 4 => panic!(\"large\") panicked")]
    fn a_block_names_the_arm_that_panicked for Counter {
        on Add(n) if n > 4 => panic!("large"),
        on _ => (),
    }

    #[options(expect_failure = "after the last step")]
    fn a_block_may_check_the_end for Counter {
        on _ => (),
        finally { assert!(ctx.total < 5); }
    }

    #[options(expect_failure = "ParseIntError", steps = 5)]
    async fn a_block_may_be_async_and_return_a_result for Counter -> Result<(), std::num::ParseIntError> {
        on Add(_) | Reset => pause().await,
        on Read => "x".parse()?,
    }

    /// Statements may look like lines of the block.
    #[options(runs = 2)]
    fn a_blocks_set_up_is_any_rust for Counter {
        struct Pair { on: u32 }
        let mut total = 0;
        for Pair { on } in [Pair { on: 0 }, Pair { on: 0 }] { total += on; }
        let compare = |a: u32| a;
        compare(1);
        for _ in 0..1 {}
        on Add(n) => { total += n; }
        on Reset => if total > 0 { total = 0 }
        on Read => total,
    }

    #[ignore = "it would fail"]
    fn a_block_may_be_ignored for Counter {
        on _ => panic!(),
    }
}

#[test]
fn the_builder_takes_borrowing_fallible_and_async_closures_on_the_callers_thread() {
    let (mut runs, thread) = (0, std::thread::current().id());
    let short = campaign::<Counter>().runs(4).steps(3);
    let counting = |run: &mut Run<Counter>| {
        runs += 1;
        assert_eq!(std::thread::current().id(), thread);
        idle(run);
    };
    assert_eq!(short.check(counting).unwrap().runs(), runs);
    assert_says(&short.try_check(|_| Err("broken")).unwrap_err(), &["returned an error", "broken"]);
    let pausing = async |run: &mut Run<Counter>| {
        pause().await;
        runs += 1;
        idle(run);
    };
    short.check_async(pausing).unwrap();
    assert_eq!(runs, 8);
}

#[test]
fn the_system_is_dropped_after_every_run_even_a_failing_one() {
    struct System<'a>(&'a Cell<u32>);
    impl Drop for System<'_> {
        fn drop(&mut self) {
            self.0.set(self.0.get() - 1);
        }
    }
    let alive = Cell::new(0);
    let body = |run: &mut Run<Counter>| {
        alive.set(alive.get() + 1);
        let _system = System(&alive);
        one_digit(run);
    };
    campaign().check(body).unwrap_err();
    assert_eq!(alive.get(), 0);
}

#[test]
fn shrinking_stays_on_the_failure_that_was_found() {
    for first in 1..=9 {
        let body = |run: &mut Run<Counter>| {
            while let Some(event) = run.next() {
                assert!(run.model().ctx.total <= 20, "deep");
                // Shrinking meets this shorter failure, which the first run does not.
                assert!(
                    run.steps() > 1 || event == CounterEvent::Read || event == CounterEvent::Add(9),
                    "shallow"
                );
            }
        };
        let events =
            [CounterEvent::Read].into_iter().chain([first, 8, 8, 8].map(CounterEvent::Add));
        let failure = campaign().shrink(Counter::new(), events, body).unwrap_err();
        assert!(failure.events().len() <= 4, "{failure}");
        assert_says(&failure, &["\n  deep\n", "also    panicked", "(shallow)"]);
    }
}

statechart! {
    Pages {
        events { Next }
        state First { on Next => Second; }
        state Second { on Next => Third; }
        state Third { on Next => Last; }
        state Last;
    }
}

chartcheck::model_test! {
    #[options(expect_failure = "in _ panicked")]
    fn pages for Pages {
        on Next => {},
        in First { run.collect("first", run.steps()); }
        in _ { run.collect("other", run.steps()); assert!(!is!(Last)); }
        in Third { run.collect("third", run.steps()); }
    }
}

#[test]
fn a_line_for_any_other_state_runs_only_where_no_named_one_does() {
    let next = |times| campaign().replay(Pages::new(), vec![PagesEvent::Next; times], pages_body);
    assert!(next(2).unwrap().labels().keys().eq(["first: 0", "other: 1", "third: 2"]));
    assert_eq!(next(3).unwrap_err().events().len(), 3);
}
