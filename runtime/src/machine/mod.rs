//! The running model: statechart semantics over the tables that `statechart!` emits.
//!
//! The macro works out what is fixed (which states a transition leaves and enters); this module
//! does the rest. It needs only `core` and `alloc`.

mod chart;
mod clock;
mod configuration;
mod equality;
mod handle;
mod outbox;
#[cfg(feature = "testing")]
pub mod persist;
mod select;
mod step;
mod storage;
mod support;
mod table;

pub use chart::{Chart, Step};
pub use configuration::StateError;
pub use equality::{hash_machine, same_machine};
pub use handle::Handle;
pub use outbox::Outbox;
pub use step::Mark;
pub use storage::{Machine, Scope, Storage, View};
pub use support::*;
pub use table::*;

#[cfg(feature = "testing")]
pub(crate) use select::accepts;
pub(crate) use step::Stepper;
