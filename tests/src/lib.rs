//! What the test binaries share.

pub mod breaker;
mod campaigns;
pub mod cart;
pub mod maze;
pub mod scratch;
mod text;

pub use campaigns::{campaign, dawdle, idle, runs_of};
pub use text::assert_says;
