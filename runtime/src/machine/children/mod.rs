//! Models that live in another model's context: they keep its time, and tell it when they end.

mod brood;
mod parent;

pub use brood::{Brood, finished};
pub use parent::{Link, Nursery};

#[cfg(feature = "serde")]
pub(super) use parent::keep_time;
