//! What a campaign reaches with no tuning.

use std::time::Duration;

use chartcheck::prelude::*;

use crate::{campaign, failures, runs_of, until};

statechart! {
    Lock {
        context { turned: u32 }
        events { Turn(u32 in 0..20), Jam }
        on Turn(notch) if notch == ctx.turned % 20 do { ctx.turned += 1; }
        on Jam if ctx.turned > 1_000_000;
    }
}

#[test]
fn where_one_move_in_twenty_is_accepted_no_step_and_no_run_is_wasted() {
    let runs = runs_of(campaign::<Lock>(0).refusals(false).runs(10).steps(50));
    for run in &runs {
        assert!(run.len() >= 8);
        assert!(run.iter().zip(0..).all(|(event, nth)| *event == LockEvent::Turn(nth % 20)));
    }
}

statechart! {
    Breaker {
        context { failures: u32, probes: u32 }
        events { Success, Failure, Slow, Reset, Disable, Enable, ForceOpen, Read }
        state Closed {
            entry { ctx.failures = 0; }
            on Success do { ctx.failures = 0; }
            on Failure | Slow if ctx.failures == 4 => Open;
            on Failure | Slow do { ctx.failures += 1; }
        }
        state Open { after 30s => HalfOpen; }
        state HalfOpen {
            entry { ctx.probes = 0; }
            on Success if ctx.probes == 2 => Closed;
            on Success do { ctx.probes += 1; }
            on Failure | Slow => Open;
        }
        state Disabled { on Enable => Closed; }
        state Forced;
        on Reset => Closed;
        on Disable => Disabled;
        on ForceOpen => Forced;
        on Read;
    }
}

#[test]
fn a_state_that_is_hard_to_reach_gets_a_fair_share_of_visits() {
    for seed in 0..4 {
        let body = until(|_: &Breaker| false);
        let report = campaign(seed).step_budget(10_000).check(body).unwrap();
        let hits = |state| report.coverage().states().hits(state).unwrap();
        assert!(
            hits("HalfOpen") * 10 >= hits("Disabled"),
            "{} {}",
            hits("HalfOpen"),
            hits("Disabled")
        );
        assert_eq!(report.coverage().transitions().ratio(), 1.0);
    }
}

#[test]
fn so_does_one_behind_guards_that_most_events_set_back() {
    use chartcheck_tests::breaker::{Breaker, BreakerState};
    let (mut half_open, mut disabled) = (0, 0);
    for seed in 0..4 {
        let report = campaign(seed).step_budget(10_000).check(until(|_: &Breaker| false)).unwrap();
        half_open += report.coverage().states().hits("HalfOpen").unwrap();
        disabled += report.coverage().states().hits("Disabled").unwrap();
    }
    assert!(half_open * 30 >= disabled, "{half_open} {disabled}");

    // A panic of the chart's on the way there is a failure like any other.
    let fragile = campaign(0).when("Admit", |breaker: &Breaker, _| {
        assert!(!breaker.is(BreakerState::HalfOpen) || breaker.ctx.settled == 0, "a second probe");
        true
    });
    let failure = fragile.check(until(|_| false)).unwrap_err();
    chartcheck_tests::assert_says(&failure, &["at fault", "a second probe"]);
}

statechart! {
    Chain {
        context { depth: u32, opened: u32 }
        events { A, B, C, D, Close, Use }
        on A if ctx.opened % 4 == 0 && ctx.opened < ctx.depth do { ctx.opened += 1; }
        on B if ctx.opened % 4 == 1 && ctx.opened < ctx.depth do { ctx.opened += 1; }
        on C if ctx.opened % 4 == 2 && ctx.opened < ctx.depth do { ctx.opened += 1; }
        on D if ctx.opened % 4 == 3 && ctx.opened < ctx.depth do { ctx.opened += 1; }
        on Close do { ctx.opened = 0; }
        on Use if ctx.opened == ctx.depth;
    }
}

#[test]
fn swarm_testing_does_not_starve_an_event_of_its_prerequisites() {
    for depth in 2..=10 {
        let mut start = Chain::new();
        start.ctx.depth = depth;
        let campaign = campaign(depth.into()).start_from(start).refusals(false).step_budget(5_000);
        let uses = |swarm| {
            let sent = runs_of(campaign.clone().swarm(swarm)).concat();
            sent.into_iter().filter(|event| *event == ChainEvent::Use).count()
        };
        let (with, without) = (uses(true), uses(false));
        assert!(
            with >= 100 && with * 2 >= without,
            "depth {depth}: {with} uses, against {without}"
        );
    }
}

statechart! {
    Stack {
        context { len: u32 }
        events { Push, Pop, Clear, Peek }
        on Push do { ctx.len += 1; }
        on Pop if ctx.len > 0 do { ctx.len -= 1; }
        on Clear do { ctx.len = 0; }
        on Peek;
    }
}

#[test]
fn a_fault_two_hundred_steps_deep_is_found_though_any_step_may_undo_them() {
    for failure in failures(until(|stack: &Stack| stack.ctx.len == 200)).take(3) {
        assert_eq!(failure.events(), vec![StackEvent::Push; 200]);
    }
}

#[test]
fn no_run_is_empty_and_their_lengths_vary() {
    let lengths: Vec<_> = runs_of(campaign::<Stack>(0)).iter().map(Vec::len).collect();
    let (shortest, longest) = (lengths.iter().min().unwrap(), lengths.iter().max().unwrap());
    assert!((1..20).contains(shortest) && *longest == 1_000, "{lengths:?}");
}

statechart! {
    Account {
        context { balance: u64 }
        events { Deposit(u64 in 1..1_000_000), Withdraw(u64 in 1..1_000_000) }
        on Deposit(sum) do { ctx.balance += sum; }
        on Withdraw(sum) if sum <= ctx.balance do { ctx.balance -= sum; }
    }
}

#[test]
fn the_edge_of_a_guard_is_found_in_a_wide_range() {
    let body = |run: &mut Run<Account>| {
        while run.next().is_some() {
            assert!(run.model().ctx.balance > 0 || run.before().ctx.balance < 1_000);
        }
    };
    for failure in failures(body) {
        assert!(failure.report().steps() < 1_000, "{}", failure.report());
        assert_eq!(failure.events(), [AccountEvent::Deposit(1_000), AccountEvent::Withdraw(1_000)]);
    }
}

#[test]
fn the_last_millisecond_before_a_deadline_is_found() {
    let body = |run: &mut Run<Breaker>| {
        let mut open = Duration::ZERO;
        while let Some(event) = run.next() {
            match event {
                _ if !run.model().is(BreakerState::Open) => open = Duration::ZERO,
                BreakerEvent::Advance(by) => open += by,
                _ => {}
            }
            assert!(open < Duration::from_millis(29_999));
        }
    };
    for failure in failures(body) {
        assert_eq!(failure.events().len(), 6, "{failure}");
    }
}

statechart! {
    Form {
        context { answer: u8, changes: u32 }
        events { Next, Back, Answer(u8 in 1..=2), Restart }
        on Restart => P0 do { (ctx.answer, ctx.changes) = (0, 0); }
        state P0 { on Next => P1; }
        state P1 { on Next => P2; on Back => P0; }
        state P2 {
            on Next if ctx.answer > 0 => P3;
            on Back => P1;
            on Answer(answer) do { ctx.answer = answer; }
        }
        state P3 { on Next => P4; on Back => P2 do { ctx.changes += 1; } }
        state P4 { on Next => P5; on Back => P3; }
        state P5 { on Next => P6; on Back => P4; }
        state P6 { on Next => P7; on Back => P5; }
        state P7 { on Next => P8; on Back => P6; }
        state P8 { on Next => P9; on Back => P7; }
        state P9 { on Next => P10; on Back => P8; }
        state P10 { on Next => P11; on Back => P9; }
        state P11;
    }
}

#[test]
fn an_event_that_starts_all_over_is_sent_but_does_not_keep_a_run_from_getting_far() {
    let sent = runs_of(campaign::<Form>(0).step_budget(5_000)).concat();
    let restarts = sent.iter().filter(|event| **event == FormEvent::Restart).count();
    assert!((50..500).contains(&restarts), "{restarts}");
    for failure in failures(until(|form: &Form| form.is(FormState::P11) && form.ctx.changes == 3)) {
        assert_eq!(failure.events().len(), 18, "{failure}");
    }
}

statechart! {
    Socket {
        context { read: u32 }
        events { Close, Keep, Read, Flip }
        parallel Both {
            state Life {
                state Open {
                    on Close => Closed;
                    on Keep => Kept;
                }
                state Closed;
                state Kept { on Read do { ctx.read += 1; } }
            }
            state Network {
                state Up { on Flip => Down; }
                state Down { on Flip => Up; }
            }
        }
    }
}

#[test]
fn few_runs_stay_in_a_dead_end_unless_there_is_work_in_it() {
    let runs = runs_of(campaign::<Socket>(0).runs(128));
    let lengths = |way: SocketEvent| {
        let is_exit =
            |event: &&SocketEvent| matches!(event, SocketEvent::Close | SocketEvent::Keep);
        let runs = runs.iter().filter(|run| run.iter().find(is_exit) == Some(&way));
        runs.map(Vec::len).filter(|&length| length > 200).count()
    };
    assert!(lengths(SocketEvent::Close) <= 2);
    assert!(lengths(SocketEvent::Keep) > 2);

    // The model does not count these, and a system may.
    let runs = runs_of(campaign::<Socket>(0).weight("Keep", 0));
    assert!(runs.iter().any(|run| run.len() > 500));
}
