//! The types of the context, the states, the events, the replies and the effects.

use std::collections::HashSet;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};

use super::{Emitter, comparisons, fields_of, needs_of};
use crate::chart::{Chart, Field, Shape, Variant, label};
use crate::errors::Errors;
use crate::tokens::{mentions, shown_at};

/// The user's doc comments, or else ours.
pub(super) fn docs(own: &TokenStream, fallback: &str) -> TokenStream {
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

/// The variant of each state but the root. `paths` are their shortest.
pub(super) fn state_variants(
    chart: &Chart,
    paths: &[Vec<usize>],
    errors: &mut Errors,
) -> Vec<Ident> {
    let (mut variants, mut seen) = (Vec::new(), HashSet::new());
    for (index, path) in paths.iter().enumerate().skip(1) {
        let state = &chart.states[index];
        let mut word: String = path.iter().map(|&state| &*chart.states[state].word).collect();
        // Joined names may spell a keyword that cannot be made raw.
        if matches!(&*word, "Self" | "self" | "super" | "crate") {
            word.push('_');
        }
        if !seen.insert(word.clone()) {
            let is_twin = |s: usize| s != index && chart.states[s].full_name() == state.full_name();
            if !chart.children(state.parent).any(is_twin)
                && !errors.lost_target
                && chart.import.is_none()
            {
                let (ty, label) = (chart.type_name("State"), label(chart, path));
                let problem = format!("`{label}` and another state would both be `{ty}::{word}`");
                errors.add(state.span, format!("{problem}; rename one"));
            }
            word = format!("{word}_{index}");
        }
        variants.push(match syn::parse_str::<Ident>(&word) {
            Ok(_) => Ident::new(&word, state.span),
            Err(_) => Ident::new_raw(&word, state.span),
        });
    }
    variants
}

impl Emitter<'_> {
    /// The declarations, and their comparisons.
    pub(super) fn types(&mut self) -> (TokenStream, TokenStream) {
        let (chart, replies) = (self.chart, self.replies());
        let (mut types, mut impls) = (self.context_type(), TokenStream::new());
        if !self.is_recursive(&self.context) {
            impls = comparisons::of_struct(
                &self.context,
                &chart.context.attributes,
                &chart.context.items,
            );
        }
        types.extend(self.state_type());
        let mut enumerate =
            |ty: &Ident, attributes: &TokenStream, about: &str, variants: &[&Variant]| {
                types.extend(self.enumeration(ty, attributes, about, variants));
                if !self.is_recursive(ty) {
                    impls.extend(comparisons::of_enum(ty, attributes, variants));
                }
            };
        enumerate(
            &self.event,
            &chart.events.attributes,
            "Everything that can happen to",
            &self.events(),
        );
        if replies.len() > 1 {
            enumerate(&self.reply, &quote!(), "The replies of", &Vec::from_iter(&replies));
        }
        if !chart.effects.items.is_empty() {
            enumerate(&self.effect, &chart.effects.attributes, "The effects of", &self.effects());
        }
        (types, impls)
    }

    /// Whether one of the chart's types holds itself. A bound on its fields would then never end, so
    /// it has only the traits that the user derives.
    pub(super) fn is_recursive(&self, ty: &Ident) -> bool {
        let context = &self.context;
        let holding = |lists: &[&[Field]]| {
            let types = needs_of(lists);
            quote!(#(#types)*)
        };
        let holders = [
            (context, holding(&[&self.chart.context.items])),
            (&self.chart.name, quote!(#context)),
            (&self.event, holding(&fields_of(&self.events()))),
            (&self.effect, holding(&fields_of(&self.effects()))),
        ];
        // After `ty` come the types that hold it, however deep inside.
        let mut around = vec![ty.to_string()];
        for _ in 0..holders.len() {
            for (holder, held) in &holders {
                if mentions(held, &around) {
                    around.push(holder.to_string());
                }
            }
        }
        around[1..].contains(&around[0])
    }

    /// It gives way to an event of its name, so that the clash is one error.
    pub(super) fn no_reply(&self) -> Ident {
        let mut replying = self.chart.events.items.iter().filter(|event| event.reply.is_some());
        let taken = replying.any(|event| event.variant.ident == "None");
        Ident::new(if taken { "__None" } else { "None" }, Span::call_site())
    }

    /// `None`, and a variant for each event that has a reply.
    fn replies(&mut self) -> Vec<Variant> {
        let docs = quote!(#[doc = " The event has no reply."]);
        let mut replies =
            vec![Variant { docs, ..Variant::new(self.no_reply(), Shape::Unit, Vec::new()) }];
        for event in &self.chart.events.items {
            let (ident, Some(ty)) = (&event.variant.ident, &event.reply) else { continue };
            if ident == "None" {
                let message = "`None` is the reply of events that have none; rename this event";
                self.errors.add(ident.span(), message);
            }
            let fields = vec![Field::new(ident.clone(), ty.clone())];
            let name = event.variant.name.clone();
            replies.push(Variant { name, ..Variant::new(ident.clone(), Shape::Tuple, fields) });
        }
        replies
    }

    fn enumeration(
        &self,
        ty: &Ident,
        attributes: &TokenStream,
        about: &str,
        variants: &[&Variant],
    ) -> TokenStream {
        let (vis, docs) = (
            &self.chart.visibility,
            docs(attributes, &format!(" {about} [`{}`].", self.chart.name)),
        );
        let declared = variants.iter().map(|variant| declare(variant));

        quote_spanned! {shown_at(self.chart.name.span())=>
            #[derive(::core::clone::Clone, ::core::fmt::Debug)]
            #docs
            #[allow(dead_code, non_camel_case_types, clippy::enum_variant_names, clippy::large_enum_variant, clippy::pedantic)]
            #vis enum #ty { #(#declared),* }
        }
    }

    fn state_type(&self) -> TokenStream {
        let (chart, variants) = (self.chart, &self.variants);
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

    fn context_type(&self) -> TokenStream {
        let (chart, ty) = (self.chart, &self.context);
        let (vis, attributes) = (
            &chart.visibility,
            docs(&chart.context.attributes, &format!(" The data of [`{}`].", chart.name)),
        );
        let fields = chart.context.items.iter().map(|Field { docs: own, name, ty, .. }| {
            let docs = docs(own, &format!("`{name}`"));
            quote_spanned!(name.span()=> #docs pub #name: #ty)
        });
        quote_spanned! {shown_at(self.chart.name.span())=>
            #[derive(::core::clone::Clone, ::core::fmt::Debug)]
            #attributes
            #[allow(dead_code, clippy::pedantic)]
            #vis struct #ty { #(#fields),* }
        }
    }
}
