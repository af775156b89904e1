//! Rules about what can happen.

use std::collections::HashSet;

use super::Checker;
use crate::chart::{Alternative, Kind, Lint, Origin, Transition, Trigger};

/// The events that the transitions read so far are sure to take.
#[derive(Default)]
struct Taken {
    everything: bool,
    signals: HashSet<usize>,
    /// Refutable patterns, as text.
    patterns: HashSet<String>,
    eventless: bool,
}

fn pattern_text(alternative: &Alternative) -> String {
    format!(
        "{}{}",
        alternative.name,
        alternative.fields.as_ref().map(ToString::to_string).unwrap_or_default()
    )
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
        let simple = |state: usize| chart.states[state].kind == Kind::Plain;
        if chart.states[leaf].end > leaf + 1
            || !chart
                .lineage(leaf)
                .all(|state| simple(state) || chart.states[state].kind == Kind::Parallel)
        {
            return None;
        }
        let mut candidates =
            chart.lineage(leaf).flat_map(|state| &self.layout.leaving[state]).copied();
        let next = candidates
            .find(|&next| matches!(chart.transitions[next].trigger, Trigger::Eventless))?;
        let def = &chart.transitions[next];
        (def.guard.is_none() && !def.targets.states.is_empty()).then_some(next)
    }

    fn eventless_cycles(&mut self) {
        let chart = self.chart;
        // Each transition holds the number of the walk that reached it first.
        let mut walks = vec![None; chart.transitions.len()];
        for first in (0..chart.transitions.len())
            .filter(|&t| matches!(chart.transitions[t].trigger, Trigger::Eventless))
        {
            let mut at = Some(first);
            while let Some(transition) = at.filter(|&transition| walks[transition].is_none()) {
                walks[transition] = Some(first);
                at = self.sure_successor(transition);
            }
            if let Some(start) = at.filter(|&transition| walks[transition] == Some(first)) {
                let onward = |&t: &usize| self.sure_successor(t).filter(|&next| next != start);
                let cycle: Vec<_> = std::iter::successors(Some(start), onward)
                    .map(|t| &chart.transitions[t])
                    .collect();
                let names: Vec<_> = cycle
                    .iter()
                    .chain(&cycle[..1])
                    .map(|def| chart.states[def.source].full_name())
                    .collect();
                let allowed: Vec<_> = cycle.iter().flat_map(|def| def.allowed.clone()).collect();
                let message = format!(
                    "these `auto` transitions never settle: {}; give one a guard",
                    names.join(" → ")
                );
                self.lint(
                    Lint::EventlessCycle,
                    (&allowed, cycle[0].source),
                    cycle[0].span,
                    &message,
                );
            }
        }
    }

    fn unreachable_states(&mut self) {
        let (chart, layout) = (self.chart, self.layout);
        let (mut reached, mut open) = (vec![false; chart.states.len()], layout.initial.clone());
        while let Some(state) = open.pop() {
            if !std::mem::replace(&mut reached[state], true) {
                open.extend(
                    layout.leaving[state]
                        .iter()
                        .flat_map(|&transition| &layout.routes[transition].enters),
                );
                if let Some(history) = layout.history(state).map(|slot| &layout.histories[slot]) {
                    open.extend(&history.default);
                    // It may restore a child that was only ever entered on the way to a descendant.
                    open.extend(history.children.iter().flat_map(|enters| &enters[1..]));
                }
            }
        }
        // What an excused or a reported state leads to is no further mistake.
        let live = reached.clone();
        let outermost = |state| chart.lineage(state).take_while(|&s| !live[s]).last();
        for (index, state) in chart.states.iter().enumerate() {
            if state.allowed.contains(&Lint::UnreachableState) {
                self.excuse(index, &mut reached);
            } else if let Some(top) = outermost(index)
                && self.errors.may_be_used(&state.name)
            {
                self.excuse(top, &mut reached);
            }
        }
        let mut led_to = vec![false; reached.len()];
        for (transition, route) in chart.transitions.iter().zip(&layout.routes) {
            let others = route.enters.iter().filter(|&&to| !chart.contains(to, transition.source));
            others.for_each(|&to| led_to[to] = true);
        }
        let mut suspects: Vec<_> = (1..live.len()).filter(|&s| outermost(s) == Some(s)).collect();
        suspects.sort_by_key(|&state| led_to[state]);
        for index in suspects {
            if !reached[index] {
                let state = &chart.states[index];
                let message = format!(
                    "nothing can reach `{}`; add a transition to it, remove it",
                    state.name
                );
                self.lint(Lint::UnreachableState, (&[], index), state.span, &message);
                self.excuse(index, &mut reached);
            }
        }
    }

    /// Counts a state as reached, with all that is inside it and all that those lead to.
    fn excuse(&self, state: usize, reached: &mut [bool]) {
        let mut open: Vec<_> = (state..self.chart.states[state].end).collect();
        while let Some(state) = open.pop() {
            if !std::mem::replace(&mut reached[state], true) {
                let routes = self.layout.leaving[state].iter().map(|&t| &self.layout.routes[t]);
                open.extend(routes.flat_map(|route| &route.enters));
            }
        }
    }

    fn unhandled_events(&mut self) {
        let chart = self.chart;
        let mut handled = vec![false; chart.events.items.len()];
        for (first, last) in chart
            .transitions
            .iter()
            .flat_map(|transition| self.layout.signals(chart, &transition.trigger))
        {
            handled.iter_mut().take(last + 1).skip(first).for_each(|handled| *handled = true);
        }
        for (event, _) in chart
            .events
            .items
            .iter()
            .zip(handled)
            .filter(|(event, handled)| !handled && event.origin != Origin::Clock)
        {
            let name = &event.variant.ident;
            if self.errors.may_be_used(&event.variant.name) {
                continue;
            }
            let message = format!(
                "nothing handles `{name}`, so it is always refused; add `on {name}` to a state"
            );
            self.lint(Lint::UnhandledEvent, (&event.allowed, 0), name.span(), &message);
        }
    }
}
