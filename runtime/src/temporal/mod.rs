//! Properties over time. Runs, the exhaustive checker and the log check all judge them with the one
//! [`Monitor`].

mod book;
mod labels;
mod log;
mod monitor;
mod statistics;

pub use log::{LogEnd, LogFailure, LogRules};
pub use monitor::{Bounded, PropertyKind, Within};
pub use statistics::{LabelStats, PropertyStats, Statistics};

pub(crate) use book::{Book, Instant};
pub(crate) use labels::{Labels, Quota, Standing};
pub(crate) use monitor::{Breach, Gap, Monitor, Rule};

/// Something that a whole campaign must meet, and what to add to that text if it has not.
pub(crate) type Demand = (String, Option<String>);

/// The line for a demand that is not met.
pub(crate) fn explain((text, unmet): Demand) -> Option<String> {
    Some(text + &unmet?)
}
