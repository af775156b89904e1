//! The trait that `statechart!` implements.

use alloc::borrow::Cow;
use alloc::vec::Vec;
use core::any::Any;
use core::fmt::{self, Debug};
use core::time::Duration;

use super::select::accepts;
use super::step::Stepper;
use super::{Nursery, Outbox, Scope, StateError, Storage, Table};
#[cfg(feature = "testing")]
use crate::generate::{Broken, Datum, Draw, LastStep, Schema, Sketch};

/// A running model of a chart. [`statechart!`](crate::statechart) implements it.
///
/// A model is an ordinary value: clone it, send it events, read its `ctx`.
pub trait Chart: Clone + Debug + 'static {
    /// Everything that can happen.
    type Event: Clone + Debug + 'static;
    /// The chart's states.
    type State: Copy + Debug + Eq + 'static;
    /// The chart's data.
    type Context: Clone + Debug + 'static;
    /// The answers to events, or `()` if no event has one.
    type Reply: Clone + Debug + 'static;
    /// What `emit!` reports, or [`Infallible`](core::convert::Infallible) if there are no effects.
    type Effect: Clone + Debug + 'static;

    /// The chart's `#[id(..)]`, or else its name.
    const ID: &'static str = Self::TABLE.id;
    /// The chart's `#[version(..)]`.
    const VERSION: Option<&'static str> = Self::TABLE.version;

    /// Starts a model from a whole context. Also returns the effects of the first entry actions.
    fn start(ctx: Self::Context) -> (Self, Vec<Self::Effect>) {
        let mut model = Self::assemble(ctx, Storage::EMPTY);
        let effects = Stepper::new(&mut model, None).start().effects;
        (model, effects)
    }

    /// Starts a model in these states, and runs none of their entry actions.
    ///
    /// Their ancestors are active too, and where they leave a choice it is the initial state. The
    /// timers and services of every active state start. Then the model runs to completion, as after
    /// any step; the effects of that are dropped.
    ///
    /// # Errors
    ///
    /// If one of them is a history state, or two are never active together.
    fn start_in(
        ctx: Self::Context,
        states: impl IntoIterator<Item = Self::State>,
    ) -> Result<Self, StateError> {
        let wanted: Vec<_> = states.into_iter().map(Self::index).collect();
        let configuration = Self::TABLE.configuration(0, &wanted)?;
        let mut model = Self::assemble(ctx, Storage::EMPTY);
        Stepper::new(&mut model, None).start_in(&configuration);
        Ok(model)
    }

    /// The state with this dotted path, which may begin with `#id.` or leave out leading names.
    ///
    /// # Errors
    ///
    /// If no state has the name, or several do.
    fn state_named(name: &str) -> Result<Self::State, StateError> {
        Ok(Self::STATES[Self::TABLE.named(name)? - 1])
    }

    /// Takes one event, and runs to completion.
    ///
    /// # Panics
    ///
    /// If the chart's own code does, or if eventless transitions and raised events never settle.
    #[inline]
    fn send(&mut self, event: Self::Event) -> Step<Self> {
        Stepper::new(self, None).send(Cow::Owned(event), 0)
    }

    /// Whether [`send`](Self::send) would accept the event.
    fn can(&self, event: &Self::Event) -> bool {
        accepts(self, event, 0)
    }

    /// Whether the state is active.
    #[inline]
    fn is(&self, state: Self::State) -> bool {
        self.machine().scope().is(Self::index(state))
    }

    /// Whether the chart has ended.
    #[inline]
    fn is_done(&self) -> bool {
        self.machine().scope().core.done
    }

    /// Whether an active state carries this `#[tag(..)]`.
    fn has_tag(&self, tag: &str) -> bool {
        self.machine().scope().states().any(|state| Self::TABLE.states[state].tags.contains(&tag))
    }

    /// The active states that have no children, in the chart's order.
    fn states(&self) -> Vec<Self::State> {
        self.machine().scope().leaves(Self::TABLE).map(|state| Self::STATES[state - 1]).collect()
    }

    /// The time since the start, as `Advance` has moved it.
    fn now(&self) -> Duration {
        self.machine().scope().now()
    }

    /// The time left until the next timer fires, a child's included.
    fn next_timer(&self) -> Option<Duration> {
        let nanos = self.machine().view().until_next_timer()?;
        Some(u64::try_from(nanos).map_or(Duration::MAX, Duration::from_nanos))
    }

    /// The context, for code that is generic over charts. Otherwise read the field `ctx`.
    fn context(&self) -> &Self::Context;

    #[doc(hidden)]
    type Machine: Storage;
    #[doc(hidden)]
    const TABLE: &'static Table;
    /// Every state but the root.
    #[doc(hidden)]
    const STATES: &'static [Self::State];
    #[doc(hidden)]
    const NO_REPLY: Self::Reply;
    #[doc(hidden)]
    fn assemble(ctx: Self::Context, machine: Self::Machine) -> Self;
    #[doc(hidden)]
    fn machine(&self) -> &Self::Machine;
    #[doc(hidden)]
    fn split(&mut self) -> (&mut Self::Context, &mut Self::Machine);
    #[doc(hidden)]
    fn index(state: Self::State) -> usize;
    #[doc(hidden)]
    fn signal(event: &Self::Event) -> usize;
    /// How far an `Advance` moves the clock.
    #[doc(hidden)]
    fn elapsed(_: &Self::Event) -> Duration {
        Duration::ZERO
    }
    /// The `Advance` that moves it this far, if the chart has one.
    #[doc(hidden)]
    fn lapse(_: Duration) -> Option<Self::Event> {
        None
    }
    /// The guard's verdict, or `None` if the pattern does not match.
    #[doc(hidden)]
    fn guard(_: usize, _: &Self::Context, _: Scope<'_>, _: Option<&Self::Event>) -> Option<bool> {
        None
    }
    #[doc(hidden)]
    fn act(
        _: usize,
        _: &mut Self::Context,
        _: Scope<'_>,
        _: Option<Self::Event>,
        _: &mut Outbox<Self>,
    ) {
    }
    /// The value of an `after` or `at` expression.
    #[doc(hidden)]
    fn delay(_: usize, _: &Self::Context, _: Scope<'_>) -> Option<Duration> {
        None
    }
    /// The `else` reply of an event.
    #[doc(hidden)]
    fn refusal(_: &Self::Event, _: &Self::Context, _: Scope<'_>) -> Option<Self::Reply> {
        None
    }

    /// How many fields hold children.
    #[doc(hidden)]
    const BROODS: usize = 0;
    /// The signal of a completion in the first of them. The others follow.
    #[doc(hidden)]
    const FIRST_CHILD_SIGNAL: usize = 0;
    /// For each of them, the key of the child whose completion is being taken.
    #[doc(hidden)]
    type Keys;
    #[doc(hidden)]
    fn keys(_: &Self::Context) -> Option<Self::Keys> {
        None
    }
    #[doc(hidden)]
    fn nursery(_: &mut Self::Context, _: usize) -> &mut dyn Nursery {
        unreachable!("the chart has no children")
    }
    /// Starts the children that a state invokes.
    #[doc(hidden)]
    fn invoke(_: usize, _: &mut Self::Context, _: Scope<'_>, _: &mut Outbox<Self>) {}
    /// Drops the invoked children of the states that have been left, or all if the chart is done.
    #[doc(hidden)]
    fn dismiss(_: &mut Self::Context, _: Scope<'_>, _: bool) {}
    /// A child's effect as one of this chart's.
    #[doc(hidden)]
    fn lift(_: &dyn Any) -> Option<Self::Effect> {
        None
    }

    #[cfg(feature = "testing")]
    #[doc(hidden)]
    fn broken_child(_: &Self::Context) -> Option<Broken> {
        None
    }
    #[cfg(feature = "testing")]
    #[doc(hidden)]
    const SCHEMA: &'static Schema;
    #[cfg(feature = "testing")]
    #[doc(hidden)]
    fn draw_context(draw: &mut Draw<'_>) -> Option<Self::Context>;
    /// Draws one case of an event and checks its `when`.
    #[cfg(feature = "testing")]
    #[doc(hidden)]
    fn draw(
        case: usize,
        ctx: &Self::Context,
        scope: Scope<'_>,
        draw: &mut Draw<'_>,
    ) -> Option<Self::Event>;
    #[cfg(feature = "testing")]
    #[doc(hidden)]
    fn weight(_: usize, _: &Self::Context, _: Scope<'_>) -> f64 {
        1.0
    }
    /// The conditions of a property. The second is false if it has only one.
    #[cfg(feature = "testing")]
    #[doc(hidden)]
    fn conditions(
        _: usize,
        _: &Self::Context,
        _: Scope<'_>,
        _: LastStep<'_, Self>,
    ) -> (bool, bool) {
        (false, false)
    }
    #[cfg(feature = "testing")]
    #[doc(hidden)]
    fn event_fields(event: &Self::Event, visit: &mut dyn FnMut(&dyn Datum));
    #[cfg(feature = "testing")]
    #[doc(hidden)]
    fn context_fields(ctx: &Self::Context, visit: &mut dyn FnMut(&dyn Datum));
    #[cfg(feature = "testing")]
    #[doc(hidden)]
    fn sketch(ctx: &Self::Context, sketch: &mut Sketch);
}

/// What one event did.
#[derive(Clone)]
#[non_exhaustive]
pub struct Step<C: Chart> {
    /// Whether a transition took the event. `Advance` is always accepted.
    pub accepted: bool,
    /// The value of the `do` block that took it, or of its `else`.
    pub reply: C::Reply,
    /// Everything emitted, in order.
    pub effects: Vec<C::Effect>,
}

impl<C: Chart> Debug for Step<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Step")
            .field("accepted", &self.accepted)
            .field("reply", &self.reply)
            .field("effects", &self.effects)
            .finish()
    }
}
