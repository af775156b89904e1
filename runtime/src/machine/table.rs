//! The constant description of a chart.
//!
//! States are numbered in document order, the root first, so the descendants of a state are the
//! range up to its `end`. A *signal* is anything that a transition can wait for: the events come
//! first, in the order of [`Table::events`], then completions and timers.

/// A whole chart.
#[derive(Debug)]
pub struct Table {
    /// The name of the chart's Rust type.
    pub name: &'static str,
    pub id: &'static str,
    pub version: Option<&'static str>,
    pub file: &'static str,
    /// The path of that type.
    pub type_name: fn() -> &'static str,
    /// A hash of the chart's guards, actions and generators.
    pub code: u64,
    pub states: &'static [StateDef],
    pub transitions: &'static [TransitionDef],
    pub events: &'static [EventDef],
    pub actions: &'static [ActionDef],
    pub timers: &'static [TimerDef],
    pub histories: &'static [HistoryDef],
    /// The states that the start enters.
    pub initial: &'static [usize],
    /// The event that moves the clock.
    pub advance: Option<usize>,
    pub has_parallel: bool,
    pub has_eventless: bool,
    pub has_deadlines: bool,
    /// Whether the chart's own code calls `now!()`.
    pub reads_clock: bool,
    pub import: Option<&'static Import>,
}

/// What only a chart read from XState JSON has.
#[derive(Debug)]
pub struct Import {
    /// The JSON file, which the lines of the states, transitions and events are in.
    pub file: &'static str,
    /// The chart, in v5's spelling.
    pub json: &'static str,
    /// The names of the stub guards.
    pub guards: &'static [&'static str],
    /// The event that sets a stub guard.
    pub set_guard: Option<usize>,
    /// The events that end the chart if they are awaited and no transition takes them.
    pub rejections: &'static [usize],
    /// Each with its state, as are the next two.
    pub ids: &'static [(usize, &'static str)],
    pub metas: &'static [(usize, &'static str)],
    pub descriptions: &'static [(usize, &'static str)],
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum StateKind {
    Leaf,
    Compound,
    Parallel,
    Final,
    /// Never active. Holds its place in [`Table::histories`].
    History(usize),
}

impl StateKind {
    /// Whether it can be active, and has no children.
    pub(crate) const fn is_leaf(self) -> bool {
        matches!(self, Self::Leaf | Self::Final)
    }
}

#[derive(Debug)]
pub struct StateDef {
    /// The state's own name, as its author wrote it.
    pub name: &'static str,
    /// The shortest name that tells it from every other state.
    pub label: &'static str,
    pub kind: StateKind,
    /// The root is its own parent.
    pub parent: usize,
    /// One past the last descendant.
    pub end: usize,
    /// Whether it is the child that its parent starts in, in place of the first.
    pub initial: bool,
    /// In order of priority.
    pub handlers: &'static [Handler],
    pub eventless: &'static [usize],
    pub entry: Option<usize>,
    pub exit: Option<usize>,
    pub timers: &'static [usize],
    pub services: &'static [usize],
    /// The signal that its completion raises, if anything could notice.
    pub done: Option<usize>,
    pub tags: &'static [&'static str],
    pub requirements: &'static [&'static str],
    pub line: u32,
}

impl StateDef {
    pub const LEAF: Self = Self {
        name: "",
        label: "",
        kind: StateKind::Leaf,
        parent: 0,
        end: 0,
        initial: false,
        handlers: &[],
        eventless: &[],
        entry: None,
        exit: None,
        timers: &[],
        services: &[],
        done: None,
        tags: &[],
        requirements: &[],
        line: 0,
    };
}

/// Offers the signals `first..=last` to a transition.
#[derive(Debug)]
pub struct Handler {
    pub first: usize,
    pub last: usize,
    pub transition: usize,
}

#[derive(Debug)]
pub struct TransitionDef {
    pub source: usize,
    /// What it waits for, as written: `on Pay(Ok(_))`, `after 30s`, `auto`.
    pub trigger: &'static str,
    /// Its guard, as written.
    pub guard: Option<&'static str>,
    /// Whether a guard or a refutable pattern stands between the signal and the transition.
    pub conditional: bool,
    pub targets: &'static [usize],
    /// It leaves the active states in this range.
    pub exits: (usize, usize),
    /// It enters these, in order. A history state stands for what it remembers.
    pub enters: &'static [usize],
    pub action: Option<usize>,
    pub requirements: &'static [&'static str],
    pub line: u32,
}

impl TransitionDef {
    pub const INTERNAL: Self = Self {
        source: 0,
        trigger: "",
        guard: None,
        conditional: false,
        targets: &[],
        exits: (0, 0),
        enters: &[],
        action: None,
        requirements: &[],
        line: 0,
    };
}

#[derive(Debug)]
pub struct EventDef {
    pub name: &'static str,
    /// The service whose outcome this is.
    pub service: Option<usize>,
    /// False for an event with a reply and no `else`, which has no answer to give when refused.
    pub refusable: bool,
    pub line: u32,
}

#[derive(Debug)]
pub struct ActionDef {
    /// Whether it may change the context.
    pub writes: bool,
    /// Whether it takes fields out of the event.
    pub binds: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Delay {
    /// `after` a literal, in nanoseconds.
    Fixed(u128),
    /// `after` an expression.
    Computed,
    /// `at` an expression.
    Deadline,
}

#[derive(Debug)]
pub struct TimerDef {
    pub delay: Delay,
    pub signal: usize,
    /// Timers whose states are never active together share a slot.
    pub slot: usize,
}

#[derive(Debug)]
pub struct HistoryDef {
    pub parent: usize,
    pub deep: bool,
    /// What it enters below `parent` while it remembers nothing.
    pub default: &'static [usize],
    /// For a shallow history: each child of `parent`, followed by what entering it enters.
    pub children: &'static [&'static [usize]],
}

impl Table {
    #[inline]
    pub(crate) fn is_rejection(&self, signal: usize) -> bool {
        matches!(self.import, Some(import) if import.rejections.contains(&signal))
    }

    /// The dotted path from the root to a state, without the root's own name.
    pub fn path(&self, state: usize) -> alloc::string::String {
        match &self.states[state] {
            def if def.parent == 0 => def.name.into(),
            def => alloc::format!("{}.{}", self.path(def.parent), def.name),
        }
    }

    /// A transition as its author would know it: `Shopping: on Checkout if .. => Paying`.
    pub fn describe(&self, transition: usize) -> alloc::string::String {
        let def = &self.transitions[transition];
        let targets = def.targets.iter().map(|&target| self.states[target].label);
        describe(self.states[def.source].label, def.trigger, def.guard, targets)
    }

    /// The one state whose path ends in these names. A name such as `Job[]` matches the copy of a
    /// repeated region at `index`, or its first copy when there is no index.
    pub const fn find(&self, path: &[(&str, Option<usize>)]) -> Option<usize> {
        let (mut found, mut state) = (None, 1);
        while state < self.states.len() {
            if self.path_ends_in(state, path) {
                match found {
                    None => found = Some(state),
                    // Further copies of a region are no ambiguity.
                    Some(first) if self.import.is_none() && self.are_copies(first, state) => {}
                    Some(_) => return None,
                }
            }
            state += 1;
        }
        found
    }

    /// Whether two paths differ only in the indices of repeated regions.
    const fn are_copies(&self, mut a: usize, mut b: usize) -> bool {
        while a != b {
            let (mut left, mut right) =
                (self.states[a].name.as_bytes(), self.states[b].name.as_bytes());
            while let ([l, more @ ..], [r, rest @ ..]) = (left, right)
                && *l == *r
                && *l != b'['
            {
                (left, right) = (more, rest);
            }
            if a == 0 || b == 0 || !matches!((left, right), ([], []) | ([b'[', ..], [b'[', ..])) {
                return false;
            }
            (a, b) = (self.states[a].parent, self.states[b].parent);
        }
        true
    }

    const fn path_ends_in(&self, mut state: usize, mut path: &[(&str, Option<usize>)]) -> bool {
        while let [before @ .., (name, index)] = path {
            if state == 0 || !name_matches(self.states[state].name, name, *index) {
                return false;
            }
            (state, path) = (self.states[state].parent, before);
        }
        true
    }
}

pub(crate) fn describe<'a>(
    source: &str,
    trigger: &str,
    guard: Option<&str>,
    targets: impl Iterator<Item = &'a str>,
) -> alloc::string::String {
    let mut text = alloc::format!("{source}: {trigger}");
    text.extend(guard.into_iter().flat_map(|guard| [" if ", guard]));
    for (nth, target) in targets.enumerate() {
        text.extend([if nth == 0 { " => " } else { ", " }, target]);
    }
    text
}

const fn name_matches(actual: &str, wanted: &str, index: Option<usize>) -> bool {
    let (mut actual, mut wanted) = (actual.as_bytes(), wanted.as_bytes());
    loop {
        match (actual, wanted) {
            ([], []) => return true,
            ([b'[', digits @ .., b']'], b"[]") => {
                let Some(index) = index else { return true };
                let Ok(digits) = core::str::from_utf8(digits) else { return false };
                return matches!(usize::from_str_radix(digits, 10), Ok(copy) if copy == index);
            }
            ([a, more @ ..], [w, rest @ ..]) if *a == *w => (actual, wanted) = (more, rest),
            _ => return false,
        }
    }
}
