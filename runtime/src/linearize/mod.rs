//! Checks a recorded history of concurrent operations against a sequential model.
//!
//! A history is *linearizable* when its operations can be put in one order that gives every recorded
//! reply under the model, and in which an operation that returned before another was called comes first.
//!
//! ```
//! use chartcheck::linearize::{Checker, Operation, Verdict, step_fn};
//!
//! let counter = step_fn(0, |count: &mut u32, add: &u32| {
//!     *count += add;
//!     *count
//! });
//! // Two overlapping increments both replied 1, so an update was lost.
//! let history = [Operation::completed(1, 0, 2, 1), Operation::completed(1, 1, 3, 1)];
//! let Verdict::NotLinearizable(violation) = Checker::new(counter).check(&history)? else { panic!() };
//! assert_eq!((violation.prefix, violation.operation), (vec![0], 1));
//! # Ok::<(), chartcheck::linearize::HistoryError>(())
//! ```

mod checker;
mod history;
mod memo;
mod model;
mod position;
mod schedule;
mod search;
mod states;
mod verdict;

pub use checker::Checker;
pub use history::{HistoryError, Operation};
pub use model::{Model, branching_fn, step_fn};
pub use verdict::{Limit, Verdict, Violation};
