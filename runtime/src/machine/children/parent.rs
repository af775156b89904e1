//! What a parent does for its children.

use alloc::borrow::Cow;
use alloc::vec::Vec;
use core::any::{Any, TypeId};

use super::Brood;
use crate::machine::storage::{Core, Parts};
use crate::machine::{Chart, Delay, Mark, Outbox, Scope, Step, Stepper, Storage};

/// Where a model stands with its parent.
#[derive(Clone, Copy, PartialEq)]
pub enum Link {
    /// No parent has seen it.
    Free,
    Adopted,
    /// It is done, and its parent is taking the news.
    Telling,
    Told,
}

impl Core {
    /// Whether its parent has heard that it is done.
    pub(in crate::machine) fn is_reported(&self) -> bool {
        matches!(self.link, Link::Telling | Link::Told)
    }
}

/// The way up from a child, whatever the parent's type.
pub struct Relay<'a> {
    marks: Option<&'a mut Vec<Mark>>,
    effect: &'a mut dyn FnMut(&dyn Any),
    /// Counted over the whole family, so that a child's timers cannot loop for ever.
    microsteps: u32,
}

impl Relay<'_> {
    /// Steps a child, and passes up what it did.
    fn step<K: Chart>(
        &mut self,
        child: &mut K,
        go: impl FnOnce(Stepper<'_, K>) -> Step<K>,
    ) -> Step<K> {
        let from = self.marks.as_ref().map_or(0, |marks| marks.len());
        let step = go(Stepper::new(child, self.marks.as_deref_mut()));
        if let Some(marks) = &mut self.marks {
            marks[from..].iter_mut().for_each(|mark| *mark = mark.in_child(TypeId::of::<K>()));
        }
        step.effects.iter().for_each(|effect| (self.effect)(effect));
        step
    }
}

/// A [`Brood`] without its type.
pub trait Nursery {
    /// Sets the children's clocks, and returns their next deadline. Unless time `passes` for them,
    /// their timers keep the time that they have left.
    fn keep_time(&mut self, now: u128, passes: bool, marks: Option<&mut Vec<Mark>>)
    -> Option<u128>;
    /// Fires one timer with this deadline. False if these children have none.
    fn fire(&mut self, due: u128, relay: &mut Relay<'_>) -> bool;
    /// Moves on to the next child that has ended and not said so. False if there is none.
    fn announce(&mut self) -> bool;
    /// Ends the announcement.
    fn hush(&mut self);
}

impl<B: Brood> Nursery for B {
    fn keep_time(
        &mut self,
        now: u128,
        passes: bool,
        mut marks: Option<&mut Vec<Mark>>,
    ) -> Option<u128> {
        let mut next = None;
        self.each_mut(|_, child| {
            set_clock(child, now, passes, marks.as_deref_mut());
            next = earlier(next, child.machine().view().next_deadline());
        });
        next
    }

    fn fire(&mut self, due: u128, relay: &mut Relay<'_>) -> bool {
        let is_due = |child: &B::Child| child.machine().view().next_deadline() == Some(due);
        self.with_first(is_due, |child| {
            let mut microsteps = relay.microsteps;
            relay.step(child, |mut stepper| {
                stepper.microsteps = microsteps;
                stepper.fire_next(due);
                microsteps = stepper.microsteps;
                Step { accepted: true, reply: B::Child::NO_REPLY, effects: stepper.out.effects }
            });
            relay.microsteps = microsteps;
        })
    }

    fn announce(&mut self) -> bool {
        let has_news =
            |child: &B::Child| child.is_done() && child.machine().scope().core.link != Link::Told;
        self.with_first(has_news, |child| child.split().1.parts().core.link = Link::Telling)
    }

    fn hush(&mut self) {
        self.each_mut(|_, child| {
            if let link @ Link::Telling = &mut child.split().1.parts().core.link {
                *link = Link::Told;
            }
        });
    }
}

fn earlier(a: Option<u128>, b: Option<u128>) -> Option<u128> {
    a.into_iter().chain(b).min()
}

/// [`Nursery::keep_time`] for one child.
fn set_clock<K: Chart>(child: &mut K, now: u128, passes: bool, mut marks: Option<&mut Vec<Mark>>) {
    let (ctx, machine) = child.split();
    let mut machine = machine.parts();
    if machine.core.link == Link::Free {
        machine.core.link = Link::Adopted;
        let active = machine.scope().states();
        let entered = active.map(|state| Mark::Entered(state).in_child(TypeId::of::<K>()));
        if let Some(marks) = &mut marks {
            marks.extend(entered);
        }
    }
    let then = core::mem::replace(&mut machine.core.now, now);
    if let (true, Some(marks), Some(advance)) = (passes, &mut marks, K::TABLE.advance) {
        marks.push(Mark::Raised(advance).in_child(TypeId::of::<K>()));
    }
    if !passes && then != now {
        let is_after = |id: usize| K::TABLE.timers[id].delay != Delay::Deadline;
        let timers = machine.timers.iter_mut().filter(|timer| timer.id.is_some_and(is_after));
        let delayed = machine.core.delayed.iter_mut().map(|delayed| &mut delayed.due);
        for due in timers.filter_map(|timer| timer.due.as_mut()).chain(delayed) {
            *due = (*due + now).saturating_sub(then);
        }
    }
    keep_time::<K>(ctx, &mut machine, passes, marks);
}

/// Brings all of a model's children to its time, and notes their next deadline. Time stands still
/// for the children of a model that has ended.
pub(in crate::machine) fn keep_time<C: Chart>(
    ctx: &mut C::Context,
    machine: &mut Parts<'_>,
    passes: bool,
    mut marks: Option<&mut Vec<Mark>>,
) {
    let (now, running, mut next) = (machine.core.now, !machine.core.done, None);
    for field in 0..C::BROODS {
        let due = C::nursery(ctx, field).keep_time(now, passes && running, marks.as_deref_mut());
        next = earlier(next, due);
    }
    machine.core.children_due = next.filter(|_| running);
}

impl<C: Chart> Outbox<C> {
    fn relay<R>(&mut self, microsteps: u32, go: impl FnOnce(&mut Relay<'_>) -> R) -> R {
        let effect = &mut |effect: &dyn Any| self.effects.extend(C::lift(effect));
        go(&mut Relay { marks: self.child_marks.as_mut(), effect, microsteps })
    }

    /// `spawn!`
    pub fn spawn<K: Chart>(&mut self, scope: Scope<'_>, ctx: K::Context) -> K {
        let mut child = K::assemble(ctx, Storage::EMPTY);
        let core = child.split().1.parts().core;
        (core.now, core.link) = (scope.core.now, Link::Adopted);
        self.relay(0, |relay| relay.step(&mut child, |stepper| stepper.start()));
        child
    }

    /// `send!`
    pub fn send<K: Chart>(&mut self, scope: Scope<'_>, child: &mut K, event: K::Event) -> Step<K> {
        set_clock(child, scope.core.now, false, self.child_marks.as_mut());
        self.relay(0, |relay| {
            relay.step(child, |mut stepper| {
                stepper.mark(Mark::Raised(K::signal(&event)));
                stepper.send(Cow::Owned(event), 0)
            })
        })
    }

    /// The keys of the child whose completion is being taken.
    pub fn finished(&self) -> Option<&C::Keys> {
        self.keys.as_ref()
    }
}

impl<C: Chart> Stepper<'_, C> {
    pub(in crate::machine) fn tend_children(&mut self, passes: bool) {
        keep_time::<C>(self.ctx, &mut self.machine, passes, self.out.child_marks.as_mut());
        if let (Some(marks), Some(new)) = (&mut self.marks, &mut self.out.child_marks) {
            marks.append(new);
        }
    }

    /// Takes the completion of one child. False if none has news.
    pub(in crate::machine) fn hear_child(&mut self) -> bool {
        let Some(field) = (0..C::BROODS).find(|&field| C::nursery(self.ctx, field).announce())
        else {
            return false;
        };
        self.out.keys = C::keys(self.ctx);
        self.take_signal(Some(C::FIRST_CHILD_SIGNAL + field), None);
        // An action may have moved it to another field.
        (0..C::BROODS).for_each(|field| C::nursery(self.ctx, field).hush());
        true
    }

    /// Fires the first timer of a child that has this deadline.
    pub(in crate::machine) fn fire_child(&mut self, due: u128) {
        self.microsteps = self.out.relay(self.microsteps, |relay| {
            (0..C::BROODS).any(|field| C::nursery(self.ctx, field).fire(due, relay));
            relay.microsteps
        });
    }
}
