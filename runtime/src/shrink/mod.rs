//! Makes a failing run as short and as simple as it can, for few steps of the system.
//!
//! The passes only propose scripts. Each goes through the [`gate`], which rehearses it on the model,
//! and spends the system's steps on it only if it is valid, smaller and not known to pass.

mod alphabet;
mod blind;
mod draws;
mod edits;
mod explore;
mod gate;
mod merge;
mod passes;
mod patience;
mod rehearsal;
mod rewrite;
mod steps;
mod values;

use std::time::Duration;

use crate::fault::Fault;
use crate::run::{Replay, Runner, Script};
pub(crate) use edits::Edits;
use gate::Gate;

/// How many times a failure that did not come back is replayed, to say how often it does.
const RETRIES: usize = 10;
/// How many times in a row a shrunk failure must come back to be called minimal.
const CONFIRMATIONS: usize = 5;

#[derive(Clone, Copy)]
pub(crate) struct Budget {
    pub steps: u64,
    pub time: Duration,
}

impl Default for Budget {
    fn default() -> Self {
        Self { steps: 500_000, time: Duration::from_secs(60) }
    }
}

pub(crate) struct Shrunk {
    pub script: Script,
    pub fault: Fault,
    /// How many steps the failure had when it was found.
    pub from: usize,
    pub steps_spent: u64,
    pub cut_short: bool,
    /// For a failure that does not always come back: how many replays failed, and of how many.
    pub flaky: Option<(usize, usize)>,
    /// The other failures met on the way, each with its shortest script.
    pub others: Vec<(Fault, Script)>,
}

impl Shrunk {
    /// A failure that is reported as it stands.
    pub fn untouched(script: Script, fault: Fault) -> Self {
        let from = script.turns.len();
        Self {
            script,
            fault,
            from,
            steps_spent: 0,
            cut_short: false,
            flaky: None,
            others: Vec::new(),
        }
    }
}

pub(crate) fn shrink(
    runner: &mut Runner<'_>,
    script: Script,
    fault: Fault,
    refusals: bool,
    budget: Budget,
) -> Shrunk {
    let mut gate = Gate::new(runner, script.clone(), fault.clone(), refusals, budget);
    // A shorter failure proves that it comes back, so the whole run is repeated only without one.
    let mut steady = steps::tails(&mut gate) || gate.reproduces();
    if steady {
        passes::minimise(&mut gate);
        steady = (0..CONFIRMATIONS).all(|_| gate.reproduces());
    }
    let mut shrunk = gate.finish(script.turns.len());
    if !steady {
        let mut replay = || runner.replay(Replay::new(script.clone(), refusals), false).fault;
        let failed =
            (0..RETRIES).filter(|_| replay().is_some_and(|again| again.same(&fault))).count();
        shrunk = Shrunk { flaky: Some((failed, RETRIES)), script, fault, ..shrunk };
    }
    shrunk
}
