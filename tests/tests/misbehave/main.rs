//! Systems that await, race, hang, crash and waver.

mod asynchronous;
mod charts;
mod concurrent;
#[cfg(unix)]
mod crashes;
mod scheduler;
#[cfg(unix)]
mod victims;
mod wavering;
#[cfg(feature = "shuttle")]
mod with_shuttle;
#[cfg(feature = "tokio")]
mod with_tokio;
