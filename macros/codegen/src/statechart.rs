//! `statechart!`, one phase after another.

use proc_macro2::{Delimiter, TokenStream};

use crate::chart::Chart;
use crate::cursor::Cursor;
use crate::errors::Errors;
use crate::layout::Layout;
use crate::{check, emit, resolve, syntax, xstate};

/// `None` if there is not enough of a chart to expand.
pub(crate) fn read(cursor: &mut Cursor, krate: TokenStream, errors: &mut Errors) -> Option<Chart> {
    let head = syntax::head(cursor, krate, errors);
    let mut chart = errors.keep(head)?;
    let body = if cursor.eat("from") {
        xstate::import(&mut chart, cursor, errors)
    } else if let Some(body) = cursor.group(Delimiter::Brace) {
        syntax::body(&body, &mut chart, errors)
    } else {
        cursor.expected("the chart in braces, or `from` and the path of a JSON file")
    };
    if errors.keep(body).is_none() {
        errors.lost_name = true;
        return Some(only_data(chart));
    }
    if !cursor.is_empty() {
        let message = "expected the end of the macro; each `statechart!` declares one chart";
        errors.add(cursor.span(), message);
    }
    Some(chart)
}

/// What is kept of a chart that cannot be read, so that the code that uses its types still compiles.
fn only_data(Chart { krate, visibility, name, context, mut events, effects, .. }: Chart) -> Chart {
    for event in &mut events.items {
        event.service = None;
    }
    Chart { context, events, effects, ..Chart::new(krate, visibility, name) }
}

pub(crate) fn expand(chart: &mut Chart, errors: &mut Errors) -> TokenStream {
    resolve::resolve(chart, errors);
    let layout = Layout::new(chart);
    check::check(chart, &layout, errors);
    emit::emit(chart, &layout, errors)
}
