//! Trials, and the figures that sum them up.

use measure::geometric_mean;
use search::{BUDGET, Bug, Result, Workers};
use trial::{Job, Tool, Verdict};

/// The steps after which a search with default options has missed its bug.
const DEFAULT_CUTOFF: u64 = 30_000;

/// One tool's attempts on one bug with one seed.
pub struct Trial {
    pub seed: u64,
    found_by_default: bool,
    steps_to_find: u64,
    pub shrunk: Option<Shrunk>,
}

/// A failure after shrinking.
pub struct Shrunk {
    steps: u64,
    pub ops: Vec<String>,
    pub fails: bool,
    pub at_minimum: bool,
}

impl Trial {
    pub fn run(workers: &Workers, tool: Tool, bug: &Bug, seed: u64) -> Result<Self> {
        let default = workers.run(&Job { cutoff: Some(DEFAULT_CUTOFF), ..bug.job(tool, seed) })?;
        let full = workers.run(&bug.full_job(tool, seed))?;
        let shrunk = match full.verdict {
            Verdict::Shrunk { ops, fails } => {
                let at_minimum = fails && ops.len() <= bug.minimum;
                Some(Shrunk { steps: full.shrink_steps, ops, fails, at_minimum })
            }
            Verdict::Passed | Verdict::Found => None,
        };
        Ok(Self {
            seed,
            found_by_default: matches!(default.verdict, Verdict::Found),
            steps_to_find: if shrunk.is_some() { full.search_steps } else { BUDGET },
            shrunk,
        })
    }
}

/// A summary of some trials. What it says of shrinking covers those that found their bug.
pub struct Score {
    pub trials: usize,
    pub found: usize,
    pub found_by_default: usize,
    pub at_minimum: usize,
    pub steps_to_find: f64,
    pub steps_to_shrink: f64,
    pub worst_length: Option<usize>,
}

impl Score {
    pub const KEYS: [&str; 5] =
        ["steps_to_find", "found_pct", "found_default_pct", "steps_to_shrink", "at_minimum_pct"];

    pub fn of(trials: &[Trial]) -> Self {
        let shrunk = || trials.iter().filter_map(|trial| trial.shrunk.as_ref());
        Self {
            trials: trials.len(),
            found: shrunk().count(),
            found_by_default: trials.iter().filter(|trial| trial.found_by_default).count(),
            at_minimum: shrunk().filter(|shrunk| shrunk.at_minimum).count(),
            steps_to_find: geometric_mean(trials.iter().map(|trial| trial.steps_to_find as f64)),
            // One zero would make the whole mean zero.
            steps_to_shrink: geometric_mean(shrunk().map(|shrunk| shrunk.steps.max(1) as f64)),
            worst_length: shrunk().map(|shrunk| shrunk.ops.len()).max(),
        }
    }

    /// The value of each of the [`KEYS`](Self::KEYS).
    pub fn figures(&self) -> [f64; 5] {
        let percent = |part, whole| 100.0 * part as f64 / whole as f64;
        [
            self.steps_to_find,
            percent(self.found, self.trials),
            percent(self.found_by_default, self.trials),
            self.steps_to_shrink,
            percent(self.at_minimum, self.found),
        ]
    }
}
