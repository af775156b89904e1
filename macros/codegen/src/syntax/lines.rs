//! The lines inside a chart or a state.

use proc_macro2::{Delimiter, Group, Ident, TokenTree};
use quote::ToTokens;
use syn::ext::IdentExt;

use super::attributes::Attributes;
use super::transition::{path, targets};
use super::{DEEPEST, MOST_STATES, data, property};
use crate::chart::{Chart, Claim, Kind, Property, Repeat, Section, State, Targets};
use crate::cursor::Cursor;
use crate::errors::{Errors, Parsed, error, nearest, unknown};
use crate::tokens::text;

pub(super) const KEYWORDS: [&str; 24] = [
    "state",
    "parallel",
    "final",
    "history",
    "deep",
    "on",
    "auto",
    "after",
    "at",
    "entry",
    "exit",
    "invoke",
    "context",
    "children",
    "events",
    "effects",
    "clock",
    "always",
    "never",
    "sometimes",
    "eventually",
    "until",
    "respond",
    "reachable",
];
/// Where the lines that belong on the root begin in `KEYWORDS`.
const ROOT_ONLY: usize = 12;

/// The lines that belong to the whole chart, which the bindings of an imported chart may have too.
pub(crate) fn root_keywords() -> impl Iterator<Item = &'static str> {
    KEYWORDS[ROOT_ONLY..].iter().copied()
}

pub(crate) fn root_line(cursor: &mut Cursor, chart: &mut Chart, errors: &mut Errors) -> Parsed<()> {
    Parser { chart, errors }.line(cursor, 0)
}

pub(super) struct Parser<'a> {
    pub chart: &'a mut Chart,
    pub errors: &'a mut Errors,
}

impl Parser<'_> {
    /// Fails only if the chart is past a limit.
    pub fn body(&mut self, body: &Group, state: usize) -> Parsed<()> {
        let mut cursor = Cursor::inside(body);
        while !cursor.is_empty() {
            let from = cursor.at;
            match self.line(&mut cursor, state) {
                Ok(()) => {}
                Err(error) if self.is_past_limits() => return Err(error),
                Err(error) => {
                    self.errors.push(error);
                    cursor.recover(from, &KEYWORDS, self.errors);
                }
            }
        }
        self.chart.states[state].end = self.chart.states.len();
        Ok(())
    }

    fn is_past_limits(&self) -> bool {
        let last = self.chart.states.len() - 1;
        last > MOST_STATES || self.chart.lineage(last).count() > DEEPEST + 1
    }

    fn line(&mut self, cursor: &mut Cursor, state: usize) -> Parsed<()> {
        let attributes = Attributes::read(cursor, self.errors)?;
        if cursor.eat(";") {
            return Ok(());
        }
        let from = cursor.at;
        let keyword = cursor.ident("a line such as `state`, `on` or `entry`")?;
        let word = keyword.to_string();
        if KEYWORDS.contains(&&*word) {
            return self.known_line(cursor, attributes, (&keyword, from), state);
        }
        if word == "initial" {
            return error(
                keyword.span(),
                "there is no `initial` line; the first state is initial, unless another has `#[initial]`",
            );
        }
        // A misspelt keyword is read as what was meant, so that what it declares is not lost.
        let misspelt = error(keyword.span(), unknown("line", &word, KEYWORDS));
        let Some(meant) = nearest(&word, KEYWORDS) else { return misspelt };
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
        if state != 0 && KEYWORDS[ROOT_ONLY..].contains(&&*word) {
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
                if self
                    .chart
                    .clock
                    .replace(cursor.some_until("a range such as `1ms..=40s`", &[";"])?)
                    .is_some()
                {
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
                add(
                    &mut chart.events,
                    &attributes,
                    Cursor::inside(&block).list(errors, data::event),
                );
                data::distinct(&mut chart.events.items, "event", errors, |event| {
                    &event.variant.ident
                });
            }
            _ => {
                add(
                    &mut chart.effects,
                    &attributes,
                    Cursor::inside(&block).list(errors, data::effect),
                );
                data::distinct(&mut chart.effects.items, "effect", errors, |effect| &effect.ident);
            }
        }
        Ok(())
    }

    fn property(&mut self, cursor: &mut Cursor, keyword: &Ident) -> Parsed<()> {
        let span = cursor.span();
        let (name, claim) = if keyword != "reachable" {
            let name = cursor
                .string(&format!("a name in quotes, as in `{keyword} \"name\": CONDITION;`"))?
                .value();
            (name, Claim::Temporal(property::temporal(cursor, keyword)?))
        } else if let Some(TokenTree::Literal(_)) = cursor.rest().first() {
            (
                cursor.string("a state, or a tag in quotes")?.value(),
                Claim::Reachable(Targets::default()),
            )
        } else {
            let from = cursor.at;
            let paths = vec![path(cursor)?];
            (text(&cursor.since(from)), Claim::Reachable(Targets { paths, states: Vec::new() }))
        };
        self.chart.properties.push(Property { name, span, claim });
        cursor.expect(";")
    }

    fn state(
        &mut self,
        cursor: &mut Cursor,
        attributes: Attributes,
        kind: Kind,
        parent: usize,
    ) -> Parsed<()> {
        let attributes =
            attributes.only(&["initial", "tag", "requirement", "allow"], "a state", self.errors);
        let name = cursor.name("the name of a state")?;
        let copies: Vec<Option<Repeat>> = match cursor.group(Delimiter::Bracket) {
            Some(group) => {
                let mut inside = Cursor::inside(&group);
                let constant = inside.name("a name for the index, as in `[j in 0..3]`")?;
                let indices = self.errors.keep(indices(&mut inside)).unwrap_or_else(|| {
                    self.errors.skip(name.to_token_stream());
                    0..1
                });
                let copy = |index| {
                    Some(Repeat { constant: constant.clone(), index, indices: indices.clone() })
                };
                indices.clone().take(MOST_STATES + 1).map(copy).collect()
            }
            None => vec![None],
        };
        let is_history = matches!(kind, Kind::History { .. });
        let default = if is_history && cursor.eat("=>") { targets(cursor)? } else { Vec::new() };
        let body = if is_history { None } else { cursor.group(Delimiter::Brace) };
        if body.is_none() && !cursor.eat(";") {
            self.errors.add(
                name.span(),
                format!(
                    "expected `;`{} after `{name}`",
                    if is_history { "" } else { " or a block" }
                ),
            );
        }

        for repeat in copies {
            let index = self.chart.states.len();
            let mut state = State::new(name.unraw().to_string(), name.span(), kind, parent);
            attributes.describe(&mut state, self.errors);
            state.word.extend(repeat.as_ref().map(|repeat| repeat.index.to_string()));
            (state.end, state.repeat, state.default.paths) = (index + 1, repeat, default.clone());
            state.initial = attributes.flag("initial", self.errors);
            self.chart.states.push(state);
            if self.is_past_limits() {
                let limits =
                    format!("a chart may have {MOST_STATES} states, nested {DEEPEST} deep");
                return error(
                    name.span(),
                    format!("{limits}, and this one is past that; split it into several charts"),
                );
            }
            if let Some(body) = &body {
                self.body(body, index)?;
            }
        }
        Ok(())
    }
}

/// `in 0..3`
fn indices(cursor: &mut Cursor) -> Parsed<std::ops::Range<usize>> {
    cursor.expect("in")?;
    let span = cursor.span();
    let mut cursor = Cursor::new(crate::tokens::unwrapped(cursor.until(&[])).into_iter().collect());
    let number = |tokens| {
        syn::parse2::<syn::LitInt>(tokens).and_then(|literal| literal.base10_parse::<usize>()).ok()
    };
    let start = number(cursor.until(&[".."]));
    let inclusive = cursor.eat("..=") || !cursor.eat("..");
    let end = number(cursor.until(&[])).and_then(|end| end.checked_add(inclusive.into()));
    match start.zip(end) {
        Some((start, end)) if start < end => Ok(start..end),
        Some(_) => error(span, "this range is empty; a region needs at least one copy"),
        None => error(
            span,
            "expected a range of plain numbers, such as `0..3`: the regions are made at compile time",
        ),
    }
}
