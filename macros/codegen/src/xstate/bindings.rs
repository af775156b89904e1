//! The block after the path, which binds Rust to the names in the JSON.

use std::collections::HashSet;

use proc_macro2::{Delimiter, Group, Ident, TokenStream, TokenTree};
use quote::ToTokens;
use syn::LitStr;

use crate::chart::{Alternative, Chart, Delay, Event};
use crate::cursor::{Attribute, Cursor};
use crate::errors::{Errors, Parsed, error, unknown};
use crate::syntax::{self, alternatives, keywords};
use crate::tokens::{duration, is_group, is_word, regroup, starts_with, stream, unwrapped};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Guard,
    Action,
    Delay,
    Service,
}

const ROLES: [(Role, &str); 4] = [
    (Role::Guard, "guard"),
    (Role::Action, "action"),
    (Role::Delay, "delay"),
    (Role::Service, "service"),
];
/// Where to go on after a line that cannot be read.
const OPENERS: [&str; 7] = ["guard", "action", "delay", "service", "context", "events", "effects"];

pub(super) struct Binding {
    role: Role,
    pub name: LitStr,
    /// The pattern after `on`.
    pub on: Option<Vec<Alternative>>,
    pub code: TokenStream,
}

#[derive(Default)]
pub(super) struct Bindings {
    lines: Vec<Binding>,
    /// The declared events that the JSON has yet to claim, each with the text before its `as`.
    pub events: Vec<(Option<LitStr>, Event)>,
    /// By role: the names that the JSON has asked for.
    wanted: [HashSet<String>; ROLES.len()],
}

/// Takes each `"text" as` out of an `events` block, which is then the language's own.
fn without_renames(block: &Group, renames: &mut Vec<(LitStr, Ident)>) -> Group {
    let (mut cursor, mut kept) = (Cursor::inside(block), Vec::new());
    while let [token, rest @ ..] = cursor.rest() {
        let begins_an_event = kept.last().is_none_or(|last| {
            is_group(last, Delimiter::Bracket) || starts_with(std::slice::from_ref(last), ",")
        });
        if let [word, TokenTree::Ident(name), ..] = rest
            && begins_an_event
            && is_word(word, "as")
            && let Ok(text) = syn::parse2(token.clone().into())
        {
            renames.push((text, name.clone()));
            cursor.at += 2;
        } else {
            kept.push(token.clone());
            cursor.at += 1;
        }
    }
    regroup(block, Delimiter::Brace, stream(&kept))
}

impl Bindings {
    /// The context, effects, clock and properties go straight into the chart.
    pub fn read(outer: &mut Cursor, chart: &mut Chart, errors: &mut Errors) -> Self {
        let (mut bindings, mut renames) = (Self::default(), Vec::new());
        let Some(block) = outer.group(Delimiter::Brace) else {
            outer.eat(";");
            return bindings;
        };
        let mut cursor = Cursor::inside(&block);
        while !cursor.is_empty() {
            let from = cursor.at;
            let line = bindings.line(&mut cursor, chart, &mut renames, errors);
            if errors.keep(line).is_none() {
                cursor.recover(from, &OPENERS, errors);
            }
        }
        for event in std::mem::take(&mut chart.events.items) {
            let text = renames.iter().find(|(_, ident)| *ident == event.variant.ident);
            bindings.events.push((text.map(|(text, _)| text.clone()), event));
        }
        bindings
    }

    fn line(
        &mut self,
        cursor: &mut Cursor,
        chart: &mut Chart,
        renames: &mut Vec<(LitStr, Ident)>,
        errors: &mut Errors,
    ) -> Parsed<()> {
        let from = cursor.at;
        let mut attributes = cursor.attributes()?;
        if let Some((role, word)) = ROLES.into_iter().find(|(_, word)| cursor.eat(word)) {
            Attribute::only(&mut attributes, &[], &format!("`{word}`"), errors);
            self.binding(cursor, role, word)
        } else if let Some(word) = keywords::STRUCTURE.iter().find(|word| cursor.sees(word)) {
            error(
                cursor.span(),
                format!(
                    "the JSON says what the chart does, so `{word}` has no place here; bind a `guard`, `action`, `delay` or `service`"
                ),
            )
        } else if cursor.eat("events") {
            let mut line = cursor.since(from);
            without_renames(&cursor.block()?, renames).to_tokens(&mut line);
            syntax::root_line(&mut Cursor::new(line), chart, errors)
        } else {
            let (span, word) = (cursor.span(), cursor.rest().first().map(ToString::to_string));
            let mut known = keywords::of_the_root();
            for (_, word) in ROLES {
                known.push(word);
            }
            if let Some(word) = word
                && word != ";"
                && !known.contains(&&*word)
            {
                return error(span, unknown("line", &word, &known));
            }
            cursor.at = from;
            syntax::root_line(cursor, chart, errors)
        }
    }

    fn binding(&mut self, cursor: &mut Cursor, role: Role, word: &str) -> Parsed<()> {
        let name = cursor.string(&format!("the name of the {word} in the JSON, in quotes"))?;
        let has_pattern = matches!(role, Role::Guard | Role::Action) && cursor.eat("on");
        let (on, code) = match role {
            Role::Guard | Role::Delay => {
                let on = if has_pattern {
                    alternatives(cursor.some_until_colon("an event")?)?
                } else {
                    None
                };
                cursor.expect(":")?;
                let code = cursor.some_until("an expression", &[";"])?;
                cursor.expect(";")?;
                (on, code)
            }
            Role::Action => {
                let on = if has_pattern {
                    alternatives(cursor.some_until("an event", &["do", ";"])?)?
                } else {
                    None
                };
                cursor.expect("do")?;
                (on, cursor.block()?.into_token_stream())
            }
            Role::Service => (None, cursor.block()?.stream()),
        };
        let twin = |other: &Binding| {
            other.role == role && other.name.value() == name.value() && other.on.is_none()
        };
        if on.is_none() && self.lines.iter().any(twin) {
            return error(
                name.span(),
                format!("the {word} {:?} is bound twice; remove one", name.value()),
            );
        }
        self.lines.push(Binding { role, name, on, code });
        Ok(())
    }

    /// The lines that bind a name which the JSON uses.
    pub fn named(&mut self, role: Role, name: &str) -> impl Iterator<Item = &Binding> {
        self.wanted[role as usize].insert(name.into());
        self.lines.iter().filter(move |line| line.role == role && line.name.value() == name)
    }

    pub fn delay(&mut self, name: &str, errors: &mut Errors) -> Option<Delay> {
        let code = self.named(Role::Delay, name).next()?.code.clone();
        match duration(&unwrapped(code.clone())) {
            Some(nanos) => errors.keep(nanos).map(Delay::Fixed),
            None => Some(Delay::Computed(code)),
        }
    }

    /// How `done` and `error` are declared for a service with one of these names. The later name wins.
    pub fn outcomes(&mut self, names: [&str; 2], errors: &mut Errors) -> [Option<Event>; 2] {
        let (known, mut outcomes) = (["done", "error"], [None, None]);
        for name in names {
            let Some(line) = self.named(Role::Service, name).next() else { continue };
            for event in Cursor::new(line.code.clone()).list(errors, syntax::event) {
                let ident = event.variant.ident.clone();
                match known.iter().position(|known| ident == known) {
                    Some(nth) => outcomes[nth] = Some(event),
                    None => errors.add(ident.span(), unknown("outcome", &ident.to_string(), known)),
                }
            }
        }
        outcomes
    }

    /// The event declared as `"name" as Variant`.
    pub fn take_renamed(&mut self, name: &str) -> Option<Event> {
        let at = self
            .events
            .iter()
            .position(|(text, _)| text.as_ref().is_some_and(|text| text.value() == name))?;
        Some(self.events.remove(at).1)
    }

    /// The event declared by its variant alone.
    pub fn take_event(&mut self, ident: &Ident) -> Option<Event> {
        let at = self
            .events
            .iter()
            .position(|(text, event)| text.is_none() && event.variant.ident == *ident)?;
        Some(self.events.remove(at).1)
    }

    /// Binding a name that the chart lacks is a mistake.
    pub fn report_unused(&self, chart: &Chart, errors: &mut Errors) {
        for Binding { role, name, on, .. } in &self.lines {
            let wanted = &self.wanted[*role as usize];
            if !wanted.contains(&name.value()) {
                errors.add(name.span(), unknown(ROLES[*role as usize].1, &name.value(), wanted));
            }
            for alternative in on.as_deref().unwrap_or_default() {
                errors.keep(chart.find_event(&alternative.name));
            }
        }
    }
}
