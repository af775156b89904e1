//! The user's code, with `is!`, `now!`, `raise!` and `emit!` written out.

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{quote, quote_spanned};

use super::{Emitter, children};
use crate::chart::{Found, NEVER_ACTIVE, Repeat};
use crate::cursor::Cursor;
use crate::errors::{Parsed, error, unknown};
use crate::fragments::number;
use crate::syntax::path;
use crate::tokens::{calls, mentions, rewrite, shown_at, starts_with, stream};

/// What a piece of code may do.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Powers {
    /// It runs before there is a model.
    None,
    Read,
    Act,
}

/// Whether the code's value may depend on the model, or on one of `fields`.
pub(super) fn reads(code: &TokenStream, fields: &[Ident]) -> bool {
    let mut names = vec!["ctx".to_owned()];
    for field in fields {
        names.push(field.to_string());
    }
    mentions(code, &names) || calls(code, "is") || calls(code, "now")
}

impl Emitter<'_> {
    /// `scope` is the state that names are looked up from.
    pub(super) fn code(&mut self, code: &TokenStream, scope: usize, powers: Powers) -> TokenStream {
        rewrite(code.clone(), (&["ctx"], self.ctx.span()), &mut |name, arguments| {
            let expansion = match (&*name.to_string(), powers) {
                ("is" | "now", Powers::None) => {
                    error(name.span(), format!("`{name}!` has no meaning before the model starts"))
                }
                ("spawn" | "send", _) if self.chart.family.fields.is_empty() => return None,
                ("raise" | "emit" | "spawn" | "send", Powers::None | Powers::Read) => error(
                    name.span(),
                    format!("`{name}!` belongs in an action: a `do`, `entry` or `exit` block"),
                ),
                ("now", _) => {
                    if !arguments.is_empty() {
                        self.errors.add(name.span(), "`now!()` takes no arguments");
                    }
                    Ok(quote_spanned!(shown_at(name.span())=> scope.now()))
                }
                ("spawn", _) => children::spawn(name.span(), arguments),
                ("send", _) => children::send(name.span(), arguments),
                ("is", _) => self.is(name, arguments, scope),
                ("raise", _) => {
                    self.variant_value(name, arguments).map(|event| quote!(out.raise(#event)))
                }
                ("emit", _) => {
                    self.variant_value(name, arguments).map(|effect| quote!(out.emit(#effect)))
                }
                _ => return None,
            };
            // The stand-in has the right type, so that one mistake gives one error.
            Some(expansion.unwrap_or_else(|error| {
                self.errors.missing(error);
                match &*name.to_string() {
                    "is" => quote!(false),
                    "now" => quote!(__cc::Duration::ZERO),
                    _ => quote!(::core::unreachable!()),
                }
            }))
        })
    }

    /// The index of each repeated region around a state, as constants.
    pub(super) fn indices(&self, state: usize) -> TokenStream {
        let (mut constants, mut seen) = (TokenStream::new(), Vec::new());
        for Repeat { constant, index, .. } in self.chart.repeats(state) {
            if !seen.contains(&constant) {
                let index = number(*index);
                constants.extend(quote!(const #constant: usize = #index;));
                seen.push(constant);
            }
        }
        constants
    }

    /// `is!(A | Job[i].B)`
    fn is(&self, name: &Ident, arguments: TokenStream, scope: usize) -> Parsed<TokenStream> {
        if arguments.is_empty() {
            return error(name.span(), "expected the name of a state, as in `is!(Done)`");
        }
        let (chart, mut cursor, mut tests) = (self.chart, Cursor::new(arguments), Vec::new());
        loop {
            let span = cursor.span();
            let found = match chart.import.as_ref().and_then(|_| cursor.string("a path").ok()) {
                Some(path) => match chart.state_by_keys(0, &path.value()) {
                    Ok(state) => Found { state, computed: Vec::new() },
                    Err(why) => return error(span, why),
                },
                None => self.names.find(chart, scope, &path(&mut cursor)?)?,
            };
            if chart.states[found.state].is_history() {
                return error(span, NEVER_ACTIVE);
            }
            let offsets = found.computed.iter().map(|(index, region)| {
                let (name, stride) =
                    (&chart.states[*region].name, number(chart.states[*region].end - region));
                let indices = chart.states[*region]
                    .repeat
                    .as_ref()
                    .map_or(0..0, |repeat| repeat.indices.clone());
                let (start, end) = (number(indices.start), number(indices.end));
                quote!(+ #stride * __cc::copy_of(#name, (#index) as usize, #start..#end))
            });
            let state = number(found.state);
            tests.push(quote!(scope.is(#state #(#offsets)*)));
            if cursor.is_empty() {
                return Ok(if tests.len() == 1 {
                    quote!(#(#tests)*)
                } else {
                    quote!((#(#tests)||*))
                });
            }
            cursor.expect("|")?;
        }
    }

    /// The argument of `raise!` or `emit!`: a variant by its bare name, or any expression of the enum.
    fn variant_value(&self, name: &Ident, arguments: TokenStream) -> Parsed<TokenStream> {
        let tokens: Vec<TokenTree> = arguments.into_iter().collect();
        let variant = match &tokens[..] {
            [] => return error(name.span(), format!("`{name}!` needs something to {name}")),
            [TokenTree::Ident(variant), rest @ ..] if !starts_with(rest, "::") => variant,
            _ => return Ok(stream(&tokens)),
        };
        let effects = self.chart.effects.items.iter().map(|effect| effect.ident.to_string());
        let (ty, found) = match name == "raise" {
            true => (&self.event, self.chart.find_event(variant).map(drop)),
            false if effects.clone().any(|effect| *variant == effect) => (&self.effect, Ok(())),
            false => (
                &self.effect,
                error(variant.span(), unknown("effect", &variant.to_string(), effects)),
            ),
        };
        let (ty, value) = (Ident::new(&ty.to_string(), variant.span()), stream(&tokens));
        match found {
            Ok(()) => Ok(quote_spanned!(variant.span()=> #ty::#value)),
            Err(error) if variant.to_string().starts_with(char::is_uppercase) => Err(error),
            Err(_) => Ok(value),
        }
    }
}
