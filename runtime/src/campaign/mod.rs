//! A whole test: its options, its saved failures, its search, and its verdict.

mod asynchrony;
mod builder;
mod conclude;
mod concurrency;
mod conduct;
mod decoder;
mod entry;
mod fuzz;
pub mod glue;
mod guard;
mod harvest;
mod identity;
mod leaving;
mod log;
mod mending;
mod neighbours;
mod options;
mod paths;
mod progress;
mod proofs;
mod quotas;
mod recording;
mod replaying;
mod rescue;
mod searching;
mod simulate;
mod steering;
mod strategies;
mod suites;
mod tracked;
#[cfg(feature = "libtest-mimic")]
mod trials;

pub use builder::Campaign;
pub use log::Divergence;
pub use options::Expectation;
pub use strategies::Sequence;
pub use suites::NotReproduced;
pub use tracked::Tracked;
#[cfg(feature = "libtest-mimic")]
pub use trials::trials;
