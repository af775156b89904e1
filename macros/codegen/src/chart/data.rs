//! The context, the events and the effects.

use proc_macro2::{Ident, TokenStream};
use syn::ext::IdentExt;

use super::Lint;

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

impl Field {
    pub fn new(name: Ident, ty: TokenStream) -> Self {
        Self { docs: TokenStream::new(), name, ty, generator: None, initial: None }
    }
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

impl Variant {
    pub fn new(ident: Ident, shape: Shape, fields: Vec<Field>) -> Self {
        Self { docs: TokenStream::new(), name: ident.unraw().to_string(), ident, shape, fields }
    }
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
    /// In the source file, or in the JSON of an imported chart.
    pub line: usize,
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

impl Event {
    pub fn new(variant: Variant, origin: Origin) -> Self {
        Self {
            line: variant.ident.span().start().line,
            variant,
            origin,
            weight: None,
            when: None,
            reply: None,
            refusal: None,
            cases: Vec::new(),
            service: None,
            allowed: Vec::new(),
        }
    }
}

/// One named way to generate an event.
pub(crate) struct Case {
    pub name: Ident,
    pub weight: Option<TokenStream>,
    pub when: Option<TokenStream>,
    /// The event's fields, with the case's own generators where it has them.
    pub fields: Vec<Field>,
}
