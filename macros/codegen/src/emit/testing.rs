//! The part of `impl Chart` that only tests need: generators, weights and properties.

use std::collections::HashMap;

use proc_macro2::{Ident, Literal, TokenStream};
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;

use super::code::Powers;
use super::constants::constants;
use super::generators::{is_primitive, listed};
use super::logic::{condition, dispatch};
use super::types::bindings;
use super::{Emitter, construct, field_names, marker, number, option};
use crate::chart::{Event, Field, Origin, Shape};
use crate::tokens::{mentions, shown_at};

/// One way to generate an event: the event as declared, or one of its named cases.
struct Way<'a> {
    index: usize,
    event: &'a Event,
    name: Option<String>,
    fields: &'a [Field],
    weights: Vec<&'a TokenStream>,
    whens: Vec<&'a TokenStream>,
}

fn ways(events: &[Event]) -> Vec<Way<'_>> {
    let generated = events
        .iter()
        .enumerate()
        .filter(|(_, event)| matches!(event.origin, Origin::Generated | Origin::Clock));
    let ways = generated.flat_map(|(index, event)| {
        let way = |name, fields, weight: Option<_>, when: Option<_>| Way {
            index,
            event,
            name,
            fields,
            weights: event.weight.iter().chain(weight).collect(),
            whens: event.when.iter().chain(when).collect(),
        };
        let cases = event.cases.iter().map(|case| {
            way(
                Some(case.name.unraw().to_string()),
                &case.fields,
                case.weight.as_ref(),
                case.when.as_ref(),
            )
        });
        let plain = event.cases.is_empty().then(|| way(None, &event.variant.fields, None, None));
        cases.chain(plain).collect::<Vec<_>>()
    });
    ways.collect()
}

/// Numbers the generators, and the names and types of their fields.
#[derive(Default)]
struct Sites {
    count: usize,
    kins: HashMap<(String, String), usize>,
    sorts: HashMap<String, usize>,
}

impl Sites {
    fn fields<'f>(
        &mut self,
        krate: &TokenStream,
        all: &[Field],
        drawn: impl Iterator<Item = (usize, &'f Field)>,
        shape: Shape,
    ) -> TokenStream {
        let fields = drawn.map(|(nth, field)| {
            let (ty, own) = (&field.ty, field.name.unraw().to_string());
            let name = if shape == Shape::Tuple { nth.to_string() } else { own.clone() };
            let next = (self.kins.len(), self.sorts.len());
            let kin = number(*self.kins.entry((own, ty.to_string())).or_insert(next.0));
            let sort = number(*self.sorts.entry(ty.to_string()).or_insert(next.1));
            let (site, listed) = (number(self.count), listed(field, &field_names(&all[..nth])));
            self.count += 1;
            quote!(__cc::Field {
                name: #name, site: #site, kin: #kin, sort: #sort, listed: &[#(#listed),*],
                type_id: ::core::any::TypeId::of::<#ty>, codec: || #krate::__codec!(#ty),
            })
        });
        quote!(&[#(#fields),*])
    }
}

impl Emitter<'_> {
    /// The items of `impl Chart`, and other impls.
    pub(super) fn testing(&mut self) -> (TokenStream, TokenStream) {
        let chart = self.chart;
        let ways = ways(&chart.events.items);
        let draws: Vec<_> =
            ways.iter().enumerate().map(|(index, way)| self.draw_event(index, way)).collect();
        let names = field_names(&chart.context.items);
        let inputs = self.make_context(&mut |emitter, nth, field| {
            emitter.draw(&field, &names[..nth], Powers::None)
        });
        let (schema, weights) = self.schema(&ways);
        let conditions = self.conditions();
        let Self { ctx, event, context, .. } = &*self;
        let krate = &chart.krate;

        let weight = dispatch(
            quote!(fn weight(case: usize, #ctx: &#context, scope: __cc::Scope<'_>) -> f64),
            quote!(case),
            &weights,
            quote!(1.0),
        );
        let visits = chart
            .events
            .items
            .iter()
            .map(|def| &def.variant)
            .filter(|variant| !variant.fields.is_empty())
            .map(|variant| {
                let fields = bindings("a", &variant.fields);
                let pattern = construct(event, variant, &fields);
                let types = variant.fields.iter().map(|field| &field.ty);
                quote!(#pattern => { #(visit(__cc::probe::Probe::<#types>::datum(#fields));)* })
            });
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
            fn sketch(ctx: &#context, sketch: &mut __cc::Sketch) { #(#krate::__sketch!(sketch, &ctx.#names, #data);)* }
        };
        (items, self.for_test_macros(&ways))
    }

    fn draw_event(&mut self, index: usize, way: &Way<'_>) -> TokenStream {
        let names = field_names(way.fields);
        let texts: Vec<String> = names.iter().map(Ident::to_string).collect();
        // A `when` that needs no field comes first, so that it can protect the generators.
        let [early, late] = [false, true].map(|late| {
            let whens = way.whens.iter().filter(|when| mentions(when, &texts) == late);
            let whens: Vec<_> =
                whens.map(|when| condition(&self.code(when, 0, Powers::Read))).collect();
            quote!(#(let holds = #whens; if !holds { return draw.unmet(); })*)
        });
        let fields: TokenStream = (way.fields.iter().enumerate())
            .map(|(nth, field)| {
                let value = match way.event.origin {
                    Origin::Clock => self.elapse(field),
                    _ => self.draw(field, &names[..nth], Powers::Read),
                };
                let (name, ty) = (&field.name, &field.ty);
                quote!(let #name: #ty = #value;)
            })
            .collect();
        let (index, event) = (number(index), construct(&self.event, &way.event.variant, &names));
        quote!(#index => { #early #fields #late __cc::Some(#event) })
    }

    fn elapse(&mut self, field: &Field) -> TokenStream {
        let clock = field.generator.clone().unwrap_or_default();
        let (start, end) = self.bounds(&clock, &field.ty, Powers::Read).unwrap_or_else(|| {
            self.errors.add(clock.span(), "expected a range of times, such as `1ms..=40s`");
            (quote!(__cc::Unbounded), quote!(__cc::Unbounded))
        });
        quote!(draw.elapse(#start, #end)?)
    }

    /// The constant, and an arm for each weight that has to be computed.
    fn schema(&mut self, ways: &[Way<'_>]) -> (TokenStream, Vec<TokenStream>) {
        let (chart, krate) = (self.chart, &self.chart.krate);
        let (mut sites, mut computed) = (Sites::default(), Vec::new());
        let cases: Vec<_> = (ways.iter().enumerate())
            .map(|(case, way)| {
                let literal = |weight: &&TokenStream| match syn::parse2((*weight).clone()).ok()? {
                    syn::Lit::Int(int) => int.base10_parse::<f64>().ok(),
                    syn::Lit::Float(float) => float.base10_parse().ok(),
                    _ => None,
                };
                let fixed = way.weights.iter().map(literal).product::<Option<f64>>().filter(|w| w.is_finite() && *w >= 0.0);
                if fixed.is_none() {
                    let weights = way.weights.iter().map(|weight| {
                        let code = self.code(weight, 0, Powers::Read);
                        quote_spanned!(shown_at(weight.span())=> (#code) as f64)
                    });
                    let case = number(case);
                    computed.push(quote!(#case => 1.0 #(* #weights)*,));
                }
                let (event, variant) = (number(way.index), way.event.variant.ident.to_string());
                let (name, weight) = (option(way.name.as_ref()), option(fixed.map(Literal::f64_unsuffixed)));
                let fields = sites.fields(krate, way.fields, way.fields.iter().enumerate(), way.event.variant.shape);
                quote!(__cc::Case { event: #event, variant: #variant, name: #name, weight: #weight, fields: #fields })
            })
            .collect();
        let context = &chart.context.items;
        let inputs = sites.fields(
            krate,
            context,
            context.iter().enumerate().filter(|(_, field)| field.generator.is_some()),
            Shape::Named,
        );
        let names = context.iter().map(|field| field.name.unraw().to_string());
        let code_of = |way: &Way<'_>| {
            let generators = way.fields.iter().flat_map(|field| &field.generator);
            generators.chain(way.whens.iter().copied()).cloned().collect()
        };
        let reading = self.reading(&ways.iter().map(code_of).collect::<Vec<_>>());
        let properties = self.property_defs();
        let (event_type, sites, constants) =
            (self.event.to_string(), number(sites.count), constants(chart));
        let observed = self.observed();
        let broods = self.broods().map(|(_, ty)| ty);
        let schema = quote! {
            const SCHEMA: &'static __cc::Schema = &__cc::Schema {
                event_type: #event_type,
                cases: &[#(#cases),*],
                inputs: __cc::Case { event: 0, variant: "", name: __cc::None, weight: __cc::None, fields: #inputs },
                observed: &[#(#observed),*],
                context: &[#(#names),*],
                properties: &[#(#properties),*],
                reading: #reading,
                sites: #sites,
                children: &[#(__cc::kin::<#broods>),*],
                constants: || __cc::vec![#(#constants),*],
            };
        };
        (schema, computed)
    }

    fn observed(&self) -> Vec<TokenStream> {
        let (krate, events) = (&self.chart.krate, self.chart.events.items.iter().enumerate());
        let observed = events.filter(|(_, event)| event.origin == Origin::Observed);
        let described = observed.map(|(index, Event { variant, .. })| {
            let (index, parts) = (number(index), bindings("a", &variant.fields));
            let types = variant.fields.iter().map(|field| &field.ty);
            let (places, event) = ((0..parts.len()).map(number), construct(&self.event, variant, &parts));
            quote!(__cc::Observed {
                event: #index,
                codecs: || __cc::vec![#(#krate::__codec!(#types)),*],
                build: |_parts| { #(let #parts = __cc::part(&_parts[#places]);)* __cc::Datum::share(&#event) },
            })
        });
        described.collect()
    }

    /// What the test macros ask of a chart at compile time, since they cannot see its declaration.
    fn for_test_macros(&self, ways: &[Way<'_>]) -> TokenStream {
        let (name, reply, krate) = (&self.chart.name, &self.reply, &self.chart.krate);
        let bounds = ways.iter().flat_map(|way| {
            way.fields.iter().filter(|field| field.generator.is_none() && !is_primitive(field)).map(
                |field| {
                    let (ty, marker) = (&field.ty, marker(Some(&way.event.variant), field));
                    quote_spanned!(ty.span()=> for<'x> #ty: __cc::HasGenerator<__field::#marker>)
                },
            )
        });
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
            use __cc::probe::NoDatum as _;

            impl __cc::Generable for #name where #(#bounds),* {}
            impl #krate::graph::Explorable for #name where #(#exact),* {}

            pub struct __Events;
            impl __Events { #(#replies)* }

            #[doc(hidden)]
            impl #name { pub const __EVENTS: __Events = __Events; }
        }
    }
}
