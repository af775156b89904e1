use chartcheck::prelude::*;
use serde_json::{Value, from_str, from_value, json, to_string, to_value};

use crate::player::{Player, PlayerEvent as E, after, each_step, ms};

const GOLDEN: &str = include_str!("player.json");

fn golden_player() -> Player {
    let alarm = E::Alarm { after: 100, loud: false };
    after([E::Power, alarm, E::Advance(ms(250)), E::Power, E::Resume, E::Mute])
}

#[test]
fn the_format_is_the_golden_file() {
    assert_eq!(to_value(golden_player()).unwrap(), from_str::<Value>(GOLDEN).unwrap());
    assert_eq!(from_str::<Player>(GOLDEN).unwrap(), golden_player());
}

#[test]
fn a_restored_model_goes_on_as_the_original() {
    each_step(|before, event, after| {
        let text = to_string(before).unwrap();
        let mut copy: Player = from_str(&text).unwrap();
        assert_eq!((&copy, to_string(&copy).unwrap()), (before, text));
        // A late outcome of an earlier start cannot be sent by hand.
        if !matches!(event, E::Loaded(_)) || before != after {
            copy.send(from_str(&to_string(event).unwrap()).unwrap());
            assert_eq!((&copy, copy.is_done()), (after, after.is_done()));
        }
    });
}

#[test]
fn a_snapshot_that_does_not_fit_is_refused() {
    let cases = [
        ("/chart/format", json!(2), "it has format 2"),
        ("/chart/id", json!("radio"), r#"it is of the chart "radio", not "player""#),
        ("/chart/version", json!(null), r#"it has no version, and the chart has version "2""#),
        ("/states/0", json!("Loading"), "no state is named `Loading`"),
        ("/states/0", json!("Off"), "never active together"),
        ("/states/0", json!("On.Where"), "is a history state"),
        ("/states/0", json!("On.Track"), "which states of `On.Track` are active"),
        ("/states", json!([]), "which states of `Player` are active"),
        ("/history", json!({"Off": []}), "`Off` is not a history state"),
        ("/history/On.Track.Last", json!(["Off"]), "`Off` is not inside `On.Track`"),
        ("/history/On.Track.Last", json!([]), "which states of `On.Track`"),
        ("/history/On.Where", json!(["On.Sound.Muted"]), "which states of `On.Track`"),
        ("/now", json!("soon"), "is not a time"),
        ("/now", json!("1e400s"), "is not a time"),
        ("/now", json!("9s"), "`after 2s` has neither fired nor time left"),
        ("/timers", json!([]), "it lacks the timer"),
        ("/timers/0/name", json!("after 3s"), "no timer `after 3s` of `On.Track.Loading`"),
        ("/timers/0/state", json!("On.Sound.Muted"), "no timer `after 2s` of `On.Sound.Muted`"),
        ("/services", json!({}), "it lacks a service that `On.Track.Loading` invokes"),
        ("/services/Loaded/starts", json!(1), "`Loaded` cannot have 1 starts"),
        ("/context", json!({"entries": 1, "alarm": null}), "missing field `rings`"),
        ("/context", json!({"volume": 1}), "unknown field `volume`"),
    ];
    for (pointer, value, expected) in cases {
        let mut snapshot: Value = from_str(GOLDEN).unwrap();
        *snapshot.pointer_mut(pointer).unwrap() = value;
        let error = from_value::<Player>(snapshot).unwrap_err().to_string();
        assert!(error.contains(expected), "{pointer}: {error}");
    }
}

#[test]
fn another_version_is_blamed_before_its_context() {
    let mut snapshot: Value = from_str(GOLDEN).unwrap();
    (snapshot["chart"]["version"], snapshot["context"]) = (json!("1"), json!({"old": 1}));
    assert!(from_value::<Player>(snapshot).unwrap_err().to_string().contains(r#"version "1""#));
}

statechart! {
    Shapes {
        events { Unit, One(u8), Two(u8, bool), Named { r#type: u8, b: u8, c: u8 } }
        #[derive(serde::Serialize)]
        effects { Said(String) }
        on _;
    }
}

#[test]
fn events_are_written_as_serde_would_derive() {
    use ShapesEvent::*;
    let events = vec![Unit, One(1), Two(2, true), Named { r#type: 3, b: 4, c: 5 }];
    let text = r#"["Unit",{"One":1},{"Two":[2,true]},{"Named":{"type":3,"b":4,"c":5}}]"#;
    assert_eq!(to_string(&events).unwrap(), text);
    assert_eq!(from_str::<Vec<ShapesEvent>>(text).unwrap(), events);
    for bad in [r#""Other""#, r#"{"Two":[2]}"#, r#"{"Named":{"type":3,"b":4,"b":4,"c":5}}"#] {
        assert!(from_str::<ShapesEvent>(bad).is_err(), "{bad}");
    }
    let said = ShapesEffect::Said("hi".into());
    assert_eq!(from_value::<ShapesEffect>(to_value(&said).unwrap()).unwrap(), said);
}

statechart! { Kettle from "tests/models/kettle.json" }

#[test]
fn an_imported_chart_keeps_its_delayed_raises() {
    let mut kettle = Kettle::new();
    kettle.send(KettleEvent::Advance(ms(40)));
    let saved = to_value(&kettle).unwrap();
    assert_eq!(saved["timers"][0]["name"], "it boils");
    let mut copy: Kettle = from_value(saved).unwrap();
    assert_eq!((&copy, copy.next_timer()), (&kettle, Some(ms(60))));
    copy.send(KettleEvent::Advance(ms(60)));
    assert!(copy.is(Kettle::state_named("very hot").unwrap()));
}
