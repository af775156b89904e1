//! Runs one event to completion.

use alloc::borrow::Cow;
use alloc::vec::Vec;

use super::select::{Chosen, Selector};
use super::storage::{Parts, Timer};
use super::{Chart, Import, Mark, Outbox, Step, Storage};

pub(crate) struct Stepper<'a, C: Chart> {
    pub(super) ctx: &'a mut C::Context,
    pub(super) machine: Parts<'a>,
    pub(super) out: Outbox<C>,
    pub(super) marks: Option<&'a mut Vec<Mark>>,
    pub(super) microsteps: u32,
    /// Whether an action may have changed the context since this was last cleared.
    pub(super) wrote: bool,
    pub(super) cycle: Option<Vec<usize>>,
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
}
