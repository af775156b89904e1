//! What is counted.

use std::collections::BTreeMap;

use chartcheck::prelude::*;
use chartcheck::{Class, Coverage, Dimension, Tracked};

use crate::charts::*;

fn lift(events: &[LiftEvent]) -> Coverage {
    quiet().replay(Lift::new(), events.to_vec(), idle).unwrap().coverage().clone()
}

fn hit(dimension: &Dimension) -> Vec<(&str, u64)> {
    dimension.of_class(Class::Covered).map(|item| (&*item.name, item.hits)).collect()
}

#[test]
fn a_state_that_is_only_passed_through_is_covered() {
    let coverage = lift(&[LiftEvent::Go]);
    assert_eq!(hit(coverage.states()), [("Open", 1), ("Closing", 1), ("Moving", 1)]);
    let stuck = coverage.states().get("Stuck").unwrap();
    assert_eq!(stuck.class, Class::Missed);
    let source = include_str!("charts.rs").lines().nth(stuck.line as usize - 1);
    assert_eq!(
        (source.unwrap().trim(), &*stuck.file),
        ("state Stuck;", "tests/tests/coverage/charts.rs")
    );
}

#[test]
fn both_outcomes_of_a_guard_and_refusals_are_counted() {
    let coverage = lift(&[const { LiftEvent::Board }; 3]);
    let board = "Open: on Board if ctx.load < 2";
    let (yes, no) = (format!("{board} (true)"), format!("{board} (false)"));
    assert_eq!(hit(coverage.guards()), [(&*yes, 2), (&*no, 1)]);
    assert_eq!(coverage.guards().total(), 4);
    assert_eq!(hit(coverage.refusals()), [("Board", 1)]);
    assert_eq!(coverage.refusals().get("Go").unwrap().class, Class::Unknown);
}

#[test]
fn a_pair_is_a_way_into_a_state_and_a_way_on() {
    use LiftEvent::*;
    let coverage = lift(&[Board, Go, Stop, Go]);
    assert_eq!(
        hit(coverage.pairs()),
        [
            ("Open: on Board if ctx.load < 2; then Open: on Go => Closing", 1),
            ("Moving: on Stop => Open; then Open: on Go => Closing", 1),
            ("Open: on Go => Closing; then Closing: auto => Moving", 2),
            ("Closing: auto => Moving; then Moving: on Stop => Open", 1),
        ]
    );
    assert_eq!(coverage.pairs().total(), 2 * 3 + 1 + 1);
}

#[test]
fn a_pair_never_spans_two_runs() {
    let report = quiet::<Lift>().steps(1).runs(50).check(idle).unwrap();
    let pairs = hit(report.coverage().pairs());
    assert!(pairs.iter().all(|(name, _)| name.contains("then Closing: auto")), "{pairs:?}");
}

#[test]
fn a_requirement_lists_its_carriers() {
    let coverage = lift(&[LiftEvent::Go]);
    let [met, unmet] = coverage.requirements().items() else { panic!() };
    let carriers: Vec<_> = met.carriers.iter().map(|carrier| &*carrier.name).collect();
    assert_eq!((met.hits, carriers), (2, vec!["Moving", "Open: on Go => Closing"]));
    assert_eq!((&*unmet.name, unmet.class), ("SAFE-2", Class::Missed));
}

#[test]
fn configurations_are_counted_on_every_microstep_and_through_history() {
    use PlayerEvent::*;
    let report = quiet().replay(Player::new(), [Mute, Play, Eject, Load], idle).unwrap();
    let configurations = report.coverage().configurations();
    assert_eq!(
        hit(configurations),
        [
            ("Paused + Loud", 1),
            ("Paused + Muted", 1),
            ("Starting + Muted", 1),
            ("Playing + Muted", 2),
            ("Empty", 1)
        ]
    );
    assert_eq!((configurations.total(), configurations.of_class(Class::Unknown).count()), (7, 2));
}

statechart! {
    Switches {
        events { Flip(usize in 0..13) }
        parallel All {
            state Switch[s in 0..13] {
                state Off { on Flip(which) if which == s => On; }
                state On { on Flip(which) if which == s => Off; }
            }
        }
    }
}

#[test]
fn configurations_agree_with_what_the_body_saw_and_the_rest_are_only_numbered() {
    let mut seen = BTreeMap::new();
    let report = quiet::<Switches>().step_budget(600).check(|run| {
        loop {
            *seen.entry(format!("{:?}", run.model().states())).or_insert(0) += 1;
            if run.next().is_none() {
                break;
            }
        }
    });
    let report = report.unwrap();
    let configurations = report.coverage().configurations();
    let mut counted: Vec<_> = hit(configurations).into_iter().map(|(_, hits)| hits).collect();
    let mut seen: Vec<u64> = seen.into_values().collect();
    counted.sort_unstable();
    seen.sort_unstable();
    assert_eq!(counted, seen);
    assert_eq!(configurations.total(), 1 << 13);
    assert!(configurations.items().len() <= seen.len() + 50 && configurations.unlisted() > 5_000);
}

#[test]
fn a_model_driven_by_hand_counts_as_a_replay_does() {
    use LiftEvent::*;
    let events = [Board, Stop, Go, Stop, Board];
    let mut model = Tracked::new(Lift::new());
    let accepted: Vec<_> = events.iter().map(|event| model.send(event.clone()).accepted).collect();
    assert_eq!(accepted, [true, false, true, true, true]);
    assert_eq!((model.ctx.load, model.coverage()), (1, lift(&events)));
}

#[test]
fn an_event_that_is_always_accepted_has_no_refusal_to_cover() {
    statechart! {
        Lamp {
            events { Flip, Dust, Dim(u8), Cool }
            state Off { on Flip => On; on Cool; }
            state On { on Flip => Off; }
            on Dust;
            on Dim(1..);
        }
    }
    statechart! { Fuse { events { Dust, Blow } state Whole { on Blow => Blown; } final Blown; on Dust; } }
    fn refusals<C: Chart>() -> Vec<String> {
        let report = quiet::<C>().runs(1).check(idle).unwrap();
        report.coverage().refusals().items().iter().map(|item| item.name.clone()).collect()
    }
    assert_eq!(refusals::<Lamp>(), ["Dim", "Cool"]);
    assert_eq!(refusals::<Fuse>(), ["Dust", "Blow"]);
}

#[test]
fn a_restored_model_counts_the_states_that_it_is_in() {
    let mut player = Player::new();
    player.send(PlayerEvent::Mute);
    let restored: Player = serde_json::from_value(serde_json::to_value(player).unwrap()).unwrap();
    let coverage = Tracked::new(restored).coverage();
    let states = [("Loaded", 1), ("Motor", 1), ("Paused", 1), ("Sound", 1), ("Muted", 1)];
    assert_eq!((hit(coverage.states()), coverage.transitions().covered()), (states.to_vec(), 0));
}

#[test]
fn pairs_beyond_the_first_two_thousand_are_listed_once_they_are_taken() {
    macro_rules! keys {
        ($($key:literal)*) => { statechart! { Keys { events { Press(u8) } state Up { $(on Press($key);)* } } } };
    }
    keys!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32 33 34 35 36 37 38 39 40 41 42 43 44);
    let mut keys = Tracked::new(Keys::new());
    let before = keys.coverage();
    assert_eq!((before.pairs().items().len(), before.pairs().unlisted()), (2_000, 25));
    [44, 44].into_iter().for_each(|key| _ = keys.send(KeysEvent::Press(key)));
    let after = keys.coverage();
    assert_eq!(
        (after.pairs().covered(), after.pairs().unlisted(), after.pairs().total()),
        (1, 24, 45 * 45)
    );
}
