//! Exhaustive checking: breadth-first over every reachable model.
//!
//! [`stepper`] takes single steps and judges them, [`expand`] lists a state's successors with the help
//! of a [`memo`], [`search`] adds each [`batch`] of those to the [`store`] level by level, and [`cycles`]
//! looks for obligations that can stay open for ever. [`conclude`] makes a verdict of it all.

mod batch;
mod conclude;
mod cycles;
mod expand;
mod fairness;
mod index;
mod lineage;
mod memo;
mod outcome;
mod pace;
mod pool;
mod position;
mod refusals;
mod retrace;
mod rows;
mod search;
mod stepper;
mod store;
mod threads;

use std::hash::Hash;
use std::time::Duration;

pub use fairness::Fairness;
pub use outcome::{Counterexample, Exploration, Verdict};

use crate::machine::Chart;

/// Checks a chart's properties, and that it cannot deadlock, in every model that it can reach.
///
/// ```
/// use chartcheck::graph::Explorer;
/// use chartcheck::prelude::*;
///
/// statechart! {
///     Dial {
///         context { at: u8 }
///         events { Turn(u8 in 1..=3) }
///         on Turn(by) do { ctx.at = (ctx.at + by) % 10; }
///         always "on the scale": ctx.at < 10;
///     }
/// }
///
/// let proof = Explorer::<Dial>::new().check();
/// proof.assert_holds();
/// assert_eq!(proof.states(), 10);
/// ```
#[must_use = "an explorer does nothing until `check` is called"]
#[derive(Clone)]
pub struct Explorer<C: Chart> {
    start: Option<C>,
    max_states: usize,
    max_depth: usize,
    max_memory: usize,
    time: Option<Duration>,
    values: usize,
    tick: Option<Duration>,
    fairness: Fairness,
    deadlock: bool,
    refusals: bool,
    threads: Option<(usize, threads::Hire<C>)>,
}

impl<C: Chart> Default for Explorer<C> {
    fn default() -> Self {
        Self::new()
    }
}

impl<C: Chart> Explorer<C> {
    /// An explorer with the default options.
    pub fn new() -> Self {
        Self {
            start: None,
            max_states: 1_000_000,
            max_depth: usize::MAX,
            max_memory: 512 << 20,
            time: None,
            values: 1_024,
            tick: None,
            fairness: Fairness::Weak,
            deadlock: false,
            refusals: true,
            threads: None,
        }
    }

    /// Starts from this model, and not from every value of the inputs.
    pub fn start_from(self, model: C) -> Self {
        Self { start: Some(model), ..self }
    }

    /// Gives up with more than this many states. The default is a million, and the most 3 billion.
    pub fn max_states(self, states: usize) -> Self {
        Self { max_states: states.min(index::CAPACITY), ..self }
    }

    /// Gives up if there are states more than this many steps from the start.
    pub fn max_depth(self, steps: usize) -> Self {
        Self { max_depth: steps, ..self }
    }

    /// Gives up when the states hold about this many bytes. The default is 512 MiB.
    pub fn max_memory(self, bytes: usize) -> Self {
        Self { max_memory: bytes, ..self }
    }

    /// Gives up after this long.
    pub fn time(self, time: Duration) -> Self {
        Self { time: Some(time), ..self }
    }

    /// Samples an event, or the inputs, if there are more values than this. The default is 1,024.
    pub fn max_values(self, values: usize) -> Self {
        Self { values: values.max(1), ..self }
    }

    /// Assumes that time passes in multiples of `tick`, or up to a deadline. A chart needs this for a
    /// proof if its timers overlap or a property has a bound in time. The least tick is 1 ms.
    pub fn tick(self, tick: Duration) -> Self {
        Self { tick: Some(tick.max(Duration::from_millis(1))), ..self }
    }

    /// What is assumed of endless runs. The default is [`Fairness::Weak`].
    pub fn fairness(self, fairness: Fairness) -> Self {
        Self { fairness, ..self }
    }

    /// Whether a model that is not done may have nothing left to accept. By default that fails.
    pub fn allow_deadlock(self, allow: bool) -> Self {
        Self { deadlock: allow, ..self }
    }

    /// Whether refused events are steps, as they are in a test with the same
    /// [option](crate::Campaign::refusals). On by default.
    pub fn refusals(self, refusals: bool) -> Self {
        Self { refusals, ..self }
    }

    /// Uses this many threads, or with 0 one for each core. The default is the caller's alone.
    pub fn threads(self, threads: usize) -> Self
    where
        C: Explorable + Sync,
        C::Context: Send + Sync,
    {
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        let threads = if threads == 0 { cores() } else { threads };
        Self { threads: Some((threads, threads::hire::<C>)), ..self }
    }

    /// Explores the chart. A long search shows its progress if stderr is a terminal.
    pub fn check(&self) -> Exploration<C>
    where
        C: Explorable,
    {
        conclude::explore(self)
    }
}

/// A chart whose context can be compared and hashed. [`statechart!`](crate::statechart) implements it if
/// each field of the context has `Eq` and `Hash`.
pub trait Explorable: Chart<Context: Eq + Hash> {}

/// `Field` is a type named after the field, for the message.
#[doc(hidden)]
#[diagnostic::on_unimplemented(
    message = "the field `{Field}` cannot be compared exactly",
    label = "an exhaustive check needs `Eq` and `Hash` for `{Self}`",
    note = "derive them, or use a type that has them, such as a `BTreeMap` for a `HashMap`"
)]
pub trait Exact<Field>: Eq + Hash {}

#[diagnostic::do_not_recommend]
impl<T: Eq + Hash, Field> Exact<Field> for T {}
