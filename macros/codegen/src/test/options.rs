//! Turns a test's options into calls on its `Campaign`, so that each option is written once. An unknown
//! one is left to rustc, which names it and the nearest method.

use proc_macro2::{Delimiter, Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;

use crate::cursor::Cursor;
use crate::errors::{Errors, Parsed, error, unknown};
use crate::fragments;
use crate::tokens::{duration, open};

pub(super) struct Setting {
    pub name: Ident,
    pub arguments: TokenStream,
    pub call: TokenStream,
}

fn take(settings: &mut Vec<Setting>, name: &str) -> Option<Setting> {
    Some(settings.remove(settings.iter().position(|setting| setting.name == name)?))
}

/// Takes `concurrent` or `concurrent(options)` out of the settings, and gives the calls of those options.
pub(super) fn concurrent(settings: &mut Vec<Setting>, errors: &mut Errors) -> TokenStream {
    let options = take(settings, "concurrent").map(|setting| setting.arguments);
    let options = options.filter(|options| options.to_string() != "true").unwrap_or_default();
    calls(&parse(options, errors))
}

pub(super) fn calls(settings: &[Setting]) -> TokenStream {
    let calls = settings.iter().map(|setting| &setting.call);
    quote!(#(#calls)*)
}

/// Takes `shards = N` out of the settings. It says how many tests to write, so it is no call.
pub(super) fn shards(settings: &mut Vec<Setting>, errors: &mut Errors) -> Option<u32> {
    let setting = take(settings, "shards")?;
    let value = syn::parse2::<syn::LitInt>(setting.arguments).ok();
    errors.keep(match value.and_then(|number| number.base10_parse().ok()) {
        Some(number @ 1..=1_000) => Ok(number),
        _ => error(setting.name.span(), "`shards` takes a number from 1 to 1000, written out"),
    })
}

/// `name = value`, `name(arguments)`, or a bare `name` for `true`. `name(options)` passes a closure
/// that applies those options in turn.
pub(super) fn parse(options: TokenStream, errors: &mut Errors) -> Vec<Setting> {
    let mut assigned = Vec::new();
    Cursor::new(options).list(errors, |cursor, errors| {
        let name = cursor.ident("an option, such as `runs = 1000`")?;
        if let Some(arguments) = cursor.group(Delimiter::Parenthesis) {
            let mut inside = Cursor::inside(&arguments);
            if inside.ident("").is_ok() && inside.sees("=") && !inside.sees("==") {
                let calls = calls(&parse(arguments.stream(), errors));
                let it = Ident::new("it", Span::mixed_site());
                let call = quote_spanned!(name.span()=> .#name(|#it| #it #calls));
                return Ok(Setting { call, arguments: arguments.stream(), name });
            }
            let call = quote_spanned!(name.span()=> .#name #arguments);
            return Ok(Setting { call, arguments: arguments.stream(), name });
        }
        let value = match cursor.eat("=") {
            false if name == "paths" && (cursor.is_empty() || cursor.sees(",")) => {
                quote!(transitions)
            }
            true => cursor.expression("a value", &[","])?,
            false if cursor.is_empty() || cursor.sees(",") => quote_spanned!(name.span()=> true),
            false => return cursor.expected("`=`, `(` or `,`"),
        };
        let value = match duration(&open(value.clone())).transpose()? {
            Some(nanos) => fragments::duration(&quote!(::core::time), nanos),
            // A generic `block_on` cannot be passed as it is, since it must take a future of any lifetime.
            None if name == "executor" && syn::parse2::<syn::ExprPath>(value.clone()).is_ok() => {
                quote!(|run| #value(run))
            }
            None => value,
        };
        if assigned.contains(&name) {
            return error(name.span(), format!("duplicate option `{name}`; remove one"));
        }
        assigned.push(name.clone());
        let call = match strategy(&name, &value)? {
            Some(nth) => quote_spanned!(name.span()=> .__paths(#nth)),
            None => quote_spanned!(name.span()=> .#name(#value)),
        };
        Ok(Setting { call, arguments: value, name })
    })
}

/// The number of the strategy in `paths = word`. Any other value is an expression.
fn strategy(name: &Ident, value: &TokenStream) -> Parsed<Option<usize>> {
    const STRATEGIES: [&str; 4] = ["transitions", "states", "pairs", "simple"];
    let word = value.to_string();
    if name != "paths" || !word.chars().all(|c| c.is_lowercase() || c == '_') {
        return Ok(None);
    }
    match STRATEGIES.iter().position(|known| *known == word) {
        None => error(value.span(), unknown("path strategy", &word, STRATEGIES)),
        found => Ok(found),
    }
}
