//! Takes the chosen transitions: exits, their actions, and then entries.

use alloc::borrow::Cow;
use alloc::string::String;

use super::step::Stepper;
use super::storage::{first_bit, last_bit};
use super::{Chart, HistoryDef, Mark, StateKind, Table};
use crate::sort::sort_by_key;

/// How many microsteps may pass while the clock stands still.
const MICROSTEP_LIMIT: u32 = 100_000;
/// How many microsteps before the limit are watched, to name the cycle.
const WATCHED: u32 = 500;

impl Table {
    const fn has_final(&self) -> bool {
        let mut found = false;
        each!(state in self.states => { found |= matches!(state.kind, StateKind::Final) });
        found
    }
}

impl<C: Chart> Stepper<'_, C> {
    /// `chosen` is in document order, and no two of them leave the same state. `leaf` is the state
    /// that was entered last.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn take(
        &mut self,
        chosen: &[usize],
        leaf: usize,
        event: &mut Option<Cow<'_, C::Event>>,
    ) {
        self.microsteps += 1;
        if self.microsteps > MICROSTEP_LIMIT - WATCHED {
            self.watch_cycle(chosen);
        }
        let (mut rest, mut binders) = (chosen, 0);
        while let [earlier @ .., transition] = rest {
            let def = &C::TABLE.transitions[*transition];
            if def.exits.0 < def.exits.1 {
                self.exit_range(def.exits.0, def.exits.1, leaf);
            }
            binders +=
                matches!(def.action, Some(action) if C::TABLE.actions[action].binds) as usize;
            rest = earlier;
        }
        each!(transition in chosen => {
            self.mark(Mark::Took(*transition));
            let Some(action) = C::TABLE.transitions[*transition].action else { continue };
            let mut fields = None;
            if C::TABLE.actions[action].binds {
                binders -= 1;
                let event = if binders == 0 { event.take() } else { event.clone() };
                fields = event.map(Cow::into_owned);
            }
            self.act(action, fields);
        });
        let queued = self.out.position();
        each!(transition in chosen => {
            self.enter_all(C::TABLE.transitions[*transition].enters, queued);
        });
        self.end_if_done();
        if C::BROODS > 0 {
            C::dismiss(self.ctx, self.machine.scope(), self.machine.core.done);
        }
    }

    #[cold]
    fn watch_cycle(&mut self, chosen: &[usize]) {
        let cycle = self.cycle.get_or_insert_default();
        cycle.extend(chosen);
        if self.microsteps > MICROSTEP_LIMIT {
            sort_by_key(cycle, |&transition| transition);
            cycle.dedup();
            let lines = cycle.iter().flat_map(|&t| [String::from("\n  "), C::TABLE.describe(t)]);
            panic!(
                "{} never settles: after {MICROSTEP_LIMIT} microsteps it still repeats{}",
                C::TABLE.name,
                lines.collect::<String>()
            );
        }
    }

    #[inline]
    pub(super) fn mark(&mut self, mark: Mark) {
        if let Some(marks) = &mut self.marks {
            marks.push(mark);
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn act(&mut self, action: usize, event: Option<C::Event>) {
        self.wrote |= C::TABLE.actions[action].writes;
        C::act(action, self.ctx, self.machine.scope(), event, &mut self.out);
        if let Some(_) = &self.out.delayed {
            self.schedule_delayed();
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn exit_range(&mut self, from: usize, mut end: usize, mut leaf: usize) {
        let mut slot = 0;
        each!(history in C::TABLE.histories => {
            if from <= history.parent && history.parent < end {
                self.remember(slot, history);
            }
            slot += 1;
        });
        // Without parallel states, the active ones are the leaf and its ancestors.
        unrolled!(while (let Some(state) = match C::TABLE.has_parallel {
            true => last_bit(self.machine.active, from, end),
            false if from <= leaf && leaf < end => Some(leaf),
            false => None,
        }) {
            self.exit(state);
            self.machine.active[state >> 6] &= !(1 << (state & 63));
            (end, leaf) = (state, C::TABLE.states[state].parent);
        });
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn exit(&mut self, state: usize) {
        let def = &C::TABLE.states[state];
        if let Some(action) = def.exit {
            self.act(action, None);
        }
        each!(timer in def.timers => { self.cancel(*timer) });
        each!(service in def.services => { self.machine.services[*service].running = false });
    }

    fn remember(&mut self, slot: usize, history: &HistoryDef) {
        if !self.machine.scope().is(history.parent) {
            return;
        }
        let words = self.machine.active.len();
        let memory = &mut self.machine.history[slot * words..][..words];
        memory.fill(0);
        let (mut from, end) = (history.parent + 1, C::TABLE.states[history.parent].end);
        while let Some(state) = first_bit(self.machine.active, from, end) {
            memory[state >> 6] |= 1 << (state & 63);
            from = if history.deep { state + 1 } else { C::TABLE.states[state].end };
        }
    }

    /// `queued` is where the queue stood when this microstep began to enter states.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn enter_all(&mut self, mut states: &[usize], queued: usize) {
        unrolled!(while (let [state, rest @ ..] = states) {
            states = rest;
            match C::TABLE.states[*state].kind {
                StateKind::History(slot) => self.restore(slot, queued),
                _ => self.enter(*state, queued),
            }
        });
    }

    fn restore(&mut self, slot: usize, queued: usize) {
        let history = &C::TABLE.histories[slot];
        let base = slot * self.machine.active.len() * 64;
        let (mut from, end) = (base + history.parent, base + C::TABLE.states[history.parent].end);
        if first_bit(self.machine.history, from, end).is_none() {
            return self.enter_all(history.default, queued);
        }
        while let Some(bit) = first_bit(self.machine.history, from, end) {
            from = bit + 1;
            let state = bit - base;
            match history.children.binary_search_by_key(&state, |enters| enters[0]) {
                Ok(child) => self.enter_all(history.children[child], queued),
                Err(_) => self.enter(state, queued),
            }
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn enter(&mut self, state: usize, queued: usize) {
        self.activate(state);
        self.mark(Mark::Entered(state));
        if let Some(action) = C::TABLE.states[state].entry {
            self.act(action, None);
        }
        self.begin(state, queued);
    }

    #[inline(always)]
    pub(super) fn activate(&mut self, state: usize) {
        self.machine.active[state >> 6] |= 1 << (state & 63);
        self.machine.core.leaf = state;
    }

    /// What follows a state's entry action.
    #[inline(always)]
    pub(super) fn begin(&mut self, state: usize, queued: usize) {
        let def = &C::TABLE.states[state];
        each!(timer in def.timers => { self.set(*timer) });
        each!(service in def.services => {
            let service = &mut self.machine.services[*service];
            service.starts += 1;
            service.unanswered = service.unanswered << 1 | 1;
            service.running = true;
        });
        if C::BROODS > 0 {
            C::invoke(state, self.ctx, self.machine.scope(), &mut self.out);
        }
        if let StateKind::Final = def.kind {
            self.complete(def.parent, queued);
        }
    }

    /// Completes the parent of a final state, and every parallel state that this completes in turn.
    fn complete(&mut self, mut state: usize, queued: usize) {
        while self.is_complete(state) {
            let def = &C::TABLE.states[state];
            if let Some(signal) = def.done
                && !self.out.raised_since(queued, signal)
            {
                self.out.signal(signal, None);
            }
            self.machine.core.done |= state == 0;
            if state == 0 || C::TABLE.states[def.parent].kind != StateKind::Parallel {
                return;
            }
            state = def.parent;
        }
    }

    pub(super) fn is_complete(&self, state: usize) -> bool {
        let (states, mut children) = (C::TABLE.states, C::TABLE.substates(state));
        match states[state].kind {
            StateKind::Compound => children.any(|child| {
                states[child].kind == StateKind::Final && self.machine.scope().is(child)
            }),
            StateKind::Parallel => children.all(|child| self.is_complete(child)),
            StateKind::Final | StateKind::History(_) => true,
            StateKind::Leaf => false,
        }
    }

    /// A finished chart runs its exit actions, and keeps its last configuration.
    #[inline]
    pub(super) fn end_if_done(&mut self) {
        if const { C::TABLE.has_final() } && self.machine.core.done {
            let mut end = C::TABLE.states.len();
            while let Some(state) = last_bit(self.machine.active, 0, end) {
                self.exit(state);
                end = state;
            }
            self.machine.core.delayed.clear();
        }
    }
}
