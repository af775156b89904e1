//! The model's own type, and how its context is made.

use std::collections::HashSet;

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;

use super::code::Powers;
use super::types::docs;
use super::{Emitter, field_names, marker};
use crate::chart::Field;
use crate::fragments::number;
use crate::tokens::{is_qualified, is_word, regroup, shown_at, starts_with, stream};

/// Where the value of an input comes from.
#[derive(Clone, Copy)]
pub(super) enum Inputs {
    Arguments,
    Drawn,
}

/// While the context is being made there is no `ctx`, and each field is a variable. So `ctx.field` becomes
/// a copy of that variable, under a name that the code cannot shadow. `copies` gets each such name, and
/// its field.
fn before_context(
    code: TokenStream,
    earlier: &[Ident],
    copies: &mut Vec<(Ident, Ident)>,
) -> TokenStream {
    let tokens: Vec<_> = code.into_iter().collect();
    let (mut out, mut at) = (Vec::new(), 0);
    while at < tokens.len() {
        out.push(match &tokens[at..] {
            [word, _, TokenTree::Ident(field), ..]
                if is_word(word, "ctx")
                    && starts_with(&tokens[at + 1..], ".")
                    && !is_qualified(&tokens, at) =>
            {
                at += 2;
                match earlier.iter().find(|earlier| *earlier == field) {
                    Some(field) => {
                        let copy = format_ident!("__ctx_{field}", span = shown_at(word.span()));
                        copies.push((copy.clone(), field.clone()));
                        copy.into()
                    }
                    // It is left for rustc to miss.
                    None => field.clone().into(),
                }
            }
            [TokenTree::Group(group), ..] => {
                let inside = before_context(group.stream(), earlier, copies);
                regroup(group, group.delimiter(), inside).into()
            }
            _ => tokens[at].clone(),
        });
        at += 1;
    }
    stream(&out)
}

impl Emitter<'_> {
    /// An expression that makes the context.
    pub(super) fn make_context(&mut self, inputs: Inputs) -> TokenStream {
        let (fields, mut lets) = (&self.chart.context.items, TokenStream::new());
        let names = field_names(fields);
        for (nth, field) in fields.iter().enumerate() {
            let (name, ty, earlier, mut copies) =
                (&field.name, &field.ty, &names[..nth], Vec::new());
            let value = match (&field.generator, inputs, &field.initial) {
                (Some(_), Inputs::Arguments, _) => quote!(#name),
                (Some(generator), Inputs::Drawn, _) => {
                    let generator = Some(before_context(generator.clone(), earlier, &mut copies));
                    let mut variables = earlier.to_vec();
                    for (copy, _) in &copies {
                        variables.push(copy.clone());
                    }
                    self.draw(&Field { generator, ..field.clone() }, &variables, Powers::None)
                }
                (None, _, Some(initial)) => {
                    let initial = before_context(initial.clone(), earlier, &mut copies);
                    self.code(&initial, 0, Powers::None)
                }
                (None, _, None) => {
                    let marker = marker(None, field);
                    quote_spanned!(ty.span()=> <#ty as __cc::HasDefault<__field::#marker>>::initial())
                }
            };
            for (copy, field) in copies {
                lets.extend(quote!(let #copy = ::core::clone::Clone::clone(&#field);));
            }
            lets.extend(quote!(let #name: #ty = #value;));
        }
        let ty = &self.context;
        quote!({ #lets #ty { #(#names),* } })
    }

    pub(super) fn machine_type(&self) -> TokenStream {
        let (chart, layout, krate) = (self.chart, self.layout, &self.chart.krate);
        let words = chart.states.len().div_ceil(64);
        let sizes =
            [words, words * layout.histories.len(), layout.slot_count, chart.services].map(number);
        quote!(#krate::__private::Machine<#(#sizes),*>)
    }

    /// The declaration, and its methods.
    pub(super) fn model(&mut self) -> (TokenStream, TokenStream) {
        let context = self.make_context(Inputs::Arguments);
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
        let (mut inputs, mut arguments) = (Vec::new(), Vec::new());
        for Field { name, ty, generator, .. } in &chart.context.items {
            if generator.is_some() {
                inputs.push(quote!(#name: #ty));
                arguments.push(name);
            }
        }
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
        let mut markers = field_names(&self.chart.context.items);
        for variant in self.events() {
            for field in variant.fields.iter().filter(|field| field.generator.is_none()) {
                markers.push(marker(Some(variant), field));
            }
        }
        let mut seen = HashSet::new();
        markers.retain(|marker| seen.insert(marker.to_string()));
        quote!(mod __field { #(pub enum #markers {})* })
    }
}
