//! The part of `impl Chart` that a model needs: the tables, and the user's guards, actions and delays.

use proc_macro2::{Ident, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;

use super::code::Powers;
use super::tables::is_conditional;
use super::{Emitter, construct, field_names, number, typed};
use crate::chart::{Alternative, Delay, Origin, Transition, Trigger};
use crate::tokens::{is_word, mentions, shown_at};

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

/// `Type::Name fields`. A bare name matches whatever fields the event has.
pub(crate) fn pattern(
    ty: &Ident,
    Alternative { name, binding, fields, .. }: &Alternative,
) -> TokenStream {
    let (ty, binding) = (Ident::new(&ty.to_string(), name.span()), binding.iter());
    let fields = fields
        .as_ref()
        .map_or_else(|| quote_spanned!(name.span()=> { .. }), |fields| quote!(#fields));
    quote_spanned!(name.span()=> #(#binding @)* #ty::#name #fields)
}

/// A condition as a `bool`. Under an `if` it may have a `let`, and a wrong type is shown on it alone.
pub(crate) fn condition(code: &TokenStream) -> TokenStream {
    let has_let = code.clone().into_iter().any(|token| is_word(&token, "let"));
    let code = if has_let { code.clone() } else { quote!((#code)) };
    quote!(if #code { true } else { false })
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
        let (table, variants, machine) =
            (self.table(&actions), self.state_variants(), self.machine_type());
        let Self { chart, ctx, event, state, context, reply, effect, .. } = &*self;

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
        let advance = chart
            .events
            .items
            .iter()
            .filter(|def| def.origin == Origin::Clock)
            .map(|_| quote!(#event::Advance(by) => by,));
        let lapse = advance.clone().next().map(|_| {
            quote!(fn lapse(by: __cc::Duration) -> __cc::Option<#event> { __cc::Some(#event::Advance(by)) })
        });
        let methods = [
            lapse,
            dispatch(
                quote!(fn elapsed(event: &#event) -> __cc::Duration),
                quote!(*event),
                &advance.collect::<Vec<_>>(),
                quote!(__cc::Duration::ZERO),
            ),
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
                let blocks: Vec<_> =
                    blocks.iter().map(|block| self.code(block, index, Powers::Act)).collect();
                match &blocks[..] {
                    [] => None,
                    [block] => Some(actions.add(&quote!(#constants #block), false)),
                    // A `return` leaves only its own block.
                    _ => Some(actions.add(&quote!(#constants #((|| -> () #blocks)();)*), false)),
                }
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
        let timers = self.chart.timers.iter().enumerate();
        let arms = timers.filter_map(|(index, timer)| {
            let (Delay::Computed(code) | Delay::Deadline(code)) = &timer.delay else { return None };
            let (index, constants, code) = (
                number(index),
                self.indices(timer.state),
                self.code(code, timer.state, Powers::Read),
            );
            Some(match timer.delay {
                Delay::Deadline(_) => {
                    let deadline = quote_spanned!(shown_at(code.span())=> __cc::deadline(#code));
                    quote!(#index => { #constants #deadline })
                }
                _ => {
                    let delay = typed(&quote!(__cc::Duration), &code);
                    quote!(#index => { #constants __cc::Some(#delay) })
                }
            })
        });
        arms.collect()
    }

    fn refusals(&mut self) -> Vec<TokenStream> {
        let arms = self.chart.events.items.iter().filter_map(|event| {
            let (refusal, name) = (event.refusal.as_ref()?, &event.variant.ident);
            let fields = field_names(&event.variant.fields);
            let used: Vec<_> = fields.iter().filter(|field| mentions(refusal, &[field.to_string()])).collect();
            let (pattern, code) = (construct(&self.event, &event.variant, &fields), self.code(refusal, 0, Powers::Read));
            let (reply, code) = (&self.reply, typed(event.reply.as_ref()?, &code));
            Some(quote!(#pattern => { #(let #used = ::core::clone::Clone::clone(#used);)* __cc::Some(#reply::#name(#code)) }))
        });
        arms.collect()
    }
}
