//! A JSON value that knows where it stands, so that each error can say so.

use std::fmt::Display;

use jzon::JsonValue;
use syn::LitStr;

use crate::errors::{Errors, Parsed, nearest};

#[derive(Clone)]
pub(super) struct Node<'a> {
    pub value: &'a JsonValue,
    /// Its part of what `lines_of` gives.
    lines: &'a JsonValue,
    /// The path of the file, as the user wrote it.
    file: &'a LitStr,
    /// Such as `.states.open.on["GO ON"][0]`.
    path: String,
}

impl<'a> Node<'a> {
    pub fn root(value: &'a JsonValue, lines: &'a JsonValue, file: &'a LitStr) -> Self {
        Self { value, lines, file, path: String::new() }
    }

    pub fn line(&self) -> usize {
        self.lines[0].as_usize().unwrap_or(1)
    }

    pub fn error(&self, message: impl Display) -> syn::Error {
        let path = self.path.strip_prefix('.').unwrap_or("the top level");
        syn::Error::new(self.file.span(), format!("{}, at {path}: {message}", self.file.value()))
    }

    pub fn fail<T>(&self, message: impl Display) -> Parsed<T> {
        Err(self.error(message))
    }

    fn child(&self, key: &str, value: &'a JsonValue) -> Self {
        let plain = !key.is_empty() && key.chars().all(|c| c.is_alphanumeric() || c == '_');
        let path = match plain || self.path.is_empty() {
            true => format!("{}.{key}", self.path),
            false => format!("{}[{key:?}]", self.path),
        };
        Self { value, lines: &self.lines[1][key], file: self.file, path }
    }

    /// A key whose value is `null` counts as absent.
    pub fn get(&self, key: &str) -> Option<Self> {
        Some(&self.value[key]).filter(|value| !value.is_null()).map(|value| self.child(key, value))
    }

    pub fn require(&self, key: &str) -> Parsed<Self> {
        self.get(key).ok_or_else(|| self.error(format!("`{key}` is missing")))
    }

    /// The entries of the object under `key`, in the file's order.
    pub fn entries(&self, key: &str, errors: &mut Errors) -> Vec<(&'a str, Self)> {
        let Some(object) = self.get(key) else { return Vec::new() };
        if !object.value.is_object() {
            errors.push(object.error("expected an object"));
        }
        object.value.entries().map(|(key, value)| (key, object.child(key, value))).collect()
    }

    /// The items of an array, or else the value itself.
    pub fn items(&self) -> Vec<Self> {
        if !self.value.is_array() {
            return vec![self.clone()];
        }
        let item = |(nth, value): (usize, _)| {
            let path = format!("{}[{nth}]", self.path);
            Self { value, lines: &self.lines[1][nth], file: self.file, path }
        };
        self.value.members().enumerate().map(item).collect()
    }

    /// The items under `key`, which may be absent, one value or an array.
    pub fn list(&self, key: &str) -> Vec<Self> {
        self.get(key).map_or_else(Vec::new, |node| node.items())
    }

    pub fn text(&self) -> Parsed<&'a str> {
        self.value.as_str().ok_or_else(|| self.error("expected a string"))
    }

    pub fn optional_text(&self, key: &str) -> Parsed<Option<&'a str>> {
        self.get(key).map(|node| node.text()).transpose()
    }

    pub fn flag(&self, key: &str) -> Parsed<Option<bool>> {
        let read = |node: Self| {
            node.value.as_bool().ok_or_else(|| node.error("expected `true` or `false`"))
        };
        self.get(key).map(read).transpose()
    }

    /// The name in `"name"` or `{"type": "name"}`.
    pub fn name(&self) -> Parsed<&'a str> {
        match self.value {
            JsonValue::Object(_) => self.require("type")?.text(),
            _ => self.text().or_else(|_| self.fail("expected a name, or an object with a `type`")),
        }
    }

    /// A key that is not known may have been meant to change behaviour, so it is never ignored.
    pub fn only(&self, known: &[&str], errors: &mut Errors) {
        for (key, value) in self.value.entries().filter(|(key, _)| !known.contains(key)) {
            let hint = nearest(key, known).map_or_else(
                || "remove it, or move it into `meta`".into(),
                |known| format!("did you mean `{known}`?"),
            );
            let message = format!("unknown or unsupported key `{key}`; {hint}");
            errors.push(self.child(key, value).error(message));
        }
    }
}

/// The entries by the rank of their keys, and otherwise in the order given.
pub(super) fn ranked<'a>(
    entries: Vec<(&'a str, Node<'a>)>,
    rank: fn(&str) -> f64,
) -> Vec<(&'a str, Node<'a>)> {
    let mut ranked = Vec::new();
    for entry in entries {
        let place = ranked.partition_point(|&(key, _)| rank(key) <= rank(entry.0));
        ranked.insert(place, entry);
    }
    ranked
}
