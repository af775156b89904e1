//! Reads the chart language. After a line that it cannot read, it goes on with the next.

mod attributes;
mod data;
mod invoke;
mod lines;
pub(crate) mod property;
mod transition;

pub(crate) use data::event;
pub(crate) use lines::{root_keywords, root_line};
pub(crate) use transition::{alternatives, path, spare};

use proc_macro2::{Delimiter, TokenStream};

use crate::chart::Chart;
use crate::cursor::Cursor;
use crate::errors::{Errors, Parsed};
use attributes::Attributes;

/// The most states that a chart may have, counting each copy of a repeated region.
pub(crate) const MOST_STATES: usize = 10_000;
/// How deeply states may nest.
pub(crate) const DEEPEST: usize = 64;

/// `None` if there is not enough of a chart to expand.
pub(crate) fn parse(cursor: &mut Cursor, krate: TokenStream, errors: &mut Errors) -> Option<Chart> {
    let chart = chart(cursor, krate, errors);
    let chart = errors.keep(chart)?;
    if !cursor.is_empty() {
        errors.add(
            cursor.span(),
            "expected the end of the macro; each `statechart!` declares one chart",
        );
    }
    Some(chart)
}

fn chart(cursor: &mut Cursor, krate: TokenStream, errors: &mut Errors) -> Parsed<Chart> {
    let attributes = Attributes::read(cursor, errors)?;
    let visibility = cursor.visibility();
    let mut chart = Chart::new(krate, visibility, cursor.name("the name of the chart")?);
    let attributes =
        attributes.only(&["id", "version", "tag", "requirement", "allow"], "a chart", errors);
    (chart.id, chart.version) =
        (attributes.string("id", errors), attributes.string("version", errors));
    attributes.describe(&mut chart.states[0], errors);
    let body = if cursor.eat("from") {
        crate::xstate::import(&mut chart, cursor, errors)
    } else if let Some(body) = cursor.group(Delimiter::Brace) {
        lines::Parser { chart: &mut chart, errors }.body(&body, 0)
    } else {
        cursor.expected("the chart in braces, or `from` and the path of a JSON file")
    };
    if errors.keep(body).is_some() {
        return Ok(chart);
    }
    // Its data is kept, so that the code that uses its types still compiles.
    cursor.until(&[]);
    errors.lost_name = true;
    chart.events.items.iter_mut().for_each(|event| event.service = None);
    let Chart { krate, visibility, name, context, events, effects, .. } = chart;
    Ok(Chart { context, events, effects, ..Chart::new(krate, visibility, name) })
}
