//! When two models are the same: nothing that is sent to them can tell them apart.

use alloc::vec::Vec;
use core::hash::{Hash, Hasher};

use super::{Chart, Storage, View};
use crate::sort::sort_by_key;

/// Something that waits for the clock.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Waiting {
    /// The timer in this slot.
    Timer(usize),
    /// This signal, raised with a delay.
    Signal(usize),
}

impl View<'_> {
    /// What has yet to fire, with its deadline, in the order that it will.
    pub(super) fn agenda(self) -> Vec<(u128, Waiting)> {
        let timers = self.timers.iter().enumerate().filter_map(|(slot, timer)| {
            Some((timer.due.filter(|_| timer.armed)?, timer.order, Waiting::Timer(slot)))
        });
        let delayed = self.core.delayed.iter().map(|d| (d.due, d.order, Waiting::Signal(d.signal)));
        let mut all: Vec<_> = timers.chain(delayed).collect();
        sort_by_key(&mut all, |&(due, order, _)| (due, order));
        all.into_iter().map(|(due, _, waiting)| (due, waiting)).collect()
    }

    fn timer_states(self) -> impl Iterator<Item = (Option<usize>, Option<u128>, bool)> {
        self.timers.iter().map(|timer| (timer.id, timer.due, timer.armed))
    }

    fn awaited(self) -> impl Iterator<Item = bool> {
        self.services.iter().map(|service| service.awaits(0))
    }

    fn same(self, other: Self) -> bool {
        self.active == other.active
            && self.history == other.history
            && self.core.now == other.core.now
            && self.core.failed == other.core.failed
            && self.core.is_reported() == other.core.is_reported()
            && self.awaited().eq(other.awaited())
            && self.timer_states().eq(other.timer_states())
            && self.agenda() == other.agenda()
    }
}

/// Whether two models are equal, their contexts aside.
pub fn same_machine<C: Chart>(a: &C, b: &C) -> bool {
    a.machine().view().same(b.machine().view())
}

/// Hashes a model, its context aside.
pub fn hash_machine<C: Chart>(model: &C, state: &mut impl Hasher) {
    let view = model.machine().view();
    view.active.iter().chain(view.history).for_each(|word| word.hash(state));
    view.core.now.hash(state);
    view.awaited().for_each(|awaited| awaited.hash(state));
    view.timer_states().for_each(|timer| timer.hash(state));
}
