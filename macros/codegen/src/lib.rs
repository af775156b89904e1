//! Parses, checks and expands chartcheck's charts and tests.
//!
//! This is an ordinary library so that tests can call it. Use it through the `chartcheck` crate.

// Each module uses only those in the groups above its own.
mod tokens;
mod walk;
mod words;

mod errors;

mod chart;
mod cursor;

mod fragments;
mod layout;
mod resolve;

mod check;
mod syntax;

mod describe;
mod emit;
mod xstate;

mod statechart;

mod test;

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
    let chart = statechart::read(&mut cursor, krate, &mut errors);
    let output =
        chart.map(|mut chart| statechart::expand(&mut chart, &mut errors)).unwrap_or_default();
    errors.beside(output)
}

/// Reads the same input for a tool, and lists its mistakes. There is nothing to describe only if the
/// chart has no name.
pub fn describe(input: TokenStream) -> (Option<Description>, Vec<syn::Error>) {
    let mut errors = Errors::default();
    let mut cursor = Cursor::new(input);
    let krate = cursor.crate_path();
    let described = statechart::read(&mut cursor, krate, &mut errors).map(|mut chart| {
        statechart::expand(&mut chart, &mut errors);
        describe::describe(&chart, &layout::Layout::new(&chart))
    });
    (described, errors.in_order().collect())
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
