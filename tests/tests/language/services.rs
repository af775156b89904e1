//! `invoke`, and what the system does by itself.

use std::collections::BTreeSet;

use chartcheck::prelude::*;
use chartcheck_tests::assert_says;

use crate::{campaign, idle};

statechart! {
    Fetch {
        context { starts: usize }
        events { Load, Cancel, Loaded(bool) }

        state Idle { on Load => Loading; }
        state Loading {
            entry { ctx.starts += 1; }
            invoke Loaded;
            on Loaded(true) => Idle;
            #[reenter] on Loaded(false) => Loading;
            on Cancel => Idle;
        }
    }
}

#[test]
fn each_start_is_answered_at_most_once_and_a_late_answer_is_refused() {
    let (mut late, mut overtaken) = (0, 0);
    let body = |run: &mut Run<Fetch>| {
        let mut answered = BTreeSet::new();
        while let Some(event) = run.next() {
            let FetchEvent::Loaded(_) = event else { continue };
            let (before, start) = (run.before(), run.invocation());
            assert!(start < before.ctx.starts && answered.insert(start));
            let (latest, waiting) =
                (start + 1 == before.ctx.starts, before.is(FetchState::Loading));
            assert_eq!(run.accepted(), latest && waiting);
            late += u32::from(latest && !waiting);
            overtaken += u32::from(!latest && waiting);
        }
    };
    campaign().check(body).unwrap();
    assert!(late > 0 && overtaken > 0);
}

#[test]
fn an_outcome_sent_by_hand_answers_the_latest_start() {
    use FetchEvent::{Cancel, Load, Loaded};
    assert!(!Fetch::new().send(Loaded(true)).accepted);
    let mut answered = Vec::new();
    let body = |run: &mut Run<Fetch>| {
        while let Some(event) = run.next() {
            answered.extend(matches!(event, Loaded(_)).then(|| (run.invocation(), run.accepted())));
        }
    };
    campaign()
        .replay(Fetch::new(), [Load, Cancel, Load, Loaded(false), Loaded(true)], body)
        .unwrap();
    assert_eq!(answered, [(1, true), (2, true)]);
}

#[test]
fn a_recorded_step_keeps_the_start_that_it_answers() {
    let body = |run: &mut Run<Fetch>| {
        while let Some(event) = run.next() {
            if matches!(event, FetchEvent::Loaded(_)) {
                assert_eq!(run.invocation() + 1, run.before().ctx.starts);
            }
        }
    };
    let found = campaign().check(body).unwrap_err();
    assert_eq!(found.events().len(), 4, "{found}");
    assert_says(&found, &["for start 0"]);
    let again = campaign().replay_json(found.to_json().unwrap(), body).unwrap_err();
    assert_eq!(again.events(), found.events());
}

#[test]
fn asking_which_start_another_event_answers_is_a_mistake_in_the_test() {
    let failure = campaign::<Fetch>().check(|run| _ = (run.next(), run.invocation())).unwrap_err();
    assert!(!failure.is_counterexample());
    assert_says(
        &failure,
        &["run.invocation() at", "services.rs", "not the outcome of an `invoke`"],
    );
}

statechart! {
    Cache {
        context { keys: BTreeSet<u8> }
        events { Put(u8 in 0..9), #[observed] Evicted(u8) }
        effects { Dropped(u8) }

        on Put(key) do { ctx.keys.insert(key); }
        on Evicted(key) if ctx.keys.contains(&key) do { ctx.keys.remove(&key); emit!(Dropped(key)); }
        always "two keys at most": ctx.keys.len() <= 2;
    }
}

/// A cache that drops its lowest key, and says that it dropped `claim` of it.
fn evicting(run: &mut Run<Cache>, claim: fn(u8) -> u8) {
    let mut keys = BTreeSet::new();
    while let Some(event) = run.next() {
        let CacheEvent::Put(key) = event else { panic!("an observed event was sent") };
        keys.insert(key);
        if keys.len() > 2 {
            let gone = claim(keys.pop_first().unwrap());
            assert_eq!(run.feed(CacheEvent::Evicted(gone)).effects, [CacheEffect::Dropped(gone)]);
        }
        assert_eq!(keys, run.model().ctx.keys);
    }
}

#[test]
fn a_fed_event_applies_at_once_and_before_the_properties_are_checked() {
    campaign().check(|run| evicting(run, |key| key)).unwrap();
    assert_says(&campaign::<Cache>().check(idle).unwrap_err(), &["two keys at most"]);
}

#[test]
fn a_fed_event_that_the_model_refuses_fails_the_run() {
    let failure = campaign().check(|run| evicting(run, |_| 77)).unwrap_err();
    assert_eq!(failure.events().len(), 3);
    assert_says(&failure, &["run.feed", "the system did Evicted(77), which the model refuses"]);
}

#[test]
fn a_replay_observes_fed_events_again_and_does_not_send_them() {
    let failure = campaign().check(|run: &mut Run<Cache>| {
        evicting(run, |key| key);
        assert!(run.steps() < 5);
    });
    let json = failure.unwrap_err().to_json().unwrap().to_owned();
    let report = campaign().replay_json(&json, |run| evicting(run, |key| key)).unwrap();
    assert_eq!(report.steps(), 5);
}

#[test]
fn before_is_the_model_as_the_last_step_left_it_however_seldom_it_is_asked() {
    let body = |run: &mut Run<Cache>| {
        assert!(run.before().ctx.keys.is_empty());
        run.feed(CacheEvent::Put(8));
        let mut last = run.model().ctx.clone();
        while run.next().is_some() {
            if run.steps() % 5 < 2 {
                assert_eq!(run.before().ctx, last);
            }
            let lowest = *run.model().ctx.keys.first().unwrap();
            if run.model().ctx.keys.len() > 2 {
                run.feed(CacheEvent::Evicted(lowest));
            }
            last = run.model().ctx.clone();
        }
    };
    campaign().check(body).unwrap();
}
