//! Rules about what can happen.

use std::collections::HashSet;

use quote::quote;

use super::Checker;
use crate::chart::{Alternative, Kind, Lint, Transition, Trigger};

/// The events that the transitions read so far are sure to take.
#[derive(Default)]
struct Taken {
    everything: bool,
    signals: HashSet<usize>,
    /// Refutable patterns, as text.
    patterns: HashSet<String>,
    eventless: bool,
}

fn pattern_text(Alternative { name, fields, .. }: &Alternative) -> String {
    quote!(#name #fields).to_string()
}

impl Checker<'_> {
    pub(super) fn flow(&mut self) {
        for state in 0..self.chart.states.len() {
            self.priorities(state);
        }
        self.eventless_cycles();
        if !self.errors.lost_target && !self.errors.lost_name {
            self.unreachable_states();
        }
        if !self.errors.lost_handler && !self.errors.is_unread("_") {
            self.unhandled_events();
        }
    }

    /// Goes through a state's transitions in order, for shadowed ones and missing replies.
    fn priorities(&mut self, state: usize) {
        let (chart, mut taken) = (self.chart, Taken::default());
        for transition in self.layout.leaving[state].iter().map(|&index| &chart.transitions[index])
        {
            self.replies(transition, &taken);
            let signals = self.layout.signals(chart, &transition.trigger);
            let sure = transition.guard.is_none();
            let shadowed = match &transition.trigger {
                Trigger::Events(alternatives) => {
                    let is_taken = |a: &Alternative| {
                        taken.signals.contains(&a.event)
                            || taken.patterns.contains(&pattern_text(a))
                    };
                    let shadowed = !alternatives.is_empty()
                        && (taken.everything || alternatives.iter().all(is_taken));
                    for alternative in alternatives.iter().filter(|_| sure) {
                        match alternative.refutable {
                            true => taken.patterns.insert(pattern_text(alternative)),
                            false => taken.signals.insert(alternative.event),
                        };
                    }
                    shadowed
                }
                Trigger::AnyEvent => {
                    taken.everything || std::mem::replace(&mut taken.everything, sure)
                }
                Trigger::Eventless => {
                    taken.eventless || std::mem::replace(&mut taken.eventless, sure)
                }
                Trigger::Signals { .. } => false,
                Trigger::Child { key: Some(_), .. } => taken.signals.contains(&signals[0].0),
                Trigger::Done(_) | Trigger::Timer(_) | Trigger::Child { key: None, .. } => {
                    let shadowed = taken.signals.contains(&signals[0].0);
                    taken.signals.extend(sure.then_some(signals[0].0));
                    shadowed
                }
            };
            if shadowed {
                let message = "this transition is never taken, because an earlier one with no guard takes all that it would; move it up";
                self.lint(
                    Lint::ShadowedTransition,
                    (&transition.allowed, state),
                    transition.span,
                    message,
                );
            }
        }
    }

    fn replies(&mut self, transition: &Transition, taken: &Taken) {
        let events = &self.chart.events.items;
        match &transition.trigger {
            Trigger::Events(alternatives) if transition.action.is_none() => {
                for Alternative { name, .. } in
                    alternatives.iter().filter(|a| events[a.event].reply.is_some())
                {
                    self.errors.add(name.span(), format!("`{name}` has a reply, and this gives none; add `do {{ .. }}` with the reply as its value"));
                }
            }
            Trigger::AnyEvent => {
                let unanswered = |&event: &usize| {
                    events[event].reply.is_some() && events[event].refusal.is_none()
                };
                if let Some(event) = (0..events.len())
                    .filter(unanswered)
                    .find(|event| !taken.signals.contains(event))
                {
                    let name = &events[event].variant.ident;
                    self.errors.add(transition.span, format!("`_` also takes `{name}`, and has no reply for it; handle `{name}` above this line, or give it an `else`"));
                }
            }
            _ => {}
        }
    }

    /// The eventless transition that is sure to follow this one.
    fn sure_successor(&self, transition: usize) -> Option<usize> {
        let (chart, def) = (self.chart, &self.chart.transitions[transition]);
        let leaf = *self.layout.routes[transition].enters.last().unwrap_or(&def.source);
        let runs_on =
            |state: usize| matches!(chart.states[state].kind, Kind::Plain | Kind::Parallel);
        if chart.states[leaf].end > leaf + 1 || !chart.lineage(leaf).all(runs_on) {
            return None;
        }
        let is_eventless = |&&next: &&usize| chart.transitions[next].is_eventless();
        let &next =
            chart.lineage(leaf).find_map(|s| self.layout.leaving[s].iter().find(is_eventless))?;
        let def = &chart.transitions[next];
        (def.guard.is_none() && !def.targets.states.is_empty()).then_some(next)
    }

    fn eventless_cycles(&mut self) {
        let chart = self.chart;
        // Each transition holds the number of the walk that reached it first.
        let mut walks = vec![None; chart.transitions.len()];
        for first in (0..walks.len()).filter(|&t| chart.transitions[t].is_eventless()) {
            let mut at = Some(first);
            while let Some(transition) = at.filter(|&transition| walks[transition].is_none()) {
                walks[transition] = Some(first);
                at = self.sure_successor(transition);
            }
            if let Some(start) = at.filter(|&transition| walks[transition] == Some(first)) {
                self.eventless_cycle(start);
            }
        }
    }

    fn eventless_cycle(&mut self, start: usize) {
        let (chart, mut names, mut allowed) = (self.chart, String::new(), Vec::new());
        let mut at = Some(start);
        while let Some(transition) = at {
            let def = &chart.transitions[transition];
            names += &format!("{} → ", chart.states[def.source].full_name());
            allowed.extend_from_slice(&def.allowed);
            at = self.sure_successor(transition).filter(|&next| next != start);
        }
        let Transition { source, span, .. } = chart.transitions[start];
        names += &chart.states[source].full_name();
        let message = format!("these `auto` transitions never settle: {names}; give one a guard");
        self.lint(Lint::EventlessCycle, (&allowed, source), span, &message);
    }

    fn unhandled_events(&mut self) {
        let chart = self.chart;
        let mut handled = vec![false; self.layout.first_child + chart.family.fields.len()];
        for transition in &chart.transitions {
            for (first, last) in self.layout.signals(chart, &transition.trigger) {
                handled[first..=last].fill(true);
            }
        }
        for (index, event) in chart.events.items[..chart.declared_events()].iter().enumerate() {
            let name = &event.variant.ident;
            if handled[index] || self.errors.may_be_used(&event.variant.name) {
                continue;
            }
            let message = format!(
                "nothing handles `{name}`, so it is always refused; add `on {name}` to a state"
            );
            self.lint(Lint::UnhandledEvent, (&event.allowed, 0), name.span(), &message);
        }
    }
}
