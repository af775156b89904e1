//! The one representation of a chart. The parser fills it in, and `resolve` replaces its names with
//! numbers. States are in document order, the root first.

use std::collections::HashMap;

use proc_macro2::{Ident, Span, TokenStream};

use crate::family::Family;

pub(crate) struct Chart {
    /// The path of the `chartcheck` crate.
    pub krate: TokenStream,
    pub visibility: TokenStream,
    pub name: Ident,
    pub id: Option<String>,
    pub version: Option<String>,
    pub context: Section<Field>,
    pub events: Section<Event>,
    pub effects: Section<Variant>,
    pub states: Vec<State>,
    /// Those of one state are in order of priority.
    pub transitions: Vec<Transition>,
    pub timers: Vec<Timer>,
    pub properties: Vec<Property>,
    /// The range after `clock`.
    pub clock: Option<TokenStream>,
    pub import: Option<Import>,
    pub family: Family,
}

/// What only a chart read from XState JSON has.
#[derive(Default)]
pub(crate) struct Import {
    /// The absolute path of the file.
    pub file: Option<String>,
    /// The chart, in v5's spelling.
    pub json: String,
    /// The names of the stub guards.
    pub guards: Vec<String>,
    /// The event that sets a stub guard.
    pub set_guard: Option<usize>,
    /// The events that are the errors of invocations.
    pub rejections: Vec<usize>,
    /// Each with its state, as are the next two.
    pub ids: Vec<(usize, String)>,
    pub metas: Vec<(usize, String)>,
    pub descriptions: Vec<(usize, String)>,
    /// By transition: what the JSON calls its guard.
    pub guard_texts: HashMap<usize, String>,
}

/// The `context`, `events` or `effects` block.
pub(crate) struct Section<T> {
    /// Doc comments and derives for the generated type.
    pub attributes: TokenStream,
    pub items: Vec<T>,
}

impl<T> Default for Section<T> {
    fn default() -> Self {
        Self { attributes: TokenStream::new(), items: Vec::new() }
    }
}

#[derive(Clone)]
pub(crate) struct Field {
    pub docs: TokenStream,
    /// What generators and `when` call it: `_0` for a tuple's field that has no name.
    pub name: Ident,
    pub ty: TokenStream,
    /// After `in`.
    pub generator: Option<TokenStream>,
    /// After `=`, in the context.
    pub initial: Option<TokenStream>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Shape {
    Unit,
    Tuple,
    Named,
}

pub(crate) struct Variant {
    pub docs: TokenStream,
    pub ident: Ident,
    /// What reports call it.
    pub name: String,
    pub shape: Shape,
    pub fields: Vec<Field>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Origin {
    Generated,
    Internal,
    Observed,
    /// `Advance`.
    Clock,
}

pub(crate) struct Event {
    pub variant: Variant,
    pub origin: Origin,
    pub weight: Option<TokenStream>,
    pub when: Option<TokenStream>,
    pub reply: Option<TokenStream>,
    /// After `else`.
    pub refusal: Option<TokenStream>,
    pub cases: Vec<Case>,
    /// The service whose outcome this is.
    pub service: Option<usize>,
    pub allowed: Vec<Lint>,
}

/// One named way to generate an event.
pub(crate) struct Case {
    pub name: Ident,
    pub weight: Option<TokenStream>,
    pub when: Option<TokenStream>,
    /// The event's fields, with the case's own generators where it has them.
    pub fields: Vec<Field>,
}

/// A check that `#[allow(..)]` can turn off, because what it finds may be deliberate.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Lint {
    UnreachableState,
    UnhandledEvent,
    ShadowedTransition,
    EventlessCycle,
    ImpossibleDone,
}

impl Lint {
    pub const ALL: [(Self, &str); 5] = [
        (Self::UnreachableState, "unreachable_state"),
        (Self::UnhandledEvent, "unhandled_event"),
        (Self::ShadowedTransition, "shadowed_transition"),
        (Self::EventlessCycle, "eventless_cycle"),
        (Self::ImpossibleDone, "impossible_done"),
    ];

    pub fn name(self) -> &'static str {
        Self::ALL[self as usize].1
    }
}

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

pub(crate) struct Transition {
    pub source: usize,
    pub span: Span,
    pub trigger: Trigger,
    /// The trigger as written.
    pub text: String,
    pub guard: Option<TokenStream>,
    pub targets: Targets,
    pub reenter: bool,
    /// A block.
    pub action: Option<TokenStream>,
    pub requirements: Vec<String>,
    pub allowed: Vec<Lint>,
}

pub(crate) enum Trigger {
    /// The alternatives of a pattern.
    Events(Vec<Alternative>),
    /// `_`: every declared event.
    AnyEvent,
    /// The completion of this state.
    Done(usize),
    /// The completion of a child, with a pattern for its key.
    Child {
        field: Ident,
        key: Option<TokenStream>,
    },
    Timer(usize),
    Eventless,
    /// What a key of an imported chart matches. `binds` says whether the action reads the event.
    Signals {
        signals: Vec<Signal>,
        binds: bool,
    },
}

/// Anything that a transition can wait for.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Signal {
    Event(usize),
    /// The completion of this state.
    Done(usize),
    Timer(usize),
}

pub(crate) struct Alternative {
    pub name: Ident,
    /// The `whole` of `whole @ Name(..)`.
    pub binding: Option<Ident>,
    /// The brackets after the name.
    pub fields: Option<proc_macro2::Group>,
    /// Set by `resolve`, as are the next two.
    pub event: usize,
    pub refutable: bool,
    pub binds: bool,
}

pub(crate) struct Timer {
    pub state: usize,
    pub delay: Delay,
}

pub(crate) enum Delay {
    /// Nanoseconds.
    Fixed(u128),
    Computed(TokenStream),
    Deadline(TokenStream),
}

pub(crate) struct Property {
    pub name: String,
    pub span: Span,
    pub claim: Claim,
}

pub(crate) enum Claim {
    Temporal(Temporal),
    /// A state if there is a path, and otherwise the tag that is the property's name.
    Reachable(Targets),
}

pub(crate) struct Temporal {
    /// `always`, `respond` and so on.
    pub keyword: Ident,
    pub within: Option<TokenStream>,
    /// Two for `until` and `respond`, and otherwise one.
    pub conditions: Vec<TokenStream>,
}

impl State {
    pub fn new(name: String, span: Span, kind: Kind, parent: usize) -> Self {
        Self {
            docs: TokenStream::new(),
            word: name.clone(),
            name,
            span,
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

impl Event {
    pub fn new(variant: Variant, origin: Origin) -> Self {
        let (cases, allowed) = (Vec::new(), Vec::new());
        Self {
            variant,
            origin,
            weight: None,
            when: None,
            reply: None,
            refusal: None,
            cases,
            service: None,
            allowed,
        }
    }
}

impl Chart {
    /// A chart with only its root.
    pub fn new(krate: TokenStream, visibility: TokenStream, name: Ident) -> Self {
        let root = State { end: 1, ..State::new(name.to_string(), name.span(), Kind::Plain, 0) };
        Self {
            krate,
            visibility,
            name,
            id: None,
            version: None,
            context: Section::default(),
            events: Section::default(),
            effects: Section::default(),
            states: vec![root],
            transitions: Vec::new(),
            timers: Vec::new(),
            properties: Vec::new(),
            clock: None,
            import: None,
            family: Family::default(),
        }
    }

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

    /// The generated type with this suffix, such as `CartEvent`.
    pub fn type_name(&self, suffix: &str) -> Ident {
        quote::format_ident!("{}{suffix}", self.name, span = self.name.span())
    }

    /// What reports and saved runs call an event of ours, whose name an imported event may have.
    pub fn free_event_name(&self, name: &str) -> String {
        let taken = self.events.items.iter().any(|event| event.variant.name == name);
        if taken { format!("chartcheck.{name}") } else { name.into() }
    }

    pub fn event(&self, name: &Ident) -> Option<usize> {
        self.events.items.iter().position(|event| event.variant.ident == *name)
    }

    /// How many events were declared. `Advance` comes after them.
    pub fn declared_events(&self) -> usize {
        self.events.items.iter().filter(|event| event.origin != Origin::Clock).count()
    }

    /// Every piece of the user's code that says how the model behaves.
    pub fn behaviour(&self) -> impl Iterator<Item = &TokenStream> {
        let states = self.states.iter().flat_map(|state| state.entry.iter().chain(&state.exit));
        let transitions = self.transitions.iter().flat_map(|t| t.guard.iter().chain(&t.action));
        let events =
            self.events.items.iter().flat_map(|event| event.when.iter().chain(&event.refusal));
        let timers = self.timers.iter().filter_map(|timer| match &timer.delay {
            Delay::Fixed(_) => None,
            Delay::Computed(code) | Delay::Deadline(code) => Some(code),
        });
        let children = self.family.invoked.iter().map(|invoked| &invoked.child);
        states.chain(transitions).chain(events).chain(timers).chain(children)
    }
}
