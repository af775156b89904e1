//! Writes a chart as Rust: its types, its constant tables, and one `match` for each kind of the
//! user's code. All the logic stays in the runtime.

mod children;
mod code;
mod comparisons;
mod constants;
mod generators;
mod import;
mod logic;
mod model;
mod persist;
mod properties;
mod schema;
mod tables;
mod testing;
mod types;

use std::collections::HashSet;

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use crate::chart::{Chart, Field, Names, Shape, Variant, shortest_paths};
use crate::errors::Errors;
use crate::fragments::{allow_reshaping, number};
use crate::layout::Layout;

struct Emitter<'a> {
    chart: &'a Chart,
    layout: &'a Layout,
    errors: &'a mut Errors,
    names: Names,
    /// By state.
    paths: Vec<Vec<usize>>,
    /// By state, without the root.
    variants: Vec<Ident>,
    /// The one `ctx` that the user's code sees.
    ctx: Ident,
    event: Ident,
    state: Ident,
    context: Ident,
    reply: Ident,
    effect: Ident,
}

pub(crate) fn emit(chart: &Chart, layout: &Layout, errors: &mut Errors) -> TokenStream {
    let (name, krate) = (&chart.name, &chart.krate);
    let paths = shortest_paths(chart);
    let variants = types::state_variants(chart, &paths, errors);
    let mut emitter = Emitter {
        chart,
        layout,
        errors,
        names: Names::new(chart),
        paths,
        variants,
        ctx: Ident::new("ctx", name.span()),
        event: chart.type_name("Event"),
        state: chart.type_name("State"),
        context: chart.type_name("Context"),
        reply: chart.type_name("Reply"),
        effect: chart.type_name("Effect"),
    };
    let (model, methods) = emitter.model();
    let (types, comparisons) = emitter.types();
    let (model_comparisons, serde) = (emitter.model_comparisons(), emitter.serde());
    let logic = emitter.logic();
    let (children, keys) = emitter.children();
    let (testing_items, testing_impls) = emitter.testing();
    let (allow, markers) = (allow_reshaping(), emitter.markers());
    let imported = import::imported_impl(chart);
    quote! {
        #model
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

            #methods
            #comparisons
            #model_comparisons
            #serde
            #keys
            #markers
            #krate::__testing! { #testing_impls }
        };

        #imported
    }
}

/// A `&[usize]`.
fn numbers(values: &[usize]) -> TokenStream {
    let values = values.iter().map(|&value| number(value));
    quote!(&[#(#values),*])
}

/// The user's code, which must have this type.
fn typed(ty: &TokenStream, code: &TokenStream) -> TokenStream {
    quote!((__cc::Typed::<#ty> { value: #code }.value))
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

/// `a0`, `a1` and so on, one for each field.
fn bindings(prefix: &str, fields: &[Field]) -> Vec<Ident> {
    (0..fields.len()).map(|nth| format_ident!("{prefix}{nth}")).collect()
}

/// Whether it is `bool` or an integer, which has every trait that is asked for and a generator of ours.
fn is_primitive(ty: &TokenStream) -> bool {
    const INTEGERS: [&str; 12] =
        ["u8", "u16", "u32", "u64", "u128", "usize", "i8", "i16", "i32", "i64", "i128", "isize"];
    let ty = ty.to_string();
    ty == "bool" || INTEGERS.contains(&&*ty)
}

/// The types in these lists of fields that may lack a trait, each once.
fn needs_of<'f>(lists: &[&'f [Field]]) -> Vec<&'f TokenStream> {
    let (mut types, mut seen) = (Vec::new(), HashSet::new());
    for fields in lists {
        for Field { ty, .. } in *fields {
            if !is_primitive(ty) && seen.insert(ty.to_string()) {
                types.push(ty);
            }
        }
    }
    types
}

fn fields_of<'v>(variants: &[&'v Variant]) -> Vec<&'v [Field]> {
    variants.iter().map(|variant| &variant.fields[..]).collect()
}

impl<'a> Emitter<'a> {
    fn events(&self) -> Vec<&'a Variant> {
        self.chart.events.items.iter().map(|event| &event.variant).collect()
    }
    fn effects(&self) -> Vec<&'a Variant> {
        self.chart.effects.items.iter().collect()
    }
}
