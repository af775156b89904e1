//! The part of `impl Chart` that only tests need: generators, weights and properties.

use proc_macro2::{Ident, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;

use super::code::Powers;
use super::logic::dispatch;
use super::model::Inputs;
use super::schema::{Way, ways};
use super::{Emitter, bindings, construct, field_names, is_primitive, marker};
use crate::chart::{Field, Origin};
use crate::fragments::{condition, number};
use crate::tokens::{mentions, shown_at};

impl Emitter<'_> {
    /// The items of `impl Chart`, and other impls.
    pub(super) fn testing(&mut self) -> (TokenStream, TokenStream) {
        let chart = self.chart;
        let ways = ways(&chart.events.items);
        let (mut draws, mut weights) = (Vec::new(), Vec::new());
        for (index, way) in ways.iter().enumerate() {
            draws.push(self.draw_event(index, way));
            weights.extend(self.computed_weight(index, way));
        }
        let (names, inputs) = (field_names(&chart.context.items), self.make_context(Inputs::Drawn));
        let schema = self.schema(&ways);
        let conditions = self.conditions();
        let Self { ctx, event, context, .. } = &*self;

        let weight = dispatch(
            quote!(fn weight(case: usize, #ctx: &#context, scope: __cc::Scope<'_>) -> f64),
            quote!(case),
            &weights,
            quote!(1.0),
        );
        let mut visits = Vec::new();
        for variant in self.events() {
            let fields = bindings("a", &variant.fields);
            if !fields.is_empty() {
                let pattern = construct(event, variant, &fields);
                let types = variant.fields.iter().map(|field| &field.ty);
                visits.push(quote!(#pattern => { #(visit(__cc::probe::Probe::<#types>::datum(#fields));)* }));
            }
        }
        let data: Vec<_> = (chart.context.items.iter())
            .map(|Field { name, ty, .. }| quote!(__cc::probe::Probe::<#ty>::datum(&ctx.#name)))
            .collect();
        let items = quote! {
            #schema

            fn draw_context(draw: &mut __cc::Draw<'_>) -> __cc::Option<#context> { __cc::Some(#inputs) }

            fn draw(case: usize, #ctx: &#context, scope: __cc::Scope<'_>, draw: &mut __cc::Draw<'_>) -> __cc::Option<#event> {
                match case { #(#draws)* _ => __cc::None }
            }

            #weight
            #conditions

            fn event_fields(event: &#event, visit: &mut dyn ::core::ops::FnMut(&dyn __cc::Datum)) { match event { #(#visits)* _ => {} } }
            fn context_fields(ctx: &#context, visit: &mut dyn ::core::ops::FnMut(&dyn __cc::Datum)) { #(visit(#data);)* }
            fn sketch(ctx: &#context, sketch: &mut __cc::Sketch) {
                #(
                    let (probe, field) = (&__cc::probe::Probe::of(&ctx.#names), &ctx.#names);
                    if sketch.begin_field(probe.length(field)) && probe.hashed(field, sketch).is_none() { sketch.debugged(#data); }
                    sketch.end_field();
                )*
            }
        };
        (items, self.for_test_macros(&ways))
    }

    fn draw_event(&mut self, index: usize, way: &Way<'_>) -> TokenStream {
        let names = field_names(way.fields);
        let texts: Vec<String> = names.iter().map(Ident::to_string).collect();
        // A `when` that needs no field comes first, so that it can protect the generators.
        let (mut early, mut fields, mut late) =
            <(TokenStream, TokenStream, TokenStream)>::default();
        for when in &way.whens {
            let holds = condition(&self.code(when, 0, Powers::Read));
            let place = if mentions(when, &texts) { &mut late } else { &mut early };
            place.extend(quote!(let holds = #holds; if !holds { return draw.unmet(); }));
        }
        for (nth, field) in way.fields.iter().enumerate() {
            let value = match way.event.origin {
                Origin::Clock => self.elapse(field),
                _ => self.draw(field, &names[..nth], Powers::Read),
            };
            let (name, ty) = (&field.name, &field.ty);
            fields.extend(quote!(let #name: #ty = #value;));
        }
        let (index, event) = (number(index), construct(&self.event, &way.event.variant, &names));
        quote!(#index => { #early #fields #late __cc::Some(#event) })
    }

    /// An arm of `weight`, unless the schema has the number.
    fn computed_weight(&mut self, index: usize, way: &Way<'_>) -> Option<TokenStream> {
        if way.fixed_weight().is_some() {
            return None;
        }
        let weights = way.weights.iter().map(|weight| {
            let code = self.code(weight, 0, Powers::Read);
            quote_spanned!(shown_at(weight.span())=> (#code) as f64)
        });
        let index = number(index);
        Some(quote!(#index => 1.0 #(* #weights)*,))
    }

    fn elapse(&mut self, field: &Field) -> TokenStream {
        let clock = field.generator.clone().unwrap_or_default();
        let (start, end) = self.bounds(&clock, &field.ty, Powers::Read).unwrap_or_else(|| {
            self.errors.add(clock.span(), "expected a range of times, such as `1ms..=40s`");
            (quote!(__cc::Unbounded), quote!(__cc::Unbounded))
        });
        quote!(draw.elapse(#start, #end)?)
    }

    /// What the test macros ask of a chart at compile time, since they cannot see its declaration.
    fn for_test_macros(&self, ways: &[Way<'_>]) -> TokenStream {
        let (name, reply, krate) = (&self.chart.name, &self.reply, &self.chart.krate);
        let mut bounds = Vec::new();
        for way in ways {
            for field in way.fields {
                if field.generator.is_none() && !is_primitive(&field.ty) {
                    let (ty, marker) = (&field.ty, marker(Some(&way.event.variant), field));
                    bounds.push(quote_spanned!(ty.span()=> for<'x> #ty: __cc::HasGenerator<__field::#marker>));
                }
            }
        }
        let replies = self.chart.events.items.iter().map(|event| {
            let variant = &event.variant.ident;
            match &event.reply {
                Some(ty) => quote! {
                    pub fn #variant(self, reply: &#reply) -> __cc::oracle::Expected<'_, #ty> {
                        match reply { #reply::#variant(reply) => __cc::oracle::Expected(reply), _ => ::core::unreachable!() }
                    }
                },
                None => quote!(pub fn #variant<R>(self, _: &R) -> __cc::oracle::Unexpected { __cc::oracle::Unexpected }),
            }
        });
        let exact = self.chart.context.items.iter().map(|field| {
            let (ty, marker) = (&field.ty, marker(None, field));
            quote_spanned!(ty.span()=> for<'x> #ty: #krate::graph::Exact<__field::#marker>)
        });
        // The context of a chart that holds itself has no comparisons, whatever its fields have.
        let whole = (!self.chart.family.fields.is_empty()).then(|| quote!(for<'x> <#name as __cc::Chart>::Context: ::core::cmp::Eq + ::core::hash::Hash));
        let exact = exact.chain(whole);
        // A method for each event, so that rustc names the nearest to one that is misspelt.
        quote_spanned! {shown_at(name.span())=>
            use __cc::probe::questions::*;

            impl __cc::Generable for #name where #(#bounds),* {}
            impl #krate::graph::Explorable for #name where #(#exact),* {}

            pub struct __Events;
            impl __Events { #(#replies)* }

            #[doc(hidden)]
            impl #name { pub const __EVENTS: __Events = __Events; }
        }
    }
}
