//! Reads the chart language. After a line that it cannot read, it goes on with the next.

mod attributes;
mod data;
mod invoke;
pub(crate) mod keywords;
mod lines;
mod pattern;
mod property;
mod state;
mod transition;

pub(crate) use data::event;
pub(crate) use pattern::{alternatives, spare};
pub(crate) use property::temporal;
pub(crate) use state::path;

use proc_macro2::{Group, TokenStream};

use crate::chart::Chart;
use crate::cursor::Cursor;
use crate::errors::{Errors, Parsed};
use attributes::Attributes;

struct Parser<'a> {
    chart: &'a mut Chart,
    errors: &'a mut Errors,
}

/// Reads up to the chart's name.
pub(crate) fn head(cursor: &mut Cursor, krate: TokenStream, errors: &mut Errors) -> Parsed<Chart> {
    let attributes = Attributes::read(cursor, errors)?;
    let visibility = cursor.visibility();
    let mut chart = Chart::new(krate, visibility, cursor.name("the name of the chart")?);
    let attributes =
        attributes.only(&["id", "version", "tag", "requirement", "allow"], "a chart", errors);
    (chart.id, chart.version) =
        (attributes.string("id", errors), attributes.string("version", errors));
    attributes.describe(&mut chart.states[0], errors);
    Ok(chart)
}

/// Fails only if the chart is past a limit.
pub(crate) fn body(body: &Group, chart: &mut Chart, errors: &mut Errors) -> Parsed<()> {
    Parser { chart, errors }.body(body, 0)
}

/// One line on the root, as the bindings of an imported chart may have.
pub(crate) fn root_line(cursor: &mut Cursor, chart: &mut Chart, errors: &mut Errors) -> Parsed<()> {
    Parser { chart, errors }.line(cursor, 0)
}
