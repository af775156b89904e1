//! The attributes before a line. One that has no meaning there is an error, never ignored.

use proc_macro2::{Ident, TokenStream};

use crate::chart::{Lint, State};
use crate::cursor::{Attribute, Cursor};
use crate::errors::{Errors, Parsed, nearest, unknown};

const KNOWN: [&str; 11] = [
    "allow",
    "derive",
    "id",
    "initial",
    "internal",
    "observed",
    "reenter",
    "requirement",
    "tag",
    "version",
    "weight",
];

pub(super) struct Attributes(Vec<Attribute>);

impl Attributes {
    pub fn read(cursor: &mut Cursor, errors: &mut Errors) -> Parsed<Self> {
        let mut attributes = cursor.attributes()?;
        attributes.retain_mut(|Attribute { name, .. }| {
            let word = name.to_string();
            if word == "doc" || KNOWN.contains(&&*word) {
                return true;
            }
            errors.add(name.span(), unknown("attribute", &word, KNOWN));
            // A `derive` is passed on as written, so its spelling cannot be mended.
            let meant = nearest(&word, KNOWN).filter(|meant| *meant != "derive");
            meant.map(|meant| *name = Ident::new(meant, name.span())).is_some()
        });
        Ok(Self(attributes))
    }

    /// Keeps doc comments and those that `place` allows.
    pub fn only(mut self, allowed: &[&str], place: &str, errors: &mut Errors) -> Self {
        self.0.retain(|Attribute { name, .. }| {
            let fits = name == "doc" || allowed.iter().any(|allowed| name == allowed);
            if !fits {
                errors
                    .add(name.span(), format!("`#[{name}]` has no meaning on {place}; remove it"));
            }
            fits
        });
        self
    }

    fn named(&self, name: &str) -> impl Iterator<Item = &Attribute> {
        self.0.iter().filter(move |attribute| attribute.name == name)
    }

    /// The attributes with these names, as written.
    pub fn verbatim(&self, names: &[&str]) -> TokenStream {
        let kept =
            self.0.iter().filter(|attribute| names.iter().any(|name| attribute.name == name));
        kept.map(|attribute| attribute.whole.clone()).collect()
    }

    fn single(&self, name: &str, errors: &mut Errors) -> Option<&Attribute> {
        let mut named = self.0.iter().filter(|attribute| attribute.name == name);
        let first = named.next();
        named.for_each(|again| {
            errors.add(again.name.span(), format!("duplicate `#[{name}]`; remove one"))
        });
        first
    }

    pub fn flag(&self, name: &str, errors: &mut Errors) -> bool {
        let flag = self.single(name, errors);
        if let Some(flag) = flag.filter(|flag| !flag.arguments.is_empty()) {
            errors.add(flag.name.span(), format!("`#[{name}]` takes no arguments"));
        }
        flag.is_some()
    }

    pub fn weight(&self, errors: &mut Errors) -> Option<TokenStream> {
        let weight = self.single("weight", errors)?;
        if weight.arguments.is_empty() {
            errors.add(weight.name.span(), "expected a number, as in `#[weight(3)]`");
        }
        Some(weight.arguments.clone()).filter(|arguments| !arguments.is_empty())
    }

    pub fn string(&self, name: &str, errors: &mut Errors) -> Option<String> {
        self.single(name, errors)?;
        self.strings(name, errors).into_iter().next()
    }

    pub fn strings(&self, name: &str, errors: &mut Errors) -> Vec<String> {
        let what = format!("text in quotes, as in `#[{name}(\"..\")]`");
        self.arguments(name, &what, errors, |cursor, _| Ok(cursor.string(&what)?.value()))
    }

    pub fn allowed(&self, errors: &mut Errors) -> Vec<Lint> {
        let names = Lint::ALL.map(|(_, name)| name);
        let lints = self.arguments("allow", "the name of a check", errors, |cursor, errors| {
            let (span, name) = (cursor.span(), cursor.ident("the name of a check")?.to_string());
            if !names.contains(&&*name) {
                errors.add(span, unknown("check", &name, names));
            }
            let meant = nearest(&name, names);
            Ok(Lint::ALL.into_iter().find(|(_, known)| Some(*known) == meant))
        });
        lints.into_iter().flatten().map(|(lint, _)| lint).collect()
    }

    fn arguments<T>(
        &self,
        name: &str,
        what: &str,
        errors: &mut Errors,
        item: impl Fn(&mut Cursor, &mut Errors) -> Parsed<T>,
    ) -> Vec<T> {
        let mut items = Vec::new();
        for attribute in self.named(name) {
            if attribute.arguments.is_empty() {
                errors.add(attribute.name.span(), format!("expected {what}"));
            }
            items.extend(Cursor::new(attribute.arguments.clone()).list(errors, &item));
        }

        items
    }

    /// Gives a state, or the root, what any state may carry.
    pub fn describe(&self, state: &mut State, errors: &mut Errors) {
        state.docs = self.verbatim(&["doc"]);
        state.tags = self.strings("tag", errors);
        state.requirements = self.strings("requirement", errors);
        state.allowed = self.allowed(errors);
    }
}
