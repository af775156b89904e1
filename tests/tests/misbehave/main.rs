//! Systems that await, race, hang, crash and waver.

mod asynchronous;
mod charts;
mod scheduler;
#[cfg(feature = "tokio")]
mod with_tokio;
