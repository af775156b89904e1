//! A whole test: its options, its saved failures, its search, and its verdict.

mod asynchrony;
mod builder;
mod conclude;
mod conduct;
mod entry;
pub mod glue;
mod identity;
mod options;
mod progress;
mod recording;
mod steering;
mod tracked;

pub use builder::Campaign;
pub use options::Expectation;
pub use tracked::Tracked;
