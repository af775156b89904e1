//! A double-ended ring buffer that grows from 4 slots to 16 and shrinks back.
//!
//! # Statechart
//!
//! One state, no guards, no timers. Every op is a self-transition.

use std::collections::VecDeque;

use crate::{meter, workload::workload};

const MIN_SLOTS: usize = 4;
const MAX_SLOTS: usize = 16;

/// An input. Values are any `u8`.
#[derive(Debug, Clone, PartialEq)]
pub enum Op {
    /// Appends a value unless the buffer is full.
    PushBack(u8),
    /// Prepends a value unless the buffer is full.
    PushFront(u8),
    /// Takes the last value.
    PopBack,
    /// Takes the first value.
    PopFront,
    /// Reads the value at an index (`0..=16`).
    Get(usize),
}

/// An observation.
#[derive(Debug, Clone, PartialEq)]
pub enum Obs {
    /// Whether a push was accepted.
    Pushed(bool),
    /// The value read or taken.
    Value(Option<u8>),
}

/// A planted bug.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Bug {
    /// The bounds check lets `index == len` through, exposing a stale slot.
    ReadsPastEnd,
    /// Growing extends the storage without unwrapping its contents.
    GrowIgnoresWrap,
    /// Shrinking moves the contents to slot zero but keeps the old head.
    ShrinkKeepsHead,
    /// A push at the front does not check for a full buffer.
    FrontOverwrites,
}

/// The reference: a bounded `VecDeque`.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Model(VecDeque<u8>);

impl Model {
    /// The initial state.
    pub fn new() -> Self {
        Self(VecDeque::new())
    }

    /// The precondition of `op`.
    pub fn allows(&self, _op: &Op) -> bool {
        true
    }

    /// Applies an allowed `op`.
    pub fn apply(&mut self, op: &Op) -> Obs {
        match *op {
            Op::PushBack(_) | Op::PushFront(_) if self.0.len() == MAX_SLOTS => {
                return Obs::Pushed(false);
            }
            Op::PushBack(value) => self.0.push_back(value),
            Op::PushFront(value) => self.0.push_front(value),
            Op::PopBack => return Obs::Value(self.0.pop_back()),
            Op::PopFront => return Obs::Value(self.0.pop_front()),
            Op::Get(index) => return Obs::Value(self.0.get(index).copied()),
        }
        Obs::Pushed(true)
    }
}

/// The system: slots, a head and a length.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Sut {
    bug: Option<Bug>,
    slots: Vec<Option<u8>>,
    head: usize,
    len: usize,
}

impl Sut {
    /// A fresh system with at most one bug switched on.
    pub fn new(bug: Option<Bug>) -> Self {
        meter::count_run();
        Self { bug, slots: vec![None; MIN_SLOTS], head: 0, len: 0 }
    }

    /// Applies an allowed `op`.
    pub fn apply(&mut self, op: &Op) -> Obs {
        meter::count_step();
        match *op {
            Op::PushBack(value) => Obs::Pushed(self.push(value, false)),
            Op::PushFront(value) => Obs::Pushed(self.push(value, true)),
            Op::PopBack => Obs::Value(self.pop(false)),
            Op::PopFront => Obs::Value(self.pop(true)),
            Op::Get(index) => {
                let end = self.len + usize::from(self.bug == Some(Bug::ReadsPastEnd));
                Obs::Value(self.slots[self.slot(index)].filter(|_| index < end))
            }
        }
    }

    fn slot(&self, index: usize) -> usize {
        (self.head + index) % self.slots.len()
    }

    fn push(&mut self, value: u8, front: bool) -> bool {
        if self.len == MAX_SLOTS {
            if !(front && self.bug == Some(Bug::FrontOverwrites)) {
                return false;
            }
            self.len -= 1;
        } else if self.len == self.slots.len() {
            if self.bug != Some(Bug::GrowIgnoresWrap) {
                self.slots.rotate_left(self.head);
                self.head = 0;
            }
            self.slots.resize(self.len * 2, None);
        }
        if front {
            self.head = self.slot(self.slots.len() - 1);
        }
        let slot = self.slot(if front { 0 } else { self.len });
        self.slots[slot] = Some(value);
        self.len += 1;
        true
    }

    fn pop(&mut self, front: bool) -> Option<u8> {
        self.len = self.len.checked_sub(1)?;
        let value = self.slots[self.slot(if front { 0 } else { self.len })];
        if front {
            self.head = self.slot(1);
        }
        let size = self.slots.len();
        if size > MIN_SLOTS && self.len <= size / 4 {
            self.slots.rotate_left(self.head);
            self.slots.truncate(size / 2);
            self.head = if self.bug == Some(Bug::ShrinkKeepsHead) { self.slot(0) } else { 0 };
        }
        value
    }
}

fn alphabet(bug: Bug) -> Vec<Op> {
    use Op::*;
    let values = if bug == Bug::FrontOverwrites { 1 } else { 2 };
    let pushes = (0..values).flat_map(|v| [PushBack(v), PushFront(v)]);
    pushes.chain([PopBack, PopFront]).chain((0..5).map(Get)).collect()
}

#[rustfmt::skip]
fn shortest(bug: Bug) -> Vec<Op> {
    use Op::*;
    match bug {
        Bug::ReadsPastEnd => vec![PushBack(0), PopBack, Get(0)],
        Bug::GrowIgnoresWrap => vec![
            PushBack(0), PushBack(0), PushBack(0), PushFront(0), PushBack(0), Get(1),
        ],
        Bug::ShrinkKeepsHead => vec![
            PushBack(0), PushBack(0), PushBack(0), PushBack(0), PushBack(0), PopBack, PopFront,
            PopFront, PopBack,
        ],
        Bug::FrontOverwrites => vec![
            PushBack(0), PushBack(0), PushBack(0), PushBack(0), PushBack(0), PushBack(0),
            PushBack(0), PushBack(0), PushBack(0), PushBack(0), PushBack(0), PushBack(0),
            PushBack(0), PushBack(0), PushBack(0), PushBack(0), PushFront(0),
        ],
    }
}

workload!(
    Ring,
    "ring",
    [ReadsPastEnd, GrowIgnoresWrap, ShrinkKeepsHead, FrontOverwrites],
    unproven[FrontOverwrites]
);
