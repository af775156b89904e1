//! The running model: statechart semantics over the tables that `statechart!` emits.
//!
//! The macro works out what is fixed (which states a transition leaves and enters); this module
//! does the rest. It needs only `core` and `alloc`.

mod chart;
mod clock;
mod handle;
mod outbox;
mod select;
mod step;
mod storage;
mod support;
mod table;

pub use chart::{Chart, Step};
pub use handle::Handle;
pub use outbox::Outbox;
pub use step::Mark;
pub use storage::{Machine, Scope, Storage, View};
pub use support::*;
pub use table::*;

#[cfg(feature = "testing")]
pub(crate) use select::accepts;
pub(crate) use step::Stepper;
