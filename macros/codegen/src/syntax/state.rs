//! The declaration of a state, and the paths that name one.

use proc_macro2::Delimiter;
use quote::ToTokens;
use syn::ext::IdentExt;

use super::attributes::Attributes;
use super::{Parser, keywords};
use crate::chart::{Kind, MOST_STATES, Path, Repeat, Segment, State};
use crate::cursor::Cursor;
use crate::errors::{Parsed, error};
use crate::tokens::{stream, unwrapped};

pub(crate) fn path(cursor: &mut Cursor) -> Parsed<Path> {
    let mut segments = Vec::new();
    loop {
        let name = cursor.ident("the name of a state")?;
        segments.push(Segment {
            name,
            index: cursor.group(Delimiter::Bracket).map(|group| group.stream()),
        });
        if !cursor.eat(".") {
            return Ok(Path(segments));
        }
    }
}

pub(super) fn targets(cursor: &mut Cursor) -> Parsed<Vec<Path>> {
    let mut paths = vec![path(cursor)?];
    while cursor.eat(",") {
        if ends_a_line(cursor) {
            return error(cursor.last_span(), "expected `;`, found `,`");
        }
        paths.push(path(cursor)?);
    }
    Ok(paths)
}

pub(super) fn ends_a_line(cursor: &Cursor) -> bool {
    cursor.is_empty() || cursor.sees("#") || keywords::all().iter().any(|word| cursor.sees(word))
}

impl Parser<'_> {
    pub fn state(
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
            let or_block = if is_history { "" } else { " or a block" };
            self.errors.add(name.span(), format!("expected `;`{or_block} after `{name}`"));
        }

        for repeat in copies {
            let index = self.chart.states.len();
            let mut state = State::new(name.unraw().to_string(), name.span(), kind, parent);
            attributes.describe(&mut state, self.errors);
            state.word.extend(repeat.as_ref().map(|repeat| repeat.index.to_string()));
            (state.end, state.repeat, state.default.paths) = (index + 1, repeat, default.clone());
            state.initial = attributes.flag("initial", self.errors);
            self.chart.states.push(state);
            if let Some(message) = self.chart.past_limits() {
                return error(name.span(), message);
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
    let mut cursor = Cursor::new(stream(&unwrapped(cursor.until(&[]))));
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
