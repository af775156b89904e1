//! What the test binaries share.

pub mod breaker;
pub mod cart;
pub mod maze;
pub mod scratch;
mod text;

pub use text::assert_says;
