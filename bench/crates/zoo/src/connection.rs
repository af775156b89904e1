//! The client end of a TCP-like, stop-and-wait connection.
//!
//! # Statechart
//!
//! Every state but `Closed` is inside `Live`, which goes to `Closed` on `Reset`.
//!
//! | From | Event | To | Sends |
//! |---|---|---|---|
//! | `Closed` | `Connect` | `SynSent` | 1 |
//! | `SynSent` | `Ack` | `Open.Idle` | 1 |
//! | `Open.Idle` | `Send` | `Open.Sending` | 1 per 1460 bytes |
//! | `Open.Sending` | `Ack` | `Open.Idle` | |
//! | `Open.Idle` | `Close` | `FinWait` | 1 |
//! | `Open.Sending` | `Close` | `Draining` | |
//! | `Draining` | `Ack` | `FinWait` | 1 |
//! | `FinWait` | `Ack` | `TimeWait` | |
//! | `Open.Idle` | `Fin` | `CloseWait` | 1 |
//! | `CloseWait` | `Close` | `LastAck` | 1 |
//! | `LastAck` | `Ack` | `Closed` | |
//! | `TimeWait` | after 4 s | `Closed` | |
//!
//! States that await an `Ack` resend one segment after 1 s and again 2 s
//! later, and give up to `Closed` 4 s after that. `Draining` keeps the timer
//! of `Open.Sending`.

use crate::{meter, workload::workload};

const SEGMENT: u32 = 1_460;
const RESEND_MS: u32 = 1_000;
const MAX_RESENDS: u32 = 2;
const LINGER_MS: u32 = 4_000;
/// Sequence numbers are three bits wide.
const SEQUENCES: u8 = 8;

/// An input.
#[derive(Debug, Clone, PartialEq)]
pub enum Op {
    /// The user opens the connection.
    Connect,
    /// The user sends some bytes (`1..=4000`).
    Send(u32),
    /// The user closes the connection.
    Close,
    /// The peer acknowledges what is outstanding.
    Ack,
    /// The peer closes its side.
    Fin,
    /// The peer aborts.
    Reset,
    /// Milliseconds pass (`1..=5000`).
    Advance(u32),
}

/// A leaf state of the chart.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Phase {
    Closed,
    SynSent,
    Idle,
    Sending,
    Draining,
    FinWait,
    TimeWait,
    CloseWait,
    LastAck,
}

/// An observation.
#[derive(Debug, Clone, PartialEq)]
pub struct Obs {
    /// The state after the op.
    pub phase: Phase,
    /// How many segments the op put on the wire.
    pub sent: u32,
}

/// A planted bug.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Bug {
    /// A reset is ignored until the handshake is done.
    ResetIgnoredInHandshake,
    /// An exact multiple of the segment size gets an extra, empty segment.
    EmptyTrailingSegment,
    /// A deferred FIN inherits the resend count of the data before it.
    FinInheritsResends,
    /// Sequence numbers are compared with `>`, which fails when they wrap.
    SequenceWrap,
}

/// The reference: the chart, with a countdown.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Model {
    phase: Phase,
    timer: Option<u32>,
    resends: u32,
}

impl Model {
    /// The initial state.
    pub fn new() -> Self {
        Self { phase: Phase::Closed, timer: None, resends: 0 }
    }

    /// Milliseconds until the next timer fires.
    pub fn next_timer(&self) -> Option<u32> {
        self.timer
    }

    /// The precondition of `op`.
    pub fn allows(&self, op: &Op) -> bool {
        use Phase::*;
        match op {
            Op::Connect => self.phase == Closed,
            Op::Send(_) | Op::Fin => self.phase == Idle,
            Op::Close => matches!(self.phase, Idle | Sending | CloseWait),
            Op::Ack => matches!(self.phase, SynSent | Sending | Draining | FinWait | LastAck),
            Op::Reset => self.phase != Closed,
            Op::Advance(_) => true,
        }
    }

    /// Applies an allowed `op`.
    pub fn apply(&mut self, op: &Op) -> Obs {
        use Phase::*;
        let (phase, sent) = match (op, self.phase) {
            (&Op::Advance(ms), _) => return self.advance(ms),
            (Op::Connect, _) => (SynSent, 1),
            (Op::Send(bytes), _) => (Sending, bytes.div_ceil(SEGMENT)),
            (Op::Fin, _) => (CloseWait, 1),
            (Op::Close, Sending) => (Draining, 0),
            (Op::Close, CloseWait) => (LastAck, 1),
            (Op::Close, _) | (Op::Ack, Draining) => (FinWait, 1),
            (Op::Ack, SynSent) => (Idle, 1),
            (Op::Ack, Sending) => (Idle, 0),
            (Op::Ack, FinWait) => (TimeWait, 0),
            (Op::Ack | Op::Reset, _) => (Closed, 0),
        };
        self.phase = phase;
        (self.timer, self.resends) = match phase {
            Draining => (self.timer, self.resends),
            SynSent | Sending | FinWait | LastAck => (Some(RESEND_MS), 0),
            TimeWait => (Some(LINGER_MS), 0),
            Closed | Idle | CloseWait => (None, 0),
        };
        Obs { phase, sent }
    }

    fn advance(&mut self, mut ms: u32) -> Obs {
        let mut sent = 0;
        while let Some(left) = self.timer.filter(|&left| left <= ms) {
            ms -= left;
            if self.phase == Phase::TimeWait || self.resends == MAX_RESENDS {
                *self = Self::new();
            } else {
                sent += 1;
                self.resends += 1;
                self.timer = Some(RESEND_MS << self.resends);
            }
        }
        self.timer = self.timer.map(|left| left - ms);
        Obs { phase: self.phase, sent }
    }
}

/// The system: sequence numbers and an absolute deadline.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Sut {
    bug: Option<Bug>,
    phase: Phase,
    now: u64,
    deadline: Option<u64>,
    resends: u32,
    next: u8,
    acked: u8,
}

impl Sut {
    /// A fresh system with at most one bug switched on.
    pub fn new(bug: Option<Bug>) -> Self {
        meter::count_run();
        Self { bug, phase: Phase::Closed, now: 0, deadline: None, resends: 0, next: 0, acked: 0 }
    }

    /// Applies an allowed `op`.
    pub fn apply(&mut self, op: &Op) -> Obs {
        meter::count_step();
        let sent = match *op {
            Op::Connect => {
                (self.next, self.acked) = (0, 0);
                self.transmit(Phase::SynSent)
            }
            Op::Send(bytes) => {
                let short = u32::from(self.bug != Some(Bug::EmptyTrailingSegment));
                (bytes - short) / SEGMENT + self.transmit(Phase::Sending)
            }
            Op::Close if self.phase == Phase::Sending => {
                self.phase = Phase::Draining;
                0
            }
            Op::Close if self.phase == Phase::CloseWait => self.transmit(Phase::LastAck),
            Op::Close => self.transmit(Phase::FinWait),
            Op::Ack => self.on_ack(),
            Op::Fin => self.rest(Phase::CloseWait, 1),
            Op::Reset
                if self.phase == Phase::SynSent
                    && self.bug == Some(Bug::ResetIgnoredInHandshake) =>
            {
                0
            }
            Op::Reset => self.rest(Phase::Closed, 0),
            Op::Advance(ms) => self.tick(ms),
        };
        Obs { phase: self.phase, sent }
    }

    fn transmit(&mut self, phase: Phase) -> u32 {
        if self.phase != Phase::Draining || self.bug != Some(Bug::FinInheritsResends) {
            self.resends = 0;
        }
        self.phase = phase;
        self.next = (self.next + 1) % SEQUENCES;
        self.deadline = Some(self.now + u64::from(RESEND_MS));
        1
    }

    fn rest(&mut self, phase: Phase, sent: u32) -> u32 {
        self.phase = phase;
        self.deadline = (phase == Phase::TimeWait).then_some(self.now + u64::from(LINGER_MS));
        sent
    }

    fn on_ack(&mut self) -> u32 {
        if self.bug == Some(Bug::SequenceWrap) && self.next <= self.acked {
            return 0;
        }
        self.acked = self.next;
        match self.phase {
            Phase::SynSent => self.rest(Phase::Idle, 1),
            Phase::Sending => self.rest(Phase::Idle, 0),
            Phase::Draining => self.transmit(Phase::FinWait),
            Phase::FinWait => self.rest(Phase::TimeWait, 0),
            _ => self.rest(Phase::Closed, 0),
        }
    }

    fn tick(&mut self, ms: u32) -> u32 {
        self.now += u64::from(ms);
        let mut sent = 0;
        while let Some(due) = self.deadline.filter(|&due| due <= self.now) {
            if self.phase == Phase::TimeWait || self.resends >= MAX_RESENDS {
                return self.rest(Phase::Closed, sent);
            }
            sent += 1;
            self.resends += 1;
            self.deadline = Some(due + u64::from(RESEND_MS << self.resends));
        }
        sent
    }
}

fn alphabet(_: Bug) -> Vec<Op> {
    use Op::*;
    vec![
        Connect,
        Send(1),
        Send(1_460),
        Close,
        Ack,
        Fin,
        Reset,
        Advance(500),
        Advance(1_000),
        Advance(3_000),
        Advance(5_000),
    ]
}

#[rustfmt::skip]
fn shortest(bug: Bug) -> Vec<Op> {
    use Op::*;
    match bug {
        Bug::ResetIgnoredInHandshake => vec![Connect, Reset],
        Bug::EmptyTrailingSegment => vec![Connect, Ack, Send(1460)],
        Bug::FinInheritsResends => vec![
            Connect, Ack, Send(1), Close, Advance(1000), Ack, Advance(3000),
        ],
        Bug::SequenceWrap => vec![
            Connect, Ack, Send(1), Ack, Send(1), Ack, Send(1), Ack, Send(1), Ack, Send(1), Ack,
            Send(1), Close, Ack, Ack,
        ],
    }
}

workload!(Connection, "connection", [ResetIgnoredInHandshake, EmptyTrailingSegment, FinInheritsResends, SequenceWrap], unproven []);
