//! The tree of states.

use proc_macro2::{Ident, Span, TokenStream};

use super::{Chart, Lint};

/// The most states that a chart may have, counting each copy of a repeated region.
pub(crate) const MOST_STATES: usize = 10_000;
/// How deeply states may nest.
const DEEPEST: usize = 64;
/// What is said of asking whether a history state is active.
pub(crate) const NEVER_ACTIVE: &str =
    "a history state is never active; name a state that it restores";
/// What is said of targets that conflict.
pub(crate) const REGIONS: &str = "several targets must be in different regions of a parallel state";

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    /// Compound, or a leaf if it has no children.
    Plain,
    Parallel,
    Final,
    History {
        deep: bool,
    },
}

/// One copy of a repeated region.
#[derive(Clone)]
pub(crate) struct Repeat {
    pub constant: Ident,
    pub index: usize,
    pub indices: std::ops::Range<usize>,
}

pub(crate) struct State {
    pub docs: TokenStream,
    /// As written, without the index of a repeated region.
    pub name: String,
    /// Its part of a variant's name.
    pub word: String,
    pub span: Span,
    /// In the source file, or in the JSON of an imported chart.
    pub line: usize,
    pub kind: Kind,
    /// The root is its own parent.
    pub parent: usize,
    /// One past its last descendant.
    pub end: usize,
    pub repeat: Option<Repeat>,
    /// Whether it is the child that its parent starts in, in place of the first.
    pub initial: bool,
    /// Where a history state leads while it remembers nothing.
    pub default: Targets,
    pub entry: Vec<TokenStream>,
    pub exit: Vec<TokenStream>,
    /// The events after `invoke`, which `resolve` turns into `services`.
    pub invokes: Vec<Ident>,
    pub services: Vec<usize>,
    pub tags: Vec<String>,
    pub requirements: Vec<String>,
    pub allowed: Vec<Lint>,
}

impl State {
    pub fn new(name: String, span: Span, kind: Kind, parent: usize) -> Self {
        Self {
            docs: TokenStream::new(),
            word: name.clone(),
            name,
            span,
            line: span.start().line,
            kind,
            parent,
            end: 0,
            repeat: None,
            initial: false,
            default: Targets::default(),
            entry: Vec::new(),
            exit: Vec::new(),
            invokes: Vec::new(),
            services: Vec::new(),
            tags: Vec::new(),
            requirements: Vec::new(),
            allowed: Vec::new(),
        }
    }

    pub fn is_history(&self) -> bool {
        matches!(self.kind, Kind::History { .. })
    }

    /// With the index of a repeated region.
    pub fn full_name(&self) -> String {
        self.repeat
            .as_ref()
            .map_or_else(|| self.name.clone(), |repeat| format!("{}[{}]", self.name, repeat.index))
    }
}

/// A state's name, or a dotted path to it.
#[derive(Clone)]
pub(crate) struct Path(pub Vec<Segment>);

#[derive(Clone)]
pub(crate) struct Segment {
    pub name: Ident,
    pub index: Option<TokenStream>,
}

#[derive(Default)]
pub(crate) struct Targets {
    pub paths: Vec<Path>,
    pub states: Vec<usize>,
}

impl Chart {
    /// History states included.
    pub fn children(&self, state: usize) -> impl Iterator<Item = usize> + Clone {
        let within = move |child: usize| (child < self.states[state].end).then_some(child);
        std::iter::successors(within(state + 1), move |&child| within(self.states[child].end))
    }

    /// The children that can be active.
    pub fn substates(&self, state: usize) -> impl Iterator<Item = usize> + Clone {
        self.children(state).filter(|&child| !self.states[child].is_history())
    }

    /// The state itself, and then each ancestor up to the root.
    pub fn lineage(&self, state: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(state), |&state| (state != 0).then(|| self.states[state].parent))
    }

    /// Whether `inner` is `outer` or one of its descendants.
    pub fn contains(&self, outer: usize, inner: usize) -> bool {
        (outer..self.states[outer].end).contains(&inner)
    }

    /// The innermost state that contains both.
    pub fn common_ancestor(&self, a: usize, b: usize) -> usize {
        self.lineage(a).find(|&ancestor| self.contains(ancestor, b)).unwrap_or(0)
    }

    /// Several targets must lie in different regions of a parallel state.
    pub fn targets_conflict(&self, a: usize, b: usize) -> bool {
        // A history state decides everything inside its parent.
        let [a, b] =
            [a, b].map(|s| if self.states[s].is_history() { self.states[s].parent } else { s });
        let common = self.common_ancestor(a, b);
        self.states[common].kind != Kind::Parallel || common == a || common == b
    }

    /// Whether two states can be active at once.
    pub fn together(&self, a: usize, b: usize) -> bool {
        let common = self.common_ancestor(a, b);
        common == a || common == b || self.states[common].kind == Kind::Parallel
    }

    /// The repeated regions that a state is in, the innermost first.
    pub fn repeats(&self, state: usize) -> Vec<&Repeat> {
        let mut repeats = Vec::new();
        for state in self.lineage(state) {
            repeats.extend(&self.states[state].repeat);
        }
        repeats
    }

    /// What to say if the state that was added last is one too many, or too deep.
    pub fn past_limits(&self) -> Option<String> {
        let last = self.states.len() - 1;
        (last > MOST_STATES || self.lineage(last).count() > DEEPEST + 1).then(|| {
            let limits = format!("a chart may have {MOST_STATES} states, nested {DEEPEST} deep");
            format!("{limits}, and this one is past that; split it into several charts")
        })
    }
}
