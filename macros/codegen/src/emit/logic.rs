//! The part of `impl Chart` that a model needs: the tables, and the user's guards, actions and delays.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;

use super::code::Powers;
use super::tables::is_conditional;
use super::{Emitter, construct, field_names, typed};
use crate::chart::{Alternative, Delay, Transition, Trigger};
use crate::fragments::{condition, number, option, pattern};
use crate::tokens::{mentions, shown_at};

/// The chart's actions, numbered.
#[derive(Default)]
pub(super) struct Actions {
    pub defs: Vec<TokenStream>,
    arms: Vec<TokenStream>,
    /// By state.
    pub entry: Vec<Option<usize>>,
    pub exit: Vec<Option<usize>>,
    /// By transition.
    pub taking: Vec<Option<usize>>,
}

impl Actions {
    fn add(&mut self, body: &TokenStream, binds: bool) -> usize {
        let (index, writes) = (number(self.defs.len()), mentions(body, &["ctx".into()]));
        self.defs.push(quote!(__cc::ActionDef { writes: #writes, binds: #binds }));
        // The `()` makes a block a statement, so that rustc blames a stray value on the block.
        self.arms.push(quote!(#index => { #body () }));
        self.defs.len() - 1
    }
}

/// A method that is one `match`, or nothing if there are no arms and the trait's default will do.
pub(super) fn dispatch(
    signature: TokenStream,
    on: TokenStream,
    arms: &[TokenStream],
    otherwise: TokenStream,
) -> Option<TokenStream> {
    (!arms.is_empty())
        .then(|| quote!(#[inline] #signature { match #on { #(#arms)* _ => #otherwise } }))
}

impl Emitter<'_> {
    pub(super) fn logic(&mut self) -> TokenStream {
        let (actions, guards, delays, refusals) =
            (self.actions(), self.guards(), self.delays(), self.refusals());
        let (table, machine) = (self.table(&actions), self.machine_type());
        let Self { chart, ctx, event, state, context, reply, effect, variants, .. } = &*self;

        let (reply, no_reply) = match chart.events.items.iter().any(|event| event.reply.is_some()) {
            true => {
                let none = self.no_reply();
                (quote!(#reply), quote!(#reply::#none))
            }
            false => (quote!(()), quote!(())),
        };
        let effect = if chart.effects.items.is_empty() {
            quote!(::core::convert::Infallible)
        } else {
            quote!(#effect)
        };
        let index =
            if variants.is_empty() { quote!(match state {}) } else { quote!(state as usize + 1) };
        let signals = chart.events.items.iter().enumerate().map(|(index, def)| {
            let (name, index) = (&def.variant.ident, number(index));
            quote!(#event::#name { .. } => #index,)
        });
        let clock = chart.advance().map(|_| {
            quote! {
                fn lapse(by: __cc::Duration) -> __cc::Option<#event> { __cc::Some(#event::Advance(by)) }
                #[inline]
                fn elapsed(event: &#event) -> __cc::Duration {
                    match *event { #event::Advance(by) => by, _ => __cc::Duration::ZERO }
                }
            }
        });
        let methods = [
            clock,
            dispatch(
                quote!(fn guard(transition: usize, #ctx: &#context, scope: __cc::Scope<'_>, event: __cc::Option<&#event>) -> __cc::Option<bool>),
                quote!(transition),
                &guards,
                quote!(__cc::None),
            ),
            dispatch(
                quote!(fn act(action: usize, #ctx: &mut #context, scope: __cc::Scope<'_>, event: __cc::Option<#event>, out: &mut __cc::Outbox<Self>)),
                quote!(action),
                &actions.arms,
                quote!({}),
            ),
            dispatch(
                quote!(fn delay(timer: usize, #ctx: &#context, scope: __cc::Scope<'_>) -> __cc::Option<__cc::Duration>),
                quote!(timer),
                &delays,
                quote!(__cc::None),
            ),
            dispatch(
                quote!(fn refusal(event: &#event, #ctx: &#context, scope: __cc::Scope<'_>) -> __cc::Option<#reply>),
                quote!(event),
                &refusals,
                quote!(__cc::None),
            ),
        ];
        quote! {
            type Event = #event;
            type State = #state;
            type Context = #context;
            type Reply = #reply;
            type Effect = #effect;
            type Machine = #machine;

            #table
            const STATES: &'static [#state] = &[#(#state::#variants),*];
            const NO_REPLY: #reply = #no_reply;

            #[inline]
            fn assemble(ctx: #context, machine: Self::Machine) -> Self { Self { ctx, machine } }
            #[inline]
            fn context(&self) -> &#context { &self.ctx }
            #[inline]
            fn machine(&self) -> &Self::Machine { &self.machine }
            #[inline]
            fn split(&mut self) -> (&mut #context, &mut Self::Machine) { (&mut self.ctx, &mut self.machine) }
            #[inline]
            fn index(state: #state) -> usize { #index }
            #[inline]
            fn signal(event: &#event) -> usize { match *event { #(#signals)* } }

            #(#methods)*
        }
    }

    fn guards(&mut self) -> Vec<TokenStream> {
        let mut arms = Vec::new();
        for (index, transition) in self.chart.transitions.iter().enumerate() {
            let guard = transition
                .guard
                .as_ref()
                .map(|guard| condition(&self.code(guard, transition.source, Powers::Read)));
            let verdict =
                guard.map_or_else(|| quote!(__cc::Some(true)), |guard| quote!(__cc::Some(#guard)));
            let body = match &transition.trigger {
                // A pattern that needs no test is still written out, for rustc to check its fields.
                Trigger::Events(alternatives)
                    if alternatives.iter().any(|a| a.fields.is_some() || a.binds) =>
                {
                    // The guard leaves before its arm is entered, so the fields are seen by value, as
                    // in a match on an owned event, and are never moved out of the borrowed one.
                    let patterns =
                        alternatives.iter().map(|alternative| pattern(&self.event, alternative));
                    quote_spanned!(shown_at(transition.span)=> match *event? { #(#patterns)|* if return #verdict => __cc::None, _ => __cc::None })
                }
                _ if is_conditional(transition) => {
                    self.with_key(transition, &verdict, Powers::Read).unwrap_or(verdict)
                }
                _ => continue,
            };
            let (index, constants) = (number(index), self.indices(transition.source));
            arms.push(quote!(#index => { #constants #body }));
        }
        arms
    }

    fn actions(&mut self) -> Actions {
        let (chart, mut actions) = (self.chart, Actions::default());
        for (index, state) in chart.states.iter().enumerate() {
            let [entry, exit] = [&state.entry, &state.exit].map(|blocks| {
                let constants = self.indices(index);
                let mut blocks = blocks.iter().map(|block| self.code(block, index, Powers::Act));
                let body = match blocks.len() {
                    0 | 1 => blocks.next()?,
                    // A `return` leaves only its own block.
                    _ => quote!(#((|| -> () #blocks)();)*),
                };
                Some(actions.add(&quote!(#constants #body), false))
            });
            actions.entry.push(entry);
            actions.exit.push(exit);
        }
        for transition in &chart.transitions {
            let action = transition.action.as_ref().map(|block| {
                let (constants, (body, binds)) =
                    (self.indices(transition.source), self.action(transition, block));
                actions.add(&quote!(#constants #body), binds)
            });
            actions.taking.push(action);
        }
        actions
    }

    /// The body of a `do`, and whether it needs the event.
    fn action(&mut self, transition: &Transition, block: &TokenStream) -> (TokenStream, bool) {
        let block = self.code(block, transition.source, Powers::Act);
        let Trigger::Events(alternatives) = &transition.trigger else {
            let block = self.with_key(transition, &block, Powers::Act).unwrap_or(block);
            return (block, matches!(transition.trigger, Trigger::Signals { binds: true, .. }));
        };
        let events = &self.chart.events.items;
        let replying = |alternative: &Alternative| {
            let (reply, name) = (&self.reply, &events[alternative.event].variant.ident);
            match &events[alternative.event].reply {
                Some(ty) => {
                    quote!(let reply = (|| -> #ty #block)(); out.reply(#reply::#name(reply));)
                }
                None => quote!(let _ = (|| #block)();),
            }
        };
        let patterns = alternatives.iter().map(|alternative| pattern(&self.event, alternative));
        let binds = alternatives.iter().any(|alternative| alternative.binds);
        let replies =
            alternatives.iter().any(|alternative| events[alternative.event].reply.is_some());
        match (&alternatives[..], binds, replies) {
            (_, false, false) => (block, false),
            ([only], false, true) => (replying(only), false),
            (_, true, false) => {
                (quote!(match event { __cc::Some(#(#patterns)|*) => { #block () } _ => {} }), true)
            }
            // Each event's reply has a type of its own.
            _ => {
                let bodies = alternatives.iter().map(replying);
                (quote!(match event { #(__cc::Some(#patterns) => { #bodies })* _ => {} }), true)
            }
        }
    }

    fn delays(&mut self) -> Vec<TokenStream> {
        let mut arms = Vec::new();
        for (index, timer) in self.chart.timers.iter().enumerate() {
            let Some(code) = timer.delay.code() else { continue };
            let code = self.code(code, timer.state, Powers::Read);
            let delay = match timer.delay {
                Delay::Deadline(_) => quote_spanned!(shown_at(code.span())=> __cc::deadline(#code)),
                _ => option(Some(typed(&quote!(__cc::Duration), &code))),
            };
            let (index, constants) = (number(index), self.indices(timer.state));
            arms.push(quote!(#index => { #constants #delay }));
        }
        arms
    }

    fn refusals(&mut self) -> Vec<TokenStream> {
        let mut arms = Vec::new();
        for event in &self.chart.events.items {
            let (Some(refusal), Some(ty)) = (&event.refusal, &event.reply) else { continue };
            let (name, fields) = (&event.variant.ident, field_names(&event.variant.fields));
            let used = fields.iter().filter(|field| mentions(refusal, &[field.to_string()]));
            let copies =
                used.map(|field| quote!(let #field = ::core::clone::Clone::clone(#field);));
            let code = typed(ty, &self.code(refusal, 0, Powers::Read));
            let (pattern, reply) = (construct(&self.event, &event.variant, &fields), &self.reply);
            arms.push(quote!(#pattern => { #(#copies)* __cc::Some(#reply::#name(#code)) }));
        }
        arms
    }
}
