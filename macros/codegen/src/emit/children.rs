//! The glue between a chart and its children.

use proc_macro2::{Delimiter, Ident, Span, TokenStream, TokenTree};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;

use super::Emitter;
use super::code::Powers;
use crate::chart::{Invoked, Shape, Transition, Trigger};
use crate::cursor::Cursor;
use crate::errors::{Parsed, error};
use crate::fragments::number;
use crate::tokens::stream;

/// `spawn!(Chart)` or `spawn!(Chart(inputs))`.
pub(super) fn spawn(span: Span, child: TokenStream) -> Parsed<TokenStream> {
    let tokens: Vec<_> = child.into_iter().collect();
    let (path, inputs) = match &tokens[..] {
        [path @ .., TokenTree::Group(inputs)] if inputs.delimiter() == Delimiter::Parenthesis => {
            (stream(path), inputs.stream())
        }
        path => (stream(path), TokenStream::new()),
    };
    let is_chart = |path: &syn::Path| path.segments.last().is_some_and(|last| last.ident != "new");
    if !syn::parse2(path.clone()).is_ok_and(|path| is_chart(&path)) {
        return error(span, "expected a chart and its inputs, as in `Upload` or `Upload(3)`");
    }
    let context = quote_spanned!(path.span()=> #path::initial_context(#inputs));
    Ok(quote!({ let inputs = #context; out.spawn::<#path>(scope, inputs) }))
}

/// `send!(&mut child, event)`
pub(super) fn send(span: Span, arguments: TokenStream) -> Parsed<TokenStream> {
    let mut cursor = Cursor::new(arguments);
    let child = cursor.expression("a child", &[","]);
    let event = cursor.eat(",").then(|| cursor.expression("an event", &[","]));
    cursor.eat(",");
    match (child, event) {
        // The event comes first, so that it may read the context.
        (Ok(child), Some(Ok(event))) if cursor.is_empty() => {
            Ok(quote!({ let __event = #event; out.send(scope, #child, __event) }))
        }
        _ => error(
            span,
            "expected a child and an event, as in `send!(&mut ctx.jobs[0], JobEvent::Stop)`",
        ),
    }
}

impl Emitter<'_> {
    /// The fields of `children`, and their types.
    pub(super) fn broods(&self) -> (Vec<&Ident>, Vec<&TokenStream>) {
        let (mut names, mut types) = (Vec::new(), Vec::new());
        for name in &self.chart.family.fields {
            if let Some(field) = self.chart.context.items.iter().find(|field| field.name == *name) {
                names.push(name);
                types.push(&field.ty);
            }
        }
        (names, types)
    }

    /// Gives the guard or the action of `on done field[key]` its key. `None` for other transitions.
    pub(super) fn with_key(
        &self,
        transition: &Transition,
        code: &TokenStream,
        powers: Powers,
    ) -> Option<TokenStream> {
        let Trigger::Child { field, key: Some(key) } = &transition.trigger else { return None };
        let (ctx, nth) = (&self.ctx, number(self.chart.family.position(field)?));
        Some(match powers {
            // By now an exit action may have removed the child.
            Powers::Act => quote! {
                match out.finished().and_then(|keys| keys.#nth.clone()) { __cc::Some(#key) => #code _ => {} }
            },
            _ => quote!(match __cc::finished(&#ctx.#field)? { #key => #code, _ => __cc::None }),
        })
    }

    /// The items of `impl Chart`, and the type that they need.
    pub(super) fn children(&mut self) -> (TokenStream, TokenStream) {
        if self.chart.family.fields.is_empty() {
            return (
                quote!(
                    type Keys = ();
                ),
                quote!(),
            );
        }
        let (invoke, lift) = (self.invocations(), self.lift());
        let (names, types) = self.broods();
        let keys = types
            .iter()
            .map(|ty| quote_spanned!(ty.span()=> __cc::Option<<#ty as __cc::Brood>::Key>));
        let (context, count) = (&self.context, number(names.len()));
        let (places, first) = ((0..names.len()).map(number), number(self.layout.first_child));
        let krate = &self.chart.krate;
        let items = quote! {
            type Keys = __Keys;
            const BROODS: usize = #count;
            const FIRST_CHILD_SIGNAL: usize = #first;

            fn nursery(ctx: &mut #context, field: usize) -> &mut dyn __cc::Nursery {
                match field { #(#places => &mut ctx.#names,)* _ => ::core::unreachable!() }
            }
            fn keys(ctx: &#context) -> __cc::Option<__Keys> { __cc::Some(__Keys(#(__cc::finished(&ctx.#names)),*)) }
            #invoke
            #lift
            #krate::__testing! {
                fn broken_child(ctx: &#context) -> __cc::Option<__cc::Broken> {
                    __cc::None #(.or_else(|| __cc::broken(&ctx.#names)))*
                }
            }
        };
        (items, quote!(pub struct __Keys(#(#keys),*);))
    }

    /// Starts each invoked child with its state, and drops it once no state that invokes it is active.
    fn invocations(&mut self) -> TokenStream {
        let (family, ctx) = (&self.chart.family, self.ctx.clone());
        let (mut starts, mut stops) = (Vec::new(), Vec::new());
        for Invoked { state, field, child } in &family.invoked {
            let code = self.code(child, *state, Powers::Read);
            let Some(child) = self.errors.keep(spawn(child.span(), code)) else { continue };
            let (state, constants) = (number(*state), self.indices(*state));
            let start = quote_spanned!(field.span()=> #ctx.#field = __cc::Some(#child););
            starts.push(quote!(if state == #state { #constants #start }));
        }
        for name in &family.fields {
            let mut invokers = family.invoked.iter().filter(|invoked| invoked.field == *name);
            let states = invokers.clone().map(|invoked| number(invoked.state));
            let Some(Invoked { field, .. }) = invokers.next() else { continue };
            stops.push(quote!(if done || !(#(scope.is(#states))||*) { #ctx.#field = ::core::default::Default::default(); }));
        }
        let context = &self.context;
        quote! {
            fn invoke(state: usize, #ctx: &mut #context, scope: __cc::Scope<'_>, out: &mut __cc::Outbox<Self>) { #(#starts)* }
            fn dismiss(#ctx: &mut #context, scope: __cc::Scope<'_>, done: bool) { #(#stops)* }
        }
    }

    /// An effect whose one field has the type of a child's effects carries them up.
    fn lift(&self) -> TokenStream {
        let (ty, effects) = (&self.effect, self.chart.effects.items.iter());
        let carriers =
            effects.filter(|effect| effect.shape == Shape::Tuple && effect.fields.len() == 1);
        let carriers = carriers.map(|effect| &effect.ident);
        quote! {
            fn lift(effect: &dyn ::core::any::Any) -> __cc::Option<Self::Effect> {
                __cc::None #(.or_else(|| effect.downcast_ref().cloned().map(#ty::#carriers)))*
            }
        }
    }
}
