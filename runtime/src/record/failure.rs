//! A failure, as a record holds it.

use serde::{Deserialize, Serialize};

use crate::fault::Attachment;

/// Why a test failed.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RecordedFailure {
    /// What kind of failure it is.
    pub cause: Cause,
    /// All that the test printed about it.
    pub report: String,
    /// The failing run, from its start. Empty unless the cause is a run. A concurrent run attaches its
    /// timeline instead.
    pub trace: Vec<TraceStep>,
    /// What the failing run attached.
    pub attachments: Vec<Attachment>,
}

/// What kind of failure a [`RecordedFailure`] is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Cause {
    /// A run failed.
    Run,
    /// A saved run no longer fits the chart.
    Stale,
    /// The campaign failed as a whole: an unmet demand, a bad option, a file that cannot be read.
    Campaign,
}

/// One line of a run's table.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TraceStep {
    /// The step's number, or `start`, `fed` or `drew`.
    pub label: String,
    /// The event, the inputs or the value that was drawn.
    pub event: String,
    /// Whether the step is part of a [`prefix`](crate::Campaign::prefix), and so was not generated or shrunk.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub prefix: bool,
    /// The change of state, in words.
    pub states: String,
    /// The reply, the changed fields and the effects.
    pub changes: String,
    /// The states that are active after it, by their places in the outline. Empty if it changed nothing.
    pub active: Vec<usize>,
    /// The transitions that it took, likewise.
    pub took: Vec<usize>,
}
