//! Lowers what follows `in` to a call on the runtime's `Draw`.

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;

use super::code::{Powers, reads};
use super::{Emitter, is_primitive, typed};
use crate::chart::Field;
use crate::fragments::{bounds, duration, strategy};
use crate::tokens::{is_word, shown_at, text, unwrapped};

/// The source of each element of `pick([..])`, if they are constants.
pub(super) fn listed(field: &Field, earlier: &[Ident]) -> Vec<String> {
    let Some(generator) = field.generator.as_ref().filter(|generator| !reads(generator, earlier))
    else {
        return Vec::new();
    };
    match &unwrapped(generator.clone())[..] {
        [pick, TokenTree::Group(arguments)] if is_word(pick, "pick") => {
            syn::parse2::<syn::ExprArray>(arguments.stream())
                .map(|array| {
                    array.elems.iter().map(|element| text(&element.to_token_stream())).collect()
                })
                .unwrap_or_default()
        }
        _ => Vec::new(),
    }
}

impl Emitter<'_> {
    /// An expression that draws the field, or leaves the function if it cannot.
    pub(super) fn draw(&mut self, field: &Field, earlier: &[Ident], powers: Powers) -> TokenStream {
        let (ty, krate) = (&field.ty, &self.chart.krate);
        let Some(generator) = &field.generator else {
            return match is_primitive(ty) {
                true if ty.to_string() == "bool" => {
                    quote!(draw.fixed::<bool, _>(|| #krate::pick([false, true]))?)
                }
                true => quote!(draw.range::<#ty>(__cc::Unbounded, __cc::Unbounded)?),
                false => {
                    let probe = quote!(__cc::probe::Probe::<#ty>);
                    quote!(#probe::drawing(draw).any::<#ty>(|| (&#probe::NEW).arbitrary())?)
                }
            };
        };
        let here = shown_at(generator.span());
        let draw = Ident::new("draw", here);
        if let Some((start, end)) = self.bounds(generator, ty, powers) {
            let ranged = quote_spanned!(generator.span()=> #draw.range::<#ty>(#start, #end));
            return quote!(#ranged?);
        }
        let code = strategy(generator, self.code(generator, 0, powers));
        let draw = quote_spanned!(here=> __cc::probe::Probe::<#ty>::drawing(#draw));
        let drawn = match reads(generator, earlier) {
            true => quote_spanned!(generator.span()=> #draw.from::<#ty>(#code)),
            false => quote_spanned!(generator.span()=> #draw.fixed::<#ty, _>(|| #code)),
        };
        quote!(#drawn?)
    }

    /// The two `Bound`s of a generator that is written as a range. As a strategy, its literals would
    /// not take the field's type.
    pub(super) fn bounds(
        &mut self,
        generator: &TokenStream,
        ty: &TokenStream,
        powers: Powers,
    ) -> Option<(TokenStream, TokenStream)> {
        bounds(generator, &mut |end| match end {
            Ok(code) => typed(ty, &self.code(&code, 0, powers)),
            Err(error) => {
                self.errors.push(error);
                duration(&quote!(__cc), 0)
            }
        })
    }
}
