//! Collects every mistake, so that all are reported at once, and remembers what each may have hidden,
//! so that none is reported twice in different words.

use std::collections::HashSet;
use std::fmt::Display;

use proc_macro2::{Ident, LineColumn, Span, TokenStream, TokenTree};
use quote::quote;
use syn::ext::IdentExt;

#[derive(Default)]
pub(crate) struct Errors {
    /// In source order.
    list: Vec<(LineColumn, syn::Error)>,
    /// A repeated region is read once for each copy, and its mistakes are told once.
    seen: HashSet<String>,
    /// The words in what could not be read. Each may have been declared, or used, there.
    unread: HashSet<String>,
    /// The names that a misspelt or misused name probably stood for.
    meant: HashSet<String>,
    /// Whether a mistake may have hidden a way into any state, so that none can be called unreachable.
    pub lost_target: bool,
    /// Whether a mistake may have hidden any handler, so that no event can be called unhandled.
    pub lost_handler: bool,
    /// Whether a mistake may have hidden any declaration, so that no name can be called unknown.
    pub lost_name: bool,
}

pub(crate) type Parsed<T> = Result<T, syn::Error>;

pub(crate) fn error<T>(span: Span, message: impl Display) -> Parsed<T> {
    Err(syn::Error::new(span, message))
}

/// The known name that `name` is probably a misspelling of.
pub(crate) fn nearest<S: AsRef<str>>(name: &str, known: impl IntoIterator<Item = S>) -> Option<S> {
    let (mut nearest, mut bound) = (None, name.chars().count().div_ceil(3) + 1);
    for other in known {
        let distance = distance(name, other.as_ref());
        if distance < bound {
            (nearest, bound) = (Some(other), distance);
        }
    }
    nearest
}

fn distance(a: &str, b: &str) -> usize {
    strsim::damerau_levenshtein(&a.to_lowercase(), &b.to_lowercase())
}

/// `unknown WHAT `name``, with the nearest known name or, if they are few, all of them.
pub(crate) fn unknown<S: AsRef<str>>(
    what: &str,
    name: &str,
    known: impl IntoIterator<Item = S>,
) -> String {
    let mut names = Vec::new();
    for known in known {
        names.push(known.as_ref().to_owned());
    }
    format!("unknown {what} `{name}`; {}", hint(name, names))
}

fn hint(name: &str, mut known: Vec<String>) -> String {
    known.sort_unstable();
    known.dedup();
    match nearest(name, &known) {
        Some(nearest) => format!("did you mean `{nearest}`?"),
        None if known.is_empty() => "there are none here".into(),
        None if known.len() == 1 => format!("expected `{}`", known[0]),
        None if known.len() <= 16 => format!("expected one of `{}`", known.join("`, `")),
        None => "declare it, or check its spelling".into(),
    }
}

impl Errors {
    pub fn add(&mut self, span: Span, message: impl Display) {
        self.push(syn::Error::new(span, message));
    }

    pub fn push(&mut self, error: syn::Error) {
        let at = error.span().start();
        if self.seen.insert(format!("{}:{} {error}", at.line, at.column)) {
            self.list.insert(self.list.partition_point(|(other, _)| *other <= at), (at, error));
        }
    }

    /// The value, or else `None` with the error noted.
    pub fn keep<T>(&mut self, parsed: Parsed<T>) -> Option<T> {
        match parsed {
            Ok(value) => Some(value),
            Err(error) => {
                self.push(error);
                None
            }
        }
    }

    /// Notes tokens that a mistake kept from being read.
    pub fn skip(&mut self, tokens: TokenStream) {
        for token in tokens {
            match token {
                TokenTree::Group(group) => self.skip(group.stream()),
                TokenTree::Punct(_) => {}
                word => _ = self.unread.insert(word.to_string()),
            }
        }
    }

    pub fn is_unread(&self, word: &str) -> bool {
        self.lost_name || self.unread.contains(word)
    }

    /// Notes which of `known` a name that was of no use stood for. `false` if there is no telling.
    pub fn guess<'a>(&mut self, name: &Ident, known: impl IntoIterator<Item = &'a String>) -> bool {
        let meant = nearest(&name.unraw().to_string(), known);
        self.meant.extend(meant.cloned());
        meant.is_some()
    }

    /// Whether a use of this name may be hidden by a mistake.
    pub fn may_be_used(&self, name: &str) -> bool {
        self.is_unread(name) || self.meant.contains(name)
    }

    /// Reports a name that was not found, unless it may be declared in what could not be read.
    pub fn missing(&mut self, error: syn::Error) {
        if !self.is_unread(&error.span().source_text().unwrap_or_default()) {
            self.push(error);
        }
    }

    pub fn in_order(self) -> impl Iterator<Item = syn::Error> {
        self.list.into_iter().map(|(_, error)| error)
    }

    /// The errors in source order, followed by `output`.
    pub fn beside(self, output: TokenStream) -> TokenStream {
        let errors = self.list.iter().map(|(_, error)| error.to_compile_error());
        quote!(#(#errors)* #output)
    }
}
