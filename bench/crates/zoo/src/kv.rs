//! A key-value store with nested transactions and one read-only snapshot.
//!
//! # Statechart
//!
//! One state and no timers. Guards: `Begin` needs fewer than three open
//! transactions, `Commit` and `Rollback` at least one, `Snapshot` none, and
//! `ReadSnapshot` an earlier `Snapshot`.

use crate::{meter, workload::workload};

const KEYS: usize = 4;
const MAX_DEPTH: usize = 3;
/// The log length at which the system drops superseded records.
const LOG_LIMIT: usize = 12;

/// An input. Keys are `0..=3`.
#[derive(Debug, Clone, PartialEq)]
pub enum Op {
    /// Stores a value (`0..=99`) under a key.
    Set(usize, u8),
    /// Deletes a key.
    Delete(usize),
    /// Reads a key.
    Get(usize),
    /// Opens a transaction.
    Begin,
    /// Merges the innermost transaction into its parent.
    Commit,
    /// Discards the innermost transaction.
    Rollback,
    /// Replaces the snapshot with the committed contents.
    Snapshot,
    /// Reads a key from the snapshot.
    ReadSnapshot(usize),
}

/// An observation: the value read, if any.
pub type Obs = Option<u8>;

/// A planted bug.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Bug {
    /// A read treats an uncommitted delete as "not written here".
    TombstoneFallsThrough,
    /// A write equal to the committed value is skipped, even in a transaction.
    EqualWriteSkipped,
    /// Committing an inner transaction keeps its parent's older writes.
    ParentWriteWins,
    /// Compaction drops records that the snapshot still needs.
    CompactionIgnoresSnapshot,
}

type Table = [Option<u8>; KEYS];

/// The reference: whole copies of the table.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Model {
    table: Table,
    saved: Vec<Table>,
    snapshot: Option<Table>,
}

impl Model {
    /// The initial state.
    pub fn new() -> Self {
        Self { table: [None; KEYS], saved: Vec::new(), snapshot: None }
    }

    /// The precondition of `op`.
    pub fn allows(&self, op: &Op) -> bool {
        match op {
            Op::Set(..) | Op::Delete(_) | Op::Get(_) => true,
            Op::Begin => self.saved.len() < MAX_DEPTH,
            Op::Commit | Op::Rollback => !self.saved.is_empty(),
            Op::Snapshot => self.saved.is_empty(),
            Op::ReadSnapshot(_) => self.snapshot.is_some(),
        }
    }

    /// Applies an allowed `op`.
    pub fn apply(&mut self, op: &Op) -> Obs {
        match *op {
            Op::Set(key, value) => self.table[key] = Some(value),
            Op::Delete(key) => self.table[key] = None,
            Op::Get(key) => return self.table[key],
            Op::Begin => self.saved.push(self.table),
            Op::Commit => _ = self.saved.pop(),
            Op::Rollback => self.table = self.saved.pop()?,
            Op::Snapshot => self.snapshot = Some(self.table),
            Op::ReadSnapshot(key) => return self.snapshot?[key],
        }
        None
    }
}

/// The system: an append-only log under a stack of write sets.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Sut {
    bug: Option<Bug>,
    log: Vec<(usize, Option<u8>)>,
    pending: Vec<[Option<Option<u8>>; KEYS]>,
    /// How much of the log the snapshot sees.
    pinned: usize,
}

impl Sut {
    /// A fresh system with at most one bug switched on.
    pub fn new(bug: Option<Bug>) -> Self {
        meter::count_run();
        Self { bug, log: Vec::new(), pending: Vec::new(), pinned: 0 }
    }

    /// Applies an allowed `op`.
    pub fn apply(&mut self, op: &Op) -> Obs {
        meter::count_step();
        match *op {
            Op::Set(key, value) => {
                if self.bug != Some(Bug::EqualWriteSkipped)
                    || self.read(key, self.log.len()) != Some(value)
                {
                    self.write(key, Some(value));
                }
            }
            Op::Delete(key) => self.write(key, None),
            Op::Get(key) => {
                let mut writes = self.pending.iter().rev().filter_map(|set| set[key]);
                let write =
                    writes.find(|w| w.is_some() || self.bug != Some(Bug::TombstoneFallsThrough));
                return write.unwrap_or_else(|| self.read(key, self.log.len()));
            }
            Op::Begin => self.pending.push([None; KEYS]),
            Op::Commit => {
                for (key, write) in self.pending.pop()?.into_iter().enumerate() {
                    let shadowed = self.pending.last().is_some_and(|set| set[key].is_some());
                    if let Some(value) = write
                        && !(shadowed && self.bug == Some(Bug::ParentWriteWins))
                    {
                        self.write(key, value);
                    }
                }
            }
            Op::Rollback => _ = self.pending.pop(),
            Op::Snapshot => self.pinned = self.log.len(),
            Op::ReadSnapshot(key) => return self.read(key, self.pinned),
        }
        None
    }

    fn read(&self, key: usize, end: usize) -> Option<u8> {
        self.log[..end].iter().rfind(|record| record.0 == key)?.1
    }

    fn write(&mut self, key: usize, value: Option<u8>) {
        if let Some(set) = self.pending.last_mut() {
            set[key] = Some(value);
            return;
        }
        self.log.push((key, value));
        if self.log.len() == LOG_LIMIT {
            self.compact();
        }
    }

    fn compact(&mut self) {
        let (old, pinned) = (std::mem::take(&mut self.log), std::mem::take(&mut self.pinned));
        for (at, &record) in old.iter().enumerate() {
            let protected = at < pinned && self.bug != Some(Bug::CompactionIgnoresSnapshot);
            let end = if protected { pinned } else { old.len() };
            if old[at + 1..end].iter().all(|later| later.0 != record.0) {
                self.log.push(record);
                self.pinned += usize::from(at < pinned);
            }
        }
    }
}

fn alphabet(bug: Bug) -> Vec<Op> {
    use Op::*;
    let mut ops =
        vec![Set(0, 0), Delete(0), Get(0), Begin, Commit, Rollback, Snapshot, ReadSnapshot(0)];
    if bug != Bug::CompactionIgnoresSnapshot {
        ops.extend([Set(0, 1), Set(1, 0), Delete(1), Get(1), ReadSnapshot(1)]);
    }
    ops
}

#[rustfmt::skip]
fn shortest(bug: Bug) -> Vec<Op> {
    use Op::*;
    match bug {
        Bug::TombstoneFallsThrough => vec![Set(0, 0), Begin, Delete(0), Get(0)],
        Bug::EqualWriteSkipped => vec![Set(0, 0), Begin, Delete(0), Set(0, 0), Get(0)],
        Bug::ParentWriteWins => vec![Begin, Set(0, 0), Begin, Delete(0), Commit, Get(0)],
        Bug::CompactionIgnoresSnapshot => vec![
            Set(0, 0), Set(0, 0), Set(0, 0), Set(0, 0), Set(0, 0), Set(0, 0), Set(0, 0), Set(0, 0),
            Set(0, 0), Set(0, 0), Set(0, 0), Snapshot, Set(0, 0), ReadSnapshot(0),
        ],
    }
}

workload!(
    Kv,
    "kv",
    [TombstoneFallsThrough, EqualWriteSkipped, ParentWriteWins, CompactionIgnoresSnapshot],
    unproven[CompactionIgnoresSnapshot]
);
