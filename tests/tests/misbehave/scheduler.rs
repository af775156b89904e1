use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::rc::Rc;

use chartcheck::Scheduler;
use chartcheck::prelude::*;
use chartcheck_tests::assert_says;

use crate::asynchronous::yield_now;
use crate::charts::*;

/// Each write stores the total as it was, so two that land out of order lose the later.
fn writes_behind(run: &mut Run<Counter>) {
    let (stored, mut total) = (Rc::new(Cell::new(0)), 0);
    while let Some(event) = run.next() {
        if let CounterEvent::Add(n) = event {
            total += n;
            let stored = Rc::clone(&stored);
            Scheduler::current().unwrap().job("write", move || stored.set(total));
        }
    }
    run.settle();
    assert_eq!(stored.get(), total);
}

#[test]
fn a_bad_order_is_found_shrunk_and_replayed() {
    for seed in 0..10 {
        let failure = campaign(seed).check(writes_behind).unwrap_err();
        assert_eq!(failure.events().len(), 2, "{failure}");
        assert_says(&failure, &["let the tasks wait", "run task 2: write"]);
        let again = campaign(99).replay_json(failure.to_json().unwrap(), writes_behind);
        assert!(again.unwrap_err().is_counterexample());
    }
    assert!(Scheduler::current().is_none());
}

#[test]
fn the_simplest_order_is_the_oldest_first_whatever_the_names() {
    let checked = campaign(0).replay(Counter::new(), [CounterEvent::Get], |run| {
        let log = Rc::new(RefCell::new(Vec::new()));
        let names = ["a task whose name is a long one", "b"];
        for name in names {
            let log = Rc::clone(&log);
            run.scheduler().job(name, move || log.borrow_mut().push(name));
        }
        while run.next().is_some() {
            assert_eq!(*log.borrow(), names);
        }
    });
    checked.unwrap();
}

#[test]
fn a_written_sequence_runs_tasks_in_turn() {
    let events = [CounterEvent::Add(1), CounterEvent::Add(2)];
    campaign(0).replay(Counter::new(), events, writes_behind).unwrap();
}

fn orders(drawn: bool) -> BTreeSet<String> {
    let mut orders = BTreeSet::new();
    let checked = campaign::<Counter>(1).runs(100).steps(1).check_async(async |run| {
        let log = Rc::new(RefCell::new(String::new()));
        let [a, b] = ['a', 'b'].map(|name| {
            let log = Rc::clone(&log);
            run.scheduler().spawn(name, async move {
                log.borrow_mut().push(name);
                yield_now().await;
                log.borrow_mut().push(name);
                name
            })
        });
        let both = async { (a.await, b.await) };
        assert_eq!(if drawn { run.wait(both).await } else { both.await }, ('a', 'b'));
        orders.insert(log.take());
        while run.next().is_some() {}
    });
    checked.unwrap();
    orders
}

#[test]
fn waiting_meets_every_interleaving_and_a_plain_await_one() {
    assert_eq!(orders(true).len(), 6);
    assert_eq!(Vec::from_iter(orders(false)), ["abab"]);
}

#[test]
fn a_task_that_never_ends_lets_steps_by_and_fails_to_settle() {
    let token = Rc::new(());
    let check = |settle: bool| {
        campaign::<Counter>(1).runs(3).shrink_steps(0).check(|run| {
            let held = (run.scheduler(), Rc::clone(&token));
            run.scheduler().spawn("spin", async move {
                let _held = held;
                loop {
                    yield_now().await;
                }
            });
            while run.next().is_some() {}
            settle.then(|| run.settle());
        })
    };
    check(false).unwrap();
    assert_says(&check(true).unwrap_err(), &["run.settle", "still going after 10000 polls"]);
    assert_eq!(Rc::strong_count(&token), 1);
}

statechart! {
    Session {
        events { Close }
        state Open { on Close => Closed; }
        final Closed;
    }
}

/// The job needs the system, which is gone once the body has returned.
fn flushes(run: &mut Run<Session>, sound: bool) {
    let system = Rc::new(sound);
    while run.next().is_some() {
        let system = Rc::downgrade(&system);
        run.scheduler().job("flush", move || assert!(*system.upgrade().unwrap(), "a bad flush"));
    }
}

#[test]
fn a_job_of_the_last_step_is_run_while_the_system_lives() {
    let search = campaign::<Session>(1).refusals(false);
    for campaign in [search.clone(), search.clone().paths(Paths::Transitions)] {
        campaign.check(|run| flushes(run, true)).unwrap();
        let failure = campaign.check(|run| flushes(run, false)).unwrap_err();
        assert_says(&failure, &["a bad flush", "let the tasks finish"]);
        let again = search.replay_json(failure.to_json().unwrap(), |run| flushes(run, false));
        assert_says(&again.unwrap_err(), &["a bad flush"]);
    }
    search.replay(Session::new(), [SessionEvent::Close], |run| flushes(run, false)).unwrap_err();
}

#[test]
fn a_job_that_is_added_after_the_loop_is_run() {
    let failure = campaign::<Counter>(1).check(|run| {
        while run.next().is_some() {}
        run.scheduler().job("shut down", || panic!("a bad shutdown"));
    });
    assert_says(&failure.unwrap_err(), &["a bad shutdown", "added after the last step"]);
}

#[test]
fn a_saved_failure_that_makes_no_choice_after_its_last_step_leaves_the_tasks_waiting() {
    let saved = r#"{ "format": 1, "chart": "Counter", "start": {}, "steps": [
        { "event": "Add", "values": { "0": 1 } },
        { "event": "Add", "values": { "0": 1 }, "draws": [
            { "from": "pick", "debug": "let the tasks wait", "index": 1 },
            { "from": "pick", "debug": "run task 2: write", "index": 1 } ] } ] }"#;
    let failure = campaign(0).replay_json(saved, writes_behind).unwrap_err();
    assert!(failure.is_counterexample(), "{failure}");
}

chartcheck::model_test! {
    #[options(expect_failure = "rule read")]
    fn rules_write_behind {
        let (stored, mut total) = (Rc::new(Cell::new(0)), 0);

        rule add {
            total += 1;
            let stored = Rc::clone(&stored);
            run.scheduler().job("write", move || stored.set(total));
        }
        #[weight(5)]
        rule overflow when total > 1_000 {}
        rule read when run.scheduler().pending() == 0 { assert_eq!(stored.get(), total); }
    }
}

#[test]
fn tasks_that_ran_before_a_rule_that_could_not_are_replayed() {
    for seed in 0..20 {
        let failure = campaign(seed).check(rules_write_behind_body).unwrap_err();
        assert!(!failure.is_flaky(), "{failure}");
        let again = campaign(0).replay_json(failure.to_json().unwrap(), rules_write_behind_body);
        assert!(again.unwrap_err().is_counterexample());
    }
    use RulesWriteBehindRulesEvent::{Add, Overflow};
    let written =
        campaign(0).replay(RulesWriteBehindRules::new(), [Add, Overflow], rules_write_behind_body);
    assert_says(&written.unwrap_err(), &["cannot be taken"]);
}
