//! The model's time, for a system that takes a clock.

use crate::lock::lock;
use std::sync::{Arc, Mutex};
use std::time::Duration;

/// A clock that only `Advance` moves, from [`Run::clock`](crate::Run::clock). Clones share their time,
/// and any thread may read it.
#[derive(Debug, Clone)]
pub struct Clock(Arc<Mutex<Duration>>);

impl Clock {
    pub(crate) fn at(now: Duration) -> Self {
        Self(Arc::new(Mutex::new(now)))
    }

    /// The time since the start of the run.
    pub fn now(&self) -> Duration {
        *lock(&self.0)
    }

    pub(crate) fn set(&self, now: Duration) {
        *lock(&self.0) = now;
    }
}
