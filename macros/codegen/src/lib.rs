//! Parses, checks and expands chartcheck's charts and tests.
//!
//! This is an ordinary library so that tests can call it. Use it through the `chartcheck` crate.

mod chart;
mod check;
mod cursor;
mod emit;
mod errors;
mod family;
mod layout;
mod names;
mod resolve;
mod syntax;
mod test;
mod tokens;
mod xstate;

use proc_macro2::TokenStream;

use cursor::Cursor;
use errors::Errors;

/// Expands `statechart!`. The input starts with the path of the `chartcheck` crate, in brackets.
///
/// A chart with mistakes still expands, beside its errors, so that an editor keeps completing.
pub fn statechart(input: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let mut cursor = Cursor::new(input);
    let krate = cursor.crate_path();
    let chart = syntax::parse(&mut cursor, krate, &mut errors);
    let output = chart.map(|chart| expand(chart, &mut errors)).unwrap_or_default();
    errors.beside(output)
}

fn expand(mut chart: chart::Chart, errors: &mut Errors) -> TokenStream {
    resolve::resolve(&mut chart, errors);
    let layout = layout::Layout::new(&chart);
    check::check(&chart, &layout, errors);
    let mut output = emit::emit(&chart, &layout, errors);
    output.extend(xstate::imported_impl(&chart));
    output
}

/// Expands `#[model_test]`.
pub fn model_test(options: TokenStream, function: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let output = test::function(options, function, &mut errors);
    errors.beside(output)
}

/// Expands `model_test!`. The input starts as that of [`statechart`] does.
pub fn model_test_block(input: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let output = test::blocks(&mut Cursor::new(input), &mut errors);
    errors.beside(output)
}
