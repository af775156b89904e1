//! The types that users name, and the traits that they get where their fields allow.

use std::collections::HashSet;

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;

use super::code::Powers;
use super::{Emitter, construct, field_names, marker, number};
use crate::chart::{Field, Shape, Variant};
use crate::names::label;
use crate::tokens::{is_word, mentions, regroup, shown_at, starts_with};

/// The user's doc comments, or else ours.
fn docs(own: &TokenStream, fallback: &str) -> TokenStream {
    if mentions(own, &["doc".into()]) { own.clone() } else { quote!(#[doc = #fallback] #own) }
}

fn declare(variant: &Variant) -> TokenStream {
    let (name, docs) =
        (&variant.ident, docs(&variant.docs, &format!("`{}`", variant.name.replace('`', "'"))));
    let fields =
        variant.fields.iter().map(|Field { docs: own, name, ty, .. }| match variant.shape {
            Shape::Named => {
                let docs = self::docs(own, &format!("`{name}`"));
                quote!(#docs #name: #ty)
            }
            _ => quote!(#own #ty),
        });
    match variant.shape {
        Shape::Unit => quote!(#docs #name),
        Shape::Tuple => quote!(#docs #name(#(#fields),*)),
        Shape::Named => quote!(#docs #name { #(#fields),* }),
    }
}

/// `PartialEq`, `Eq` and `Hash`, each only if every field has it and `attributes` do not derive it. A
/// derive would demand them; a `for<'x>` bound is checked where it is used.
fn comparisons(
    ty: &Ident,
    attributes: &TokenStream,
    variants: &[(TokenStream, TokenStream, &[Field])],
) -> TokenStream {
    let mut seen = HashSet::new();
    let types: Vec<_> = variants
        .iter()
        .flat_map(|v| v.2)
        .map(|field| &field.ty)
        .filter(|ty| seen.insert(ty.to_string()))
        .collect();
    let with_fields = || variants.iter().filter(|(.., fields)| !fields.is_empty());
    let equal = with_fields().map(|(left, right, fields)| {
        let (a, b) = (bindings("a", fields), bindings("b", fields));
        quote!((#left, #right) => #(#a == #b)&&*,)
    });
    let hashed = with_fields().map(|(left, _, fields)| {
        let a = bindings("a", fields);
        quote!(#left => { #(::core::hash::Hash::hash(#a, state);)* })
    });
    let bodies = [
        (
            "PartialEq",
            quote!(::core::cmp::PartialEq),
            quote! {
                fn eq(&self, other: &Self) -> bool {
                    match (self, other) { #(#equal)* _ => ::core::mem::discriminant(self) == ::core::mem::discriminant(other) }
                }
            },
        ),
        ("Eq", quote!(::core::cmp::Eq), quote!()),
        (
            "Hash",
            quote!(::core::hash::Hash),
            quote! {
                fn hash<__H: ::core::hash::Hasher>(&self, state: &mut __H) {
                    ::core::hash::Hash::hash(&::core::mem::discriminant(self), state);
                    match self { #(#hashed)* _ => {} }
                }
            },
        ),
    ];
    let impls = bodies.iter().filter(|(name, ..)| !mentions(attributes, &[(*name).into()])).map(|(_, path, body)| {
        quote!(#[allow(enum_intrinsics_non_enums)] impl #path for #ty where #(for<'x> #types: #path),* { #body })
    });
    impls.collect()
}

pub(super) fn bindings(prefix: &str, fields: &[Field]) -> Vec<Ident> {
    (0..fields.len()).map(|nth| format_ident!("{prefix}{nth}")).collect()
}

/// Turns `ctx.field` into `field`, for code that runs while the context is being made.
fn before_context(code: TokenStream) -> TokenStream {
    let tokens: Vec<_> = code.into_iter().collect();
    let (mut out, mut at) = (Vec::new(), 0);
    while at < tokens.len() {
        if is_word(&tokens[at], "ctx")
            && starts_with(&tokens[at + 1..], ".")
            && at + 2 < tokens.len()
        {
            at += 2;
        }
        out.push(match &tokens[at] {
            TokenTree::Group(group) => {
                regroup(group, group.delimiter(), before_context(group.stream()))
            }
            token => token.clone(),
        });
        at += 1;
    }
    out.into_iter().collect()
}

impl Emitter<'_> {
    /// The declarations, and the impls that go with them.
    pub(super) fn types(&mut self) -> (TokenStream, TokenStream) {
        let chart = self.chart;
        let events: Vec<_> = chart.events.items.iter().map(|event| &event.variant).collect();
        let mut parts = vec![self.model(), self.context_type(), (self.state_type(), quote!())];
        parts.push((quote!(), self.values()));
        parts.push(self.enumeration(
            &self.event,
            &chart.events.attributes,
            "Everything that can happen to",
            &events,
        ));
        let replies = self.replies();
        if replies.len() > 1 {
            parts.push(self.enumeration(
                &self.reply,
                &quote!(),
                "The replies of",
                &replies.iter().collect::<Vec<_>>(),
            ));
        }
        if !chart.effects.items.is_empty() {
            let effects: Vec<_> = chart.effects.items.iter().collect();
            parts.push(self.enumeration(
                &self.effect,
                &chart.effects.attributes,
                "The effects of",
                &effects,
            ));
        }
        parts.into_iter().unzip()
    }

    /// It gives way to an event of its name, so that the clash is one error.
    pub(super) fn no_reply(&self) -> Ident {
        let mut replying = self.chart.events.items.iter().filter(|event| event.reply.is_some());
        let taken = replying.any(|event| event.variant.ident == "None");
        Ident::new(if taken { "__None" } else { "None" }, Span::call_site())
    }

    /// `None`, and a variant for each event that has a reply.
    fn replies(&mut self) -> Vec<Variant> {
        let none = Variant {
            docs: quote!(#[doc = " The event has no reply."]),
            ident: self.no_reply(),
            name: String::new(),
            shape: Shape::Unit,
            fields: Vec::new(),
        };
        let replies = self.chart.events.items.iter().filter_map(|event| {
            let (ident, name) = (event.variant.ident.clone(), event.variant.name.clone());
            let field = Field {
                docs: quote!(),
                name: ident.clone(),
                ty: event.reply.clone()?,
                generator: None,
                initial: None,
            };
            if ident == "None" {
                self.errors.add(
                    ident.span(),
                    "`None` is the reply of events that have none; rename this event",
                );
            }
            Some(Variant { docs: quote!(), ident, name, shape: Shape::Tuple, fields: vec![field] })
        });
        std::iter::once(none).chain(replies).collect()
    }

    fn enumeration(
        &self,
        ty: &Ident,
        attributes: &TokenStream,
        about: &str,
        variants: &[&Variant],
    ) -> (TokenStream, TokenStream) {
        let (vis, docs) = (
            &self.chart.visibility,
            docs(attributes, &format!(" {about} [`{}`].", self.chart.name)),
        );
        let declared = variants.iter().map(|variant| declare(variant));
        let pattern =
            |variant: &Variant, prefix| construct(ty, variant, &bindings(prefix, &variant.fields));
        let patterns: Vec<_> =
            variants.iter().map(|v| (pattern(v, "a"), pattern(v, "b"), &v.fields[..])).collect();
        let declaration = quote_spanned! {shown_at(self.chart.name.span())=>
            #[derive(::core::clone::Clone, ::core::fmt::Debug)]
            #docs
            #[allow(dead_code, non_camel_case_types, clippy::enum_variant_names, clippy::large_enum_variant, clippy::pedantic)]
            #vis enum #ty { #(#declared),* }
        };
        let impls = (!self.is_recursive(ty)).then(|| comparisons(ty, attributes, &patterns));
        (declaration, quote!(#impls))
    }

    /// The variant of each state but the root.
    pub(super) fn state_variants(&mut self) -> Vec<Ident> {
        let (chart, mut seen) = (self.chart, HashSet::new());
        let variants = self.paths.iter().enumerate().skip(1).map(|(index, path)| {
            let (state, mut word) = (
                &chart.states[index],
                path.iter().map(|&s| &*chart.states[s].word).collect::<String>(),
            );
            if !seen.insert(word.clone()) {
                let twin = chart
                    .children(state.parent)
                    .any(|s| s != index && chart.states[s].full_name() == state.full_name());
                if !twin && !self.errors.lost_target && chart.import.is_none() {
                    let (ty, label) = (&self.state, label(chart, path));
                    self.errors.add(
                        state.span,
                        format!(
                            "`{label}` and another state would both be `{ty}::{word}`; rename one"
                        ),
                    );
                }
                word = format!("{word}_{index}");
            }
            if syn::parse_str::<Ident>(&word).is_ok() {
                Ident::new(&word, state.span)
            } else {
                Ident::new_raw(&word, state.span)
            }
        });
        variants.collect()
    }

    fn state_type(&mut self) -> TokenStream {
        let (chart, variants) = (self.chart, self.state_variants());
        let (vis, ty, about) =
            (&chart.visibility, &self.state, format!(" The states of [`{}`].", chart.name));
        let docs = (1..chart.states.len()).map(|s| {
            docs(
                &chart.states[s].docs,
                &format!("`{}`", label(chart, &self.paths[s]).replace('`', "'")),
            )
        });
        quote_spanned! {shown_at(chart.name.span())=>
            #[doc = #about]
            #[derive(::core::clone::Clone, ::core::marker::Copy, ::core::fmt::Debug, ::core::hash::Hash)]
            #[derive(::core::cmp::PartialEq, ::core::cmp::Eq, ::core::cmp::PartialOrd, ::core::cmp::Ord)]
            #[allow(dead_code, non_camel_case_types, clippy::enum_variant_names)]
            #vis enum #ty { #(#docs #variants),* }
        }
    }

    fn context_type(&self) -> (TokenStream, TokenStream) {
        let (chart, ty) = (self.chart, &self.context);
        let (vis, attributes) = (
            &chart.visibility,
            docs(&chart.context.attributes, &format!(" The data of [`{}`].", chart.name)),
        );
        let fields = chart.context.items.iter().map(|Field { docs: own, name, ty, .. }| {
            let docs = docs(own, &format!("`{name}`"));
            quote_spanned!(name.span()=> #docs pub #name: #ty)
        });
        let declaration = quote_spanned! {shown_at(self.chart.name.span())=>
            #[derive(::core::clone::Clone, ::core::fmt::Debug)]
            #attributes
            #[allow(dead_code, clippy::pedantic)]
            #vis struct #ty { #(#fields),* }
        };
        let (items, names) = (&chart.context.items[..], field_names(&chart.context.items));
        let (a, b) = (bindings("a", items), bindings("b", items));
        let patterns = [(quote!(#ty { #(#names: #a),* }), quote!(#ty { #(#names: #b),* }), items)];
        let impls =
            (!self.is_recursive(ty)).then(|| comparisons(ty, &chart.context.attributes, &patterns));
        (declaration, quote!(#impls))
    }

    /// Makes the context. `input` gives the value of each field that has an `in`.
    pub(super) fn make_context(
        &mut self,
        input: &mut dyn FnMut(&mut Self, usize, Field) -> TokenStream,
    ) -> TokenStream {
        let fields = &self.chart.context.items;
        let lets: TokenStream = (fields.iter().enumerate())
            .map(|(nth, field)| {
                let (name, ty, marker) = (&field.name, &field.ty, marker(None, field));
                let value = match (&field.generator, &field.initial) {
                    (Some(generator), _) => input(self, nth, Field { generator: Some(before_context(generator.clone())), ..field.clone() }),
                    (None, Some(initial)) => self.code(&before_context(initial.clone()), 0, Powers::None),
                    (None, None) => quote_spanned!(ty.span()=> <#ty as __cc::HasDefault<__field::#marker>>::initial()),
                };
                quote!(let #name: #ty = #value;)
            })
            .collect();
        let (ty, names) = (&self.context, field_names(fields));
        quote!({ #lets #ty { #(#names),* } })
    }

    pub(super) fn machine_type(&self) -> TokenStream {
        let (chart, layout, krate) = (self.chart, self.layout, &self.chart.krate);
        let words = chart.states.len().div_ceil(64);
        let services =
            chart.states.iter().flat_map(|state| &state.services).max().map_or(0, |last| last + 1);
        let sizes =
            [words, words * layout.histories.len(), layout.slot_count, services].map(number);
        quote!(#krate::__private::Machine<#(#sizes),*>)
    }

    fn model(&mut self) -> (TokenStream, TokenStream) {
        let context = self.make_context(&mut |_, _, Field { name, .. }| quote!(#name));
        let machine = self.machine_type();
        let Self { chart, event, state, context: context_type, .. } = self;
        let (vis, name) = (&chart.visibility, &chart.name);
        let docs = docs(&chart.states[0].docs, " A model of the chart of this name.");
        let declaration = quote_spanned! {shown_at(name.span())=>
            #docs
            #[derive(::core::clone::Clone)]
            #vis struct #name {
                /// The chart's data.
                pub ctx: #context_type,
                machine: #machine,
            }
        };
        let inputs = chart.context.items.iter().filter(|field| field.generator.is_some());
        let arguments = inputs.clone().map(|field| &field.name);
        let inputs: Vec<_> = inputs.map(|Field { name, ty, .. }| quote!(#name: #ty)).collect();
        let default = inputs.is_empty().then(|| {
            quote! {
                impl ::core::default::Default for #name {
                    fn default() -> Self { Self::new() }
                }
            }
        });
        let impls = quote! {
            impl #name {
                /// Starts a model, given a value for each of the context's inputs.
                pub fn new(#(#inputs),*) -> Self { <Self as __cc::Chart>::start(Self::initial_context(#(#arguments),*)).0 }
                /// The context that `new` starts from, before any entry action.
                pub fn initial_context(#(#inputs),*) -> #context_type { #context }
                /// Takes one event, and runs to completion.
                #[inline]
                pub fn send(&mut self, event: #event) -> __cc::Step<Self> { __cc::Chart::send(self, event) }
                /// Whether `send` would accept the event.
                pub fn can(&self, event: &#event) -> bool { __cc::Chart::can(self, event) }
                /// Whether the state is active.
                #[inline]
                pub fn is(&self, state: #state) -> bool { __cc::Chart::is(self, state) }
                /// Whether the chart has ended.
                #[inline]
                pub fn is_done(&self) -> bool { __cc::Chart::is_done(self) }
            }

            impl ::core::fmt::Debug for #name {
                fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result { __cc::debug(self, f) }
            }

            #default
        };
        (declaration, impls)
    }

    /// A type for each field that may lack a bound, so that the error can name the field.
    pub(super) fn markers(&self) -> TokenStream {
        let context = self.chart.context.items.iter().map(|field| marker(None, field));
        let events =
            self.chart.events.items.iter().map(|event| &event.variant).flat_map(|variant| {
                variant
                    .fields
                    .iter()
                    .filter(|field| field.generator.is_none())
                    .map(|field| marker(Some(variant), field))
            });
        let mut seen = HashSet::new();
        let markers = context.chain(events).filter(|marker| seen.insert(marker.clone()));
        quote!(mod __field { #(pub enum #markers {})* })
    }
}
