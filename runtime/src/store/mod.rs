//! Saved failures: their format, their folder, and their replay.

mod folder;
mod format;
mod replay;

pub(crate) use folder::{Folder, read};
pub(crate) use format::{Fixture, SavedStep, to_json};
pub(crate) use replay::SavedRun;

/// What a campaign does with the failures that were saved for it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[non_exhaustive]
pub enum Saved {
    /// Replays each, and then searches.
    #[default]
    First,
    /// Replays each, and does not search.
    Only,
    /// Does not read them.
    Off,
}
