//! `on`, `auto`, `after` and `at`.

use proc_macro2::{Delimiter, Group, Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote};

use super::Parser;
use super::attributes::Attributes;
use super::pattern::{alternatives, without_action};
use super::state::{ends_a_line, targets};
use crate::chart::{Delay, Targets, Timer, Transition, Trigger};
use crate::cursor::Cursor;
use crate::errors::{Parsed, error};
use crate::fragments;
use crate::tokens::{duration, stream, text, unwrapped};

const AFTER_TRIGGER: [&str; 5] = ["if", "->", "=>", "do", ";"];

impl Parser<'_> {
    /// `from` is where the keyword stands.
    pub fn transition(
        &mut self,
        cursor: &mut Cursor,
        attributes: Attributes,
        (keyword, from): (&Ident, usize),
        source: usize,
    ) -> Parsed<()> {
        let attributes =
            attributes.only(&["reenter", "requirement", "allow"], "a transition", self.errors);
        let span = if keyword == "auto" { keyword.span() } else { cursor.span() };
        let trigger = match &*keyword.to_string() {
            "auto" => Trigger::Eventless,
            "on" if cursor.eat("done") => {
                match AFTER_TRIGGER.iter().any(|word| cursor.sees(word)) {
                    true => Trigger::Done(source),
                    false => Trigger::Child {
                        field: cursor.name("a child's field, `if`, `=>`, `do` or `;`")?,
                        key: cursor.group(Delimiter::Bracket).map(|group| group.stream()),
                    },
                }
            }
            "on" => alternatives(without_action(cursor.some_until("an event", &AFTER_TRIGGER)?)?)?
                .map_or(Trigger::AnyEvent, Trigger::Events),
            word => Trigger::Timer(self.timer(
                cursor.some_until("a time", &AFTER_TRIGGER)?,
                word == "at",
                source,
            )?),
        };
        let text = text(&cursor.since(from));
        let guard = cursor.clause("if", "a guard", &AFTER_TRIGGER[2..])?;
        let thin = cursor.sees("->");
        if thin {
            self.errors.keep(cursor.expect("=>"));
        }
        let paths = match cursor.eat(if thin { "->" } else { "=>" }) {
            true => targets(cursor)?,
            false => Vec::new(),
        };
        let action = self.ending(cursor, !paths.is_empty())?.map(ToTokens::into_token_stream);
        let reenter = attributes.flag("reenter", self.errors);
        if reenter && paths.is_empty() {
            self.errors.add(span, "`#[reenter]` needs a target; add `=>` and this state's name");
        }
        self.chart.transitions.push(Transition {
            guard,
            targets: Targets { paths, states: Vec::new() },
            reenter,
            action,
            requirements: attributes.strings("requirement", self.errors),
            allowed: attributes.allowed(self.errors),
            ..Transition::new(source, span, trigger, text)
        });
        Ok(())
    }

    /// `;`, or `do` and its block.
    fn ending(&mut self, cursor: &mut Cursor, has_target: bool) -> Parsed<Option<Group>> {
        if cursor.eat("do") {
            return cursor.block().map(Some);
        } else if let Some(block) = cursor.group(Delimiter::Brace) {
            self.errors.add(block.span_open(), "expected `do` before this block");
            return Ok(Some(block));
        } else if has_target && cursor.sees("if") {
            return error(cursor.span(), "a guard goes before the target: `if GUARD => TARGET`");
        } else if ends_a_line(cursor) {
            self.errors.add(cursor.last_span(), "expected `;` after this");
        } else if !cursor.eat(";") {
            let arrow = if has_target { "" } else { "`=> TARGET`, " };
            return cursor.expected(&format!("{arrow}`do {{ .. }}` or `;`"));
        }
        Ok(None)
    }

    pub fn delay(&self, time: TokenStream, deadline: bool) -> Parsed<Delay> {
        let tokens = unwrapped(time);
        Ok(match (duration(&tokens).transpose()?, &tokens[..]) {
            (Some(nanos), _) if deadline => {
                let krate = &self.chart.krate;
                Delay::Deadline(fragments::duration(&quote!(#krate::__private), nanos))
            }
            (Some(nanos), _) => Delay::Fixed(nanos),
            (None, [TokenTree::Literal(literal)]) => {
                return error(
                    literal.span(),
                    "expected a time with a unit, such as `500ms` or `30s`; the units are ns, us, ms, s, min, h and d",
                );
            }
            (None, _) if deadline => Delay::Deadline(stream(&tokens)),
            (None, _) => Delay::Computed(stream(&tokens)),
        })
    }

    /// Transitions of one state that wait for the same time share a timer, so the first enabled one wins.
    fn timer(&mut self, time: TokenStream, deadline: bool, state: usize) -> Parsed<usize> {
        let delay = self.delay(time, deadline)?;
        let same = |timer: &Timer| match (&timer.delay, &delay) {
            _ if timer.state != state => false,
            (Delay::Fixed(a), Delay::Fixed(b)) => a == b,
            (Delay::Computed(a), Delay::Computed(b)) | (Delay::Deadline(a), Delay::Deadline(b)) => {
                a.to_string() == b.to_string()
            }
            _ => false,
        };
        Ok(self.chart.timers.iter().position(same).unwrap_or_else(|| {
            self.chart.timers.push(Timer { state, delay });
            self.chart.timers.len() - 1
        }))
    }
}
