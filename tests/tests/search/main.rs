//! What the search finds, what shrinking makes of it, and how both are steered.

mod finding;
mod lengthy;
mod obligations;
mod planted;
mod recipes;
mod rewriting;
mod seeds;
mod shrinking;
mod steering;

use chartcheck::Failure;
use chartcheck::prelude::*;
use chartcheck_tests::{campaign, idle, runs_of};

/// A body that fails as soon as `broken` holds of the model.
fn until<C: Chart>(broken: impl Fn(&C) -> bool) -> impl Fn(&mut Run<C>) {
    move |run| {
        while run.next().is_some() {
            assert!(!broken(run.model()), "broken");
        }
    }
}

/// What a default campaign makes of a faulty body, for each of several seeds.
fn failures<C: Chart>(body: impl Fn(&mut Run<C>)) -> impl Iterator<Item = Failure<C>> {
    (0..8).map(move |seed| match campaign(seed).check(&body) {
        Ok(report) => panic!("the fault was missed: {report}"),
        Err(failure) => failure,
    })
}

/// Shrinking makes `shortest` of `events`, for at most `spent` steps of the system.
#[track_caller]
fn assert_shrinks<C: Chart<Event: PartialEq> + Default>(
    events: &[C::Event],
    body: impl Fn(&mut Run<C>),
    shortest: &[C::Event],
    spent: u64,
) {
    let failure = campaign(0).shrink(C::default(), events.to_vec(), body).unwrap_err();
    assert_eq!(failure.events(), shortest);
    assert!(failure.shrink_steps() <= spent, "spent {}", failure.shrink_steps());
}
