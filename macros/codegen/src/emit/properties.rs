//! The chart's properties, and what its code reads.

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;

use super::code::{Powers, reads};
use super::logic::{condition, dispatch};
use super::tables::line_number;
use super::{Emitter, duration, number, numbers, option};
use crate::chart::{Claim, Delay, Temporal};
use crate::tokens::{self, calls, is_qualified, is_word, mentions, open, rewrite};

/// What a property may read of the last step.
const STEP: [&str; 3] = ["before", "event", "effects"];

/// Whether the code has this name as a variable, and not only as a field or a method.
fn uses(code: &TokenStream, name: &str) -> bool {
    let tokens: Vec<TokenTree> = code.clone().into_iter().collect();
    tokens.iter().enumerate().any(|(at, token)| match token {
        TokenTree::Group(group) => uses(&group.stream(), name),
        TokenTree::Literal(_) => mentions(&token.clone().into(), &[name.into()]),
        _ => is_word(token, name) && !is_qualified(&tokens, at),
    })
}

fn reads_states(code: &TokenStream) -> bool {
    calls(code, "is") || uses(code, "scope")
}

/// A bound as an expression: a number of steps or a `Duration`.
pub(crate) fn bound(within: &TokenStream) -> TokenStream {
    match tokens::duration(&open(within.clone())) {
        Some(Ok(nanos)) => duration(&quote!(__cc), nanos),
        Some(Err(error)) => error.to_compile_error(),
        None => within.clone(),
    }
}

impl Temporal {
    fn uses(&self, name: &str) -> bool {
        self.conditions.iter().any(|code| uses(code, name))
    }
}

impl Emitter<'_> {
    fn temporals(&self) -> impl Iterator<Item = (usize, &Temporal)> {
        self.chart.properties.iter().enumerate().filter_map(|(index, property)| {
            let Claim::Temporal(temporal) = &property.claim else { return None };
            Some((index, temporal))
        })
    }

    /// The elements of `Schema::properties`.
    pub(super) fn property_defs(&self) -> Vec<TokenStream> {
        let defs = self.chart.properties.iter().map(|property| {
            let (name, line) = (&property.name, line_number(property.span));
            let (kind, within, states, reads_step) = match &property.claim {
                Claim::Reachable(targets) => {
                    (format_ident!("Reachable"), None, targets.states.clone(), false)
                }
                Claim::Temporal(temporal) => {
                    let word = temporal.keyword.to_string();
                    let kind = format_ident!("{}{}", word[..1].to_uppercase(), &word[1..]);
                    let within = temporal.within.as_ref().map(|within| {
                        let value = bound(within);
                        quote_spanned!(within.span()=> __cc::Bounded(#value).within())
                    });
                    (kind, within, Vec::new(), STEP.iter().any(|name| temporal.uses(name)))
                }
            };
            let (within, states) = (option(within), numbers(states));
            quote!(__cc::Property {
                kind: __cc::PropertyKind::#kind, name: #name, within: #within, states: #states,
                reads_step: #reads_step, line: #line,
            })
        });
        defs.collect()
    }

    /// The method that evaluates the conditions of each property.
    pub(super) fn conditions(&mut self) -> Option<TokenStream> {
        let (home, mut arms) = (self.ctx.span(), Vec::new());
        for (index, property) in self.chart.properties.iter().enumerate() {
            let Claim::Temporal(temporal) = &property.claim else { continue };
            let mut conditions = temporal.conditions.iter().map(|code| {
                let code =
                    rewrite(self.code(code, 0, Powers::Read), (&STEP, home), &mut |_, _| None);
                condition(&code)
            });
            let (first, second) = (conditions.next(), conditions.next().unwrap_or(quote!(false)));
            let index = number(index);
            arms.push(quote!(#index => ({ #first }, { #second }),));
        }
        let [before, event, effects] = STEP.map(|name| Ident::new(name, home));
        let Self { ctx, context, .. } = &*self;
        dispatch(
            quote!(fn conditions(
                property: usize, #ctx: &#context, scope: __cc::Scope<'_>,
                (#before, #event, #effects): __cc::LastStep<'_, Self>,
            ) -> (bool, bool)),
            quote!(property),
            &arms,
            quote!((false, false)),
        )
    }

    /// The value of `Schema::reading`. `cases` holds the generators and `when`s of each case.
    pub(super) fn reading(&self, cases: &[TokenStream]) -> TokenStream {
        let chart = self.chart;
        let conditions = || self.temporals().flat_map(|(_, temporal)| &temporal.conditions);
        let before = self.temporals().any(|(_, temporal)| temporal.uses("before"));
        let clock = (chart.behaviour().chain(cases).chain(conditions()))
            .any(|code| calls(code, "now"))
            || before
                && conditions().any(|code| mentions(code, &["now".into(), "next_timer".into()]));
        let cases = cases.iter().map(|code| match reads(code, &[]) {
            _ if reads_states(code) => quote!(__cc::Reads::States),
            true => quote!(__cc::Reads::Context),
            false => quote!(__cc::Reads::Nothing),
        });
        let delays = chart.timers.iter().filter_map(|timer| match &timer.delay {
            Delay::Computed(code) | Delay::Deadline(code) => Some(code),
            _ => None,
        });
        let of_states = chart.states.iter().flat_map(|state| state.entry.iter().chain(&state.exit));
        let everywhere = of_states.chain(delays).any(reads_states);
        let transitions = chart.transitions.iter().enumerate().filter(|(_, transition)| {
            everywhere || transition.guard.iter().chain(&transition.action).any(reads_states)
        });
        let transitions = numbers(transitions.map(|(index, _)| index));
        quote!(__cc::Reading {
            before: #before, clock: #clock, cases: &[#(#cases),*], transitions: #transitions,
        })
    }
}
