//! Transitions, and what they wait for.

use proc_macro2::{Ident, Span, TokenStream};

use super::{Lint, Targets};
use crate::tokens::text;

pub(crate) struct Transition {
    pub source: usize,
    pub span: Span,
    /// In the source file, or in the JSON of an imported chart.
    pub line: usize,
    pub trigger: Trigger,
    /// The trigger as written.
    pub text: String,
    pub guard: Option<TokenStream>,
    /// What reports call the guard of an imported chart, in place of its code.
    pub guard_name: Option<String>,
    pub targets: Targets,
    pub reenter: bool,
    /// A block.
    pub action: Option<TokenStream>,
    pub requirements: Vec<String>,
    pub allowed: Vec<Lint>,
}

impl Transition {
    /// One that is always taken, and does nothing.
    pub fn new(source: usize, span: Span, trigger: Trigger, text: String) -> Self {
        Self {
            source,
            span,
            line: span.start().line,
            trigger,
            text,
            guard: None,
            guard_name: None,
            targets: Targets::default(),
            reenter: false,
            action: None,
            requirements: Vec::new(),
            allowed: Vec::new(),
        }
    }

    pub fn guard_text(&self) -> Option<String> {
        self.guard_name.clone().or_else(|| self.guard.as_ref().map(text))
    }

    pub fn is_eventless(&self) -> bool {
        matches!(self.trigger, Trigger::Eventless)
    }

    /// Those of its pattern, if it has one.
    pub fn alternatives(&self) -> &[Alternative] {
        match &self.trigger {
            Trigger::Events(alternatives) => alternatives,
            _ => &[],
        }
    }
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
#[derive(Clone, Copy)]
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

impl Delay {
    pub fn code(&self) -> Option<&TokenStream> {
        match self {
            Self::Fixed(_) => None,
            Self::Computed(code) | Self::Deadline(code) => Some(code),
        }
    }
}
