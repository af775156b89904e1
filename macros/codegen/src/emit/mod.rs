//! Writes a chart as Rust: its types, its constant tables, and one `match` for each kind of the
//! user's code. All the logic stays in the runtime.

mod children;
mod code;
mod constants;
mod generators;
mod logic;
mod properties;
mod tables;
mod testing;
mod types;
mod values;

pub(crate) use generators::bounds;
pub(crate) use logic::{condition, pattern};
pub(crate) use properties::bound;

use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};

use crate::chart::{Chart, Field, Shape, Variant};
use crate::errors::Errors;
use crate::layout::Layout;
use crate::names::{Names, shortest_paths};

struct Emitter<'a> {
    chart: &'a Chart,
    layout: &'a Layout,
    errors: &'a mut Errors,
    names: Names,
    /// By state.
    paths: Vec<Vec<usize>>,
    /// The one `ctx` that the user's code sees.
    ctx: Ident,
    event: Ident,
    state: Ident,
    context: Ident,
    reply: Ident,
    effect: Ident,
}

/// The lints that the user's code would set off only because of where it has been put.
pub(crate) fn allow_reshaping() -> TokenStream {
    quote! {
        #[allow(unused_variables, unused_mut, unused_parens, unused_braces, unreachable_code, unreachable_patterns)]
        #[allow(unused_qualifications, clippy::style, clippy::complexity, clippy::pedantic, clippy::nursery)]
    }
}

pub(crate) fn emit(chart: &Chart, layout: &Layout, errors: &mut Errors) -> TokenStream {
    let (name, krate) = (&chart.name, &chart.krate);
    let mut emitter = Emitter {
        chart,
        layout,
        errors,
        names: Names::new(chart),
        paths: shortest_paths(chart),
        ctx: Ident::new("ctx", name.span()),
        event: chart.type_name("Event"),
        state: chart.type_name("State"),
        context: chart.type_name("Context"),
        reply: chart.type_name("Reply"),
        effect: chart.type_name("Effect"),
    };
    let (types, impls) = emitter.types();
    let logic = emitter.logic();
    let (children, keys) = emitter.children();
    let (testing_items, testing_impls) = emitter.testing();
    let (allow, markers) = (allow_reshaping(), emitter.markers());
    quote! {
        #types

        #allow
        #[allow(non_shorthand_field_patterns, unused_imports)]
        #[allow(dead_code, non_upper_case_globals, non_snake_case, non_camel_case_types, private_interfaces, private_bounds)]
        const _: () = {
            use #krate::__private as __cc;

            impl __cc::Chart for #name {
                #logic
                #children
                #krate::__testing! { #testing_items }
            }

            #impls
            #keys
            #markers
            #krate::__testing! { #testing_impls }
        };
    }
}

fn number(value: usize) -> Literal {
    Literal::usize_unsuffixed(value)
}

/// A `&[usize]`.
fn numbers(values: impl IntoIterator<Item = usize>) -> TokenStream {
    let values = values.into_iter().map(number);
    quote!(&[#(#values),*])
}

fn option(value: Option<impl quote::ToTokens>) -> TokenStream {
    value.map_or_else(|| quote!(__cc::None), |value| quote!(__cc::Some(#value)))
}

/// The user's code, which must have this type.
fn typed(ty: &TokenStream, code: &TokenStream) -> TokenStream {
    quote!((__cc::Typed::<#ty> { value: #code }.value))
}

/// `private` is the path of the runtime's private module.
pub(crate) fn duration(private: &TokenStream, nanos: u128) -> TokenStream {
    let (seconds, nanos) = (
        Literal::u128_unsuffixed(nanos / 1_000_000_000),
        Literal::u128_unsuffixed(nanos % 1_000_000_000),
    );
    quote!(#private::Duration::new(#seconds, #nanos))
}

/// `Type::Variant` with one of `parts` for each field. It serves as a pattern or as an expression.
fn construct(ty: &Ident, variant: &Variant, parts: &[Ident]) -> TokenStream {
    let (name, fields) = (&variant.ident, variant.fields.iter().map(|field| &field.name));
    match variant.shape {
        Shape::Unit => quote!(#ty::#name),
        Shape::Tuple => quote!(#ty::#name(#(#parts),*)),
        Shape::Named => quote!(#ty::#name { #(#fields: #parts),* }),
    }
}

fn field_names(fields: &[Field]) -> Vec<Ident> {
    fields.iter().map(|field| field.name.clone()).collect()
}

/// The type that stands for a field in the message of a missing bound.
fn marker(owner: Option<&Variant>, field: &Field) -> Ident {
    match owner {
        Some(variant) => format_ident!(
            "{}_{}",
            variant.ident,
            field.name.to_string().trim_start_matches("r#").trim_start_matches('_')
        ),
        None => field.name.clone(),
    }
}
