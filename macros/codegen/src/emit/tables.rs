//! The constant description of a chart that the runtime steps through.

use proc_macro2::{Literal, TokenStream};
use quote::quote;

use super::logic::Actions;
use super::{Emitter, number, numbers, option};
use crate::chart::{Delay, Kind, Origin, Transition, Trigger};
use crate::names::label;
use crate::tokens::{calls, line, text};

/// `name: &[..],` or nothing, where the default is empty.
fn list(
    name: TokenStream,
    items: impl IntoIterator<Item = impl quote::ToTokens>,
) -> Option<TokenStream> {
    let items: Vec<_> = items.into_iter().collect();
    (!items.is_empty()).then(|| quote!(#name: &[#(#items),*],))
}

/// `name: Some(..),` or nothing.
fn some(name: TokenStream, value: Option<impl quote::ToTokens>) -> Option<TokenStream> {
    value.map(|value| quote!(#name: __cc::Some(#value),))
}

pub(super) fn line_number(span: proc_macro2::Span) -> Literal {
    Literal::u32_unsuffixed(line(span))
}

pub(super) fn is_conditional(transition: &Transition) -> bool {
    transition.guard.is_some()
        || matches!(transition.trigger, Trigger::Child { key: Some(_), .. })
        || matches!(&transition.trigger, Trigger::Events(alternatives) if alternatives.iter().any(|a| a.refutable))
}

/// Changes when the chart's Rust does, and not when it is only laid out anew.
fn code_hash(chart: &crate::chart::Chart) -> u64 {
    let payloads = chart.events.items.iter().flat_map(|event| {
        event.variant.fields.iter().chain(event.cases.iter().flat_map(|case| &case.fields))
    });
    let fields = chart.context.items.iter().chain(payloads);
    let generators = fields.flat_map(|field| field.generator.iter().chain(&field.initial));
    let code: String = chart.behaviour().chain(generators).map(|code| format!("{code};")).collect();
    let bytes = code.bytes().filter(|byte| !byte.is_ascii_whitespace());
    bytes.fold(0xcbf2_9ce4_8422_2325, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
    })
}

impl Emitter<'_> {
    pub(super) fn table(&self, actions: &Actions) -> TokenStream {
        let (chart, layout) = (self.chart, self.layout);
        let name = chart.name.to_string();
        let (id, version) = (chart.id.as_ref().unwrap_or(&name), option(chart.version.as_ref()));
        let states = (0..chart.states.len()).map(|state| self.state_def(state, actions));
        let transitions =
            (0..chart.transitions.len()).map(|transition| self.transition_def(transition, actions));
        let events = chart.events.items.iter().map(|event| {
            let (name, line) = (&event.variant.name, line_number(event.variant.ident.span()));
            let (service, refusable) = (option(event.service.map(number)), event.reply.is_none() || event.refusal.is_some());
            quote!(__cc::EventDef { name: #name, service: #service, refusable: #refusable, line: #line })
        });
        let action_defs = &actions.defs;
        let timers = chart.timers.iter().enumerate().map(|(index, timer)| {
            let (signal, slot) = (number(layout.first_timer + index), number(layout.slots[index]));
            let delay = match timer.delay {
                Delay::Fixed(nanos) => {
                    let nanos = Literal::u128_unsuffixed(nanos);
                    quote!(Fixed(#nanos))
                }
                Delay::Computed(_) => quote!(Computed),
                Delay::Deadline(_) => quote!(Deadline),
            };
            quote!(__cc::TimerDef { delay: __cc::Delay::#delay, signal: #signal, slot: #slot })
        });
        let histories = layout.histories.iter().map(|history| {
            let state = &chart.states[history.state];
            let (parent, deep) = (number(state.parent), state.kind == Kind::History { deep: true });
            let (default, children) = (numbers(history.default.clone()), history.children.iter().cloned().map(numbers));
            quote!(__cc::HistoryDef { parent: #parent, deep: #deep, default: #default, children: &[#(#children),*] })
        });
        let initial = numbers(layout.initial.clone());
        let advance = option(
            chart.events.items.iter().position(|event| event.origin == Origin::Clock).map(number),
        );
        let has_parallel = chart.states.iter().any(|state| state.kind == Kind::Parallel);
        let has_eventless = chart
            .transitions
            .iter()
            .any(|transition| matches!(transition.trigger, Trigger::Eventless));
        let has_deadlines =
            chart.timers.iter().any(|timer| matches!(timer.delay, Delay::Deadline(_)));
        let import = option(chart.import.as_ref().map(crate::xstate::table));
        let code = Literal::u64_unsuffixed(code_hash(chart));
        let reads_clock =
            chart.behaviour().any(|code| calls(code, "now")) || !chart.family.fields.is_empty();
        quote! {
            const TABLE: &'static __cc::Table = &__cc::Table {
                name: #name,
                id: #id,
                version: #version,
                file: ::core::file!(),
                type_name: ::core::any::type_name::<Self>,
                code: #code,
                states: &[#(#states),*],
                transitions: &[#(#transitions),*],
                events: &[#(#events),*],
                actions: &[#(#action_defs),*],
                timers: &[#(#timers),*],
                histories: &[#(#histories),*],
                initial: #initial,
                advance: #advance,
                has_parallel: #has_parallel,
                has_eventless: #has_eventless,
                has_deadlines: #has_deadlines,
                reads_clock: #reads_clock,
                import: #import,
            };
        }
    }

    fn state_def(&self, index: usize, actions: &Actions) -> TokenStream {
        let (chart, layout, state) = (self.chart, self.layout, &self.chart.states[index]);
        let (name, label) = (state.full_name(), label(chart, &self.paths[index]));
        let (parent, end, line) =
            (number(state.parent), number(state.end), line_number(state.span));
        let kind = match (state.kind, layout.history(index).map(number)) {
            (_, Some(slot)) => Some(quote!(History(#slot))),
            (Kind::Final, _) => Some(quote!(Final)),
            _ if state.end == index + 1 => None,
            (Kind::Parallel, _) => Some(quote!(Parallel)),
            _ => Some(quote!(Compound)),
        };
        let leaving = || {
            layout.leaving[index]
                .iter()
                .map(|&transition| (number(transition), &chart.transitions[transition].trigger))
        };
        let handlers = leaving().flat_map(|(transition, trigger)| {
            layout.signals(chart, trigger).into_iter().map(move |(first, last)| {
                let (first, last) = (number(first), number(last));
                quote!(__cc::Handler { first: #first, last: #last, transition: #transition })
            })
        });
        let eventless = leaving()
            .filter(|(_, trigger)| matches!(trigger, Trigger::Eventless))
            .map(|(transition, _)| transition);
        let optional = [
            kind.map(|kind| quote!(kind: __cc::StateKind::#kind,)),
            state.initial.then(|| quote!(initial: true,)),
            list(quote!(handlers), handlers),
            list(quote!(eventless), eventless),
            some(quote!(entry), actions.entry[index].map(number)),
            some(quote!(exit), actions.exit[index].map(number)),
            list(quote!(timers), layout.timers[index].iter().copied().map(number)),
            list(quote!(services), state.services.iter().copied().map(number)),
            some(quote!(done), layout.done[index].map(number)),
            list(quote!(tags), &state.tags),
            list(quote!(requirements), &state.requirements),
        ];
        quote! {
            __cc::StateDef { name: #name, label: #label, parent: #parent, end: #end, line: #line, #(#optional)* ..__cc::StateDef::LEAF }
        }
    }

    fn transition_def(&self, index: usize, actions: &Actions) -> TokenStream {
        let (transition, route) = (&self.chart.transitions[index], &self.layout.routes[index]);
        let (source, trigger, line) =
            (number(transition.source), &transition.text, line_number(transition.span));
        let named = self.chart.import.as_ref().and_then(|import| import.guard_texts.get(&index));
        let (from, to) = (number(route.exits.0), number(route.exits.1));
        let optional = [
            some(quote!(guard), named.cloned().or_else(|| transition.guard.as_ref().map(text))),
            is_conditional(transition).then(|| quote!(conditional: true,)),
            list(quote!(targets), transition.targets.states.iter().copied().map(number)),
            (route.exits.0 < route.exits.1).then(|| quote!(exits: (#from, #to),)),
            list(quote!(enters), route.enters.iter().copied().map(number)),
            some(quote!(action), actions.taking[index].map(number)),
            list(quote!(requirements), &transition.requirements),
        ];
        quote! {
            __cc::TransitionDef { source: #source, trigger: #trigger, line: #line, #(#optional)* ..__cc::TransitionDef::INTERNAL }
        }
    }
}
