//! The one representation of a chart. The parser fills it in, and `resolve` replaces its names with
//! numbers. States are in document order, the root first.

mod data;
mod family;
mod keys;
mod names;
mod states;
mod transitions;

pub(crate) use data::{Case, Event, Field, Origin, Section, Shape, Variant};
pub(crate) use family::{Family, Fixed, Invoked};
pub(crate) use names::{Found, Names, label, shortest_paths};
pub(crate) use states::{
    Kind, MOST_STATES, NEVER_ACTIVE, Path, REGIONS, Repeat, Segment, State, Targets,
};
pub(crate) use transitions::{Alternative, Delay, Signal, Timer, Transition, Trigger};

use proc_macro2::{Ident, Span, TokenStream};

use crate::errors::{Parsed, error, unknown};
use crate::tokens::first_call;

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
    /// How many there are.
    pub services: usize,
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
    /// Its path in reports, which starts where that of `file!()` does.
    pub shown: String,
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
    pub const ALL: [Self; 5] = [
        Self::UnreachableState,
        Self::UnhandledEvent,
        Self::ShadowedTransition,
        Self::EventlessCycle,
        Self::ImpossibleDone,
    ];
}

impl AsRef<str> for Lint {
    fn as_ref(&self) -> &str {
        match self {
            Self::UnreachableState => "unreachable_state",
            Self::UnhandledEvent => "unhandled_event",
            Self::ShadowedTransition => "shadowed_transition",
            Self::EventlessCycle => "eventless_cycle",
            Self::ImpossibleDone => "impossible_done",
        }
    }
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
            services: 0,
            properties: Vec::new(),
            clock: None,
            import: None,
            family: Family::default(),
        }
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

    /// The declared event with this name.
    pub fn find_event(&self, name: &Ident) -> Parsed<usize> {
        let declared = &self.events.items[..self.declared_events()];
        match self.event(name) {
            Some(event) if event < declared.len() => Ok(event),
            _ if name == "Advance" => {
                error(name.span(), "time is not handled as an event; use `after` or `at`")
            }
            _ => {
                let known = declared.iter().map(|event| event.variant.ident.to_string());
                error(name.span(), unknown("event", &name.to_string(), known))
            }
        }
    }

    /// How many events were declared. `Advance` comes after them.
    pub fn declared_events(&self) -> usize {
        self.advance().unwrap_or(self.events.items.len())
    }

    /// The event that moves the clock, once `resolve` has added it.
    pub fn advance(&self) -> Option<usize> {
        let events = &self.events.items;
        (events.last()?.origin == Origin::Clock).then(|| events.len() - 1)
    }

    /// Whether it needs `Advance`. One chart cannot see whether another has timers, so every parent does.
    pub fn has_clock(&self) -> bool {
        !self.timers.is_empty()
            || self.clock.is_some()
            || !self.family.fields.is_empty()
            || self.family.fixed.iter().any(|fixed| fixed.delay.is_some())
    }

    /// The service of an outcome, which becomes `fresh` if it has none yet.
    pub fn service_of(&mut self, event: usize, fresh: usize) -> usize {
        let service = *self.events.items[event].service.get_or_insert(fresh);
        self.services = self.services.max(service + 1);
        service
    }

    /// Where its behaviour first calls `now!`.
    pub fn first_now(&self) -> Option<Span> {
        self.behaviour().iter().find_map(|code| first_call(code, "now"))
    }

    /// Every piece of the user's code that says how the model behaves.
    pub fn behaviour(&self) -> Vec<&TokenStream> {
        let mut code = Vec::new();
        for state in &self.states {
            code.extend(&state.entry);
            code.extend(&state.exit);
        }
        for transition in &self.transitions {
            code.extend(&transition.guard);
            code.extend(&transition.action);
        }
        for event in &self.events.items {
            code.extend(&event.when);
            code.extend(&event.refusal);
        }
        for timer in &self.timers {
            code.extend(timer.delay.code());
        }
        for invoked in &self.family.invoked {
            code.push(&invoked.child);
        }
        code
    }
}
