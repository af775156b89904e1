//! Tells a terminal how a long campaign is getting on.

use std::io::{IsTerminal, Write};
use std::time::{Duration, Instant};

use super::options::Limits;
use crate::run::Ledger;

/// How long a campaign is silent at first. Each later silence is half as long again, up to the longest.
const FIRST_SILENCE: Duration = Duration::from_secs(2);
const LONGEST_SILENCE: Duration = Duration::from_secs(30);

pub(super) struct Progress {
    started: Instant,
    /// When to speak next, since the start. Never, if no one is watching.
    due: Option<Duration>,
}

impl Progress {
    pub fn new() -> Self {
        let due = std::io::stderr().is_terminal().then_some(FIRST_SILENCE);
        Self { started: Instant::now(), due }
    }

    /// Called between runs.
    pub fn show(&mut self, name: &str, limits: Limits, ledger: &Ledger) {
        let Some(due) = self.due else { return };
        let elapsed = self.started.elapsed();
        if elapsed < due {
            return;
        }
        self.due = Some(elapsed + (elapsed / 2).clamp(FIRST_SILENCE, LONGEST_SILENCE));
        let shares = [
            limits.runs.map(|most| ledger.runs as f64 / most as f64),
            limits.steps.map(|most| ledger.steps as f64 / most as f64),
            limits.time.map(|most| elapsed.as_secs_f64() / most.as_secs_f64()),
        ];
        let spent = shares.into_iter().flatten().reduce(f64::max);
        let spent = spent.map(|share| format!("{:.0}% of its budget, ", share.min(1.0) * 100.0));
        let coverage = ledger.tally.coverage();
        let (states, transitions) = (coverage.states(), coverage.transitions());
        let line = format!(
            "{name}: {}{}s, {} runs, {} steps, {}/{} states, {}/{} transitions\n",
            spent.unwrap_or_default(),
            elapsed.as_secs(),
            ledger.runs,
            ledger.steps,
            states.covered(),
            states.total(),
            transitions.covered(),
            transitions.total(),
        );
        // Whole lines, since other tests share the terminal; and not `eprint!`, which the harness holds back.
        _ = std::io::stderr().write_all(line.as_bytes());
    }
}
