//! Systems that await, race, hang, crash and waver.

mod asynchronous;
mod charts;
mod scheduler;
mod wavering;
#[cfg(feature = "tokio")]
mod with_tokio;
