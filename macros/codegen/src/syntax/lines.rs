//! The lines inside a chart or a state.

use proc_macro2::{Group, Ident};
use quote::ToTokens;

use super::attributes::Attributes;
use super::{Parser, data, keywords};
use crate::chart::{Kind, Section};
use crate::cursor::Cursor;
use crate::errors::{Errors, Parsed, error, nearest, unknown};

impl Parser<'_> {
    /// Fails only if the chart is past a limit.
    pub fn body(&mut self, body: &Group, state: usize) -> Parsed<()> {
        let mut cursor = Cursor::inside(body);
        while !cursor.is_empty() {
            let from = cursor.at;
            match self.line(&mut cursor, state) {
                Ok(()) => {}
                Err(error) if self.chart.past_limits().is_some() => return Err(error),
                Err(error) => {
                    self.errors.push(error);
                    cursor.recover(from, &keywords::all(), self.errors);
                }
            }
        }
        self.chart.states[state].end = self.chart.states.len();
        Ok(())
    }

    pub fn line(&mut self, cursor: &mut Cursor, state: usize) -> Parsed<()> {
        let attributes = Attributes::read(cursor, self.errors)?;
        if cursor.eat(";") {
            return Ok(());
        }
        let from = cursor.at;
        let keyword = cursor.ident("a line such as `state`, `on` or `entry`")?;
        let (word, known) = (keyword.to_string(), keywords::all());
        if known.contains(&&*word) {
            return self.known_line(cursor, attributes, (&keyword, from), state);
        }
        if word == "initial" {
            return error(
                keyword.span(),
                "there is no `initial` line; the first state is initial, unless another has `#[initial]`",
            );
        }
        // A misspelt keyword is read as what was meant, so that what it declares is not lost.
        let misspelt = error(keyword.span(), unknown("line", &word, &known));
        let Some(meant) = nearest(&word, &known) else { return misspelt };
        let meant = Ident::new(meant, keyword.span());
        if self.known_line(cursor, attributes, (&meant, from), state).is_err() {
            return misspelt;
        }
        self.errors.keep(misspelt);
        Ok(())
    }

    /// `from` is where the keyword stands.
    fn known_line(
        &mut self,
        cursor: &mut Cursor,
        attributes: Attributes,
        (keyword, from): (&Ident, usize),
        state: usize,
    ) -> Parsed<()> {
        let word = keyword.to_string();
        if state != 0 && !keywords::STRUCTURE.contains(&&*word) {
            self.errors.add(
                keyword.span(),
                format!("`{word}` belongs to the whole chart; move it out of this state"),
            );
        }
        let plain = |attributes: Attributes, errors: &mut Errors| {
            attributes.only(&[], &format!("`{word}`"), errors)
        };
        match &*word {
            "state" => self.state(cursor, attributes, Kind::Plain, state),
            "parallel" => self.state(cursor, attributes, Kind::Parallel, state),
            "final" => self.state(cursor, attributes, Kind::Final, state),
            "history" => self.state(cursor, attributes, Kind::History { deep: false }, state),
            "deep" => cursor
                .expect("history")
                .and_then(|()| self.state(cursor, attributes, Kind::History { deep: true }, state)),
            "on" | "auto" | "after" | "at" => {
                self.transition(cursor, attributes, (keyword, from), state)
            }
            "context" | "children" | "events" | "effects" => {
                self.section(cursor, attributes, &word)
            }
            "entry" | "exit" => {
                plain(attributes, self.errors);
                let (block, state) =
                    (cursor.block()?.into_token_stream(), &mut self.chart.states[state]);
                if word == "entry" { &mut state.entry } else { &mut state.exit }.push(block);
                Ok(())
            }
            "invoke" => {
                plain(attributes, self.errors);
                self.invoke(cursor, state)
            }
            "clock" => {
                plain(attributes, self.errors);
                let range = cursor.some_until("a range such as `1ms..=40s`", &[";"])?;
                if self.chart.clock.replace(range).is_some() {
                    self.errors.add(keyword.span(), "duplicate `clock`; remove one");
                }
                cursor.expect(";")
            }
            _ => {
                plain(attributes, self.errors);
                self.property(cursor, keyword)
            }
        }
    }

    fn section(&mut self, cursor: &mut Cursor, attributes: Attributes, word: &str) -> Parsed<()> {
        fn add<T>(section: &mut Section<T>, attributes: &Attributes, items: Vec<T>) {
            section.attributes.extend(attributes.verbatim(&["doc", "derive"]));
            section.items.extend(items);
        }
        let (chart, errors) = (&mut *self.chart, &mut *self.errors);
        let attributes = attributes.only(&["derive"], &format!("`{word}`"), errors);
        let block = cursor.block()?;
        match word {
            "context" | "children" => {
                let fields = data::fields(&block, errors);
                let children = fields.iter().filter(|_| word == "children");
                chart.family.fields.extend(children.map(|field| field.name.clone()));
                add(&mut chart.context, &attributes, fields);
                data::distinct(&mut chart.context.items, "field", errors, |field| &field.name);
            }
            "events" => {
                let events = Cursor::inside(&block).list(errors, data::event);
                add(&mut chart.events, &attributes, events);
                data::distinct(&mut chart.events.items, "event", errors, |it| &it.variant.ident);
            }
            _ => {
                let effects = Cursor::inside(&block).list(errors, data::effect);
                add(&mut chart.effects, &attributes, effects);
                data::distinct(&mut chart.effects.items, "effect", errors, |effect| &effect.ident);
            }
        }
        Ok(())
    }
}
