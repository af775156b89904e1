//! The small pieces of Rust that charts, imported charts and tests are all written with. `__cc` is the
//! runtime's private module.

use proc_macro2::{Ident, Literal, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;

use crate::chart::Alternative;
use crate::errors::Parsed;
use crate::tokens::{self, is_word, open, position, starts_with, stream, unwrapped};

/// The lints that the user's code would set off only because of where it has been put.
pub(crate) fn allow_reshaping() -> TokenStream {
    quote! {
        #[allow(unused_variables, unused_mut, unused_parens, unused_braces, unreachable_code, unreachable_patterns)]
        #[allow(unused_qualifications, clippy::style, clippy::complexity, clippy::pedantic, clippy::nursery)]
    }
}

pub(crate) fn number(value: usize) -> Literal {
    Literal::usize_unsuffixed(value)
}

pub(crate) fn option(value: Option<impl ToTokens>) -> TokenStream {
    value.map_or_else(|| quote!(__cc::None), |value| quote!(__cc::Some(#value)))
}

/// `private` is the path of the runtime's private module.
pub(crate) fn duration(private: &TokenStream, nanos: u128) -> TokenStream {
    let (seconds, nanos) = (
        Literal::u128_unsuffixed(nanos / 1_000_000_000),
        Literal::u128_unsuffixed(nanos % 1_000_000_000),
    );
    quote!(#private::Duration::new(#seconds, #nanos))
}

/// `Type::Name fields`. A bare name matches whatever fields the event has.
pub(crate) fn pattern(
    ty: &Ident,
    Alternative { name, binding, fields, .. }: &Alternative,
) -> TokenStream {
    let (ty, binding) = (Ident::new(&ty.to_string(), name.span()), binding.iter());
    let fields = fields
        .as_ref()
        .map_or_else(|| quote_spanned!(name.span()=> { .. }), |fields| quote!(#fields));
    quote_spanned!(name.span()=> #(#binding @)* #ty::#name #fields)
}

/// A condition as a `bool`. Under an `if` it may have a `let`, and a wrong type is shown on it alone.
pub(crate) fn condition(code: &TokenStream) -> TokenStream {
    let has_let = code.clone().into_iter().any(|token| is_word(&token, "let"));
    let code = if has_let { code.clone() } else { quote!((#code)) };
    quote!(if #code { true } else { false })
}

/// A bound as an expression: a number of steps or a `Duration`.
pub(crate) fn bound(within: &TokenStream) -> TokenStream {
    match tokens::duration(&open(within.clone())) {
        Some(Ok(nanos)) => duration(&quote!(__cc), nanos),
        Some(Err(error)) => error.to_compile_error(),
        None => within.clone(),
    }
}

/// The two `Bound`s of a range. `lower` is given each end that is code, or a duration that is malformed.
pub(crate) fn bounds(
    generator: &TokenStream,
    lower: &mut dyn FnMut(Parsed<TokenStream>) -> TokenStream,
) -> Option<(TokenStream, TokenStream)> {
    let tokens = unwrapped(generator.clone());
    let dots = position(&tokens, "..")?;
    let inclusive = starts_with(&tokens[dots..], "..=");
    let mut bound = |tokens: &[TokenTree], kind: TokenStream| {
        let value = match tokens::duration(tokens) {
            _ if tokens.is_empty() => return quote!(__cc::Unbounded),
            Some(Ok(nanos)) => duration(&quote!(__cc), nanos),
            Some(Err(error)) => lower(Err(error)),
            None => lower(Ok(stream(tokens))),
        };
        quote!(__cc::#kind(#value))
    };
    let start = bound(&tokens[..dots], quote!(Included));
    let end = bound(
        &tokens[dots + 2 + usize::from(inclusive)..],
        if inclusive { quote!(Included) } else { quote!(Excluded) },
    );
    Some((start, end))
}

/// A generator that is no range. `code` is what it has been rewritten to.
pub(crate) fn strategy(generator: &TokenStream, code: TokenStream) -> TokenStream {
    match syn::parse2::<syn::LitStr>(generator.clone()) {
        Ok(_) => quote_spanned!(generator.span()=> __cc::regex(#code)),
        Err(_) => code,
    }
}

pub(crate) fn line_number(span: Span) -> Literal {
    number(span.start().line)
}
