//! What makes a model an ordinary value: comparing, hashing and serde, each only where the fields
//! allow it. The bounds are under `for<..>` or name `'de`, so they are checked where they are used.

use std::collections::HashSet;

use proc_macro2::{Ident, Literal, TokenStream};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;

use super::types::bindings;
use super::{Emitter, construct, field_names, number};
use crate::chart::{Field, Shape, Variant};
use crate::tokens::mentions;

/// The balanced tree of tuples in which the runtime takes and gives fields.
fn tree(fields: &[Ident]) -> TokenStream {
    match fields {
        [] => quote!(()),
        [field] => quote!((#field,)),
        _ => {
            let (left, right) = fields.split_at(fields.len() / 2);
            let (left, right) = (tree(left), tree(right));
            quote!((#left, #right))
        }
    }
}

fn form(name: &str, shape: Shape, fields: &[Field]) -> TokenStream {
    let names = fields.iter().filter(|_| shape == Shape::Named).map(|f| f.name.unraw().to_string());
    quote!(__cc::persist::Form(#name, &[#(#names),*]))
}

fn distinct_types<'f>(fields: impl IntoIterator<Item = &'f Field>) -> Vec<TokenStream> {
    let mut seen = HashSet::new();
    fields.into_iter().map(|f| f.ty.clone()).filter(|ty| seen.insert(ty.to_string())).collect()
}

/// `Serialize` and `Deserialize` with these bodies, unless `attributes` derive them.
fn serde_impls(
    (ty, attributes): (&Ident, &TokenStream),
    needs: &[TokenStream],
    (write, read): (TokenStream, TokenStream),
) -> TokenStream {
    let wanted = |name: &str| !mentions(attributes, &[name.into()]);
    let write = wanted("Serialize").then(|| {
        quote! {
            impl __cc::persist::Serialize for #ty where #(for<'x> #needs: __cc::persist::Serialize),* {
                fn serialize<__S: __cc::persist::Serializer>(&self, __to: __S) -> ::core::result::Result<__S::Ok, __S::Error> { #write }
            }
        }
    });
    let read = wanted("Deserialize").then(|| {
        quote! {
            impl<'de> __cc::persist::Deserialize<'de> for #ty where #(#needs: __cc::persist::Deserialize<'de>),* {
                fn deserialize<__D: __cc::persist::Deserializer<'de>>(__from: __D) -> ::core::result::Result<Self, __D::Error> { #read }
            }
        }
    });
    quote!(#write #read)
}

/// The arms that write and read one variant.
fn variant_arms(ty: &Ident, index: usize, variant: &Variant) -> (TokenStream, TokenStream) {
    let (parts, name) = (bindings("a", &variant.fields), &variant.name);
    let (whole, tree) = (construct(ty, variant, &parts), tree(&parts));
    let (ty, tag, index) = (ty.to_string(), Literal::u32_unsuffixed(index as u32), number(index));
    let (write, read) = match (variant.shape, &parts[..]) {
        (Shape::Unit, _) => {
            (quote!(serialize_unit_variant(#ty, #tag, #name)), quote!(__from.unit_variant()?;))
        }
        (Shape::Tuple, [only]) => (
            quote!(serialize_newtype_variant(#ty, #tag, #name, #only)),
            quote!(let #only = __from.newtype_variant()?;),
        ),
        _ => {
            let form = form(name, variant.shape, &variant.fields);
            (
                quote!(serialize_newtype_variant(#ty, #tag, #name, &__cc::persist::Record(#form, #tree))),
                quote!(let #tree = __cc::persist::load_variant(__from, #form)?;),
            )
        }
    };
    (quote!(#whole => __to.#write,), quote!(#index => { #read #whole }))
}

fn enum_serde(ty: &Ident, attributes: &TokenStream, variants: &[&Variant]) -> TokenStream {
    let needs = distinct_types(variants.iter().flat_map(|variant| &variant.fields));
    let (writes, reads): (Vec<_>, Vec<_>) = variants
        .iter()
        .enumerate()
        .map(|(index, variant)| variant_arms(ty, index, variant))
        .unzip();
    let write = match variants {
        [] => quote!(match *self {}),
        _ => quote!(match self { #(#writes)* }),
    };
    let impls =
        serde_impls((ty, attributes), &needs, (write, quote!(__cc::persist::read_enum(__from))));
    let (name, names) = (ty.to_string(), variants.iter().map(|variant| &variant.name));
    quote! {
        #impls

        impl __cc::persist::Named for #ty {
            const FORM: __cc::persist::Form = __cc::persist::Form(#name, &[#(#names),*]);
        }

        impl<'de> __cc::persist::Variants<'de> for #ty where #(#needs: __cc::persist::Deserialize<'de>),* {
            fn load<__A: __cc::persist::VariantAccess<'de>>(__variant: usize, __from: __A) -> ::core::result::Result<Self, __A::Error> {
                ::core::result::Result::Ok(match __variant { #(#reads)* _ => ::core::unreachable!() })
            }
        }
    }
}

impl Emitter<'_> {
    /// Whether one of the chart's types holds itself. A bound on its fields would then never end, so
    /// it has only the traits that the user derives.
    pub(super) fn is_recursive(&self, ty: &Ident) -> bool {
        let chart = self.chart;
        let (events, effects) = (chart.events.items.iter(), chart.effects.items.iter());
        let holders = [
            (&self.context, distinct_types(&chart.context.items)),
            (&chart.name, vec![self.context.to_token_stream()]),
            (&self.event, distinct_types(events.flat_map(|event| &event.variant.fields))),
            (&self.effect, distinct_types(effects.flat_map(|effect| &effect.fields))),
        ];
        // Grows to all the types that hold `ty`, however deep inside.
        let mut around = Vec::new();
        for _ in &holders {
            let sought = [&around[..], &[ty.to_string()]].concat();
            let found =
                holders.iter().filter(|(_, held)| held.iter().any(|t| mentions(t, &sought)));
            around = found.map(|(holder, _)| holder.to_string()).collect();
        }
        around.contains(&ty.to_string())
    }

    pub(super) fn values(&self) -> TokenStream {
        let Self { chart, context, .. } = self;
        let (name, krate) = (&chart.name, &chart.krate);
        let bodies =
            (quote!(__cc::persist::save(self, __to)), quote!(__cc::persist::restore(__from)));
        let model = serde_impls((name, &quote!()), &[quote!(#context)], bodies);
        let events: Vec<_> = chart.events.items.iter().map(|event| &event.variant).collect();
        let events = (!self.is_recursive(&self.event))
            .then(|| enum_serde(&self.event, &chart.events.attributes, &events));
        let effects: Vec<_> = chart.effects.items.iter().collect();
        let effects = (!effects.is_empty() && !self.is_recursive(&self.effect))
            .then(|| enum_serde(&self.effect, &chart.effects.attributes, &effects));
        let fields = (!self.is_recursive(context)).then(|| self.context_serde());
        quote! {
            impl ::core::cmp::PartialEq for #name where for<'x> #context: ::core::cmp::PartialEq {
                fn eq(&self, other: &Self) -> bool { __cc::same_machine(self, other) && self.ctx == other.ctx }
            }

            impl ::core::cmp::Eq for #name where for<'x> #context: ::core::cmp::Eq {}

            impl ::core::hash::Hash for #name where for<'x> #context: ::core::hash::Hash {
                fn hash<__H: ::core::hash::Hasher>(&self, state: &mut __H) {
                    __cc::hash_machine(self, state);
                    ::core::hash::Hash::hash(&self.ctx, state);
                }
            }

            #krate::__serde! { #model #fields #events #effects }
        }
    }

    fn context_serde(&self) -> TokenStream {
        let (ty, section) = (&self.context, &self.chart.context);
        let (names, parts) = (field_names(&section.items), bindings("a", &section.items));
        let (form, tree) = (form(&ty.to_string(), Shape::Named, &section.items), tree(&parts));
        let whole = quote!(#ty { #(#names: #parts),* });
        let write = quote! {
            let #whole = self;
            __cc::persist::Serialize::serialize(&__cc::persist::Record(#form, #tree), __to)
        };
        let read = quote! {
            let #tree = __cc::persist::load_record(__from, #form)?;
            ::core::result::Result::Ok(#whole)
        };
        serde_impls((ty, &section.attributes), &distinct_types(&section.items), (write, read))
    }
}
