//! Works out all that is fixed about a chart's semantics: what each transition leaves and enters,
//! the numbers of its signals, and where its timers are kept.

use crate::chart::{Chart, Kind, Signal, Transition, Trigger};

pub(crate) struct Layout {
    pub initial: Vec<usize>,
    /// By transition.
    pub routes: Vec<Route>,
    /// By state: its transitions, in order of priority.
    pub leaving: Vec<Vec<usize>>,
    /// By state: its timers.
    pub timers: Vec<Vec<usize>>,
    pub histories: Vec<History>,
    /// By state: the signal of its completion, if anything waits for it.
    pub done: Vec<Option<usize>>,
    /// The signal of the first timer. The others follow.
    pub first_timer: usize,
    /// By timer.
    pub slots: Vec<usize>,
    pub slot_count: usize,
}

#[derive(Default)]
pub(crate) struct Route {
    /// It leaves the active states in this range.
    pub exits: (usize, usize),
    pub enters: Vec<usize>,
}

pub(crate) struct History {
    pub state: usize,
    pub default: Vec<usize>,
    /// For a shallow history: each child of its parent, followed by what entering that child enters.
    pub children: Vec<Vec<usize>>,
}

/// Adds what is entered below `state` on the way to `targets`. A history state stands for all that
/// it will restore.
fn descend(chart: &Chart, state: usize, targets: &[usize], out: &mut Vec<usize>) {
    let is_child = |child: &usize| *child != 0 && chart.states[*child].parent == state;
    let leading = targets.iter().filter_map(|&target| chart.lineage(target).find(is_child));
    let chosen = leading.clone().filter(|&child| chart.states[child].is_history()).min();
    if chosen.is_none() && chart.states[state].kind == Kind::Parallel {
        return chart.substates(state).for_each(|region| enter(chart, region, targets, out));
    }
    let child = chosen
        .or_else(|| leading.min())
        .or_else(|| chart.children(state).find(|&child| chart.states[child].initial))
        .or_else(|| chart.substates(state).next());
    if let Some(child) = child {
        enter(chart, child, targets, out);
    }
}

fn enter(chart: &Chart, state: usize, targets: &[usize], out: &mut Vec<usize>) {
    out.push(state);
    descend(chart, state, targets, out);
}

fn entered(chart: &Chart, state: usize, targets: &[usize]) -> Vec<usize> {
    let mut out = Vec::new();
    enter(chart, state, targets, &mut out);
    out
}

/// A transition stays inside its source if it can and is not told to re-enter. Otherwise it stays
/// inside the nearest state that strictly contains its source and its targets, which may be parallel.
fn route(chart: &Chart, transition: &Transition) -> Route {
    let (source, targets) = (transition.source, &transition.targets.states);
    if targets.is_empty() {
        return Route::default();
    }
    let holds = |outer: usize| targets.iter().all(|&target| chart.contains(outer, target));
    let domain = match !transition.reenter && holds(source) {
        true => Some(source),
        false => {
            chart.lineage(source).skip(1).find(|&outer| holds(outer) && !targets.contains(&outer))
        }
    };
    match domain {
        Some(domain) => Route {
            exits: (domain + 1, chart.states[domain].end),
            enters: entered(chart, domain, targets).split_off(1),
        },
        None => Route { exits: (0, chart.states.len()), enters: entered(chart, 0, targets) },
    }
}

fn history(chart: &Chart, state: usize) -> History {
    let def = &chart.states[state];
    let mut default = entered(chart, def.parent, &def.default.states).split_off(1);
    if default == [state] {
        // It is its parent's initial state and names no default, so the first child is.
        default = chart
            .substates(def.parent)
            .next()
            .map(|first| entered(chart, first, &[]))
            .unwrap_or_default();
    }
    let children =
        chart.substates(def.parent).filter(|_| def.kind == Kind::History { deep: false });
    History { state, default, children: children.map(|child| entered(chart, child, &[])).collect() }
}

impl Layout {
    pub fn new(chart: &Chart) -> Self {
        let by_state = vec![Vec::new(); chart.states.len()];
        let (mut leaving, mut timers) = (by_state.clone(), by_state);
        chart
            .transitions
            .iter()
            .enumerate()
            .for_each(|(index, def)| leaving[def.source].push(index));
        chart.timers.iter().enumerate().for_each(|(index, def)| timers[def.state].push(index));

        let (mut done, mut next) = (vec![None; chart.states.len()], chart.events.items.len());
        for transition in &chart.transitions {
            if let Trigger::Done(state) = transition.trigger {
                next = next.max(*done[state].get_or_insert(next) + 1);
            }
        }
        // A wildcard may hear any completion, and each one wakes an idle `always`.
        for state in (0..done.len()).filter(|_| chart.import.is_some()) {
            if chart.states[state].end > state + 1 {
                next = next.max(*done[state].get_or_insert(next) + 1);
            }
        }
        let histories = (0..chart.states.len()).filter(|&state| chart.states[state].is_history());
        let mut layout = Self {
            initial: entered(chart, 0, &[]),
            routes: chart.transitions.iter().map(|transition| route(chart, transition)).collect(),
            leaving,
            timers,
            histories: histories.map(|state| history(chart, state)).collect(),
            done,
            first_timer: next,
            slots: vec![0; chart.timers.len()],
            slot_count: 0,
        };
        layout.slot_count = layout.place_timers(chart, 0, 0);
        layout
    }

    /// Gives out slots from `next` on, and returns the first that the state's subtree leaves free.
    fn place_timers(&mut self, chart: &Chart, state: usize, mut next: usize) -> usize {
        for &timer in &self.timers[state] {
            self.slots[timer] = next;
            next += 1;
        }
        let parallel = chart.states[state].kind == Kind::Parallel;
        chart.children(state).fold(next, |used, child| {
            used.max(self.place_timers(chart, child, if parallel { used } else { next }))
        })
    }

    /// The ranges of signals, ends included, that a trigger waits for.
    pub fn signals(&self, chart: &Chart, trigger: &Trigger) -> Vec<(usize, usize)> {
        let only = |signal| (signal, signal);
        let mut signals: Vec<_> = match trigger {
            Trigger::Events(alternatives) => {
                alternatives.iter().map(|alternative| only(alternative.event)).collect()
            }
            Trigger::AnyEvent => {
                chart.declared_events().checked_sub(1).map(|last| (0, last)).into_iter().collect()
            }
            Trigger::Done(state) => self.done[*state].map(only).into_iter().collect(),
            Trigger::Timer(timer) => vec![only(self.first_timer + timer)],
            Trigger::Child { field, .. } => {
                let first = self.first_timer + chart.timers.len();
                chart.family.position(field).map(|nth| only(first + nth)).into_iter().collect()
            }
            Trigger::Eventless => Vec::new(),
            Trigger::Signals { signals, .. } => {
                let number = |signal: &Signal| match *signal {
                    Signal::Event(event) => Some(event),
                    Signal::Done(state) => self.done[state],
                    Signal::Timer(timer) => Some(self.first_timer + timer),
                };
                signals.iter().filter_map(number).map(only).collect()
            }
        };
        signals.sort_unstable();
        signals.dedup();
        if let Trigger::Signals { .. } = trigger {
            let runs = signals.chunk_by(|a, b| a.1 + 1 == b.0);
            return runs.map(|run| (run[0].0, run[run.len() - 1].1)).collect();
        }
        signals
    }

    pub fn history(&self, state: usize) -> Option<usize> {
        self.histories.binary_search_by_key(&state, |history| history.state).ok()
    }
}
