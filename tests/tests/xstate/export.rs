//! A chart that goes out as JSON and comes back behaves the same.

use std::time::Duration;

use chartcheck::prelude::*;
use chartcheck::xstate::export;
use chartcheck_tests::assert_says;
use serde_json::{Value, json};

use crate::campaign;

statechart! {
    #[id("player.v2")]
    #[version("3")]
    Player {
        context { plays: u32 }
        events { Power, Play, Pause, Again, Seek(bool), Loaded, Mute, Resume }

        state Broken { on _ => Off; }
        #[initial]
        state Off {
            on Power => Loading, Muted;
            on Resume => Last;
        }
        #[tag("powered")]
        parallel On {
            state Track {
                state Loading { invoke Loaded; on Loaded => Playing; after 1500us => Broken; }
                #[initial]
                state Playing {
                    entry { ctx.plays += 1; }
                    #[reenter]
                    on Again => Playing;
                    on Play => Playing;
                    on Seek(true) => Ended;
                    after (Duration::from_secs(ctx.plays.into())) => Paused;
                    on Pause => Paused;
                }
                state Paused { on Play | Again => Recent; auto if ctx.plays % 3 == 0 => Ended; }
                final Ended;
                history Recent => Loading;
            }
            state Sound {
                state Loud { on Mute => Muted; on Loaded => Muted; }
                state Muted { on Mute => Loud; after 2s => Silent; }
                final Silent;
            }
            deep history Last;
            #[requirement("PL-1")]
            on Power => Off;
            on done => Gone;
        }
        final Gone;
    }
}

statechart! {
    Back from "charts/player.json" {
        context { plays: u32 }
        events { Seek(bool), "xstate.done.actor.Loaded" as Loaded }

        action "Playing: entry" do { ctx.plays += 1; }
        guard "on Seek(true)" on Seek(forward): forward;
        guard "ctx.plays % 3 == 0": ctx.plays % 3 == 0;
        delay "after (Duration::from_secs(ctx.plays.into()))": Duration::from_secs(ctx.plays.into());
    }
}

#[test]
fn the_imported_file_is_the_export() {
    let file = include_str!("charts/player.json").replace("\r\n", "\n");
    assert!(export::<Player>() == file.trim_end(), "the export is now:\n{}", export::<Player>());
}

#[test]
fn an_exported_chart_behaves_the_same() {
    let report = campaign().check(|run: &mut Run<Player>| {
        let mut back = Back::new();
        while let Some(event) = run.next() {
            let event = match event {
                PlayerEvent::Seek(forward) => BackEvent::Seek(forward),
                PlayerEvent::Advance(by) => BackEvent::Advance(by),
                // A late outcome cannot be sent by hand.
                PlayerEvent::Loaded if !run.accepted() => continue,
                PlayerEvent::Loaded => BackEvent::Loaded,
                plain => Back::event(&format!("{plain:?}")).unwrap(),
            };
            let (accepted, model) = (back.send(event).accepted, run.model());
            assert_eq!(format!("{:?}", back.states()), format!("{:?}", model.states()));
            assert_eq!((accepted, back.is_done()), (run.accepted(), model.is_done()));
            assert_eq!((back.ctx.plays, back.next_timer()), (model.ctx.plays, model.next_timer()));
        }
    });
    let report = report.unwrap();
    let missed: Vec<_> = report.coverage().transitions().missed().collect();
    assert!(missed.is_empty(), "{missed:?}");
    assert_eq!((Back::ID, Back::VERSION), (Player::ID, Player::VERSION));
}

statechart! { Old from "charts/logic.json" }

#[test]
fn an_imported_chart_goes_back_in_v5s_spelling() {
    let parse = |text: &str| serde_json::from_str::<Value>(text).unwrap();
    let mut expected = parse(include_str!("charts/logic.json"));
    expected["states"]["here"]["on"]["again"] = json!({ "target": "here", "reenter": true });
    let within = json!({ "type": "xstate.stateIn", "params": { "stateValue": "#logic.there" } });
    expected["on"]["old"] =
        json!({ "guard": { "type": "xstate.and", "params": { "guards": ["a", within] } } });
    assert_eq!(parse(&export::<Old>()), expected);
}

#[test]
fn each_copy_of_a_region_has_guards_of_its_own() {
    statechart! { Pool {
        events { Poke }
        parallel All { state Job[j in 0..2] { on Poke if j == 0; } }
    } }
    assert_says(&export::<Pool>(), &["All.Job[0]: j == 0", "All.Job[1]: j == 0"]);
}

#[test]
fn a_chart_with_no_states_is_exported() {
    statechart! { Flat { events { Poke } on Poke; } }
    assert_says(&export::<Flat>(), &["\"Poke\": {}", "\"states\": {}"]);
}
