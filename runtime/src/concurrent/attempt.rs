//! One execution of a run's calls on a new system, and its record.

use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};

use crate::fault::Lane;
use crate::lock::lock;

struct Slot<E, R> {
    event: Mutex<Option<E>>,
    /// The clock starts at 1, so 0 is a call that was never made.
    called: AtomicU64,
    returned: Mutex<Option<(u64, R)>>,
}

/// Calls are numbered in the order of `before`, `branches` and `after`.
pub(crate) struct Attempt<E, R> {
    pub before: Range<usize>,
    /// None is empty.
    pub branches: Vec<Range<usize>>,
    pub after: Range<usize>,
    /// For whatever choices the driver makes.
    pub seed: u64,
    /// Whether too few attempts have had calls overlap of late, as on a busy machine.
    pub starved: bool,
    slots: Vec<Slot<E, R>>,
    clock: AtomicU64,
}

/// When a call was made, and when it returned with what.
pub(crate) type Record<R> = (Option<u64>, Option<(u64, R)>);

impl<E: Clone, R> Attempt<E, R> {
    /// `calls` are sorted by lane.
    pub(super) fn new(calls: &[(Lane, E)], seed: u64, starved: bool) -> Self {
        let (mut before, mut branches, mut after, mut at) = (0..0, Vec::new(), 0..0, 0);
        for lane in calls.chunk_by(|a, b| a.0 == b.0) {
            let range = at..at + lane.len();
            at = range.end;
            match lane[0].0 {
                Lane::Before => before = range,
                Lane::Branch(_) => branches.push(range),
                Lane::After => after = range,
            }
        }
        let slots = calls.iter().map(|(_, event)| Slot {
            event: Mutex::new(Some(event.clone())),
            called: AtomicU64::new(0),
            returned: Mutex::new(None),
        });
        Self {
            before,
            branches,
            after,
            seed,
            starved,
            slots: slots.collect(),
            clock: AtomicU64::new(1),
        }
    }

    pub(super) fn event(&self, call: usize) -> E {
        lock(&self.slots[call].event).take().expect("each call is made once")
    }

    pub(super) fn calling(&self, call: usize) {
        self.slots[call].called.store(self.clock.fetch_add(1, SeqCst), SeqCst);
    }

    pub(super) fn returned(&self, call: usize, reply: R) {
        let now = self.clock.fetch_add(1, SeqCst);
        *lock(&self.slots[call].returned) = Some((now, reply));
    }

    /// Makes these calls one after the other.
    pub(super) fn make(&self, calls: &Range<usize>, apply: impl Fn(E) -> R) {
        for call in calls.clone() {
            let event = self.event(call);
            self.calling(call);
            self.returned(call, apply(event));
        }
    }

    pub(super) fn records(&self) -> Vec<Record<R>> {
        let record = |slot: &Slot<E, R>| {
            (Some(slot.called.load(SeqCst)).filter(|&time| time > 0), lock(&slot.returned).take())
        };
        self.slots.iter().map(record).collect()
    }
}
