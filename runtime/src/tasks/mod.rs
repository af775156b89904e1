//! What surrounds a body: its executor, its clock, its scheduler, shared set-up and teardown.

mod clock;
mod executor;
mod host;
mod scheduler;
#[cfg(feature = "tokio")]
pub(crate) mod tokio;
mod witness;

pub use clock::Clock;
pub use executor::RunFuture;
pub use scheduler::{Scheduler, Task};
pub use witness::{Cue, Witness};

pub(crate) use executor::{Executor, Minimal, Named};
pub(crate) use host::{Host, block_on};
pub(crate) use scheduler::{Flag, Turn};
pub(crate) use witness::for_the_witness;
