//! What a model holds besides its context. Times are nanoseconds since the start.

use alloc::vec::Vec;
use core::time::Duration;

use super::Table;
use super::children::Link;

/// The active states, history, timers and services of one model, sized for its chart.
#[derive(Clone)]
pub struct Machine<
    const WORDS: usize,
    const HISTORY: usize,
    const TIMERS: usize,
    const SERVICES: usize,
> {
    core: Core,
    active: [u64; WORDS],
    history: [u64; HISTORY],
    timers: [Timer; TIMERS],
    services: [Service; SERVICES],
}

#[derive(Clone)]
pub struct Core {
    pub(crate) now: u128,
    /// How many timers have been set, which breaks ties between them.
    pub(crate) timers_set: u64,
    /// The state entered last. Without parallel states it is the one active leaf.
    pub(crate) leaf: usize,
    pub(crate) done: bool,
    /// Whether it is done because nothing took a rejection.
    pub(crate) failed: bool,
    /// Signals raised with a delay. No state owns them, so nothing cancels them.
    pub(crate) delayed: Vec<Delayed>,
    pub(crate) link: Link,
    /// The next deadline among its children, as of the end of the last step.
    pub(crate) children_due: Option<u128>,
}

#[derive(Clone, Copy)]
pub(crate) struct Delayed {
    pub due: u128,
    pub order: u64,
    pub signal: usize,
}

#[derive(Clone, Copy)]
pub(crate) struct Timer {
    /// Which of the chart's timers holds this slot, while its state is active.
    pub id: Option<usize>,
    /// Kept after it fires, so that an unchanged deadline does not fire again.
    pub due: Option<u128>,
    pub armed: bool,
    pub order: u64,
}

impl Timer {
    pub const OFF: Self = Self { id: None, due: None, armed: false, order: 0 };
}

#[derive(Clone, Copy)]
pub(crate) struct Service {
    pub starts: usize,
    /// Bit `n`: the start `n` before the latest has had no outcome.
    pub unanswered: u64,
    /// Whether the state that made the latest start is still active.
    pub running: bool,
}

impl Service {
    /// Whether the chart still waits for the start that came `age` before the latest.
    pub fn awaits(&self, age: u32) -> bool {
        age == 0 && self.running && self.unanswered & 1 == 1
    }

    /// The number of that start, counting from 0.
    #[cfg(feature = "serde")]
    pub fn start_of(&self, age: u32) -> usize {
        self.starts - 1 - age as usize
    }

    /// The reverse, if there has been such a start.
    #[cfg(feature = "serde")]
    pub fn age_of(&self, start: usize) -> Option<u32> {
        self.starts.checked_sub(start)?.checked_sub(1)?.try_into().ok()
    }

    /// Bit `n`: the start `n` before the latest was cancelled and has had no outcome.
    #[cfg(feature = "testing")]
    pub fn late(&self) -> u64 {
        self.unanswered & !u64::from(self.awaits(0))
    }
}

/// A [`Machine`] of any size.
pub trait Storage: Clone + Send + Sync + 'static {
    /// Before the start: nothing is active.
    const EMPTY: Self;
    fn scope(&self) -> Scope<'_>;
    fn view(&self) -> View<'_>;
    fn parts(&mut self) -> Parts<'_>;
}

impl<const W: usize, const H: usize, const T: usize, const S: usize> Storage
    for Machine<W, H, T, S>
{
    const EMPTY: Self = Self {
        core: Core {
            now: 0,
            timers_set: 0,
            leaf: 0,
            done: false,
            failed: false,
            delayed: Vec::new(),
            link: Link::Free,
            children_due: None,
        },
        active: [0; W],
        history: [0; H],
        timers: [Timer::OFF; T],
        services: [Service { starts: 0, unanswered: 0, running: false }; S],
    };

    #[inline]
    fn scope(&self) -> Scope<'_> {
        Scope { active: &self.active, core: &self.core }
    }

    #[inline]
    fn view(&self) -> View<'_> {
        let Self { core, active, history, timers, services } = self;
        View { core, active, history, timers, services }
    }

    #[inline]
    fn parts(&mut self) -> Parts<'_> {
        let Self { core, active, history, timers, services } = self;
        Parts { core, active, history, timers, services }
    }
}

/// What `is!` and `now!` read.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub(crate) active: &'a [u64],
    pub(crate) core: &'a Core,
}

impl Scope<'_> {
    #[inline]
    pub fn is(self, state: usize) -> bool {
        self.active[state >> 6] >> (state & 63) & 1 == 1
    }

    pub fn now(self) -> Duration {
        const SECOND: u128 = 1_000_000_000;
        let seconds = u64::try_from(self.core.now / SECOND).unwrap_or(u64::MAX);
        Duration::new(seconds, (self.core.now % SECOND) as u32)
    }

    /// The active states, in document order.
    pub(crate) fn states(self) -> impl Iterator<Item = usize> + Clone {
        let from = move |state| first_bit(self.active, state, 64 * self.active.len());
        core::iter::successors(from(0), move |state| from(state + 1))
    }

    /// Those with no children, but for the root.
    pub(crate) fn leaves(self, table: &'static Table) -> impl Iterator<Item = usize> {
        self.states().filter(|&state| state > 0 && table.states[state].kind.is_leaf())
    }
}

/// A machine, to read.
#[derive(Clone, Copy)]
#[cfg_attr(not(feature = "testing"), allow(dead_code))]
pub struct View<'a> {
    pub(crate) core: &'a Core,
    pub(crate) active: &'a [u64],
    pub(crate) history: &'a [u64],
    pub(crate) timers: &'a [Timer],
    pub(crate) services: &'a [Service],
}

impl<'a> View<'a> {
    #[inline]
    pub(crate) fn scope(self) -> Scope<'a> {
        Scope { active: self.active, core: self.core }
    }
}

/// A machine, to change.
pub struct Parts<'a> {
    pub(crate) core: &'a mut Core,
    pub(crate) active: &'a mut [u64],
    pub(crate) history: &'a mut [u64],
    pub(crate) timers: &'a mut [Timer],
    pub(crate) services: &'a mut [Service],
}

impl Parts<'_> {
    #[inline]
    pub(crate) fn scope(&self) -> Scope<'_> {
        Scope { active: self.active, core: self.core }
    }

    #[inline]
    pub(crate) fn view(&self) -> View<'_> {
        let Self { core, active, history, timers, services } = self;
        View { core, active, history, timers, services }
    }
}

/// The first set bit in `from..end`.
#[inline]
pub(crate) fn first_bit(bits: &[u64], mut from: usize, end: usize) -> Option<usize> {
    while from < end {
        let word = bits[from >> 6] >> (from & 63);
        if word != 0 {
            let bit = from + word.trailing_zeros() as usize;
            return if bit < end { Some(bit) } else { None };
        }
        from = (from | 63) + 1;
    }
    None
}

/// The last set bit in `from..end`.
#[inline]
pub(crate) fn last_bit(bits: &[u64], from: usize, mut end: usize) -> Option<usize> {
    while from < end {
        let top = end - 1;
        let word = bits[top >> 6] << (63 - (top & 63));
        if word != 0 {
            let bit = top - word.leading_zeros() as usize;
            return if bit >= from { Some(bit) } else { None };
        }
        end = top & !63;
    }
    None
}
