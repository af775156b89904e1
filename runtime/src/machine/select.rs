//! Chooses the transitions of one microstep.

use alloc::vec::Vec;

use smallvec::SmallVec;

use super::storage::first_bit;
use super::{Chart, Mark, Scope, StateKind, Storage};

/// Transitions that are taken together: at most one for each active leaf.
pub(super) type Chosen = SmallVec<[usize; 32]>;

pub(super) struct Selector<'a, C: Chart> {
    pub ctx: &'a C::Context,
    pub scope: Scope<'a>,
    /// `None` selects the eventless transitions.
    pub signal: Option<usize>,
    pub event: Option<&'a C::Event>,
    pub marks: Option<&'a mut Vec<Mark>>,
}

/// Whether the model would accept `event`. An outcome answers the start `age` before the latest.
pub(crate) fn accepts<C: Chart>(model: &C, event: &C::Event, age: u32) -> bool {
    let (view, signal) = (model.machine().view(), C::signal(event));
    if matches!(C::TABLE.advance, Some(advance) if advance == signal) {
        return true;
    }
    let service = C::TABLE.events[signal].service;
    if view.core.done || matches!(service, Some(service) if !view.services[service].awaits(age)) {
        return false;
    }
    if C::TABLE.is_rejection(signal) {
        return true;
    }
    let mut selector = Selector::<C> {
        ctx: model.context(),
        scope: view.scope(),
        signal: Some(signal),
        event: Some(event),
        marks: None,
    };
    if !C::TABLE.has_parallel {
        return selector.upwards(view.core.leaf).is_some();
    }
    selector.below(0, &mut Chosen::new())
}

impl<C: Chart> Selector<'_, C> {
    /// The first enabled transition from `state` or, failing that, from its nearest ancestor.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn upwards(&mut self, mut state: usize) -> Option<usize> {
        let mut more = true;
        unrolled!(while (more) {
            if let Some(transition) = self.own(state) {
                return Some(transition);
            }
            (more, state) = (state != 0, C::TABLE.states[state].parent);
        });
        None
    }

    /// The transitions to take in a chart with parallel states.
    pub fn across_regions(&mut self, chosen: &mut Chosen) {
        if self.signal.is_some() {
            self.below(0, chosen);
        } else {
            // Each leaf looks upwards by itself, so one region does not hide an ancestor's
            // eventless transition from another.
            let mut from = 0;
            while let Some(state) = first_bit(self.scope.active, from, C::TABLE.states.len()) {
                from = state + 1;
                if C::TABLE.states[state].end == from
                    && let Some(transition) = self.upwards(state)
                    && !chosen.contains(&transition)
                {
                    chosen.push(transition);
                }
            }
        }
        if chosen.len() > 1 {
            drop_conflicts::<C>(chosen);
        }
    }

    /// Asks the active children of `state`, and `state` itself only if none of them answers.
    fn below(&mut self, state: usize, chosen: &mut Chosen) -> bool {
        let def = &C::TABLE.states[state];
        let (mut found, mut from) = (false, state + 1);
        while let Some(child) = first_bit(self.scope.active, from, def.end) {
            found |= self.below(child, chosen);
            if !matches!(def.kind, StateKind::Parallel) {
                break;
            }
            from = C::TABLE.states[child].end;
        }
        if !found && let Some(transition) = self.own(state) {
            chosen.push(transition);
            return true;
        }
        found
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn own(&mut self, state: usize) -> Option<usize> {
        let def = &C::TABLE.states[state];
        match self.signal {
            Some(signal) => each!(handler in def.handlers => {
                if handler.first <= signal && signal <= handler.last && self.enabled(handler.transition) {
                    return Some(handler.transition);
                }
            }),
            None => each!(transition in def.eventless => {
                if self.enabled(*transition) {
                    return Some(*transition);
                }
            }),
        }
        None
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn enabled(&mut self, transition: usize) -> bool {
        if !C::TABLE.transitions[transition].conditional {
            return true;
        }
        let Some(holds) = C::guard(transition, self.ctx, self.scope, self.event) else {
            return false;
        };
        if !holds && let Some(marks) = &mut self.marks {
            marks.push(Mark::Blocked(transition));
        }
        holds
    }
}

/// Of two transitions that would leave the same state, keeps the one from the deeper source, or
/// else the earlier.
fn drop_conflicts<C: Chart>(chosen: &mut Chosen) {
    let def = |transition: usize| &C::TABLE.transitions[transition];
    let conflict = |a: usize, b: usize| {
        let (a, b) = (def(a).exits, def(b).exits);
        a.0.max(b.0) < a.1.min(b.1)
    };
    let deeper = |a: usize, b: usize| {
        let (a, b) = (def(a).source, def(b).source);
        b < a && a < C::TABLE.states[b].end
    };
    for new in core::mem::take(chosen) {
        if chosen.iter().all(|&old| !conflict(new, old) || deeper(new, old)) {
            chosen.retain(|old| !conflict(new, *old));
            chosen.push(new);
        }
    }
}
