use std::collections::HashSet;

use chartcheck::prelude::*;

use crate::player::{PlayerEvent as E, after, ms};

statechart! {
    Race {
        events { Left, Right, Reset, Fetch, Fetched }
        parallel Both {
            state L { state Idle { on Left => Set; } state Set { after 1s => Won; } }
            state R { state Idle { on Right => Set; } state Set { after 1s => Lost; } }
            #[reenter]
            on Reset => Both;
            on Fetch => Fetching;
        }
        state Fetching { invoke Fetched; on Fetched; on Reset => Both; }
        final Won;
        final Lost;
    }
}

fn race<const N: usize>(events: [RaceEvent; N]) -> Race {
    let mut race = Race::new();
    events.into_iter().for_each(|event| drop(race.send(event)));
    race
}

#[test]
fn how_a_model_got_there_does_not_count() {
    use RaceEvent::*;
    let (direct, roundabout) = (race([Left, Right]), race([Right, Fetch, Reset, Left, Right]));
    assert_eq!(direct, roundabout);
    assert_eq!(HashSet::from([direct, roundabout]).len(), 1);
    assert_eq!(race([Fetch]), race([Fetch, Reset, Fetch]));
}

#[test]
fn whatever_changes_behaviour_counts() {
    use RaceEvent::*;
    assert_ne!(race([Left, Right]), race([Right, Left]), "the order of tied timers");
    assert_ne!(race([Left, Advance(ms(1))]), race([Advance(ms(1)), Left]), "a deadline");
    assert_ne!(race([]), race([Advance(ms(1))]), "the clock");
    assert_ne!(race([Fetch]), race([Fetch, Fetched]), "an awaited outcome");
    assert_ne!(after([E::Power, E::Power]), after([E::Power, E::Mute, E::Power]), "history");
    let mut other = after([]);
    other.ctx.rings = 1;
    assert_ne!(after([]), other, "the context");
}

#[derive(Clone, Debug, Default)]
struct Opaque;

statechart! {
    Plain {
        context { opaque: Opaque, ratio: f64, name: &'static str }
        events { #[internal] Take(Opaque, &'static str), #[internal] Batch(Vec<PlainEvent>) }
        on _;
    }
}

#[test]
fn bounds_are_not_asked_for_until_they_are_used() {
    assert!(Plain::new().send(PlainEvent::Take(Opaque, "")).accepted);
}
