//! What tells two models apart, besides their active states and their contexts.

use crate::generate::Schema;
use crate::machine::{Table, View};

/// What the timers are measured from.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Epoch {
    /// The chart can read the clock, so the time itself is part of the state.
    Start,
    Now,
    /// How much of the earliest timer is left is forgotten too.
    NextTimer,
}

impl Epoch {
    pub fn of(table: &Table, schema: &Schema) -> Self {
        // A child keeps its parent's time, and is part of the context.
        let absolute = schema.reading.clock || table.has_deadlines || !schema.children.is_empty();
        if absolute { Self::Start } else { Self::Now }
    }
}

/// Appends words that are equal only for machines that will treat accepted events alike. Counts that
/// only grow, of time, timers set and services started, are left out.
pub(super) fn hidden_state(view: View<'_>, epoch: Epoch, out: &mut Vec<u64>) {
    let (now, delayed) = (view.core.now, view.core.delayed.as_slice());
    out.push(view.core.done as u64 + view.core.failed as u64);
    out.extend_from_slice(view.history);
    each!(service in view.services => { out.push(service.awaits(0) as u64) });
    let base = match epoch {
        Epoch::Start => {
            let children = view.core.children_due.unwrap_or(u128::MAX);
            out.extend([now as u64, (now >> 64) as u64, children as u64, (children >> 64) as u64]);
            0
        }
        _ if view.timers.len() + delayed.len() == 0 => return,
        Epoch::Now => now,
        Epoch::NextTimer => now + view.until_next_timer().unwrap_or(0),
    };
    // The order of setting matters only among timers that are due together.
    let slots = view.timers.iter().filter(|timer| timer.armed || epoch == Epoch::Start);
    let slots = slots.filter_map(|timer| {
        Some((timer.due?, timer.order, 4 * timer.id? as u64 + timer.armed as u64))
    });
    let raised = delayed.iter().map(|raise| (raise.due, raise.order, 4 * raise.signal as u64 + 2));
    let mut timers: smallvec::SmallVec<[_; 4]> = slots.chain(raised).collect();
    timers.sort_unstable();
    for (due, _, which) in timers {
        let left = due.saturating_sub(base);
        out.extend([which, left as u64, (left >> 64) as u64]);
    }
}

/// Whether a step set a timer while an earlier one kept running, so that it matters when it came.
pub(super) fn staggers(before: View<'_>, after: View<'_>) -> bool {
    let set = before.core.timers_set;
    after.core.timers_set > set
        && (after.timers.iter().any(|timer| timer.armed && timer.order <= set)
            || after.core.delayed.iter().any(|raise| raise.order <= set))
}

/// The running timers: for each a number that it has whenever it is set, and what tells this setting
/// from the next. The children's timers count as one.
pub(super) fn running(view: View<'_>) -> impl Iterator<Item = (usize, u128)> {
    let own = view.timers.iter().filter(|timer| timer.armed);
    let own = own.filter_map(|timer| Some((2 * timer.id? + 1, timer.order.into())));
    let raised = view.core.delayed.iter().map(|raise| (2 * raise.signal + 2, raise.order.into()));
    own.chain(raised).chain(view.core.children_due.map(|due| (0, due)))
}

/// A time from its nanoseconds.
pub(super) fn duration(nanos: u128) -> std::time::Duration {
    u64::try_from(nanos).map_or(std::time::Duration::MAX, std::time::Duration::from_nanos)
}
