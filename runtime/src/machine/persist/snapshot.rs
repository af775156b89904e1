//! The saved form of a running model. It holds names, never the numbers of the chart's tables.

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use serde::{Deserialize, Serialize, Serializer};

use super::time::Time;
use crate::machine::equality::Waiting;
use crate::machine::{Chart, Scope, Storage, Table, View};

pub(super) const FORMAT: u32 = 1;

/// `chart` comes before `context` both here and in the alphabet, so that a snapshot of another
/// version is refused for that reason, and not for the shape of its context.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Snapshot<Head, Context> {
    pub chart: Head,
    /// The paths of the active states that have no children.
    pub states: Vec<String>,
    /// Whether an imported chart ended there, on a rejection that nothing took.
    pub failed: bool,
    /// Whether it is a child whose parent has heard that it is done.
    pub reported: bool,
    /// What each history state remembers.
    pub history: BTreeMap<String, Vec<String>>,
    pub now: Time,
    /// Those that have yet to fire come first, in the order that they will.
    pub timers: Vec<SavedTimer>,
    /// By the event that is the outcome.
    pub services: BTreeMap<String, SavedService>,
    pub context: Context,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Header {
    pub format: u32,
    pub id: String,
    pub version: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct SavedTimer {
    /// `None` for a delayed raise, which no state owns.
    pub state: Option<String>,
    pub name: String,
    /// `None` for an `at` that has no deadline.
    pub due: Option<Time>,
    pub fired: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct SavedService {
    pub starts: usize,
    /// Those of the last 64 starts that have had no outcome, counting from 0.
    pub unanswered: Vec<usize>,
}

impl Table {
    /// The path of a timer's state. The root's is empty, so that the chart's type may be renamed.
    pub(super) fn owner(&self, state: usize) -> String {
        if state == 0 { String::new() } else { self.path(state) }
    }

    /// An event's name, or else the trigger of a transition that waits for just this signal.
    pub(super) fn signal_name(&self, signal: usize) -> String {
        let mut handlers = self.states.iter().flat_map(|state| state.handlers);
        let name = self.events.get(signal).map(|event| event.name).or_else(|| {
            let handler = handlers.find(|h| (h.first, h.last) == (signal, signal))?;
            Some(self.transitions[handler.transition].trigger)
        });
        name.map_or_else(|| format!("signal {signal}"), String::from)
    }
}

/// Serializes a model.
pub fn save<C: Chart<Context: Serialize>, S: Serializer>(
    model: &C,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    outline(model, model.context()).serialize(serializer)
}

/// A model's snapshot, with something else in the place of its context.
pub(crate) fn outline<C: Chart, T>(model: &C, context: T) -> Snapshot<Header, T> {
    let (table, view) = (C::TABLE, model.machine().view());
    let version = table.version.map(String::from);
    Snapshot {
        chart: Header { format: FORMAT, id: table.id.into(), version },
        states: view.scope().leaves(table).map(|state| table.path(state)).collect(),
        failed: view.core.failed,
        reported: view.core.is_reported(),
        history: history(table, view),
        now: Time(view.core.now),
        timers: timers(table, view),
        services: services(table, view),
        context,
    }
}

#[inline]
fn history(table: &'static Table, view: View<'_>) -> BTreeMap<String, Vec<String>> {
    let words = view.active.len();
    let remembered = (0..table.states.len()).filter_map(|state| {
        let slot = table.history_of(state)?;
        let memory = Scope { active: &view.history[slot * words..][..words], ..view.scope() };
        let paths: Vec<_> = match &table.histories[slot] {
            history if history.deep => memory.leaves(table).map(|s| table.path(s)).collect(),
            history => {
                let children = table.substates(history.parent).filter(|&child| memory.is(child));
                children.map(|child| table.path(child)).collect()
            }
        };
        (!paths.is_empty()).then(|| (table.path(state), paths))
    });
    remembered.collect()
}

#[inline]
fn timers(table: &Table, view: View<'_>) -> Vec<SavedTimer> {
    let in_slot = |slot: usize| {
        let (timer, id) = (view.timers[slot], view.timers[slot].id?);
        let state = table.states.iter().position(|state| state.timers.contains(&id))?;
        Some(SavedTimer {
            state: Some(table.owner(state)),
            name: table.signal_name(table.timers[id].signal),
            due: timer.due.map(Time),
            fired: timer.due.is_some() && !timer.armed,
        })
    };
    let waiting = view.agenda().into_iter().filter_map(|(due, waiting)| match waiting {
        Waiting::Timer(slot) => in_slot(slot),
        Waiting::Signal(signal) => {
            let name = table.signal_name(signal);
            Some(SavedTimer { state: None, name, due: Some(Time(due)), fired: false })
        }
    });
    let idle = (0..view.timers.len()).filter(|&slot| !view.timers[slot].armed);
    waiting.chain(idle.filter_map(in_slot)).collect()
}

#[inline]
fn services(table: &Table, view: View<'_>) -> BTreeMap<String, SavedService> {
    let started = table.events.iter().filter_map(|event| {
        let service = Some(view.services[event.service?]).filter(|service| service.starts > 0)?;
        let ages = (0..64).rev().filter(|age| service.unanswered >> age & 1 == 1);
        let unanswered = ages.map(|age| service.start_of(age)).collect();
        Some((event.name.into(), SavedService { starts: service.starts, unanswered }))
    });
    started.collect()
}
