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
        Attribute::only(&mut self.0, allowed, place, errors);
        self
    }

    fn named<'a>(&'a self, name: &str) -> Vec<&'a Attribute> {
        self.0.iter().filter(|attribute| attribute.name == name).collect()
    }

    /// The attributes with these names, as written.
    pub fn verbatim(&self, names: &[&str]) -> TokenStream {
        Attribute::written(&self.0, &|attribute| attribute.is_any(names))
    }

    fn single(&self, name: &str, errors: &mut Errors) -> Option<&Attribute> {
        let named = self.named(name);
        let (first, again) = named.split_first()?;
        for again in again {
            errors.add(again.name.span(), format!("duplicate `#[{name}]`; remove one"));
        }
        Some(first)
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
        let (what, mut strings) =
            (format!("text in quotes, as in `#[{name}(\"..\")]`"), Vec::new());
        self.arguments(name, &what, errors, &mut |cursor, _| {
            strings.push(cursor.string(&what)?.value());
            Ok(())
        });
        strings
    }

    pub fn allowed(&self, errors: &mut Errors) -> Vec<Lint> {
        let (what, mut lints) = ("the name of a check", Vec::new());
        self.arguments("allow", what, errors, &mut |cursor, errors| {
            let (span, name) = (cursor.span(), cursor.ident(what)?.to_string());
            let meant = nearest(&name, Lint::ALL);
            if meant.is_none_or(|meant| meant.as_ref() != name) {
                errors.add(span, unknown("check", &name, Lint::ALL));
            }
            lints.extend(meant);
            Ok(())
        });
        lints
    }

    fn arguments(
        &self,
        name: &str,
        what: &str,
        errors: &mut Errors,
        item: &mut dyn FnMut(&mut Cursor, &mut Errors) -> Parsed<()>,
    ) {
        for attribute in self.named(name) {
            if attribute.arguments.is_empty() {
                errors.add(attribute.name.span(), format!("expected {what}"));
            }
            Cursor::new(attribute.arguments.clone()).each(errors, item);
        }
    }

    /// Gives a state, or the root, what any state may carry.
    pub fn describe(&self, state: &mut State, errors: &mut Errors) {
        state.docs = self.verbatim(&["doc"]);
        state.tags = self.strings("tag", errors);
        state.requirements = self.strings("requirement", errors);
        state.allowed = self.allowed(errors);
    }
}
