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
