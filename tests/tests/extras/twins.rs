//! Metamorphic tests.

use std::cell::RefCell;
use std::collections::BTreeMap;

use chartcheck::prelude::*;
use chartcheck::{Saved, range};
use chartcheck_tests::assert_says;
use chartcheck_tests::cart::{Cart, CartEvent, Sku};

use crate::campaign;

statechart! {
    Map {
        context { keys: std::collections::BTreeSet<u8>, capacity: usize in 3..=9 }
        events {
            Put(u8 in 0..20, u16 in 0..1000),
            Delete(u8 in pick(ctx.keys.iter().copied())),
            #[internal] Compact,
        }
        on Put(key, _) do { ctx.keys.insert(key); }
        on Delete(key) do { ctx.keys.remove(&key); }
        on Compact;
    }
}
use MapEvent::{Compact, Delete, Put};

type Store = BTreeMap<u8, u16>;

fn sound(store: &mut Store, event: MapEvent) {
    match event {
        Put(key, value) => _ = store.insert(key, value),
        Delete(key) => _ = store.remove(&key),
        Compact => {}
    }
}

/// Once it holds three keys, it does not overwrite a large value.
fn faulty(store: &mut Store, event: MapEvent) {
    if !matches!(event, Put(key, _) if store.len() > 2 && store.get(&key) >= Some(&500)) {
        sound(store, event);
    }
}

fn last_put_wins(run: &mut Run<Map>, apply: fn(&mut Store, MapEvent)) {
    let mut twins = run.twins(|_| Store::new(), apply, Store::clone);
    let (key, first) = (run.draw(range(0..20)), run.draw(range(0..1000)));
    twins.agree(run, "the last put wins", [Put(key, first), Put(key, 0)], [Put(key, 0)]);
}

#[model_test]
fn a_sound_system_passes(run: &mut Run<Map>) {
    last_put_wins(run, sound);
}

#[test]
fn the_prefix_and_the_arguments_shrink() {
    for seed in 0..12 {
        let failure = campaign(seed).check(|run| last_put_wins(run, faulty)).unwrap_err();
        assert!(matches!(failure.events(), [Put(_, 0), Put(_, 0)]), "{failure}");
        assert_says(
            &failure,
            &[
                "two sequences disagree after 2 steps",
                "relation \"the last put wins\", at tests/tests/extras/twins.rs:",
                "drew      500",
                ", 500), Put(",
                "- left    {",
                "+ right   {",
            ],
        );
    }
}

#[test]
fn a_failure_is_saved_with_its_arguments() {
    let folder = tempfile::tempdir().unwrap();
    let campaign = Campaign::new().seed(1).failures_dir(folder.path());
    campaign.check(|run| last_put_wins(run, faulty)).unwrap_err();
    let only = campaign.saved(Saved::Only);
    let again = only.check(|run| last_put_wins(run, faulty)).unwrap_err();
    assert_says(&again, &["a saved failure", "drew      500"]);
    only.check(|run| last_put_wins(run, sound)).unwrap();
}

#[test]
fn each_side_has_a_fresh_system_that_took_the_prefix() {
    let lengths = RefCell::new(Vec::new());
    let report = campaign::<Map>(3).runs(300).check(|run| {
        let seen = RefCell::new(Vec::new());
        let mut twins = run.twins(
            |start| (start.ctx.capacity, Vec::new()),
            |(_, log), event| log.push(event),
            |system| seen.borrow_mut().push(system.clone()),
        );
        twins.agree(run, "any", [Put(1, 1)], [Put(2, 2), Delete(2)]);
        let ([(capacity, left), (_, right)], steps) = (&seen.borrow()[..], run.steps()) else {
            panic!("two systems are observed")
        };
        assert_eq!(*capacity, run.model().ctx.capacity);
        assert_eq!(left[..steps], right[..steps]);
        assert_eq!(left[steps..], [Put(1, 1)]);
        assert_eq!(right[steps..], [Put(2, 2), Delete(2)]);
        lengths.borrow_mut().push(steps);
    });
    report.unwrap();
    let lengths = lengths.into_inner();
    assert!([0, 1, 2].iter().all(|n| lengths.contains(n)) && lengths.iter().any(|&n| n > 50));
}

#[test]
fn a_sequence_that_breaks_an_obligation_is_not_sent() {
    let strict = |store: &mut Store, event| {
        assert!(!matches!(event, Delete(key) if !store.contains_key(&key)));
        sound(store, event);
    };
    let report = campaign::<Map>(1).check(|run| {
        let mut twins = run.twins(|_| Store::new(), strict, Store::clone);
        let key = run.draw(range(0..20));
        twins.agree(run, "a put hides a delete", [Delete(key), Put(key, 1)], [Put(key, 1)]);
    });
    report.unwrap();
}

#[test]
fn states_on_the_way_to_the_end_of_a_chart_are_compared() {
    let add = CartEvent::Add { sku: Sku::Pear, qty: 1 };
    let report = campaign::<Cart>(2).check(|run| {
        run.twins(|_| (), |_, _| {}, |_| ()).agree(run, "adds", [add.clone()], []);
        run.label(format!("{:?}", run.model().states()));
    });
    assert_says(&report.unwrap(), &["[Shopping]", "[Paying]", "[Done]"]);
}

#[test]
fn a_test_that_compared_nothing_fails() {
    let idle = campaign::<Map>(1).runs(20).check(|run| drop(run.twins(|_| (), |_, _| {}, |_| ())));
    assert_says(&idle.unwrap_err(), &["never met", "the twins' `agree` is called"]);

    let never = campaign::<Map>(1).runs(20).check(|run| {
        let mut twins = run.twins(|_| Store::new(), sound, Store::clone);
        twins.agree(run, "too large", [Put(99, 0)], []);
        twins.agree(run, "internal", [Compact], []);
        twins.agree(run, "empty", [], []);
    });
    assert_says(&never.unwrap_err(), &["never met", "`too large`", "`internal`", "`empty`"]);
}

#[test]
fn a_relation_that_is_never_sent_is_not_hidden_by_its_name_or_by_paths() {
    for campaign in [campaign::<Map>(1).runs(20), campaign(1).paths(Paths::Transitions)] {
        let check = |second: u8| {
            campaign.check(|run| {
                let mut twins = run.twins(|_| Store::new(), sound, Store::clone);
                twins.agree(run, "idempotent", [Put(1, 0), Put(1, 0)], [Put(1, 0)]);
                twins.agree(run, "idempotent", [Put(second, 0), Put(second, 0)], [Put(second, 0)]);
            })
        };
        check(2).unwrap();
        assert_says(&check(99).unwrap_err(), &["never met", "`idempotent` of line"]);
    }
}

#[test]
fn twins_in_the_middle_of_a_run_are_misuse() {
    let failure = campaign(1).check(|run| {
        run.next();
        last_put_wins(run, sound);
    });
    let failure = failure.unwrap_err();
    assert!(!failure.is_counterexample());
    assert_says(&failure, &["run.twins() at", "in place of the loop on `run.next()`"]);
}

#[test]
fn twins_work_in_a_child_process() {
    let failure = campaign(1).isolate(true).check(|run| last_put_wins(run, faulty)).unwrap_err();
    assert_says(&failure, &["two sequences disagree after 2 steps", "drew      500"]);
}
