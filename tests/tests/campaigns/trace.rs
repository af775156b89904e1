//! What a report says of each step.

use std::time::Duration;

use chartcheck::prelude::*;
use chartcheck_tests::assert_says;

use crate::{Counter, CounterEvent, campaign, idle, one_digit};

statechart! {
    Beacon {
        events { Restart, Look, Mute }
        parallel On {
            state Lamp {
                state Lit { after 1s => Dim; #[reenter] on Restart => Lit; }
                state Dim { after 1s => Dark; }
                state Dark { after 1s => Lit; }
            }
            state Horn {
                state Loud { on Mute => Quiet; }
                state Quiet;
            }
        }
        on Look;
    }
}

fn wait(seconds: u64) -> BeaconEvent {
    BeaconEvent::Advance(Duration::from_secs(seconds))
}

#[test]
fn a_step_that_comes_back_to_a_state_shows_its_way() {
    use BeaconEvent::{Look, Mute, Restart};
    let events = [wait(3), wait(300), Restart, Look, Mute, Mute, wait(2)];
    let failure = campaign().replay(Beacon::new(), events, |run| {
        idle(run);
        panic!("at the end");
    });
    let ways: Vec<_> = failure.unwrap_err().trace().into_iter().map(|step| step.states).collect();
    let round = "Lit → Dim → Dark → Lit";
    assert_eq!(
        ways[1..],
        [round, round, "Lit → Lit", "Lit, Loud", "Loud → Quiet", "refused", "Lit → Dark"]
    );
}

#[test]
#[should_panic = "Lit → Dim → Dark → Lit"]
fn so_does_a_step_of_a_scenario() {
    Scenario::<Beacon>::new().when(wait(3)).then_in(BeaconState::Dark);
}

#[test]
fn the_trace_is_data() {
    let events = [CounterEvent::Add(4), CounterEvent::Add(6)];
    let failure = campaign().replay(Counter::new(), events, one_digit).unwrap_err();
    let json = serde_json::to_value(failure.trace()).unwrap();
    assert_eq!(json[0]["label"], "start");
    assert_eq!([&json[2]["event"], &json[2]["changes"]], ["Add(6)", "total: 10"]);
}

#[test]
fn a_pass_shows_the_share_of_each_event_and_its_refusals() {
    use BeaconEvent::{Look, Mute};
    let report = campaign().replay(Beacon::new(), [Mute, Mute, Look, Mute], idle).unwrap();
    let table = "  event          sent   share       refused
  Look              1   25.0%             0
  Mute              3   75.0%             2
";
    assert_says(&report, &[table]);
}

#[test]
fn the_steps_of_a_prefix_are_marked_and_counted() {
    use CounterEvent::{Add, Read};
    let failure = campaign().prefix([Read, Add(4)]).check(one_digit).unwrap_err();
    let marks: Vec<_> = failure.trace().iter().map(|step| step.prefix).collect();
    assert_eq!(marks, [false, true, true, false]);
    assert_says(&failure, &["  2  prefix    Add(4)", "  3  Add(6)"]);
    let report = campaign().prefix([Read, Add(4)]).runs(7).steps(9).check(idle::<Counter>).unwrap();
    assert_eq!((report.prefix_steps(), report.checked_steps()), (14, report.steps()));
}

#[test]
fn runs_made_to_shrink_and_steps_left_unchecked_are_counted_apart() {
    let mut calls = 0;
    let failure = campaign().check(|run| {
        calls += 1;
        one_digit(run);
    });
    let failure = failure.unwrap_err();
    let report = failure.report();
    assert!(failure.shrink_runs() > 0 && report.runs() + failure.shrink_runs() == calls);
    assert_eq!(report.checked_steps() + 1, report.steps());
}

#[test]
fn the_mix_has_each_cases_weight_and_what_was_sent_and_refused() {
    statechart! {
        Purse {
            context { full: bool }
            events {
                Put { sum: u8 } cases { #[weight(3)] coin { sum in 1..9 }, note { sum in 50..99 } },
                #[weight(if ctx.full { 5 } else { 1 })] Take,
                #[weight(0)] Lose,
            }
            on Put { .. } do { ctx.full = true; }
            on Take | Lose if ctx.full do { ctx.full = false; }
        }
    }
    let mut seen = std::collections::BTreeMap::<_, (u64, u64)>::new();
    let report = campaign::<Purse>().runs(30).check(|run| {
        while run.next().is_some() {
            let (sent, refused) = seen.entry(run.case()).or_default();
            (*sent, *refused) = (*sent + 1, *refused + u64::from(!run.accepted()));
        }
    });
    let (report, mix) = (report.as_ref().unwrap(), report.as_ref().unwrap().mix());
    let rows: Vec<_> = mix.iter().map(|it| (&*it.name, it.weight, (it.sent, it.refused))).collect();
    let expected = [
        ("Put/coin", Some(3.0), seen[&Some("coin")]),
        ("Put/note", Some(1.0), seen[&Some("note")]),
        ("Take", None, seen[&None]),
        ("Lose", Some(0.0), (0, 0)),
    ];
    assert_eq!(rows, expected);
    assert_says(report, &["refused    weight\n", "0         3\n", "  varies\n"]);
}
