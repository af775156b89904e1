//! Payloads and contexts that have only `Clone + Debug`.

use std::collections::{HashMap, HashSet};
use std::process::Command;

use chartcheck::Saved;
use chartcheck::prelude::*;
use chartcheck_tests::assert_says;
use chartcheck_tests::scratch::{Output, without_settings};

use crate::{campaign, each_step};

#[derive(Clone, Debug)]
struct Foreign(u32);

#[derive(Clone, Debug)]
struct Bag(HashSet<u8>);

#[derive(Clone)]
struct Secret(u8);

impl std::fmt::Debug for Secret {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Secret")
    }
}

statechart! {
    Plain {
        context {
            mode: Foreign in pick([Foreign(0), Foreign(1)]),
            scores: HashMap<u8, f64>,
            others: HashMap<u32, Foreign>,
        }
        events {
            Score { key: u8 in 0..50, score: f64 in pick([0.1, f64::INFINITY, -0.0, f64::NAN]) },
            Forget { key: u8 in pick(ctx.scores.keys().copied()) } -> Option<f64>,
            Name(&'static str in pick(["ann", "bo"])),
            Grown(Foreign in (0..1_000u32).prop_map(Foreign)),
            Picked(Foreign in pick(ctx.others.values().cloned())),
            Set(Bag in prop::collection::hash_set(0..99u8, 0..6).prop_map(Bag)),
            Map(HashMap<(u8, u8), u8> in prop::collection::hash_map((0..9u8, 0..9u8), 0..9u8, 0..4)),
            Wide(u128),
            Hidden(Secret in pick([Secret(0), Secret(1)])),
        }
        on Score { key, score } do { ctx.scores.insert(key, score); }
        on Forget { key } do { ctx.scores.remove(&key) }
        on Grown(other) do { ctx.others.insert(other.0, other); }
        on Name(_) | Picked(_) | Set(_) | Map(_) | Wide(_) | Hidden(_);
    }
}

/// Finds an event that is `bad`, and finds it again from the saved file alone.
#[track_caller]
fn assert_found_and_saved(bad: fn(&Plain, &PlainEvent) -> bool, shown: &str) {
    let body = |run: &mut Run<Plain>| {
        while let Some(event) = run.next() {
            assert!(!bad(run.model(), &event));
        }
    };
    let folder = tempfile::tempdir().unwrap();
    let saving = campaign().save_failures(true).failures_dir(folder.path());
    let found = saving.check(body).unwrap_err();
    assert_says(&found, &[shown]);
    let again = saving.seed(99).saved(Saved::Only).check(body).unwrap_err();
    assert_says(&again, &[shown, "(a saved failure)"]);
    assert_eq!((again.saved(), again.to_json().is_some()), (found.saved(), true));
}

#[test]
fn floats_that_json_cannot_hold_are_saved() {
    use PlainEvent::Score;
    assert_found_and_saved(|_, e| matches!(e, Score { score, .. } if score.is_nan()), "NaN");
    assert_found_and_saved(|_, e| matches!(e, Score { score, .. } if score.is_infinite()), "inf");
    assert_found_and_saved(
        |_, e| matches!(e, Score { score, .. } if score.is_sign_negative()),
        "score: -0.0",
    );
}

#[test]
fn borrowed_text_and_wide_numbers_are_saved() {
    assert_found_and_saved(|_, e| matches!(e, PlainEvent::Name("bo")), "Name(\"bo\")");
    assert_found_and_saved(
        |_, e| matches!(e, PlainEvent::Wide(wide) if *wide >= 1 << 100),
        "Wide(126765060022822940149670320537",
    );
}

#[test]
fn foreign_types_are_saved_by_the_way_they_were_drawn() {
    use PlainEvent::{Grown, Picked};
    assert_found_and_saved(|_, e| matches!(e, Grown(Foreign(400..))), "Grown(Foreign(400))");
    assert_found_and_saved(|_, e| matches!(e, Picked(Foreign(9..))), "Picked(Foreign(9))");
    assert_found_and_saved(|model, _| model.ctx.mode.0 == 1, "mode: Foreign(1)");
}

#[test]
fn items_that_print_alike_are_told_apart() {
    assert_found_and_saved(|_, e| matches!(e, PlainEvent::Hidden(Secret(1))), "Hidden(Secret)");
}

#[test]
fn hashed_collections_are_saved_whatever_order_they_print_in() {
    assert_found_and_saved(
        |_, e| matches!(e, PlainEvent::Set(bag) if bag.0.len() > 3),
        "Set(Bag({",
    );
    assert_found_and_saved(|_, e| matches!(e, PlainEvent::Map(map) if map.len() > 2), "Map({(");
}

#[test]
#[ignore = "the next test runs it in other processes"]
fn print_the_picks() {
    each_step::<Plain>(|_, event| {
        if matches!(event, PlainEvent::Forget { .. } | PlainEvent::Picked(_)) {
            println!("picked {event:?}");
        }
    });
}

#[test]
fn a_seed_fixes_a_pick_from_a_hash_map_in_every_process() {
    let picks = || {
        let mut test = Command::new(std::env::current_exe().unwrap());
        without_settings(&mut test).args(["print_the_picks", "--ignored", "--nocapture"]);
        let printed = Output::of(&mut test).passed().stdout;
        printed.lines().filter(|line| line.contains("picked")).map(String::from).collect::<Vec<_>>()
    };
    let first = picks();
    assert!(first.len() > 100 && first == picks());
}
