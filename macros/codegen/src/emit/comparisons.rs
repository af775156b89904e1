//! `PartialEq`, `Eq` and `Hash`, each only if every field has it. A derive would demand them; a `for<'x>`
//! bound is checked where it is used.

use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::{Emitter, bindings, construct, field_names, fields_of, needs_of};
use crate::chart::{Field, Variant};
use crate::tokens::mentions;

/// The impls with these bodies, but for those that `attributes` derive.
fn impls(
    ty: &Ident,
    attributes: &TokenStream,
    needs: &[&TokenStream],
    [eq, hash]: [TokenStream; 2],
) -> TokenStream {
    let eq = quote!(fn eq(&self, other: &Self) -> bool { #eq });
    let hash = quote!(fn hash<__H: ::core::hash::Hasher>(&self, state: &mut __H) { #hash });
    let traits = [
        ("PartialEq", quote!(::core::cmp::PartialEq), eq),
        ("Eq", quote!(::core::cmp::Eq), quote!()),
        ("Hash", quote!(::core::hash::Hash), hash),
    ];
    let mut impls = TokenStream::new();
    for (name, path, body) in &traits {
        if !mentions(attributes, &[(*name).into()]) {
            impls.extend(quote!(impl #path for #ty where #(for<'x> #needs: #path),* { #body }));
        }
    }
    impls
}

pub(super) fn of_enum(ty: &Ident, attributes: &TokenStream, variants: &[&Variant]) -> TokenStream {
    let (mut equal, mut hashed) = (TokenStream::new(), TokenStream::new());
    for variant in variants.iter().filter(|variant| !variant.fields.is_empty()) {
        let (a, b) = (bindings("a", &variant.fields), bindings("b", &variant.fields));
        let (left, right) = (construct(ty, variant, &a), construct(ty, variant, &b));
        equal.extend(quote!((#left, #right) => #(#a == #b)&&*,));
        hashed.extend(quote!(#left => { #(::core::hash::Hash::hash(#a, state);)* }));
    }
    let eq = quote! {
        match (self, other) { #equal _ => ::core::mem::discriminant(self) == ::core::mem::discriminant(other) }
    };
    let hash = quote! {
        ::core::hash::Hash::hash(&::core::mem::discriminant(self), state);
        match self { #hashed _ => {} }
    };
    impls(ty, attributes, &needs_of(&fields_of(variants)), [eq, hash])
}

pub(super) fn of_struct(ty: &Ident, attributes: &TokenStream, fields: &[Field]) -> TokenStream {
    let names = field_names(fields);
    let eq =
        if fields.is_empty() { quote!(true) } else { quote!(#(self.#names == other.#names)&&*) };
    let hash = quote!(#(::core::hash::Hash::hash(&self.#names, state);)*);
    impls(ty, attributes, &needs_of(&[fields]), [eq, hash])
}

impl Emitter<'_> {
    pub(super) fn model_comparisons(&self) -> TokenStream {
        let context = &self.context;
        let eq = quote!(__cc::same_machine(self, other) && self.ctx == other.ctx);
        let hash = quote! {
            __cc::hash_machine(self, state);
            ::core::hash::Hash::hash(&self.ctx, state);
        };
        impls(&self.chart.name, &quote!(), &[&quote!(#context)], [eq, hash])
    }
}
