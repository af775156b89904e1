//! Rules without a chart.
//!
//! A block of rules is a chart with no states and an event for each rule, and a body that matches on
//! those events. What only the system can tell, such as a `when`, the body judges once it has the event,
//! and it then hands the step back to the engine as a [`Skip`](crate::run::Skip).

mod concurrent;
pub mod glue;
mod pool;

pub use pool::Pool;
