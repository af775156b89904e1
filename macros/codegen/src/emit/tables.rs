//! The constant description of a chart that the runtime steps through.

use proc_macro2::{Literal, TokenStream};
use quote::{ToTokens, quote};

use super::logic::Actions;
use super::{Emitter, import, numbers};
use crate::chart::{Chart, Delay, Field, Kind, Transition, Trigger, label};
use crate::fragments::{number, option};

/// `name: &[..],` or nothing, where the default is empty.
fn list(name: TokenStream, items: &[impl ToTokens]) -> Option<TokenStream> {
    (!items.is_empty()).then(|| quote!(#name: &[#(#items),*],))
}

/// As `list`.
fn indices(name: TokenStream, items: &[usize]) -> Option<TokenStream> {
    let values = numbers(items);
    (!items.is_empty()).then(|| quote!(#name: #values,))
}

/// `name: Some(..),` or nothing.
fn some(name: TokenStream, value: Option<impl ToTokens>) -> Option<TokenStream> {
    value.map(|value| quote!(#name: __cc::Some(#value),))
}

pub(super) fn is_conditional(transition: &Transition) -> bool {
    transition.guard.is_some()
        || matches!(transition.trigger, Trigger::Child { key: Some(_), .. })
        || transition.alternatives().iter().any(|alternative| alternative.refutable)
}

/// Changes when the chart's Rust does, and not when it is only laid out anew.
fn code_hash(chart: &Chart) -> u64 {
    let mut lists = vec![&chart.context.items];
    for event in &chart.events.items {
        lists.push(&event.variant.fields);
        for case in &event.cases {
            lists.push(&case.fields);
        }
    }
    let mut codes = chart.behaviour();
    for fields in lists {
        for Field { generator, initial, .. } in fields {
            codes.extend(generator);
            codes.extend(initial);
        }
    }
    let mut hash: u64 = 0xcbf2_9ce4_8422_2325;
    for code in codes {
        for byte in format!("{code};").bytes().filter(|byte| !byte.is_ascii_whitespace()) {
            hash = (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
        }
    }
    hash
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
            let (name, line) = (&event.variant.name, number(event.line));
let service = option(event.service.map(number));
let refusable = event.reply.is_none() || event.refusal.is_some();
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
            let default = numbers(&history.default);
            let children = history.children.iter().map(|enters| numbers(enters));
            quote!(__cc::HistoryDef { parent: #parent, deep: #deep, default: #default, children: &[#(#children),*] })
        });
        let (initial, advance) = (numbers(&layout.initial), option(chart.advance().map(number)));
        let has_parallel = chart.states.iter().any(|state| state.kind == Kind::Parallel);
        let has_eventless = chart.transitions.iter().any(Transition::is_eventless);
        let has_deadlines =
            chart.timers.iter().any(|timer| matches!(timer.delay, Delay::Deadline(_)));
        let import = option(chart.import.as_ref().map(import::table));
        let code = Literal::u64_unsuffixed(code_hash(chart));
        let reads_clock = chart.first_now().is_some() || !chart.family.fields.is_empty();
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
        let (parent, end, line) = (number(state.parent), number(state.end), number(state.line));
        let kind = match (state.kind, layout.history(index).map(number)) {
            (_, Some(slot)) => Some(quote!(History(#slot))),
            (Kind::Final, _) => Some(quote!(Final)),
            _ if state.end == index + 1 => None,
            (Kind::Parallel, _) => Some(quote!(Parallel)),
            _ => Some(quote!(Compound)),
        };
        let (mut handlers, mut eventless) = (Vec::new(), Vec::new());
        for &leaving in &layout.leaving[index] {
            let transition = &chart.transitions[leaving];
            if transition.is_eventless() {
                eventless.push(leaving);
            }
            for (first, last) in layout.signals(chart, &transition.trigger) {
                let (first, last, leaving) = (number(first), number(last), number(leaving));
                handlers.push(
                    quote!(__cc::Handler { first: #first, last: #last, transition: #leaving }),
                );
            }
        }
        let optional = [
            kind.map(|kind| quote!(kind: __cc::StateKind::#kind,)),
            state.initial.then(|| quote!(initial: true,)),
            list(quote!(handlers), &handlers),
            indices(quote!(eventless), &eventless),
            some(quote!(entry), actions.entry[index].map(number)),
            some(quote!(exit), actions.exit[index].map(number)),
            indices(quote!(timers), &layout.timers[index]),
            indices(quote!(services), &state.services),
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
            (number(transition.source), &transition.text, number(transition.line));

        let (from, to) = (number(route.exits.0), number(route.exits.1));
        let optional = [
            some(quote!(guard), transition.guard_text()),
            is_conditional(transition).then(|| quote!(conditional: true,)),
            indices(quote!(targets), &transition.targets.states),
            (route.exits.0 < route.exits.1).then(|| quote!(exits: (#from, #to),)),
            indices(quote!(enters), &route.enters),
            some(quote!(action), actions.taking[index].map(number)),
            list(quote!(requirements), &transition.requirements),
        ];
        quote! {
            __cc::TransitionDef { source: #source, trigger: #trigger, line: #line, #(#optional)* ..__cc::TransitionDef::INTERNAL }
        }
    }
}
