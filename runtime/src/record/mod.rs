//! What each model test leaves under the target folder: its chart, its hits, and how it ended.
//!
//! `cargo chartcheck` and the crate `chartcheck-report` merge and show these.

mod failure;
mod folder;
mod format;
mod shards;

pub use crate::coverage::{Outline, OutlineState, OutlineTransition, Shape};
pub use failure::{Cause, RecordedFailure, TraceStep};
pub use folder::{FOLDER, target_folder};
pub use format::{Budget, Demand, Record, Shard};
pub use shards::judge_shards;

pub(crate) use folder::{Keeping, keep};
