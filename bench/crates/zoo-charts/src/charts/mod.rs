//! Each system as a user would draw it from its specification: no weights, and nothing that knows
//! a bug. The chart is the oracle; the zoo's own models play no part.

use std::time::Duration;

use chartcheck::prelude::*;
use zoo::Workload;

pub mod checkout;
pub mod connection;
pub mod files;
pub mod journal;
pub mod kv;
pub mod lru;
pub mod notes;
pub mod player;
pub mod ring;
pub mod wizard;

/// A system with a chart, and the two halves of the adapter between them.
pub trait Charted: Workload {
    type Chart: Chart;

    /// What to ask of the system.
    fn op(event: <Self::Chart as Chart>::Event) -> Self::Op;
    /// Whether the system's answer is what the model says, now that both have taken the event.
    fn agrees(run: &Run<Self::Chart>, actual: &Self::Obs) -> bool;
}

fn millis(time: Duration) -> u32 {
    time.as_millis().try_into().expect("`clock` bounds each step of time")
}
