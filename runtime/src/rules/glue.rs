//! What the body of a block of rules calls.

use std::fmt;
use std::hash::{Hash, Hasher};

pub use super::concurrent::{Answer, Moment, Referee, Shared};
use crate::generate::{Datum, Generator, Rejection, cast, mix};
use crate::machine::Chart;
use crate::run::{Run, Skip};

/// All that the model knows of the system: that any rule may have changed it.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Taken(u64);

impl Taken {
    pub fn one_more(&mut self) -> Answer {
        self.0 += 1;
        Answer::NONE
    }
}

/// As bytes, which a sketch tells apart without taking them for a size worth growing.
impl Hash for Taken {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write(&self.0.to_le_bytes());
    }
}

/// Always the same, so that no report lists it as a change.
impl fmt::Debug for Taken {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("..")
    }
}

/// The current rule cannot run here, and has touched nothing.
pub fn unavailable<C: Chart>(run: &mut Run<C>) {
    let how = if run.host.attentive.get() && run.has_run_tasks() {
        Skip::Dropped
    } else {
        Skip::Unavailable
    };
    run.play.get_mut().skip(how);
}

/// The current rule has given up part of the way through.
pub fn dropped<C: Chart>(run: &Run<C>) {
    run.play.borrow_mut().skip(Skip::Dropped);
}

/// An argument whose generator reads the system, or a `draw!`, which has no name. `None` if there is nothing
/// to draw.
pub fn draw<C: Chart, T: Datum + Clone>(
    run: &Run<C>,
    name: &'static str,
    generator: impl Generator<T>,
) -> Option<T> {
    attempt(run, name, generator, None)
}

/// For `pooled`, see `Play::try_draw`.
pub(super) fn attempt<C: Chart, T: Datum + Clone>(
    run: &Run<C>,
    name: &'static str,
    generator: impl Generator<T>,
    pooled: Option<usize>,
) -> Option<T> {
    let (mut generator, mut play) = (Some(generator), run.play.borrow_mut());
    match play.try_draw(&mut |draw| generator.take()?.once(draw), name, pooled) {
        Ok(value) => Some(cast::<T>(&*value).clone()),
        Err(Rejection::Empty(_)) => None,
        Err(Rejection::Outside(_)) if pooled.is_some() => None,
        Err(why) => play.cannot_draw(why).raise(),
    }
}

/// Whether a sampled invariant is due: at the start, and after one step in `one_in` of a search. If so,
/// the caller checks it and then calls [`sampled`].
pub fn sample<C: Chart>(run: &mut Run<C>, one_in: u64) -> bool {
    let play = run.play.get_mut();
    let steps = play.script.turns.len() as u64;
    let due = steps == 0 || mix(play.kit.rng.0, steps).is_multiple_of(one_in) && play.is_new();
    // A failure here is one that a replay of the run so far meets at its end.
    play.over = due;
    due
}

pub fn sampled<C: Chart>(run: &mut Run<C>) {
    run.play.get_mut().over = false;
}
