//! Given, when, then: one run of a model, written by hand.
//!
//! A scenario drives a [`Tracked`] model, so it leaves the same record of coverage, and keeps a
//! [`Trail`] in the form of a failure's steps.

mod imported;
mod names;
mod reload;
mod snapshot;
mod then;

pub use names::StateName;
pub use snapshot::snapshot;

use std::fmt::{self, Display};
use std::panic::Location;
use std::time::Duration;

use crate::campaign::Tracked;
use crate::coverage::Coverage;
use crate::fault::{Fault, catch};
use crate::generate::{How, Kit, typed};
use crate::machine::{Chart, Step, Storage};
use crate::report::Trail;

/// One run of a chart's model, written as given, when and then.
///
/// ```
/// # use chartcheck::prelude::*;
/// # use std::time::Duration;
/// # statechart! { Door { context { opened: u32 } events { Open }
/// #     state Shut { on Open => Ajar do { ctx.opened += 1; } } state Ajar { after 30s => Shut; } } }
/// Scenario::<Door>::new()
///     .given(|ctx| ctx.opened = 4)
///     .when(DoorEvent::Open)
///     .then_in(DoorState::Ajar)
///     .after(Duration::from_secs(30))
///     .then_in("Shut")
///     .then_context(|ctx| ctx.opened, 5);
/// ```
///
/// The model starts at the first call that is not a `given`. The chart's invariants are checked after
/// each step, and what a passing scenario reaches counts as coverage, as with [`Tracked`].
///
/// # Panics
///
/// A method panics if the scenario fails, with a message that starts `scenario failed` and lists the
/// steps. If the scenario itself is wrong, the message starts `scenario misused` and names the remedy.
/// Dropping a scenario that has taken steps and checked nothing is misuse.
pub struct Scenario<C: Chart> {
    /// What the model will start from, until it has started.
    setup: Option<(C::Context, Vec<C::State>)>,
    model: Option<Tracked<C>>,
    last: Last,
    trail: Trail,
    at: &'static Location<'static>,
    /// Every effect so far.
    effects: Vec<C::Effect>,
    /// Whether anything has been asserted or read, or has already gone wrong.
    heeded: bool,
}

/// The latest step.
#[derive(Clone, Copy, PartialEq)]
enum Last {
    Start,
    Time,
    /// With its number in the chart.
    Event(usize),
}

impl<C: Chart> Scenario<C> {
    /// Sets out from the chart's initial context. Each input has its simplest value.
    #[track_caller]
    pub fn new() -> Self {
        let (model, _) = match Kit::plain::<C>().begin(How::nearest(&[])) {
            Ok(begun) => begun,
            Err(why) => panic!(
                "scenario misused: the chart cannot start: {why}. Use `Scenario::from_context`"
            ),
        };
        Self::from_context(typed::<C>(model.chart()).context().clone())
    }

    /// Sets out from a whole context, such as `Cart::initial_context(2)`.
    #[track_caller]
    pub fn from_context(ctx: C::Context) -> Self {
        Self {
            setup: Some((ctx, Vec::new())),
            model: None,
            last: Last::Start,
            trail: Trail::default(),
            at: Location::caller(),
            effects: Vec::new(),
            heeded: false,
        }
    }

    /// Changes the context that the model starts from, which its first entry actions then see.
    #[track_caller]
    pub fn given(&mut self, change: impl FnOnce(&mut C::Context)) -> &mut Self {
        let ctx = &mut self.setup().0;
        let before = Trail::fields::<C>(ctx);
        change(ctx);
        let after = Trail::fields::<C>(ctx);
        let fields = C::SCHEMA.context.iter().zip(before.iter().zip(&after));
        for (name, (_, value)) in fields.filter(|(_, (before, after))| before != after) {
            self.trail.note("given", format!("{name}: {value}"));
        }
        self
    }

    /// Starts the model in this state, as [`Chart::start_in`] does: no entry action runs. Call it again
    /// for each other region of a parallel state.
    #[track_caller]
    pub fn given_state<M>(&mut self, state: impl StateName<C, M>) -> &mut Self {
        let state = self.find(&state);
        self.setup().1.extend(state.checked_sub(1).map(|state| C::STATES[state]));
        self.trail.note("given", format!("in {}", names::path::<C>(state)));
        self
    }

    /// Sends an event. A refusal is no failure: assert on it with [`then_refused`](Self::then_refused).
    #[track_caller]
    pub fn when(&mut self, event: C::Event) -> &mut Self {
        if self.running().is_done() {
            self.misuse(format_args!(
                "{} is done, so it takes no more steps. Remove this one, or assert that it would be \
                 refused with `then_refuses(event)`",
                C::TABLE.name
            ));
        }
        let signal = C::signal(&event);
        self.last = if C::TABLE.advance == Some(signal) { Last::Time } else { Last::Event(signal) };
        self.trail.open(&event, C::TABLE.events[signal].name);
        let model = self.model.as_mut().expect("it has started");
        let before = model.live.model.clone();
        match catch(|| model.answer(&event, 0)) {
            Ok(accepted) => {
                self.trail.close((C::TABLE, C::SCHEMA), &model.live, (accepted, &model.marks))
            }
            Err(fault) => self.chart_panicked(&fault),
        }
        self.settled(Some((&before, &event)))
    }

    /// Sends each of these events in turn.
    #[track_caller]
    pub fn when_all(&mut self, events: impl IntoIterator<Item = C::Event>) -> &mut Self {
        for event in events {
            self.when(event);
        }
        self
    }

    /// Moves the model's clock, and fires the timers that fall due.
    #[track_caller]
    pub fn after(&mut self, time: Duration) -> &mut Self {
        match C::lapse(time) {
            Some(event) => self.when(event),
            None => self.misuse(format_args!(
                "{} has no timer and no `clock`, so time means nothing to it. Remove this step",
                C::TABLE.name
            )),
        }
    }

    /// The model as it stands.
    #[track_caller]
    pub fn model(&mut self) -> &C {
        self.checking()
    }

    /// What the latest step did. Before the first, what the start emitted.
    #[track_caller]
    pub fn step(&mut self) -> &Step<C> {
        &self.checking().live.step
    }

    /// Everything emitted since the start, in order.
    #[track_caller]
    pub fn effects(&mut self) -> &[C::Effect] {
        self.checking();
        &self.effects
    }

    /// The model's [`snapshot`].
    #[track_caller]
    pub fn snapshot(&mut self) -> String {
        snapshot(self.model())
    }

    /// What the scenario has reached.
    #[track_caller]
    pub fn coverage(&mut self) -> Coverage {
        self.checking().coverage()
    }

    #[track_caller]
    fn setup(&mut self) -> &mut (C::Context, Vec<C::State>) {
        if self.setup.is_none() {
            self.misuse(
                "the model has started. Move each `given` above the first `when` or `then`",
            );
        }
        self.setup.as_mut().expect("it has not started")
    }

    /// The model, which starts now if it has yet to.
    #[track_caller]
    fn running(&mut self) -> &mut Tracked<C> {
        if let Some((ctx, states)) = self.setup.take() {
            let started = catch(|| {
                let model = match states.is_empty() {
                    true => Ok(C::assemble(ctx, Storage::EMPTY)),
                    false => C::start_in(ctx, states),
                };
                model.map(|model| Tracked::written_in(model, self.at))
            });
            let model = match started {
                Ok(Ok(model)) => self.model.insert(model),
                Ok(Err(error)) => self.misuse(error),
                Err(fault) => self.chart_panicked(&fault),
            };
            self.trail.start(C::TABLE, &model.live);
            self.settled(None);
        }
        if self.model.is_none() {
            self.misuse("its model could not start. Begin another scenario");
        }
        self.model.as_mut().expect("it has started")
    }

    /// The same, for something that may be the scenario's check.
    #[track_caller]
    fn checking(&mut self) -> &mut Tracked<C> {
        self.heeded = true;
        self.running()
    }

    /// Takes in what the start has done, or an event sent to the model as it was.
    #[track_caller]
    fn settled(&mut self, sent: Option<(&C, &C::Event)>) -> &mut Self {
        let model = self.model.as_ref().expect("it has started");
        let (before, effects) =
            (sent.map_or(&**model, |(before, _)| before), &model.live.step.effects);
        self.effects.extend_from_slice(effects);
        match catch(|| model.broken(Some((before, sent.map(|(_, event)| event), effects)))) {
            Ok(None) => self,
            Ok(Some(broken)) => self.fail(format_args!("the model breaks {broken}")),
            Err(fault) => self.chart_panicked(&fault),
        }
    }

    #[track_caller]
    fn chart_panicked(&mut self, fault: &Fault) -> ! {
        self.fail(format_args!("the chart's own code {}\n  {}", fault.headline(), fault.message))
    }

    #[track_caller]
    fn fail(&mut self, why: impl Display) -> ! {
        self.abandon();
        panic!(
            "scenario failed: {}\n\n{}\n{}",
            C::TABLE.name,
            self.trail,
            why.to_string().trim_end()
        )
    }

    #[track_caller]
    fn misuse(&mut self, why: impl Display) -> ! {
        self.abandon();
        panic!("{}", format!("scenario misused: {why}\n\n{}", self.trail).trim_end())
    }

    /// The panic may be caught, as a Gherkin runner does, and the scenario dropped later.
    fn abandon(&mut self) {
        self.heeded = true;
        self.model.iter_mut().for_each(|model| model.diverged = true);
    }
}

impl<C: Chart> Default for Scenario<C> {
    #[track_caller]
    fn default() -> Self {
        Self::new()
    }
}

/// The steps so far.
impl<C: Chart> fmt::Debug for Scenario<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a scenario of {}\n{}", C::TABLE.name, self.trail)
    }
}

impl<C: Chart> Drop for Scenario<C> {
    fn drop(&mut self) {
        if !self.heeded && !self.trail.is_empty() && !std::thread::panicking() {
            self.misuse("it checked nothing. End it with a `then`");
        }
    }
}
