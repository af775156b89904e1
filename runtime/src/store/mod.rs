//! Saved failures and suites: their formats, where they are kept, and their replay.

mod custom;
mod folder;
mod format;
mod replay;
mod show;
mod suite;

pub use custom::FailureStore;
pub use format::Fixture;
pub use suite::Suite;

pub(crate) use custom::Folders;
pub(crate) use folder::{Folder, read};
pub(crate) use format::{SavedStep, to_json};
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
