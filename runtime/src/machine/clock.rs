//! Timers, and the passing of time.

use core::time::Duration;

use super::step::Stepper;
use super::storage::{Delayed, Timer};
use super::{Chart, Delay, View};

/// Where the next timer to fire is kept.
#[derive(Clone, Copy)]
enum Next {
    Slot(usize),
    Delayed(usize),
}

impl View<'_> {
    /// The earliest timer, and of those the first that was set.
    fn next_timer(self) -> Option<(u128, Next)> {
        let (mut best, mut order, mut slot) = (None, 0, 0);
        each!(timer in self.timers => {
            if let Timer { armed: true, due: Some(due), .. } = *timer
                && !matches!(best, Some((first, _)) if first < due || first == due && order < timer.order)
            {
                (best, order) = (Some((due, Next::Slot(slot))), timer.order);
            }
            slot += 1;
        });
        let mut index = 0;
        each!(delayed in self.core.delayed.as_slice() => {
            if best.is_none_or(|(first, _)| (delayed.due, delayed.order) < (first, order)) {
                (best, order) = (Some((delayed.due, Next::Delayed(index))), delayed.order);
            }
            index += 1;
        });
        best
    }

    /// Nanoseconds until the next timer fires.
    pub(crate) fn until_next_timer(self) -> Option<u128> {
        Some(self.next_deadline()?.saturating_sub(self.core.now))
    }

    /// When the next timer of the model or of a child fires.
    pub(super) fn next_deadline(self) -> Option<u128> {
        match (self.next_timer(), self.core.children_due) {
            (Some((own, _)), Some(child)) => Some(own.min(child)),
            (Some((own, _)), None) => Some(own),
            (None, child) => child,
        }
    }
}

impl<C: Chart> Stepper<'_, C> {
    /// Fires the due timers one at a time, each with the clock at its deadline.
    pub(super) fn advance(&mut self, by: Duration) {
        let end = self.machine.core.now + by.as_nanos();
        if C::BROODS > 0 {
            // The children may have been changed from outside.
            self.settle();
        }
        self.read_deadlines();
        while self.fire_next(end) {}
        self.move_clock(end);
    }

    /// Fires the earliest timer, unless it is later than `end`. In a tie, a child goes first.
    pub(super) fn fire_next(&mut self, end: u128) -> bool {
        let own = self.machine.view().next_timer();
        match (self.machine.core.children_due, own) {
            (Some(due), _) if due <= end && own.is_none_or(|(own, _)| due <= own) => {
                self.move_clock(due);
                self.fire_child(due);
                self.settle();
                self.read_deadlines();
            }
            (_, Some((due, next))) if due <= end => {
                self.move_clock(due);
                self.fire(next);
            }
            _ => return false,
        }
        true
    }

    #[inline(always)]
    fn move_clock(&mut self, to: u128) {
        if to > self.machine.core.now {
            (self.machine.core.now, self.microsteps) = (to, 0);
            if C::BROODS > 0 {
                self.tend_children(true);
            }
        }
    }

    /// A deadline that is already past does not wait for the next `Advance`.
    #[inline]
    pub(super) fn fire_past_deadlines(&mut self) {
        if !C::TABLE.has_deadlines {
            return;
        }
        self.read_deadlines();
        loop {
            let now = self.machine.core.now;
            let past = self.machine.timers.iter().enumerate().filter(|(_, timer)| {
                timer.armed && is_deadline::<C>(timer) && timer.due.is_some_and(|due| due <= now)
            });
            let Some((slot, _)) = past.min_by_key(|(_, timer)| (timer.due, timer.order)) else {
                return;
            };
            self.fire(Next::Slot(slot));
        }
    }

    fn fire(&mut self, next: Next) {
        let signal = match next {
            Next::Slot(slot) => {
                let timer = &mut self.machine.timers[slot];
                timer.armed = false;
                C::TABLE.timers[timer.id.expect("an armed slot has a timer")].signal
            }
            Next::Delayed(index) => self.machine.core.delayed.swap_remove(index).signal,
        };
        self.take_signal(Some(signal), None);
        self.settle();
        self.read_deadlines();
    }

    fn read_deadlines(&mut self) {
        if !C::TABLE.has_deadlines {
            return;
        }
        for slot in 0..self.machine.timers.len() {
            let timer = self.machine.timers[slot];
            if let Some(id) = timer.id.filter(|_| is_deadline::<C>(&timer)) {
                let due = C::delay(id, self.ctx, self.machine.scope()).map(|at| at.as_nanos());
                if due != timer.due {
                    self.arm(id, due);
                }
            }
        }
    }

    /// Starts a timer of a state that is being entered.
    pub(super) fn set(&mut self, id: usize) {
        let due = match C::TABLE.timers[id].delay {
            Delay::Fixed(delay) => Some(self.machine.core.now + delay),
            Delay::Computed => C::delay(id, self.ctx, self.machine.scope())
                .map(|delay| self.machine.core.now + delay.as_nanos()),
            // Read once the step has settled.
            Delay::Deadline => None,
        };
        self.arm(id, due);
    }

    fn arm(&mut self, id: usize, due: Option<u128>) {
        let order = self.next_order();
        self.machine.timers[C::TABLE.timers[id].slot] =
            Timer { id: Some(id), due, armed: due.is_some(), order };
    }

    pub(super) fn cancel(&mut self, id: usize) {
        self.machine.timers[C::TABLE.timers[id].slot] = Timer::OFF;
    }

    /// Sets the timers for what an action raised with a delay.
    pub(super) fn schedule_delayed(&mut self) {
        for (signal, delay) in self.out.delayed.take().into_iter().flatten() {
            let (due, order) = (self.machine.core.now + delay.as_nanos(), self.next_order());
            self.machine.core.delayed.push(Delayed { due, order, signal });
        }
    }

    fn next_order(&mut self) -> u64 {
        self.machine.core.timers_set += 1;
        self.machine.core.timers_set
    }
}

fn is_deadline<C: Chart>(timer: &Timer) -> bool {
    timer.id.is_some_and(|id| C::TABLE.timers[id].delay == Delay::Deadline)
}
