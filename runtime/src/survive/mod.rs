//! Gets the sequence out of a system that hangs or takes its process with it.
//!
//! A step costs too little to write down, so a campaign only counts beats. When it is stuck or gone, a
//! child process runs the same test with the same seed, stops at the same beat, and reports from there.

mod child;
mod isolate;
mod marker;
mod serve;
mod watchdog;
mod wire;

pub(crate) use child::{Errand, Launch, Order, Reach, runs_ignored_tests, say};
pub(crate) use isolate::isolated;
pub(crate) use marker::{Marker, Remains};
pub(crate) use serve::serve;
pub(crate) use watchdog::{Watch, give_up};
pub(crate) use wire::{FromChild, Loss};

use std::time::Duration;

/// The options that bear on hangs and crashes.
#[derive(Clone, Copy)]
pub(crate) struct Care {
    pub timeout: Duration,
    pub isolate: bool,
    /// Whether the body can play a dry run by itself, with the same draws.
    pub rehearses: bool,
}

/// The longest that a step may take, unless the test says otherwise.
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60);

impl Default for Care {
    fn default() -> Self {
        Self { timeout: DEFAULT_TIMEOUT, isolate: false, rehearses: false }
    }
}
