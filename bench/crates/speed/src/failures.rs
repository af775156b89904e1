//! CPU time from the start of a test to its shrunk failure.

use std::ops::Range;

use measure::geometric_mean;
use search::{Result, System, Workers};
use trial::Tool;

use crate::grid::{self, Means};

/// Milliseconds, as a geometric mean over bugs and seeds. A miss costs the time of its whole budget.
pub fn time_to_shrunk(
    workers: &Workers,
    tools: &[Tool],
    systems: &[System],
    seeds: &Range<u64>,
) -> Result<Means> {
    let profile = workers.profile.name();
    let title = format!("Milliseconds to a shrunk failure, {profile} (hegel: the first seed only)");
    grid::measure(&title, tools, systems, |tool, system| {
        // hegeltest spends about a minute on each seed.
        let count = if tool == Tool::HegelTuned { 1 } else { usize::MAX };
        let mut times = Vec::new();
        for bug in &system.bugs {
            for seed in seeds.clone().take(count) {
                times.push(workers.run(&bug.full_job(tool, seed))?.seconds * 1e3);
            }
        }
        Ok(geometric_mean(times))
    })
}
