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
    /// The signal of a completion in the first field of `children`. The others follow.
    pub first_child: usize,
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
    // Of the children that lead to a target, the first history state, or else the first.
    let mut leading: Option<(bool, usize)> = None;
    for &target in targets {
        let Some(child) = chart.lineage(target).find(is_child) else { continue };
        let rank = (!chart.states[child].is_history(), child);
        leading = Some(leading.map_or(rank, |other| other.min(rank)));
    }
    let restores = matches!(leading, Some((false, _)));
    if !restores && chart.states[state].kind == Kind::Parallel {
        for region in chart.substates(state) {
            enter(chart, region, targets, out);
        }
        return;
    }
    let child = leading
        .map(|(_, child)| child)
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
        for (index, def) in chart.transitions.iter().enumerate() {
            leaving[def.source].push(index);
        }
        for (index, def) in chart.timers.iter().enumerate() {
            timers[def.state].push(index);
        }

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
            first_child: next + chart.timers.len(),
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
        let mut used = next;
        for child in chart.children(state) {
            used = used.max(self.place_timers(chart, child, if parallel { used } else { next }));
        }
        used
    }

    /// The ranges of signals, ends included, that a trigger waits for.
    pub fn signals(&self, chart: &Chart, trigger: &Trigger) -> Vec<(usize, usize)> {
        let number = |signal| match signal {
            Signal::Event(event) => Some(event),
            Signal::Done(state) => self.done[state],
            Signal::Timer(timer) => Some(self.first_timer + timer),
        };
        let mut numbers = Vec::new();
        match trigger {
            Trigger::Events(alternatives) => numbers.extend(alternatives.iter().map(|it| it.event)),
            Trigger::AnyEvent if chart.declared_events() > 0 => {
                return vec![(0, chart.declared_events() - 1)];
            }
            Trigger::AnyEvent | Trigger::Eventless => {}
            Trigger::Done(state) => numbers.extend(number(Signal::Done(*state))),
            Trigger::Timer(timer) => numbers.extend(number(Signal::Timer(*timer))),
            Trigger::Child { field, .. } => {
                numbers.extend(chart.family.position(field).map(|nth| self.first_child + nth))
            }
            Trigger::Signals { signals, .. } => {
                for &signal in signals {
                    numbers.extend(number(signal));
                }
            }
        }
        numbers.sort_unstable();
        let (joins, mut ranges) = (matches!(trigger, Trigger::Signals { .. }), Vec::new());
        for number in numbers {
            match ranges.last_mut() {
                Some((_, last)) if *last == number || joins && *last + 1 == number => {
                    *last = number
                }
                _ => ranges.push((number, number)),
            }
        }
        ranges
    }

    pub fn history(&self, state: usize) -> Option<usize> {
        self.histories.binary_search_by_key(&state, |history| history.state).ok()
    }
}
