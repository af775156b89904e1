//! The constant description of what a test can send to a chart.

use std::collections::HashMap;

use proc_macro2::{Literal, TokenStream};
use quote::quote;
use syn::ext::IdentExt;

use super::constants::constants;
use super::generators::listed;
use super::{Emitter, bindings, construct, field_names};
use crate::chart::{Event, Field, Origin, Shape};
use crate::fragments::{number, option};

/// One way to generate an event: the event as declared, or one of its named cases.
pub(super) struct Way<'a> {
    index: usize,
    pub event: &'a Event,
    name: Option<String>,
    pub fields: &'a [Field],
    pub weights: Vec<&'a TokenStream>,
    pub whens: Vec<&'a TokenStream>,
}

pub(super) fn ways(events: &[Event]) -> Vec<Way<'_>> {
    let mut ways = Vec::new();
    for (index, event) in events.iter().enumerate() {
        if matches!(event.origin, Origin::Internal | Origin::Observed) {
            continue;
        }
        let declared = || Way {
            index,
            event,
            name: None,
            fields: &event.variant.fields,
            weights: Vec::from_iter(&event.weight),
            whens: Vec::from_iter(&event.when),
        };
        if event.cases.is_empty() {
            ways.push(declared());
        }
        for case in &event.cases {
            let name = Some(case.name.unraw().to_string());
            let mut way = Way { name, fields: &case.fields, ..declared() };
            way.weights.extend(&case.weight);
            way.whens.extend(&case.when);
            ways.push(way);
        }
    }
    ways
}

impl Way<'_> {
    /// The product of its weights, unless that has to be computed.
    pub fn fixed_weight(&self) -> Option<f64> {
        let mut product: f64 = 1.0;
        for &weight in &self.weights {
            product *= match syn::parse2(weight.clone()).ok()? {
                syn::Lit::Int(int) => int.base10_parse::<f64>().ok()?,
                syn::Lit::Float(float) => float.base10_parse().ok()?,
                _ => return None,
            };
        }
        (product.is_finite() && product >= 0.0).then_some(product)
    }

    /// Its generators and its `when`s, one after another.
    fn code(&self) -> TokenStream {
        let (generators, whens) = (self.fields.iter().map(|field| &field.generator), &self.whens);
        quote!(#(#generators)* #(#whens)*)
    }
}

/// The ways to compare and to save a type, as far as it has them.
fn codec(ty: &TokenStream) -> TokenStream {
    quote!({
        let probe = &__cc::probe::Probe::<#ty>::NEW;
        __cc::Codec { equal: probe.equal(), order: probe.order(), serde: probe.serde() }
    })
}

/// Numbers the generators, and the names and types of their fields.
#[derive(Default)]
struct Sites {
    count: usize,
    kins: HashMap<String, usize>,
    sorts: HashMap<String, usize>,
}

impl Sites {
    /// Describes the last of `fields`, whose generator may read the others.
    fn next(&mut self, fields: &[Field], shape: Shape) -> TokenStream {
        let (earlier, field) = (&fields[..fields.len() - 1], &fields[fields.len() - 1]);
        let (ty, own) = (&field.ty, field.name.unraw().to_string());
        let next = (self.kins.len(), self.sorts.len());
        let kin = number(*self.kins.entry(format!("{own}: {ty}")).or_insert(next.0));
        let sort = number(*self.sorts.entry(ty.to_string()).or_insert(next.1));
        let name = if shape == Shape::Tuple { earlier.len().to_string() } else { own };
        let (site, listed) = (number(self.count), listed(field, &field_names(earlier)));
        self.count += 1;
        let codec = codec(ty);
        quote!(__cc::Field {
            name: #name, site: #site, kin: #kin, sort: #sort, listed: &[#(#listed),*],
            type_id: ::core::any::TypeId::of::<#ty>, codec: || #codec,
        })
    }
}

impl Emitter<'_> {
    pub(super) fn schema(&self, ways: &[Way<'_>]) -> TokenStream {
        let (chart, mut sites) = (self.chart, Sites::default());
        let (mut cases, mut code) = (Vec::new(), Vec::new());
        for way in ways {
            let (event, variant) = (number(way.index), way.event.variant.ident.to_string());
            let name = option(way.name.as_ref());
            let weight = option(way.fixed_weight().map(Literal::f64_unsuffixed));
            let fields = (1..=way.fields.len())
                .map(|end| sites.next(&way.fields[..end], way.event.variant.shape));
            cases.push(quote! {
                __cc::Case { event: #event, variant: #variant, name: #name, weight: #weight, fields: &[#(#fields),*] }
            });
            code.push(way.code());
        }
        let (context, mut inputs) = (&chart.context.items, Vec::new());
        for (nth, field) in context.iter().enumerate() {
            if field.generator.is_some() {
                inputs.push(sites.next(&context[..=nth], Shape::Named));
            }
        }
        let names = context.iter().map(|field| field.name.unraw().to_string());
        let (event_type, sites) = (self.event.to_string(), number(sites.count));
        let (observed, properties) = (self.observed(), self.property_defs());
        let (reading, broods, constants) = (self.reading(&code), self.broods().1, constants(chart));
        quote! {
            const SCHEMA: &'static __cc::Schema = &__cc::Schema {
                event_type: #event_type,
                cases: &[#(#cases),*],
                inputs: __cc::Case { event: 0, variant: "", name: __cc::None, weight: __cc::None, fields: &[#(#inputs),*] },
                observed: &[#(#observed),*],
                context: &[#(#names),*],
                properties: &[#(#properties),*],
                reading: #reading,
                sites: #sites,
                children: &[#(__cc::kin::<#broods>),*],
                constants: || __cc::vec![#(#constants),*],
            };
        }
    }

    fn observed(&self) -> Vec<TokenStream> {
        let mut observed = Vec::new();
        for (index, Event { variant, origin, .. }) in self.chart.events.items.iter().enumerate() {
            if *origin != Origin::Observed {
                continue;
            }
            let (index, parts) = (number(index), bindings("a", &variant.fields));
            let codecs = variant.fields.iter().map(|field| codec(&field.ty));
            let (places, event) =
                ((0..parts.len()).map(number), construct(&self.event, variant, &parts));
            observed.push(quote!(__cc::Observed {
                event: #index,
                codecs: || __cc::vec![#(#codecs),*],
                build: |_parts| { #(let #parts = __cc::part(&_parts[#places]);)* __cc::Datum::share(&#event) },
            }));
        }
        observed
    }
}
