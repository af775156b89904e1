//! A chart's structure as plain data, which outlives the program that declared it.

use serde::{Deserialize, Serialize};

use crate::generate::{Schema, mix_text};
use crate::machine::{Chart, StateKind, Table};
use crate::sort::sort;

/// How deeply the states of an outline that is read from a file may nest.
const DEEPEST: usize = 256;

/// The structure of a chart, without its code.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Outline {
    /// The name of its Rust type.
    pub name: String,
    /// Its `#[id(..)]`, or else its name.
    pub id: String,
    /// Its `#[version(..)]`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub version: Option<String>,
    /// The file that declares it.
    pub file: String,
    /// The JSON file that it is read from, which its lines are then in.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    /// In document order, the root first.
    pub states: Vec<OutlineState>,
    /// Those of one state are in order of priority.
    pub transitions: Vec<OutlineTransition>,
    pub(crate) events: Vec<Event>,
    pub(crate) cases: Vec<Case>,
    /// A hash of its guards, actions and generators.
    code: String,
}

/// What kind of state it is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Shape {
    /// It has no children.
    Leaf,
    /// One child is active at a time.
    Compound,
    /// All its children are active together.
    Parallel,
    /// It completes its parent.
    Final,
    /// It restores its parent's last child.
    History,
    /// It restores all that was last active in its parent.
    DeepHistory,
}

/// A state of an [`Outline`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct OutlineState {
    /// Its own name.
    pub name: String,
    /// The shortest name that tells it from every other state.
    pub label: String,
    /// What kind of state it is.
    pub shape: Shape,
    /// The root is its own parent.
    pub parent: usize,
    /// One past its last descendant.
    pub end: usize,
    /// Whether it is the child that its parent starts in.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub initial: bool,
    /// The child of its parent that a history state leads to while it remembers nothing.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub default: Option<usize>,
    /// The events after its `invoke`s.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub invokes: Vec<String>,
    /// Its `#[requirement(..)]`s.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub requirements: Vec<String>,
    /// The line that declares it.
    pub line: u32,
}

/// A transition of an [`Outline`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct OutlineTransition {
    /// The state that declares it.
    pub source: usize,
    /// What it waits for, as written: `on Pay(Ok(_))`, `after 30s`, `auto`.
    pub trigger: String,
    /// Its guard, as written.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub guard: Option<String>,
    /// Empty if it changes no state.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub targets: Vec<usize>,
    /// Its `#[requirement(..)]`s.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub requirements: Vec<String>,
    /// The line that declares it.
    pub line: u32,
    /// The states that it may enter, and its source if it stays there.
    pub(crate) arrives: Vec<usize>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Event {
    pub name: String,
    /// Whether a test could send it where the model refuses it.
    pub refusable: bool,
    /// Whether it is `SetGuard`, which is nothing to cover.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub sets_guards: bool,
    pub line: u32,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Case {
    pub event: usize,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
}

impl Shape {
    /// Whether it is either kind of history, and so never active.
    pub fn is_history(self) -> bool {
        matches!(self, Self::History | Self::DeepHistory)
    }
}

fn owned(texts: &[&str]) -> Vec<String> {
    texts.iter().map(|&text| text.to_owned()).collect()
}

/// One spelling for a file that several `#[path]`s lead to, on any system.
fn plain_path(file: &str) -> String {
    let mut parts = Vec::new();
    for part in file.split(['/', '\\']) {
        match (part, parts.last()) {
            (".", _) => {}
            ("..", Some(&last)) if last != ".." => _ = parts.pop(),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}

/// Those that can be active.
fn children(table: &Table, parent: usize) -> impl Iterator<Item = usize> {
    (parent + 1..table.states[parent].end).filter(move |&child| {
        let def = &table.states[child];
        def.parent == parent && !matches!(def.kind, StateKind::History(_))
    })
}

fn is_initial(table: &Table, state: usize) -> bool {
    let parent = table.states[state].parent;
    table.states[parent].kind == StateKind::Compound
        && children(table, parent).min_by_key(|&child| !table.states[child].initial) == Some(state)
}

/// Whether some transition takes the event, whatever its fields, the context and the active states inside `state`.
fn always_takes(table: &Table, state: usize, event: usize) -> bool {
    let def = &table.states[state];
    let own = def.handlers.iter().any(|handler| {
        (handler.first..=handler.last).contains(&event)
            && !table.transitions[handler.transition].conditional
    });
    let mut children = children(table, state).map(|child| always_takes(table, child, event));
    own || match def.kind {
        StateKind::Compound => def.end > state + 1 && children.all(|takes| takes),
        _ => children.any(|takes| takes),
    }
}

/// A model that is done refuses everything.
fn may_end(table: &Table, state: usize) -> bool {
    let mut children = children(table, state);
    match table.states[state].kind {
        StateKind::Parallel => children.all(|child| may_end(table, child)),
        kind => {
            kind == StateKind::Final
                || children.any(|child| table.states[child].kind == StateKind::Final)
        }
    }
}

fn arrivals(table: &Table, transition: usize) -> Vec<usize> {
    let def = &table.transitions[transition];
    let mut states = Vec::new();
    states.extend((!(def.exits.0..def.exits.1).contains(&def.source)).then_some(def.source));
    for &state in def.enters {
        match table.states[state] {
            ref history if matches!(history.kind, StateKind::History(_)) => {
                states.extend(history.parent + 1..table.states[history.parent].end);
            }
            _ => states.push(state),
        }
    }
    sort(&mut states);
    states.dedup();
    states
}

impl Outline {
    /// The outline of a chart.
    pub fn of<C: Chart>() -> Self {
        Self::new(C::TABLE, C::SCHEMA)
    }

    pub(crate) fn new(table: &Table, schema: &Schema) -> Self {
        let states = table.states.iter().enumerate().map(|(index, def)| {
            let (shape, default) = match def.kind {
                StateKind::Leaf => (Shape::Leaf, None),
                StateKind::Compound => (Shape::Compound, None),
                StateKind::Parallel => (Shape::Parallel, None),
                StateKind::Final => (Shape::Final, None),
                StateKind::History(slot) => {
                    let history = &table.histories[slot];
                    let shape = if history.deep { Shape::DeepHistory } else { Shape::History };
                    (shape, history.default.first().copied())
                }
            };
            let invokes = (table.events.iter()).filter(|event| {
                event.service.is_some_and(|service| def.services.contains(&service))
            });
            OutlineState {
                name: def.name.into(),
                label: def.label.into(),
                shape,
                parent: def.parent,
                end: def.end,
                initial: is_initial(table, index),
                default,
                invokes: invokes.map(|event| event.name.into()).collect(),
                requirements: owned(def.requirements),
                line: def.line,
            }
        });
        // An imported chart's last transition may only set its stub guards, and is not its author's.
        let set_guard = table.import.and_then(|import| import.set_guard);
        let declared = table.transitions.len() - usize::from(set_guard.is_some());
        let transitions = table.transitions[..declared].iter().enumerate().map(|(index, def)| {
            OutlineTransition {
                source: def.source,
                trigger: def.trigger.into(),
                guard: def.guard.map(String::from),
                targets: def.targets.into(),
                requirements: owned(def.requirements),
                line: def.line,
                arrives: arrivals(table, index),
            }
        });
        let ends = may_end(table, 0) || table.import.is_some_and(|it| !it.rejections.is_empty());
        let events = table.events.iter().enumerate().map(|(index, def)| Event {
            name: def.name.into(),
            refusable: def.refusable
                && ![table.advance, set_guard].contains(&Some(index))
                && (ends || def.service.is_some() || !always_takes(table, 0, index)),
            sets_guards: set_guard == Some(index),
            line: def.line,
        });
        let cases = (schema.cases.iter())
            .map(|case| Case { event: case.event, name: case.name.map(String::from) });
        Self {
            name: table.name.into(),
            id: table.id.into(),
            version: table.version.map(String::from),
            file: plain_path(table.file),
            source: table.import.map(|import| plain_path(import.file)),
            states: states.collect(),
            transitions: transitions.collect(),
            events: events.collect(),
            cases: cases.collect(),
            code: format!("{:016x}", table.code),
        }
    }

    /// Changes with any edit of the chart's structure, guards, actions or generators, and not when
    /// its lines only move.
    pub fn fingerprint(&self) -> String {
        let mut unplaced = Self { source: None, ..self.clone() };
        unplaced.states.iter_mut().for_each(|state| state.line = 0);
        unplaced.transitions.iter_mut().for_each(|transition| transition.line = 0);
        unplaced.events.iter_mut().for_each(|event| event.line = 0);
        let text = serde_json::to_string(&unplaced).expect("an outline has only text keys");
        format!("{:016x}", mix_text(&text))
    }

    /// The children of a state, history states included.
    pub fn children(&self, state: usize) -> impl Iterator<Item = usize> + Clone {
        let inside =
            move |child: usize| Some(child).filter(|&child| child < self.states[state].end);
        std::iter::successors(inside(state + 1), move |&child| inside(self.states[child].end))
    }

    /// Whether `inner` is `outer` or one of its descendants.
    pub fn contains(&self, outer: usize, inner: usize) -> bool {
        (outer..self.states[outer].end).contains(&inner)
    }

    /// Whether several leaves can be active at once.
    pub(crate) fn has_regions(&self) -> bool {
        self.states.iter().any(|state| state.shape == Shape::Parallel)
    }

    /// A transition as its author would know it: `Shopping: on Checkout if .. => Paying`.
    pub(crate) fn describe(&self, transition: usize) -> String {
        let def = &self.transitions[transition];
        let label = |state: &usize| self.states[*state].label.as_str();
        let targets = def.targets.iter().map(label);
        crate::machine::describe(label(&def.source), &def.trigger, def.guard.as_deref(), targets)
    }

    /// Whether the states form a tree in document order, and every number names something.
    pub(crate) fn is_sound(&self) -> bool {
        let count = self.states.len();
        let mut open = vec![0];
        let tree = self.states.iter().enumerate().skip(1).all(|(index, state)| {
            open.retain(|&ancestor| index < self.states[ancestor].end);
            let nested = open.last() == Some(&state.parent)
                && (index + 1..=self.states[state.parent].end).contains(&state.end);
            open.push(index);
            nested && open.len() <= DEEPEST
        });
        let defaults = self.states.iter().flat_map(|state| &state.default);
        let ends = (self.transitions.iter())
            .flat_map(|def| def.targets.iter().chain(&def.arrives).chain([&def.source]));
        tree && self.states.first().is_some_and(|root| (root.parent, root.end) == (0, count))
            && defaults.chain(ends).all(|&state| state < count)
            && self.cases.iter().all(|case| case.event < self.events.len())
    }
}
