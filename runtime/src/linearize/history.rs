//! Recorded operations, and the rules that a history must follow.

use std::fmt;

/// One call that a client made. A history is a slice of these in any order; results name them by index.
///
/// Times are readings of one clock that all clients share, such as an atomic counter. An operation must
/// come before another only when it returned strictly before the other was called.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Operation<O, R> {
    /// The request.
    pub op: O,
    /// When it was called.
    pub called: u64,
    /// When it returned and with what, or `None` if it timed out.
    pub returned: Option<(u64, R)>,
    /// The thread or client that made it, if known.
    pub process: Option<usize>,
}

impl<O, R> Operation<O, R> {
    /// An operation that took effect at one moment between `called` and `returned`.
    pub fn completed(op: O, called: u64, returned: u64, reply: R) -> Self {
        Self { op, called, returned: Some((returned, reply)), process: None }
    }

    /// An operation whose outcome is unknown: it takes effect at one moment after `called`, or never.
    pub fn timed_out(op: O, called: u64) -> Self {
        Self { op, called, returned: None, process: None }
    }

    /// Names the process that made the call, so that calls of one process that overlap are refused.
    #[must_use]
    pub fn by(self, process: usize) -> Self {
        Self { process: Some(process), ..self }
    }

    /// The recorded reply, unless the operation timed out.
    pub fn reply(&self) -> Option<&R> {
        self.returned.as_ref().map(|(_, reply)| reply)
    }

    pub(super) fn return_time(&self) -> Option<u64> {
        self.returned.as_ref().map(|&(time, _)| time)
    }
}

/// A history that cannot have been recorded correctly, and so gets no verdict.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum HistoryError {
    /// An operation returned before it was called.
    ReturnsBeforeCall {
        /// Its index.
        operation: usize,
    },
    /// A process made a call no later than the return of its previous one.
    ProcessOverlaps {
        /// The process.
        process: usize,
        /// The index of the operation that had not returned.
        first: usize,
        /// The index of the operation that was called too early.
        second: usize,
    },
}

impl fmt::Display for HistoryError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::ReturnsBeforeCall { operation } => {
                write!(
                    f,
                    "operation {operation} returns before it is called; read both times from one monotonic clock"
                )
            }
            Self::ProcessOverlaps { process, first, second } => write!(
                f,
                "process {process} calls operation {second} no later than its operation {first} returns; \
                 use a clock that advances at every reading, and a process of its own for each concurrent caller"
            ),
        }
    }
}

impl std::error::Error for HistoryError {}

pub(super) fn validate<O, R>(history: &[Operation<O, R>]) -> Result<(), HistoryError> {
    let mut calls = Vec::new();
    for (index, operation) in history.iter().enumerate() {
        if operation.return_time().is_some_and(|returned| returned < operation.called) {
            return Err(HistoryError::ReturnsBeforeCall { operation: index });
        }
        calls.extend(operation.process.map(|process| (process, operation.called, index)));
    }
    calls.sort_unstable();
    for (&(process, _, first), &(next_process, called, second)) in
        calls.iter().zip(calls.iter().skip(1))
    {
        if process == next_process
            && history[first].return_time().is_some_and(|returned| called <= returned)
        {
            return Err(HistoryError::ProcessOverlaps { process, first, second });
        }
    }
    Ok(())
}
