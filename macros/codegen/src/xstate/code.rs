//! Writes named guards and actions as Rust: the code bound to them, or else stubs.

use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::Importer;
use super::bindings::Role;
use super::json::Node;
use crate::chart::{Delay, Origin, Signal};
use crate::errors::Parsed;
use crate::fragments::{condition, duration, number, pattern};
use crate::tokens::mentions;

/// The event that is at hand where a guard or an action is used.
#[derive(Clone, Copy)]
pub(super) enum Occasion {
    None,
    Event(usize),
    Wildcard,
}

/// A condition, and what reports call it.
type Guard = (TokenStream, String);

fn all_or_any(guards: Vec<Guard>, all: bool) -> Guard {
    let (codes, texts): (Vec<_>, Vec<_>) = guards.into_iter().unzip();
    match all {
        true => (quote!((true #(&& #codes)*)), format!("and({})", texts.join(", "))),
        false => (quote!((false #(|| #codes)*)), format!("or({})", texts.join(", "))),
    }
}

impl<'a> Importer<'a> {
    /// One block for a list of actions, and whether it reads the event.
    pub(super) fn actions(
        &mut self,
        nodes: &[Node<'a>],
        occasion: Occasion,
    ) -> (Option<TokenStream>, bool) {
        let (mut statements, mut binds) = (Vec::new(), false);
        for node in nodes {
            let action = self.action(node, occasion, &mut binds);
            statements.extend(self.errors.keep(action));
        }
        ((!statements.is_empty()).then(|| quote!({ #(#statements;)* })), binds)
    }

    fn action(
        &mut self,
        node: &Node<'a>,
        occasion: Occasion,
        binds: &mut bool,
    ) -> Parsed<TokenStream> {
        let name = node.name()?;
        if let Some((code, reads_event)) = self.bound(Role::Action, node, occasion)? {
            *binds |= reads_event;
            return Ok(code);
        }
        match name {
            "xstate.raise" => self.raise(node),
            _ if name.starts_with("xstate.") && name != "xstate.log" => node.fail(format!(
                "`{name}` changes what the chart does, so a stub will not do; bind it with `action {name:?} do {{ .. }}`"
            )),
            _ => {
                let effect = self.chart.type_name("Effect");
                Ok(quote!(out.emit(#effect::Action(#name))))
            }
        }
    }

    fn raise(&mut self, node: &Node<'a>) -> Parsed<TokenStream> {
        let params = node.get("params").unwrap_or_else(|| node.clone());
        params.only(&["type", "event", "delay", "id"], self.errors);
        let event = params.require("event")?;
        let Signal::Event(index) = self.signal(event.name()?, Origin::Internal, event.line())
        else {
            return event.fail("a completion or a timer cannot be raised");
        };
        let variant = &self.chart.events.items[index].variant;
        if !variant.fields.is_empty() {
            let ident = &variant.ident;
            return event
                .fail(format!("`{ident}` is declared with fields, and this raises it with none"));
        }
        let (index, Some(node)) = (number(index), params.get("delay")) else {
            return Ok(quote!(out.signal(#index, __cc::None)));
        };
        let text = if node.value.is_number() { node.value.dump() } else { node.text()?.into() };
        let delay = match self.delay(&text, &node)? {
            Delay::Fixed(nanos) => duration(&quote!(__cc), nanos),
            Delay::Computed(code) | Delay::Deadline(code) => code,
        };
        // The clock must move, even if no state has a timer.
        self.chart.clock.get_or_insert_with(|| quote!(..));
        Ok(quote!(out.signal(#index, __cc::Some(#delay))))
    }

    /// A transition's `guard`, or v4's `cond` and `in`.
    pub(super) fn guard_of(
        &mut self,
        node: &Node<'a>,
        occasion: Occasion,
    ) -> Parsed<Option<Guard>> {
        if let (Some(_), Some(cond)) = (node.get("guard"), node.get("cond")) {
            return cond.fail("`cond` is v4's name for `guard`; keep one");
        }
        let own = node.get("guard").or_else(|| node.get("cond"));
        let own = own.map(|guard| self.guard(&guard, occasion)).transpose()?;
        let within = node.get("in").map(|value| self.state_in(&value, 0)).transpose()?;
        Ok(match (own, within) {
            (Some(own), Some(within)) => Some(all_or_any(vec![own, within], true)),
            (own, within) => own.or(within),
        })
    }

    fn guard(&mut self, node: &Node<'a>, occasion: Occasion) -> Parsed<Guard> {
        let name = node.name()?;
        if let Some((code, _)) = self.bound(Role::Guard, node, occasion)? {
            return Ok((code, name.into()));
        }
        let params = node.get("params").unwrap_or_else(|| node.clone());
        let operands = ["guards", "guard", "children"].iter().find_map(|key| params.get(key));
        match (name.strip_prefix("xstate.").unwrap_or(name), operands) {
            (operator @ ("and" | "or" | "not"), Some(operands)) => {
                let mut guards = Vec::new();
for operand in operands.items() { guards.push(self.guard(&operand, occasion)?); }
match (operator, &guards[..]) {
                    ("not", [(code, text)]) => Ok((quote!(!#code), format!("not({text})"))),
                    ("not", _) => operands.fail("`not` takes one guard"),
                    _ => Ok(all_or_any(guards, operator == "and")),
                }
            }
            ("stateIn", _) if node.value.is_object() => {
                self.state_in(&params.get("state").map_or_else(|| params.require("stateValue"), Ok)?, 0)
            }
            _ if name.starts_with("xstate.") => node.fail(format!(
                "cannot tell what `{name}` tests; give it `params.guards`, or bind it with `guard {name:?}: ..;`"
            )),
            _ => {
                if !self.import().guards.iter().any(|known| known == name) {
                    self.import().guards.push(name.into());
                }
                Ok((quote!(ctx.guards.holds(#name)), name.into()))
            }
        }
    }

    /// `"#id"`, `"a.b"` or `{"a": "b"}`, below `from`.
    fn state_in(&mut self, value: &Node<'a>, from: usize) -> Parsed<Guard> {
        let find = |this: &Self, path| {
            this.chart.state_by_keys(from, path).map_err(|why| value.error(why))
        };
        let text = format!("stateIn({})", value.value);
        if !value.value.is_object() {
            let state = number(find(self, value.text()?)?);
            return Ok((quote!(scope.is(#state)), text));
        }
        let mut tests = Vec::new();
        for (key, _) in value.value.entries() {
            let state = find(self, key)?;
            let index = number(state);
            tests.push((quote!(scope.is(#index)), String::new()));
            tests.push(self.state_in(&value.require(key)?, state)?);
        }
        Ok((all_or_any(tests, true).0, text))
    }

    /// The user's code for a name, and whether it reads the event. Lines with `on` are tried in
    /// order, before the one without.
    fn bound(
        &mut self,
        role: Role,
        node: &Node<'a>,
        occasion: Occasion,
    ) -> Parsed<Option<(TokenStream, bool)>> {
        let name = node.name()?;
        let (ty, events) = (self.chart.type_name("Event"), &self.chart.events.items);
        let (mut arms, mut fallback, mut is_bound) = (Vec::new(), None, false);
        for binding in self.bindings.named(role, name) {
            is_bound = true;
            let (params, json) =
                (Ident::new("params", binding.name.span()), node.value["params"].dump());
            let params = mentions(&binding.code, &["params".into()])
                .then(|| quote!(let #params: &str = #json;));
            let code = match (role, &binding.code) {
                (Role::Guard, code) => condition(code),
                // A `return` leaves only its own block.
                (_, block) => quote!((|| -> () #block)()),
            };
            let Some(alternatives) = &binding.on else {
                fallback = Some(quote!({ #params #code }));
                continue;
            };
            let at_hand = alternatives.iter().filter(|alternative| match occasion {
                Occasion::None => false,
                Occasion::Event(event) => events[event].variant.ident == alternative.name,
                Occasion::Wildcard => true,
            });
            let patterns = at_hand.map(|alternative| pattern(&ty, alternative));
            arms.extend(patterns.map(|pattern| quote!(__cc::Some(#pattern) => { #params #code })));
        }
        let (event, neither) = match role {
            Role::Guard => (quote!(event.cloned()), quote!(false)),
            _ => (quote!(::core::clone::Clone::clone(&event)), quote!({})),
        };
        match (fallback, occasion) {
            _ if !is_bound => Ok(None),
            (Some(code), _) if arms.is_empty() => Ok(Some((quote!((#code)), false))),
            (Some(code), _) => Ok(Some((quote!((match #event { #(#arms)* _ => #code })), true))),
            (None, Occasion::Event(_)) if !arms.is_empty() => {
                Ok(Some((quote!((match #event { #(#arms)* _ => #neither })), true)))
            }
            (None, Occasion::Event(event)) => {
                let ident = &events[event].variant.ident;
                node.fail(format!("`{name}` is bound only for other events; bind it `on {ident}` too, or once without `on`"))
            }
            (None, _) => node.fail(format!("`{name}` is bound only with `on`, and no one event is at hand here; bind it once without `on`")),
        }
    }
}
