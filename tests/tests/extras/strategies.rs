//! A chart's sequences and models as proptest strategies.

use std::cell::RefCell;
use std::collections::BTreeSet;

use chartcheck::prelude::*;
use chartcheck::{Sequence, Stop};
use chartcheck_tests::cart::{Cart, CartEvent, CartState, Sku};

use crate::{minimal, runner};

fn sample<S: Strategy>(seed: u8, strategy: S) -> Vec<S::Value> {
    let values = RefCell::new(Vec::new());
    let keep = |value| {
        values.borrow_mut().push(value);
        Ok(())
    };
    runner(seed).run(&strategy, keep).unwrap();
    values.into_inner()
}

fn assert_legal(sequence: &Sequence<Cart>) {
    let (start, events) = (sequence.start.clone(), sequence.events.clone());
    let report = Campaign::new().record(false).replay(start, events, |run| {
        while run.next().is_some() {
            assert!(run.accepted());
        }
        assert_eq!(format!("{:?}", run.model()), format!("{:?}", sequence.end));
    });
    assert_eq!(report.unwrap().stop(), Stop::Replayed);
}

#[test]
fn sequences_are_legal_and_of_every_length_up_to_ten() {
    let sequences = sample(1, Campaign::<Cart>::new().sequences());
    sequences.iter().for_each(assert_legal);
    let lengths: BTreeSet<_> = sequences.iter().map(|it| it.events.len()).collect();
    assert_eq!(lengths, (0..=10).collect());
    let limits: BTreeSet<_> = sequences.iter().map(|it| it.start.ctx.limit).collect();
    assert_eq!(limits, [1, 2, 3].into());
}

#[test]
fn the_callers_seed_fixes_them() {
    let strategy = Campaign::<Cart>::new().sequences();
    let text = |seed| format!("{:?}", sample(seed, &strategy));
    assert!(text(1) == text(1) && text(1) != text(2));
}

#[test]
fn they_shrink_through_legal_sequences_to_the_simplest() {
    for seed in 0..10 {
        let sequence = minimal(seed, Campaign::<Cart>::new().steps(40).sequences(), |sequence| {
            assert_legal(sequence);
            sequence.end.is(CartState::Paying) && sequence.end.ctx.items.values().any(|&n| n >= 3)
        });
        let (last, adds) = sequence.events.split_last().unwrap();
        assert!(*last == CartEvent::Checkout && adds.len() <= 3, "{sequence:?}");
        assert_eq!(sequence.end.ctx.items.values().sum::<u32>(), 3, "{sequence:?}");
    }
}

#[test]
fn a_strategys_values_shrink_too() {
    let long = |event: &CartEvent| matches!(event, CartEvent::Note(text) if text.len() > 1);
    for seed in 0..5 {
        let strategy = Campaign::<Cart>::new().sequences();
        let events = minimal(seed, strategy, |it| it.events.iter().any(long)).events;
        assert!(matches!(&events[..], [CartEvent::Note(text)] if text.len() == 2), "{events:?}");
    }
}

#[test]
fn models_reach_every_state_and_shrink() {
    let models = Campaign::<Cart>::new().models();
    let sampled = sample(1, &models);
    for state in [CartState::Shopping, CartState::Paying, CartState::Done] {
        assert!(sampled.iter().any(|model| model.is(state)), "{state:?}");
    }
    let least = minimal(1, models, |model| !model.ctx.items.is_empty());
    assert_eq!((least.ctx.limit, least.ctx.items), (1, [(Sku::Apple, 1)].into()));
}

#[test]
fn the_campaigns_options_apply() {
    let campaign = Campaign::new().start_from(Cart::new(2)).weight("Checkout", 0).steps(3);
    for sequence in sample(1, campaign.sequences()) {
        assert!(sequence.start.ctx.limit == 2 && sequence.events.len() <= 3);
        assert!(!sequence.events.contains(&CartEvent::Checkout));
    }
}

statechart! {
    Fuse {
        context { lit: u8 }
        events { Light }
        state Dry { on Light => Burnt do { ctx.lit += 1; } }
        state Burnt;
        never "lit twice": ctx.lit > 1;
    }
}

#[test]
fn a_sequence_ends_when_nothing_is_enabled() {
    let sequences = sample(1, Campaign::<Fuse>::new().sequences());
    assert_eq!(sequences.iter().map(|it| it.events.len()).max(), Some(1));
}

#[test]
#[should_panic(expected = "the chart Fuse is at fault after [Light]: never \"lit twice\"")]
fn a_chart_that_breaks_its_property_is_blamed() {
    let (start, _) = Fuse::start(FuseContext { lit: 1 });
    sample(1, Campaign::new().start_from(start).models());
}

#[test]
#[should_panic(expected = "`weight` names `Lihgt`")]
fn a_bad_option_is_refused() {
    let _ = Campaign::<Fuse>::new().weight("Lihgt", 1).models();
}

#[test]
fn shrinking_takes_few_runs_of_the_test_and_never_the_same_twice() {
    statechart! {
        Dial {
            context { sum: u32 }
            events { Add(u32 in 0..1000), Open, Shut }
            state Closed { on Open => Opened; on Add(n) do { ctx.sum += n; } }
            state Opened { on Shut => Closed; }
        }
    }
    let mut spent = 0;
    for seed in 0..8 {
        let tried = RefCell::new(Vec::new());
        let large = |event: &DialEvent| matches!(event, DialEvent::Add(900..));
        let least = minimal(seed, Campaign::<Dial>::new().steps(40).sequences(), |sequence| {
            let (bad, mut tried) = (sequence.events.iter().any(large), tried.borrow_mut());
            if bad || !tried.is_empty() {
                tried.push(format!("{:?}", sequence.events));
            }
            bad
        });
        assert_eq!(least.events, [DialEvent::Add(900)]);
        let mut tried = tried.into_inner();
        // proptest ends by going back to the best.
        tried.pop();
        assert_eq!(BTreeSet::from_iter(&tried).len(), tried.len(), "{tried:?}");
        spent += tried.len();
    }
    assert!(spent <= 215, "{spent}");
}
