//! Rules about where things stand.

use std::collections::HashSet;

use proc_macro2::Span;

use super::Checker;
use crate::chart::{Claim, Kind, Lint, NEVER_ACTIVE, REGIONS, Targets, Trigger};

impl Checker<'_> {
    pub(super) fn structure(&mut self) {
        // XState allows more, and the importer has checked what it does not.
        for state in (0..self.chart.states.len()).filter(|_| self.chart.import.is_none()) {
            self.children(state);
            self.placement(state);
        }
        for transition in &self.chart.transitions {
            self.compatible(&transition.targets, transition.span);
            if let Trigger::Done(state) = transition.trigger {
                self.completes(state, &transition.allowed, transition.span);
            }
        }
        self.history_defaults();
        self.properties();
        self.clock();
    }

    fn children(&mut self, state: usize) {
        let (chart, mut names, mut initials) = (self.chart, HashSet::new(), 0);
        for child in chart.children(state).map(|child| &chart.states[child]) {
            if !names.insert(child.full_name()) {
                self.errors.add(
                    child.span,
                    format!("duplicate state `{}`; rename or remove one", child.name),
                );
                self.errors.lost_target = true;
            }
            initials += usize::from(child.initial);
            if child.initial && chart.states[state].kind == Kind::Parallel {
                self.errors.add(
                    child.span,
                    "all the regions of a parallel state start together; remove `#[initial]`",
                );
            } else if child.initial && initials > 1 {
                self.errors
                    .add(child.span, "a state has one initial child; remove one `#[initial]`");
                self.errors.lost_target = true;
            }
        }
    }

    fn placement(&mut self, index: usize) {
        let (chart, state) = (self.chart, &self.chart.states[index]);
        let (name, parent) = (&state.name, &chart.states[state.parent]);
        let has_work = !self.layout.leaving[index].is_empty() || !state.services.is_empty();
        let problem = match state.kind {
            _ if state.repeat.is_some() && parent.kind != Kind::Parallel => {
                format!(
                    "`{name}` is repeated, so it must be a region; put it directly inside a `parallel`"
                )
            }
            Kind::Parallel if chart.substates(index).next().is_none() => {
                format!(
                    "the parallel state `{name}` has no regions; add some, or make it a `state`"
                )
            }
            Kind::Final if parent.kind == Kind::Parallel => {
                format!(
                    "the final state `{name}` stands where a region should; move it into the region that it completes"
                )
            }
            Kind::Final if state.end > index + 1 || has_work => {
                format!(
                    "the final state `{name}` may have only `entry` and `exit`; move the rest out, or make it a `state`"
                )
            }
            Kind::History { .. } if state.parent == 0 => {
                format!(
                    "the history state `{name}` is at the top level, which is never left; move it into the state to remember"
                )
            }
            Kind::History { .. } if chart.substates(state.parent).next().is_none() => {
                format!(
                    "the history state `{name}` has nothing to remember; give `{}` child states",
                    parent.name
                )
            }
            _ => return,
        };
        self.errors.add(state.span, problem);
        self.errors.lost_target = true;
    }

    fn compatible(&mut self, targets: &Targets, span: Span) {
        let chart = self.chart;
        for (nth, &b) in targets.states.iter().enumerate() {
            let clashes = |&&a: &&usize| chart.targets_conflict(a, b);
            if let Some(&a) = targets.states[..nth].iter().find(clashes) {
                // Counted from the end, since a path that was not found has no state.
                let path = targets.paths.iter().nth_back(targets.states.len() - 1 - nth);
                let span = path.map_or(span, |path| path.0[0].name.span());
                let (a, b) = (chart.states[a].full_name(), chart.states[b].full_name());
                self.errors.add(span, format!("the targets `{a}` and `{b}` conflict; {REGIONS}"));
                self.errors.lost_target = true;
            }
        }
    }

    fn can_complete(&self, state: usize) -> bool {
        let mut children = self.chart.substates(state);
        match self.chart.states[state].kind {
            Kind::Parallel => children.all(|region| self.can_complete(region)),
            Kind::Plain => children.any(|child| self.chart.states[child].kind == Kind::Final),
            Kind::Final | Kind::History { .. } => true,
        }
    }

    fn completes(&mut self, state: usize, allowed: &[Lint], span: Span) {
        let name = &self.chart.states[state].name;
        let why = match self.chart.states[state].kind {
            _ if state == 0 => {
                "a top-level final state ends the chart first; use its `entry`".to_owned()
            }
            _ if self.errors.is_unread("final") || self.can_complete(state) => return,
            Kind::Parallel => format!("not every region of `{name}` has a final state; add them"),
            _ => format!("`{name}` has no final child; add one"),
        };
        self.lint(
            Lint::ImpossibleDone,
            (allowed, state),
            span,
            &format!("`on done` can never fire, because {why}"),
        );
    }

    fn history_defaults(&mut self) {
        let (chart, layout) = (self.chart, self.layout);
        for history in &layout.histories {
            let state = &chart.states[history.state];
            self.compatible(&state.default, state.span);
            let outside = state
                .default
                .states
                .iter()
                .any(|&to| to == state.parent || !chart.contains(state.parent, to));
            let onward = |&slot: &usize| {
                layout.histories[slot].default.first().and_then(|&next| layout.history(next))
            };
            let circles = std::iter::successors(layout.history(history.state), onward)
                .nth(layout.histories.len())
                .is_some();
            if outside || circles || state.default.states == [history.state] {
                let (name, parent) = (&state.name, &chart.states[state.parent].name);
                self.errors.add(
                    state.span,
                    format!("the default of `{name}` must lead to a state inside `{parent}`"),
                );
            }
        }
    }

    fn properties(&mut self) {
        let mut seen = HashSet::new();
        for property in &self.chart.properties {
            let kind = match &property.claim {
                Claim::Temporal(temporal) => temporal.keyword.to_string(),
                Claim::Reachable(_) => String::new(),
            };
            if !seen.insert(format!("{kind} {}", property.name)) {
                self.errors.add(
                    property.span,
                    format!("duplicate property {:?}; rename or remove one", property.name),
                );
            }
            if let Claim::Reachable(targets) = &property.claim
                && targets.states.iter().any(|&state| self.chart.states[state].is_history())
            {
                self.errors.add(property.span, NEVER_ACTIVE);
            }
        }
    }

    fn clock(&mut self) {
        let chart = self.chart;
        if !chart.has_clock()
            && !["after", "at", "clock"].iter().any(|word| self.errors.is_unread(word))
            && let Some(span) = chart.first_now()
        {
            let message =
                "nothing moves the clock that this reads; add a line such as `clock 1ms..=10s;`";
            self.errors.add(span, message);
        }
    }
}
