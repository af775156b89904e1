//! Bug-free steps per CPU second.

use std::ops::Range;

use search::{Result, System, Workers};
use trial::{Job, Outcome, Tool};

use crate::grid::{self, Means};

/// About how long each sample of a sustained rate lasts.
const SECONDS: f64 = 0.1;
/// The length of the first sample, which shows how many steps fill that time.
const PILOT_STEPS: u64 = 2_000;

/// The rate of each tool when it is given as many runs as it likes.
pub fn sustained(
    workers: &Workers,
    tools: &[Tool],
    systems: &[System],
    seeds: &Range<u64>,
) -> Result<Means> {
    let title = format!("Bug-free steps a second, unguided, {}", workers.profile.name());
    grid::measure(&title, tools, systems, |tool, system| {
        let sample = |seed, steps| workers.run(&Job::new(tool, system.name, seed).lasting(steps));
        let steps = (rate([sample(seeds.start, PILOT_STEPS)])? * SECONDS) as u64;
        rate(seeds.clone().map(|seed| sample(seed, steps.max(PILOT_STEPS))))
    })
}

/// The rate of each tool over a whole campaign with its default options.
pub fn by_default(
    workers: &Workers,
    tools: &[Tool],
    systems: &[System],
    seeds: &Range<u64>,
) -> Result<Means> {
    let title = format!("Bug-free steps a second, default campaign, {}", workers.profile.name());
    grid::measure(&title, tools, systems, |tool, system| {
        rate(seeds.clone().map(|seed| workers.run(&Job::new(tool, system.name, seed))))
    })
}

fn rate(outcomes: impl IntoIterator<Item = Result<Outcome>>) -> Result<f64> {
    let (mut steps, mut seconds) = (0, 0.0);
    for outcome in outcomes {
        let outcome = outcome?;
        steps += outcome.search_steps;
        seconds += outcome.seconds;
    }
    Ok(steps as f64 / seconds)
}
