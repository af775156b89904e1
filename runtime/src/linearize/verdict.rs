//! The three answers of a check, and their text.

use super::Operation;
use std::fmt::{self, Debug};

/// How many operations at the end of an explained prefix a description shows.
const SHOWN: usize = 10;

/// The answer of a check. Operations are named by their index in the history.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use = "only `Verdict::Linearizable` is a pass"]
pub enum Verdict {
    /// An order explains every reply.
    Linearizable {
        /// One such order: every completed operation, and the timed-out ones that take effect in it.
        order: Vec<usize>,
    },
    /// No order explains every reply.
    NotLinearizable(Violation),
    /// The search was cut short. This is neither a pass nor evidence of a bug.
    Unknown(Limit),
}

/// Where every order gets stuck. With partitions, both fields concern the partition that failed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Violation {
    /// The first operation, by time of return, whose reply no order explains along with the earlier replies.
    pub operation: usize,
    /// The longest explained prefix: a legal order of all that returned before `operation` did, and of as
    /// many other completed operations as can be added.
    pub prefix: Vec<usize>,
}

/// The limit that cut a search short.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    /// [`Checker::max_work`](super::Checker::max_work), with its value.
    Work(u64),
    /// [`Checker::max_memory`](super::Checker::max_memory), with its value in bytes.
    Memory(usize),
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Work(steps) => {
                write!(f, "the search reached its limit of {steps} steps; raise `max_work`")
            }
            Self::Memory(bytes) => {
                write!(f, "the search reached its limit of {bytes} bytes; raise `max_memory`")
            }
        }?;
        f.write_str(", partition the history, or record fewer overlapping calls")
    }
}

impl Verdict {
    /// Whether the history passed. False for [`Verdict::Unknown`].
    #[must_use]
    pub fn is_linearizable(&self) -> bool {
        matches!(self, Self::Linearizable { .. })
    }

    /// The verdict in words.
    ///
    /// # Panics
    ///
    /// May panic if `history` is not the one that was checked.
    #[must_use]
    pub fn describe<O: Debug, R: Debug>(&self, history: &[Operation<O, R>]) -> String {
        match self {
            Self::Linearizable { .. } => "linearizable".to_owned(),
            Self::Unknown(limit) => format!("linearizability is unknown: {limit}"),
            Self::NotLinearizable(Violation { operation, prefix }) => {
                let mut lines = vec!["not linearizable: no order explains the reply of".to_owned()];
                lines.push(line(history, *operation));
                lines.push(format!("longest explained prefix, of length {}:", prefix.len()));
                let hidden = prefix.len().saturating_sub(SHOWN);
                if hidden > 0 {
                    lines.push(format!("  ({hidden} earlier)"));
                }
                lines.extend(prefix[hidden..].iter().map(|&index| line(history, index)));
                lines.join("\n")
            }
        }
    }
}

fn line<O: Debug, R: Debug>(history: &[Operation<O, R>], index: usize) -> String {
    let Operation { op, called, returned, process } = &history[index];
    let process = process.map(|process| format!("process {process}, ")).unwrap_or_default();
    match returned {
        Some((returned, reply)) => {
            format!("  #{index} {op:?} -> {reply:?} ({process}time {called} to {returned})")
        }
        None => format!("  #{index} {op:?} timed out ({process}from time {called})"),
    }
}
