//! Parses, checks and expands chartcheck's charts and tests.
//!
//! This is an ordinary library so that tests can call it. Use it through the `chartcheck` crate.

mod chart;
mod check;
mod cursor;
mod describe;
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

pub use describe::Description;

/// Expands `statechart!`. The input starts with the path of the `chartcheck` crate, in brackets.
///
/// A chart with mistakes still expands, beside its errors, so that an editor keeps completing.
pub fn statechart(input: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let mut cursor = Cursor::new(input);
    let krate = cursor.crate_path();
    let chart = syntax::parse(&mut cursor, krate, &mut errors);
    let output = chart.map(|mut chart| expand(&mut chart, &mut errors)).unwrap_or_default();
    errors.beside(output)
}

/// Reads the same input for a tool, and lists its mistakes. There is nothing to describe only if the
/// chart has no name.
pub fn describe(input: TokenStream) -> (Option<Description>, Vec<syn::Error>) {
    let mut errors = Errors::default();
    let mut cursor = Cursor::new(input);
    let krate = cursor.crate_path();
    let described = syntax::parse(&mut cursor, krate, &mut errors).map(|mut chart| {
        expand(&mut chart, &mut errors);
        describe::describe(&chart, &layout::Layout::new(&chart))
    });
    (described, errors.in_order())
}

fn expand(chart: &mut chart::Chart, errors: &mut Errors) -> TokenStream {
    resolve::resolve(chart, errors);
    let layout = layout::Layout::new(chart);
    check::check(chart, &layout, errors);
    let mut output = emit::emit(chart, &layout, errors);
    output.extend(xstate::imported_impl(chart));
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
