//! A least-recently-used cache that starts with room for four entries.
//!
//! # Statechart
//!
//! One state, no guards, no timers. Every op is a self-transition.

use crate::{meter, workload::workload};

/// The clock value at which the system renumbers its recency stamps.
const STAMP_LIMIT: u8 = 16;

/// An input. Keys are `0..=7`.
#[derive(Debug, Clone, PartialEq)]
pub enum Op {
    /// Stores a value (`0..=999`) under a key and makes it the most recent.
    Put(u8, u16),
    /// Reads a key and makes it the most recent.
    Get(u8),
    /// Removes a key.
    Remove(u8),
    /// Sets the capacity (`1..=6`).
    Resize(usize),
}

/// An observation.
#[derive(Debug, Clone, PartialEq)]
pub struct Obs {
    /// The value the key had before the op.
    pub value: Option<u16>,
    /// The keys evicted, oldest first.
    pub evicted: Vec<u8>,
    /// The number of entries.
    pub len: usize,
}

/// A planted bug.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Bug {
    /// Removing an absent key still lowers the cached length.
    MissLowersLen,
    /// Eviction uses `if` where it needs `while`.
    EvictsOnlyOne,
    /// Putting the value a key already has skips the recency update.
    SameValueSkipsTouch,
    /// Stamps are renumbered in storage order, not by age.
    RenumberLosesOrder,
}

/// The reference: a list, oldest first.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Model {
    entries: Vec<(u8, u16)>,
    capacity: usize,
}

impl Model {
    /// The initial state.
    pub fn new() -> Self {
        Self { entries: Vec::new(), capacity: 4 }
    }

    /// The precondition of `op`.
    pub fn allows(&self, _op: &Op) -> bool {
        true
    }

    /// Applies an allowed `op`.
    pub fn apply(&mut self, op: &Op) -> Obs {
        let value = match *op {
            Op::Put(key, _) | Op::Get(key) | Op::Remove(key) => {
                let at = self.entries.iter().position(|entry| entry.0 == key);
                at.map(|at| self.entries.remove(at).1)
            }
            Op::Resize(_) => None,
        };
        match *op {
            Op::Put(key, new) => self.entries.push((key, new)),
            Op::Get(key) => self.entries.extend(value.map(|value| (key, value))),
            Op::Remove(_) => {}
            Op::Resize(capacity) => self.capacity = capacity,
        }
        let excess = self.entries.len().saturating_sub(self.capacity);
        let evicted = self.entries.drain(..excess).map(|entry| entry.0).collect();
        Obs { value, evicted, len: self.entries.len() }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
struct Entry {
    value: u16,
    stamp: u8,
}

/// The system: a table of entries with small recency stamps.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Sut {
    bug: Option<Bug>,
    table: [Option<Entry>; 8],
    len: usize,
    capacity: usize,
    clock: u8,
}

impl Sut {
    /// A fresh system with at most one bug switched on.
    pub fn new(bug: Option<Bug>) -> Self {
        meter::count_run();
        Self { bug, table: [None; 8], len: 0, capacity: 4, clock: 0 }
    }

    /// Applies an allowed `op`.
    pub fn apply(&mut self, op: &Op) -> Obs {
        meter::count_step();
        let mut value = None;
        match *op {
            Op::Put(key, new) => {
                value = self.table[usize::from(key)].map(|entry| entry.value);
                self.len += usize::from(value.is_none());
                if value != Some(new) || self.bug != Some(Bug::SameValueSkipsTouch) {
                    self.store(key, new);
                }
            }
            Op::Get(key) => {
                value = self.table[usize::from(key)].map(|entry| entry.value);
                if let Some(value) = value {
                    self.store(key, value);
                }
            }
            Op::Remove(key) => {
                value = self.table[usize::from(key)].take().map(|entry| entry.value);
                if value.is_some() || self.bug == Some(Bug::MissLowersLen) {
                    self.len = self.len.saturating_sub(1);
                }
            }
            Op::Resize(capacity) => self.capacity = capacity,
        }
        let evicted = self.evict();
        Obs { value, evicted, len: self.len }
    }

    fn store(&mut self, key: u8, value: u16) {
        self.table[usize::from(key)] = Some(Entry { value, stamp: self.clock });
        self.clock += 1;
        if self.clock == STAMP_LIMIT {
            let mut entries: Vec<_> = self.table.iter_mut().flatten().collect();
            if self.bug != Some(Bug::RenumberLosesOrder) {
                entries.sort_by_key(|entry| entry.stamp);
            }
            self.clock = 0;
            for entry in entries {
                entry.stamp = self.clock;
                self.clock += 1;
            }
        }
    }

    fn evict(&mut self) -> Vec<u8> {
        let mut evicted = Vec::new();
        while self.len > self.capacity {
            let stamps = self.table.iter().zip(0..).filter_map(|(e, key)| Some(((*e)?.stamp, key)));
            let Some((_, key)) = stamps.min() else { break };
            self.table[usize::from(key)] = None;
            self.len -= 1;
            evicted.push(key);
            if self.bug == Some(Bug::EvictsOnlyOne) {
                break;
            }
        }
        evicted
    }
}

fn alphabet(_: Bug) -> Vec<Op> {
    use Op::*;
    (0..3)
        .flat_map(|k| [Put(k, 0), Put(k, 1), Get(k), Remove(k), Resize(usize::from(k) + 1)])
        .collect()
}

#[rustfmt::skip]
fn shortest(bug: Bug) -> Vec<Op> {
    use Op::*;
    match bug {
        Bug::MissLowersLen => vec![Put(0, 0), Remove(1)],
        Bug::EvictsOnlyOne => vec![Put(0, 0), Put(1, 0), Put(2, 0), Resize(1)],
        Bug::SameValueSkipsTouch => vec![Put(0, 0), Put(1, 0), Put(0, 0), Resize(1)],
        Bug::RenumberLosesOrder => vec![
            Put(1, 0), Get(1), Get(1), Get(1), Get(1), Get(1), Get(1), Get(1), Get(1), Get(1),
            Get(1), Get(1), Put(2, 0), Put(3, 0), Put(4, 0), Put(0, 0),
        ],
    }
}

workload!(
    Lru,
    "lru",
    [MissLowersLen, EvictsOnlyOne, SameValueSkipsTouch, RenumberLosesOrder],
    unproven[RenumberLosesOrder]
);
