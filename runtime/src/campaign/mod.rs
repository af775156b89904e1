//! A whole test: its options, its saved failures, its search, and its verdict.

mod asynchrony;
mod builder;
mod conclude;
mod concurrency;
mod conduct;
mod entry;
pub mod glue;
mod guard;
mod identity;
mod options;
mod progress;
mod recording;
mod rescue;
mod steering;
mod tracked;

pub use builder::Campaign;
pub use options::Expectation;
pub use tracked::Tracked;
