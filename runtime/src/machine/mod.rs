//! The running model: statechart semantics over the tables that `statechart!` emits.
//!
//! The macro works out what is fixed (which states a transition leaves and enters); this module
//! does the rest. It needs only `core` and `alloc`.

/// A `while` loop. Where the stepper is specialised, its first turns are written out, so that the
/// optimiser can follow them through a constant table.
macro_rules! unrolled {
    (while ($($condition:tt)*) $body:block) => {{
        #[cfg(not(debug_assertions))]
        if const { C::TABLE.is_small() } {
            if $($condition)* $body
            if $($condition)* $body
            if $($condition)* $body
            if $($condition)* $body
        }
        while $($condition)* $body
    }};
}

mod chart;
mod children;
mod clock;
mod configuration;
mod equality;
mod handle;
mod mark;
mod microstep;
mod outbox;
#[cfg(feature = "serde")]
pub mod persist;
mod select;
#[cfg(not(debug_assertions))]
mod specialise;
mod step;
mod storage;
mod support;
mod table;

pub use chart::{Chart, Step};
pub use children::{Brood, Nursery, finished};
pub use configuration::StateError;
pub use equality::{hash_machine, same_machine};
pub use handle::Handle;
pub use mark::{ChildMark, Mark};
pub use outbox::Outbox;
pub use storage::{Machine, Scope, Storage, View};
pub use support::*;
pub use table::*;

#[cfg(feature = "testing")]
pub(crate) use select::accepts;
pub(crate) use step::Stepper;
