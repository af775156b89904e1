//! The chart's properties, and what its code reads.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;

use super::code::{Powers, reads};
use super::logic::dispatch;
use super::{Emitter, numbers};
use crate::chart::{Claim, Temporal, Transition};
use crate::fragments::{bound, condition, line_number, number, option};
use crate::tokens::{calls, mentions, rewrite, uses};

/// What a property may read of the last step.
const STEP: [&str; 3] = ["before", "event", "effects"];

fn reads_states(code: &TokenStream) -> bool {
    calls(code, "is") || uses(code, &["scope".into()])
}

impl Emitter<'_> {
    /// The elements of `Schema::properties`.
    pub(super) fn property_defs(&self) -> Vec<TokenStream> {
        let defs = self.chart.properties.iter().map(|property| {
            let (name, line) = (&property.name, line_number(property.span));
            let (kind, within, states, reads_step) = match &property.claim {
                Claim::Reachable(targets) => {
                    (format_ident!("Reachable"), None, &targets.states[..], false)
                }
                Claim::Temporal(temporal) => {
                    let word = temporal.keyword.to_string();
                    let kind = format_ident!("{}{}", word[..1].to_uppercase(), &word[1..]);
                    let within = temporal.within.as_ref().map(|within| {
                        let value = bound(within);
                        quote_spanned!(within.span()=> __cc::Bounded(#value).within())
                    });
                    let step = STEP.map(String::from);
                    (
                        kind,
                        within,
                        &[][..],
                        temporal.conditions.iter().any(|code| uses(code, &step)),
                    )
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
        let mut conditions = TokenStream::new();
        for property in &chart.properties {
            if let Claim::Temporal(Temporal { conditions: own, .. }) = &property.claim {
                conditions.extend(quote!(#(#own;)*));
            }
        }
        let before = uses(&conditions, &["before".into()]);
        let clock = chart.first_now().is_some()
            || cases.iter().any(|code| calls(code, "now"))
            || calls(&conditions, "now")
            || before && mentions(&conditions, &["now".into(), "next_timer".into()]);
        let cases = cases.iter().map(|code| match reads(code, &[]) {
            _ if reads_states(code) => quote!(__cc::Reads::States),
            true => quote!(__cc::Reads::Context),
            false => quote!(__cc::Reads::Nothing),
        });
        let mut everywhere =
            chart.timers.iter().any(|timer| timer.delay.code().is_some_and(reads_states));
        for state in &chart.states {
            everywhere |=
                state.entry.iter().any(reads_states) || state.exit.iter().any(reads_states);
        }
        let mut transitions = Vec::new();
        for (index, Transition { guard, action, .. }) in chart.transitions.iter().enumerate() {
            if everywhere || reads_states(&quote!(#guard; #action)) {
                transitions.push(index);
            }
        }
        let transitions = numbers(&transitions);
        quote!(__cc::Reading {
            before: #before, clock: #clock, cases: &[#(#cases),*], transitions: #transitions,
        })
    }
}
