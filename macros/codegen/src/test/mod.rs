//! The two forms of a model test. The block form lowers to the function form, and that to a `#[test]`
//! that calls the builder.

mod block;
mod code;
mod configured;
mod function;
mod lines;
mod options;
mod rule;
mod rules;
mod scope;

pub(crate) use function::function;

use proc_macro2::{Delimiter, Ident, TokenStream, TokenTree};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;

use crate::cursor::Cursor;
use crate::errors::{Errors, Parsed};
use crate::tokens::{is_group, shown_at};
use block::Block;
use function::{Test, head, tail};

/// `model_test!`.
pub(crate) fn blocks(cursor: &mut Cursor, errors: &mut Errors) -> TokenStream {
    let (krate, mut output) = (cursor.crate_path(), TokenStream::new());
    while !cursor.is_empty() {
        let from = cursor.at;
        let test = parse(cursor, &krate, errors);
        match errors.keep(test) {
            Some(test) if test.ty.is_empty() => output.extend(
                configured::fork(cursor.since(from), &krate)
                    .unwrap_or_else(|| rules::expand(test, &krate, errors)),
            ),
            Some(test) => output.extend(test.expand(errors)),
            None => _ = tail(cursor),
        }
    }
    output
}

/// A test with no chart is given back as it was written, with no type.
fn parse(cursor: &mut Cursor, krate: &TokenStream, errors: &mut Errors) -> Parsed<Test> {
    let mut test = head(cursor)?;
    let mut options = Vec::new();
    test.attributes.retain(|attribute| {
        let is_ours = attribute.is_any(&["options", "model_test"]);
        if is_ours && !attribute.arguments.is_empty() {
            options.push(attribute.arguments.clone());
        }
        !is_ours
    });
    let has_chart = cursor.eat("for");
    let is_body = |token: &TokenTree| is_group(token, Delimiter::Brace);
    if !has_chart && !cursor.sees("->") && !cursor.rest().first().is_some_and(is_body) {
        return cursor.expected("`for` and the name of a chart, or a block of rules");
    }
    let (signature, mut body) = tail(cursor)?;
    let mut signature = Cursor::new(signature);
    let chart = has_chart.then(|| signature.some_until("the name of a chart", &["->"]));
    let (chart, output) = (chart.transpose()?, signature.until(&[]));
    let mut ty = TokenStream::new();
    if let Some(chart) = chart {
        body = Block::new(krate, &chart, test.name.span(), errors).lower(&body, !output.is_empty());
        ty = quote_spanned!(shown_at(chart.span())=> #krate::Run<#chart>);
    }
    let (options, run) = (quote!(#(#options),*), Ident::new("run", test.name.span()));
    let run = quote!(#run);
    Ok(Test { options, run, ty, output, body, ..test })
}
