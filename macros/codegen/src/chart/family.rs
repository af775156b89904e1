//! What a chart runs besides itself: child charts, and services with fixed logic.

use proc_macro2::{Group, Ident, TokenStream};

use super::Delay;

#[derive(Default)]
pub(crate) struct Family {
    /// The fields of the context that were declared under `children`.
    pub fields: Vec<Ident>,
    pub invoked: Vec<Invoked>,
    /// `resolve` turns these into timers.
    pub fixed: Vec<Fixed>,
}

/// `invoke field = Chart(inputs);`
pub(crate) struct Invoked {
    pub state: usize,
    pub field: Ident,
    /// What `spawn!` would be given.
    pub child: TokenStream,
}

/// `invoke Event(outcome) after TIME;`
pub(crate) struct Fixed {
    pub state: usize,
    pub event: Ident,
    pub outcome: Option<Group>,
    pub delay: Option<Delay>,
}

impl Family {
    pub fn position(&self, field: &Ident) -> Option<usize> {
        self.fields.iter().position(|known| known == field)
    }
}
