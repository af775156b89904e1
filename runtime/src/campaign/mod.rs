//! A whole test: its options, its saved failures, its search, and its verdict.

mod builder;
mod conclude;
mod conduct;
mod entry;
mod executor;
pub mod glue;
mod identity;
mod options;
mod steering;

pub use builder::Campaign;
pub use options::Expectation;
