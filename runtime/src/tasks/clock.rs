//! The model's time, for a system that takes a clock.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

/// A clock that only `Advance` moves, from [`Run::clock`](crate::Run::clock). Clones share their time,
/// and any thread may read it.
#[derive(Debug, Clone)]
pub struct Clock(Arc<Mutex<Duration>>);

impl Clock {
    pub(super) fn at(now: Duration) -> Self {
        Self(Arc::new(Mutex::new(now)))
    }

    /// The time since the start of the run.
    pub fn now(&self) -> Duration {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn set(&self, now: Duration) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = now;
    }
}
