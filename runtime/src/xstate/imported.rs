//! Reaches an imported chart's events, states and stubs by the names in its JSON.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;
use core::time::Duration;

use super::StubGuards;
use crate::machine::{Chart, Import, Step, Stepper, Table};

/// A chart that was read from XState JSON. `statechart! { Name from "path.json" }` implements it.
pub trait Imported: Chart {
    /// The event with this name, or else the one that stands for the longest wildcard matching it.
    ///
    /// The outcomes of an invocation are `xstate.done.actor.ID` and `xstate.error.actor.ID`.
    ///
    /// # Errors
    ///
    /// If nothing in the chart matches the name, or the event has fields, which text cannot give.
    fn event(name: &str) -> Result<Self::Event, UnknownName> {
        let signal = find_event(Self::TABLE, name)?;
        Self::plain_event(signal).ok_or_else(|| {
            UnknownName(format!("the event {name:?} has fields; build it from its variant"))
        })
    }

    /// The event that moves the clock, if the chart has any delay.
    fn advance(by: Duration) -> Option<Self::Event> {
        Self::lapse(by)
    }

    /// The name that an event has in the JSON.
    fn event_name(event: &Self::Event) -> &'static str {
        Self::TABLE.events[Self::signal(event)].name
    }

    /// Sends an event by name. As in XState, a name that nothing matches is refused, and the
    /// `always` transitions are still tried. To rule out a misspelling, use [`event`](Self::event).
    ///
    /// # Panics
    ///
    /// If the event has fields.
    #[track_caller]
    fn send_named(&mut self, name: &str) -> Step<Self> {
        match Self::event(name) {
            Ok(event) => self.send(event),
            Err(error) if find_event(Self::TABLE, name).is_ok() => panic!("{error}"),
            Err(_) => Stepper::new(self, None).send_unknown(),
        }
    }

    /// The state with this dotted path of keys from the root, or with this `#id`.
    ///
    /// # Errors
    ///
    /// If there is none.
    fn state(path: &str) -> Result<Self::State, UnknownName> {
        find_state(Self::TABLE, path).map(|state| Self::STATES[state - 1])
    }

    /// The dotted path of keys from the root to a state.
    fn path(state: Self::State) -> String {
        Self::TABLE.path(Self::index(state))
    }

    /// A state's `meta`, as JSON text.
    fn meta(state: Self::State) -> Option<&'static str> {
        note(import(Self::TABLE).metas, Self::index(state))
    }

    /// A state's `description`.
    fn description(state: Self::State) -> Option<&'static str> {
        note(import(Self::TABLE).descriptions, Self::index(state))
    }

    /// The names of the stub guards.
    fn stub_guards() -> &'static [&'static str] {
        import(Self::TABLE).guards
    }

    /// The value of a stub guard.
    ///
    /// # Errors
    ///
    /// If the chart has no such guard, or Rust is bound to it.
    fn stub_guard(&self, name: &str) -> Result<bool, UnknownName> {
        find_guard(Self::TABLE, name)?;
        Ok(Self::stubs(self.context()).is_none_or(|stubs| stubs.holds(name)))
    }

    /// Sets a stub guard. That takes no transition by itself.
    ///
    /// # Errors
    ///
    /// If the chart has no such guard, or Rust is bound to it.
    fn set_guard(&mut self, name: &str, value: bool) -> Result<(), UnknownName> {
        find_guard(Self::TABLE, name)?;
        Self::set_stub(self.split().0, name, value);
        Ok(())
    }

    /// The names of the stub actions among a step's effects, in the order in which they ran.
    fn actions(effects: &[Self::Effect]) -> Vec<&'static str> {
        effects.iter().filter_map(Self::stub_action).collect()
    }

    /// Whether the chart ended because no transition took the rejection of an invocation.
    fn has_failed(&self) -> bool {
        crate::machine::Storage::scope(self.machine()).core.failed
    }

    /// The event with this number, if it has no fields.
    #[doc(hidden)]
    fn plain_event(signal: usize) -> Option<Self::Event>;
    #[doc(hidden)]
    fn stub_action(effect: &Self::Effect) -> Option<&'static str>;
    #[doc(hidden)]
    fn stubs(_: &Self::Context) -> Option<&StubGuards> {
        None
    }
    #[doc(hidden)]
    fn set_stub(_: &mut Self::Context, _: &str, _: bool) {}
}

/// A name that means nothing usable in a chart. The message lists those that do.
#[derive(Clone, PartialEq, Eq)]
pub struct UnknownName(String);

impl UnknownName {
    fn new<S: fmt::Debug>(table: &Table, what: &str, name: &str, known: &[S]) -> Self {
        Self(format!("{} has no {what} {name:?}; it has {known:?}", table.name))
    }
}

impl fmt::Display for UnknownName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// The message, which is what `unwrap` should show.
impl fmt::Debug for UnknownName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl core::error::Error for UnknownName {}

fn import(table: &Table) -> &'static Import {
    table.import.expect("only imported charts implement `Imported`")
}

fn note(notes: &[(usize, &'static str)], state: usize) -> Option<&'static str> {
    notes.iter().find(|(owner, _)| *owner == state).map(|(_, text)| *text)
}

fn find_event(table: &Table, name: &str) -> Result<usize, UnknownName> {
    let own = |&event: &usize| ![table.advance, import(table).set_guard].contains(&Some(event));
    let events = (0..table.events.len()).filter(own);
    let named = |name: &str| events.clone().find(|&event| table.events[event].name == name);
    let mut prefixes = core::iter::successors(Some(name), |name| Some(name.rsplit_once('.')?.0));
    let found = named(name)
        .or_else(|| prefixes.find_map(|prefix| named(&format!("{prefix}.*"))))
        .or_else(|| named("*"));
    found.ok_or_else(|| {
        let known: Vec<_> = events.clone().map(|event| table.events[event].name).collect();
        UnknownName::new(table, "event", name, &known)
    })
}

pub(crate) fn find_state(table: &Table, path: &str) -> Result<usize, UnknownName> {
    let mut ids = import(table).ids.iter().filter(|(state, _)| *state != 0);
    let by_id = ids.find(|(_, id)| path.strip_prefix('#') == Some(id)).map(|(state, _)| *state);
    let paths = || (1..table.states.len()).map(|state| table.path(state));
    (by_id.or_else(|| Some(paths().position(|known| known == path)? + 1)))
        .ok_or_else(|| UnknownName::new(table, "state", path, &paths().collect::<Vec<_>>()))
}

pub(crate) fn find_guard(table: &Table, name: &str) -> Result<(), UnknownName> {
    let guards = import(table).guards;
    match guards.contains(&name) {
        true => Ok(()),
        false => Err(UnknownName::new(table, "stub guard", name, guards)),
    }
}
