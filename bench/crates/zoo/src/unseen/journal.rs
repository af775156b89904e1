//! A durable message queue, whose bugs lie up to 200 steps deep.
//!
//! # Statechart
//!
//! `Running` takes `Append` and `Take`, and `Stop` leads to `Stopped`, from
//! which `Start` leads back. The messages survive that.

use std::collections::VecDeque;

use crate::{meter, workload::workload};

/// How many messages fill one of the system's segments.
const SEGMENT: usize = 200;
/// How many receipts the system gathers before it folds them into a checkpoint.
const RECEIPTS: usize = 100;

/// An input. Messages are any `u8`.
#[derive(Debug, Clone, PartialEq)]
pub enum Op {
    /// Adds a message.
    Append(u8),
    /// Takes the oldest message, if there is one.
    Take,
    /// Shuts the queue down.
    Stop,
    /// Starts it from what it saved.
    Start,
}

/// An observation.
#[derive(Debug, Clone, PartialEq)]
pub struct Obs {
    /// The message taken.
    pub message: Option<u8>,
    /// The number of messages waiting.
    pub backlog: usize,
}

/// A planted bug.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Bug {
    /// The backlog is reported through a signed byte.
    BacklogOverflows,
    /// The message that fills a segment is lost as the segment is sealed.
    SealDropsLastMessage,
    /// A checkpoint names the last message taken, so a restart delivers it again.
    CheckpointRedelivers,
}

/// The reference: a `VecDeque`.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Model {
    messages: VecDeque<u8>,
    running: bool,
}

impl Model {
    /// The initial state.
    pub fn new() -> Self {
        Self { messages: VecDeque::new(), running: true }
    }

    /// The precondition of `op`.
    pub fn allows(&self, op: &Op) -> bool {
        self.running != (*op == Op::Start)
    }

    /// Applies an allowed `op`.
    pub fn apply(&mut self, op: &Op) -> Obs {
        let mut message = None;
        match *op {
            Op::Append(new) => self.messages.push_back(new),
            Op::Take => message = self.messages.pop_front(),
            Op::Stop | Op::Start => self.running = !self.running,
        }
        Obs { message, backlog: self.messages.len() }
    }
}

/// The system: a log in segments, and a read position that a restart rebuilds.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Sut {
    bug: Option<Bug>,
    sealed: Vec<u8>,
    active: Vec<u8>,
    position: usize,
    checkpoint: usize,
    receipts: usize,
}

impl Sut {
    /// A fresh system with at most one bug switched on.
    pub fn new(bug: Option<Bug>) -> Self {
        meter::count_run();
        Self { bug, ..Self::default() }
    }

    /// Applies an allowed `op`.
    pub fn apply(&mut self, op: &Op) -> Obs {
        meter::count_step();
        let mut message = None;
        match *op {
            Op::Append(new) => self.append(new),
            Op::Take => message = self.take(),
            Op::Stop => {}
            Op::Start => self.position = self.checkpoint + self.receipts,
        }
        let mut backlog = self.sealed.len() + self.active.len() - self.position;
        if self.bug == Some(Bug::BacklogOverflows) {
            backlog = usize::try_from(backlog as i8).unwrap_or(0);
        }
        Obs { message, backlog }
    }

    fn append(&mut self, message: u8) {
        self.active.push(message);
        if self.active.len() == SEGMENT {
            if self.bug == Some(Bug::SealDropsLastMessage) {
                self.active.pop();
            }
            self.sealed.append(&mut self.active);
        }
    }

    fn take(&mut self) -> Option<u8> {
        let message = *self.sealed.iter().chain(&self.active).nth(self.position)?;
        self.position += 1;
        self.receipts += 1;
        if self.receipts == RECEIPTS {
            let short = usize::from(self.bug == Some(Bug::CheckpointRedelivers));
            (self.checkpoint, self.receipts) = (self.position - short, 0);
        }
        Some(message)
    }
}

fn alphabet(_: Bug) -> Vec<Op> {
    vec![Op::Append(0), Op::Take, Op::Stop, Op::Start]
}

fn shortest(bug: Bug) -> Vec<Op> {
    use Op::*;
    match bug {
        Bug::BacklogOverflows => vec![Append(0); 128],
        Bug::SealDropsLastMessage => vec![Append(0); SEGMENT],
        Bug::CheckpointRedelivers => {
            [vec![Append(0); RECEIPTS], vec![Take; RECEIPTS], vec![Stop, Start]].concat()
        }
    }
}

workload!(
    Journal,
    "journal",
    [BacklogOverflows, SealDropsLastMessage, CheckpointRedelivers],
    unproven[BacklogOverflows, SealDropsLastMessage, CheckpointRedelivers]
);
