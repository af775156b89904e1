//! Serde for a model, its context, its events and its effects, each only where the fields allow it. The
//! bounds are under `for<..>` or name `'de`, so they are checked where they are used.

use proc_macro2::{Ident, Literal, TokenStream};
use quote::quote;
use syn::ext::IdentExt;

use super::{Emitter, bindings, construct, field_names, fields_of, needs_of};
use crate::chart::{Field, Shape, Variant};
use crate::fragments::number;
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

/// `Serialize` and `Deserialize` with these bodies, unless `attributes` derive them.
fn serde_impls(
    (ty, attributes): (&Ident, &TokenStream),
    needs: &[&TokenStream],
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
    let needs = needs_of(&fields_of(variants));
    let (mut writes, mut reads) = (TokenStream::new(), TokenStream::new());
    for (index, variant) in variants.iter().enumerate() {
        let (write, read) = variant_arms(ty, index, variant);
        writes.extend(write);
        reads.extend(read);
    }
    let write = match variants {
        [] => quote!(match *self {}),
        _ => quote!(match self { #writes }),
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
                ::core::result::Result::Ok(match __variant { #reads _ => ::core::unreachable!() })
            }
        }
    }
}

impl Emitter<'_> {
    pub(super) fn serde(&self) -> TokenStream {
        let Self { chart, context, .. } = self;
        let (name, krate) = (&chart.name, &chart.krate);
        let bodies =
            (quote!(__cc::persist::save(self, __to)), quote!(__cc::persist::restore(__from)));
        let model = serde_impls((name, &quote!()), &[&quote!(#context)], bodies);
        let (events, effects) = (self.events(), self.effects());
        let events = (!self.is_recursive(&self.event))
            .then(|| enum_serde(&self.event, &chart.events.attributes, &events));

        let effects = (!effects.is_empty() && !self.is_recursive(&self.effect))
            .then(|| enum_serde(&self.effect, &chart.effects.attributes, &effects));
        let fields = (!self.is_recursive(context)).then(|| self.context_serde());
        quote!(#krate::__serde! { #model #fields #events #effects })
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
        serde_impls((ty, &section.attributes), &needs_of(&[&section.items]), (write, read))
    }
}
