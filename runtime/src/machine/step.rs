//! Runs one event to completion.

use alloc::borrow::Cow;
use alloc::string::String;
use alloc::vec::Vec;

use super::select::{Chosen, Selector};
use super::storage::{Parts, Timer, first_bit, last_bit};
use super::{Chart, HistoryDef, Import, Mark, Outbox, StateKind, Step, Storage, Table};

/// How many microsteps may pass while the clock stands still.
const MICROSTEP_LIMIT: u32 = 100_000;
/// How many microsteps before the limit are watched, to name the cycle.
const WATCHED: u32 = 500;

pub(crate) struct Stepper<'a, C: Chart> {
    pub(super) ctx: &'a mut C::Context,
    pub(super) machine: Parts<'a>,
    pub(super) out: Outbox<C>,
    pub(super) marks: Option<&'a mut Vec<Mark>>,
    pub(super) microsteps: u32,
    /// Whether an action may have changed the context since this was last cleared.
    wrote: bool,
    cycle: Option<Vec<usize>>,
}

impl Table {
    const fn has_final(&self) -> bool {
        let mut found = false;
        each!(state in self.states => { found |= matches!(state.kind, StateKind::Final) });
        found
    }
}

impl<'a, C: Chart> Stepper<'a, C> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn new(model: &'a mut C, marks: Option<&'a mut Vec<Mark>>) -> Self {
        let (ctx, machine) = model.split();
        let (machine, mut out) = (machine.parts(), Outbox::EMPTY);
        if C::BROODS > 0 && marks.is_some() {
            out.child_marks = Some(Vec::new());
        }
        Self { ctx, machine, out, marks, microsteps: 0, wrote: false, cycle: None }
    }

    pub fn start(mut self) -> Step<C> {
        self.enter_all(C::TABLE.initial, 0);
        self.end_if_done();
        C::dismiss(self.ctx, self.machine.scope(), self.machine.core.done);
        self.settle();
        self.fire_past_deadlines();
        Step { accepted: true, reply: C::NO_REPLY, effects: self.out.effects }
    }

    /// An outcome answers the start of its service that came `age` before the latest.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn send(mut self, event: Cow<'_, C::Event>, age: u32) -> Step<C> {
        let signal = C::signal(&event);
        if matches!(C::TABLE.advance, Some(advance) if advance == signal) {
            self.advance(C::elapsed(&event));
            return Step { accepted: true, reply: C::NO_REPLY, effects: self.out.effects };
        }
        let mut event = Some(event);
        let accepted = self.answer(signal, age)
            && !self.machine.core.done
            && (self.react_first(signal, &mut event) || self.fail(signal));
        // Setting a stub guard is no event to XState, so nothing follows from it.
        if matches!(C::TABLE.import, Some(Import { set_guard: Some(set), .. }) if *set == signal) {
            return Step { accepted, reply: C::NO_REPLY, effects: self.out.effects };
        }
        // Taken before settling, so that a raised event's reply is not mistaken for this one's.
        let reply = match (self.out.reply.take(), &event) {
            (Some(reply), _) => Some(reply),
            (None, Some(event)) => C::refusal(event, self.ctx, self.machine.scope()),
            (None, None) => None,
        };
        self.settle();
        self.fire_past_deadlines();
        let reply = if let Some(reply) = reply { reply } else { C::NO_REPLY };
        Step { accepted, reply, effects: self.out.effects }
    }

    /// Takes an event that the chart does not name.
    pub fn send_unknown(mut self) -> Step<C> {
        self.settle();
        Step { accepted: false, reply: C::NO_REPLY, effects: self.out.effects }
    }

    /// Ends the chart, with no exit actions, if the signal that nothing took is a rejection.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn fail(&mut self, signal: usize) -> bool {
        if !C::TABLE.is_rejection(signal) {
            return false;
        }
        (self.machine.core.done, self.machine.core.failed) = (true, true);
        self.machine.core.delayed.clear();
        self.machine.timers.fill(Timer::OFF);
        self.machine.services.iter_mut().for_each(|service| service.running = false);
        true
    }

    /// Records an outcome. False if it comes too late, or answers nothing.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn answer(&mut self, signal: usize, age: u32) -> bool {
        let Some(service) = C::TABLE.events[signal].service else { return true };
        let service = &mut self.machine.services[service];
        let awaited = service.awaits(age);
        service.unanswered &= !(1 << age);
        awaited
    }

    /// Takes eventless transitions, raised events and the completions of children until there are none.
    #[inline(always)]
    pub(super) fn settle(&mut self) {
        if C::TABLE.has_eventless || C::BROODS > 0 || matches!(self.out.queue, Some(_)) {
            self.run_to_completion();
        }
    }

    fn run_to_completion(&mut self) {
        let mut look = C::TABLE.has_eventless;
        while !self.machine.core.done {
            if look && let Some(changed) = self.take_eventless() {
                // One that changed nothing would be taken for ever, so it waits for another event.
                look = changed;
                continue;
            }
            if let Some((signal, event)) = self.out.pop() {
                self.mark(Mark::Raised(signal));
                self.take_signal(Some(signal), event);
            } else if C::BROODS == 0 || !self.hear_child() {
                break;
            }
            look = C::TABLE.has_eventless;
        }
        if C::BROODS > 0 {
            self.tend_children(false);
        }
    }

    /// Whether the eventless transitions changed anything, if any were enabled.
    fn take_eventless(&mut self) -> Option<bool> {
        let mut before = smallvec::SmallVec::<[u64; 16]>::new();
        before.extend_from_slice(self.machine.active);
        self.wrote = false;
        self.take_signal(None, None).then(|| self.wrote || *before != *self.machine.active)
    }

    /// The microstep of the event that was sent.
    #[inline(always)]
    fn react_first(&mut self, signal: usize, event: &mut Option<Cow<'_, C::Event>>) -> bool {
        #[cfg(not(debug_assertions))]
        if const { C::TABLE.is_small() } {
            return self.react_specialised(signal, event);
        }
        self.react(Some(signal), event)
    }

    /// Any later microstep.
    #[cfg_attr(debug_assertions, inline(always))]
    pub(super) fn take_signal(&mut self, signal: Option<usize>, event: Option<C::Event>) -> bool {
        self.react(
            signal,
            &mut if let Some(event) = event { Some(Cow::Owned(event)) } else { None },
        )
    }

    /// One microstep. False if no transition takes the signal.
    #[inline]
    fn react(&mut self, signal: Option<usize>, event: &mut Option<Cow<'_, C::Event>>) -> bool {
        let leaf = self.machine.core.leaf;
        let mut selector = self.selector(signal, event);
        if C::TABLE.has_parallel {
            let mut chosen = Chosen::new();
            selector.across_regions(&mut chosen);
            let chosen @ [_, ..] = &*chosen else { return false };
            self.take(chosen, leaf, event);
        } else {
            let Some(transition) = selector.upwards(leaf) else { return false };
            self.take(&[transition], leaf, event);
        }
        true
    }

    #[inline(always)]
    pub(super) fn selector<'s>(
        &'s mut self,
        signal: Option<usize>,
        event: &'s Option<Cow<'_, C::Event>>,
    ) -> Selector<'s, C> {
        Selector {
            ctx: self.ctx,
            scope: self.machine.scope(),
            signal,
            event: if let Some(event) = event { Some(event) } else { None },
            marks: if let Some(marks) = &mut self.marks { Some(marks) } else { None },
        }
    }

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
            cycle.sort_unstable();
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
    fn enter_all(&mut self, mut states: &[usize], queued: usize) {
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
    fn end_if_done(&mut self) {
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
