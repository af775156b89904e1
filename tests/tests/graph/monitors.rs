//! Each monitor against a plain recursive definition, on logs and on runs.

use std::time::Duration;

use chartcheck::prelude::*;
use chartcheck::{LogEnd, LogRules, Within};
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::{assert_says, quick};

/// Milliseconds since the start, and the two conditions.
type Entry = (u64, bool, bool);

/// Ordered so that a conjunction is the minimum.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Truth {
    Failed,
    Open,
    Held,
}

/// `steps` have passed since the obligation arose, at the time `since`.
fn until(trace: &[Entry], within: Option<Within>, steps: usize, since: u64) -> Truth {
    let [(time, hold, goal), rest @ ..] = trace else { return Truth::Open };
    match within {
        Some(Within::Time(bound)) if Duration::from_millis(time - since) > bound => Truth::Failed,
        _ if *goal => Truth::Held,
        Some(Within::Steps(bound)) if steps == bound => Truth::Failed,
        _ if !hold => Truth::Failed,
        _ => until(rest, within, steps + 1, since),
    }
}

fn eventually(
    trace: &[Entry],
    goal: fn(&Entry) -> bool,
    within: Option<Within>,
    since: u64,
) -> Truth {
    let trace: Vec<_> = trace.iter().map(|entry| (entry.0, true, goal(entry))).collect();
    until(&trace, within, 0, since)
}

fn truth(kind: &str, trace: &[Entry], within: Option<Within>) -> Truth {
    let rest = || truth(kind, &trace[1..], within);
    match (kind, trace) {
        ("eventually", _) => eventually(trace, |entry| entry.1, within, 0),
        ("until", _) => until(trace, within, 0, 0),
        ("sometimes", []) => Truth::Open,
        (_, []) | ("sometimes", [(_, true, _), ..]) => Truth::Held,
        ("always", [(_, false, _), ..]) | ("never", [(_, true, _), ..]) => Truth::Failed,
        ("respond", [(time, true, _), ..]) => eventually(trace, |e| e.2, within, *time).min(rest()),
        _ => rest(),
    }
}

fn traces(check: impl Fn(&str, &[Entry], Option<Within>, bool)) {
    let kinds = ["always", "never", "sometimes", "eventually", "until", "respond"];
    let within = prop::option::of(prop_oneof![
        (0..4_usize).prop_map(Within::Steps),
        (0..5_u64).prop_map(|millis| Within::Time(Duration::from_millis(millis))),
    ]);
    let entry = (0..3_u64, any::<bool>(), prop::bool::weighted(0.3));
    let cases = (0..6_usize, prop::collection::vec(entry, 1..8), within, any::<bool>());
    let config = Config {
        cases: 2_000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    };
    let outcome = TestRunner::new(config).run(&cases, |(kind, mut trace, within, closed)| {
        (1..trace.len()).for_each(|at| trace[at].0 += trace[at - 1].0);
        check(kinds[kind], &trace, within.filter(|_| kind >= 3), closed);
        Ok(())
    });
    outcome.unwrap();
}

#[test]
fn a_log_is_judged_by_the_definitions() {
    traces(|kind, trace, within, closed| {
        let (rules, first, second) = (LogRules::new(), |e: &Entry| e.1, |e: &Entry| e.2);
        let mut rules = match kind {
            "always" => rules.always("p", first),
            "never" => rules.never("p", first),
            "sometimes" => rules.sometimes("p", first),
            "eventually" => rules.eventually("p", first),
            "until" => rules.until("p", first, second),
            _ => rules.respond("p", first, second),
        };
        if let Some(within) = within {
            rules = rules.within(within);
        }
        let log = trace.iter().map(|&entry| (Duration::from_millis(entry.0), entry));
        let now = Duration::from_millis(trace[trace.len() - 1].0);
        let found =
            match rules.check(log, if closed { LogEnd::Closed } else { LogEnd::OpenAt(now) }) {
                Err(_) => Truth::Failed,
                Ok(statistics) if statistics.properties[0].inconclusive == 1 => Truth::Open,
                Ok(_) => Truth::Held,
            };
        let expected = truth(kind, trace, within);
        assert_eq!(found, if closed && expected == Truth::Open { Truth::Failed } else { expected });
    });
}

statechart! {
    Ticker {
        events { Tick, End }
        state Ticking { on Tick; on End => Over; }
        final Over;
    }
}

#[test]
fn a_run_is_judged_by_the_definitions() {
    traces(|kind, trace, within, closed| {
        let within = within.filter(|within| matches!(within, Within::Steps(_)));
        let closed = closed && trace.len() > 1;
        let ends = |step| closed && step + 1 == trace.len();
        let events =
            (1..trace.len()).map(|n| if ends(n) { TickerEvent::End } else { TickerEvent::Tick });
        let outcome = quick().replay(Ticker::new(), events, |run| {
            loop {
                let (_, first, second) = trace[run.steps()];
                match (kind, within) {
                    ("always", _) => run.always("p", first),
                    ("never", _) => run.never("p", first),
                    ("sometimes", _) => run.sometimes("p", first),
                    ("eventually", None) => run.eventually("p", first),
                    ("eventually", Some(within)) => run.eventually_within("p", within, first),
                    ("until", None) => run.until("p", first, second),
                    ("until", Some(within)) => run.until_within("p", within, first, second),
                    (_, None) => run.respond("p", first, second),
                    (_, Some(within)) => run.respond_within("p", within, first, second),
                }
                let Some(_) = run.next() else { break };
            }
        });
        let found = match outcome {
            Err(_) => Truth::Failed,
            Ok(report) if report.statistics().properties[0].inconclusive == 1 => Truth::Open,
            Ok(_) => Truth::Held,
        };
        let expected = truth(kind, trace, within);
        let owed = closed && expected == Truth::Open && kind != "sometimes";
        assert_eq!(found, if owed { Truth::Failed } else { expected });
    });
}

#[test]
fn a_log_fails_when_it_is_read_too_late_or_out_of_order() {
    let at = Duration::from_secs;
    let rules = LogRules::new().respond("ack", |n: &u8| *n == 1, |n| *n == 2).within(at(5));
    assert!(rules.check([(at(1), 1)], LogEnd::OpenAt(at(6))).is_ok());
    assert_says(rules.check([(at(1), 1)], LogEnd::OpenAt(at(7))).unwrap_err(), "within 5s");
    assert_says(rules.check([(at(2), 0), (at(1), 0)], LogEnd::Closed).unwrap_err(), "backwards");
}

#[test]
fn an_empty_log_owes_what_is_owed_from_the_start() {
    let rules = LogRules::new().eventually("up", |n: &u8| *n == 1).within(Duration::from_secs(1));
    assert!(rules.check([], LogEnd::Closed).is_err());
    assert!(rules.check([], LogEnd::OpenAt(Duration::from_secs(2))).is_err());
    assert!(rules.check([], LogEnd::OpenAt(Duration::from_secs(1))).is_ok());
}

#[test]
fn a_goal_one_millisecond_late_is_late() {
    statechart! {
        Kettle {
            events { Switch }
            state Cold { on Switch => Heating; }
            state Heating { after 4001ms => Cold; }
        }
    }
    let check = |millis| {
        quick::<Kettle>().check(|run| {
            while run.next().is_some() {
                let heating = run.model().is(KettleState::Heating);
                run.respond_within("boils", Duration::from_millis(millis), heating, !heating);
            }
        })
    };
    check(4001).unwrap();
    assert_says(check(4000).unwrap_err(), "did not hold within 4s");
}
