//! The generated code that only an imported chart has.

use proc_macro2::TokenStream;
use quote::quote;

use crate::chart::{Chart, Import, Shape};
use crate::fragments::{number, option};

/// The runtime's `Import`.
pub(super) fn table(import: &Import) -> TokenStream {
    let Import { shown, json, guards, rejections, .. } = import;
    let set_guard = option(import.set_guard);
    let [ids, metas, descriptions] =
        [&import.ids, &import.metas, &import.descriptions].map(|notes| {
            let notes = notes.iter().map(|(state, text)| quote!((#state, #text)));
            quote!(&[#(#notes),*])
        });
    quote! {
        &__cc::Import {
            file: #shown,
            json: #json,
            guards: &[#(#guards),*],
            set_guard: #set_guard,
            rejections: &[#(#rejections),*],
            ids: #ids,
            metas: #metas,
            descriptions: #descriptions,
        }
    }
}

/// `impl Imported`, and what makes cargo build again when the file changes.
pub(super) fn imported_impl(chart: &Chart) -> Option<TokenStream> {
    let (import, name, krate) = (chart.import.as_ref()?, &chart.name, &chart.krate);
    let (event, effect, file) =
        (chart.type_name("Event"), chart.type_name("Effect"), import.file.iter());
    let variants = chart.events.items.iter().map(|def| &def.variant).enumerate();
    let plain =
        variants.filter(|(_, variant)| variant.shape == Shape::Unit).map(|(index, variant)| {
            let (index, ident) = (number(index), &variant.ident);
            quote!(#index => __cc::Some(#event::#ident),)
        });
    let recorded = chart.effects.items.iter().filter(|effect| effect.ident == "Action");
    let recorded = recorded.map(|_| quote!(#effect::Action(name) => __cc::Some(name),));
    let stubs = import.set_guard.map(|_| {
        quote! {
            fn stubs(ctx: &Self::Context) -> __cc::Option<&#krate::xstate::StubGuards> { __cc::Some(&ctx.guards) }
            fn set_stub(ctx: &mut Self::Context, guard: &str, value: bool) { ctx.guards.set(guard, value) }
        }
    });
    Some(quote! {
        #(const _: &[u8] = ::core::include_bytes!(#file);)*

        #[allow(unreachable_patterns, clippy::all, clippy::pedantic, clippy::nursery)]
        const _: () = {
            use #krate::__private as __cc;

            impl #krate::xstate::Imported for #name {
                fn plain_event(signal: usize) -> __cc::Option<#event> { match signal { #(#plain)* _ => __cc::None } }
                fn stub_action(effect: &Self::Effect) -> __cc::Option<&'static str> { match *effect { #(#recorded)* _ => __cc::None } }
                #stubs
            }
        };
    })
}
