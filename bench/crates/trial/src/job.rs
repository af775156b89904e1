//! What passes between a driver and a worker.

use serde::{Deserialize, Serialize};

/// A tool, and the way that it is used.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Tool {
    /// chartcheck with its default search.
    Chartcheck,
    /// chartcheck with its unguided random search.
    ChartcheckRandom,
    /// chartcheck with rules and no chart.
    ChartcheckRules,
    /// proptest-state-machine with weights, and with time aimed at the next timer.
    PsmTuned,
    /// proptest-state-machine with equal weights.
    PsmPlain,
    /// hegeltest with a rule for each kind of op, tuned in the same way.
    HegelTuned,
    /// hegeltest with one rule that picks an allowed op: faster, but without swarm testing.
    HegelOneRule,
    /// A random walk with no framework.
    Bare,
}

impl Tool {
    /// The name in tables and on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Chartcheck => "chartcheck",
            Self::ChartcheckRandom => "chartcheck-random",
            Self::ChartcheckRules => "chartcheck-rules",
            Self::PsmTuned => "psm-tuned",
            Self::PsmPlain => "psm-plain",
            Self::HegelTuned => "hegel-tuned",
            Self::HegelOneRule => "hegel-one-rule",
            Self::Bare => "bare",
        }
    }

    /// The package whose binary runs this tool's jobs.
    pub fn worker(self) -> &'static str {
        match self {
            Self::Chartcheck | Self::ChartcheckRandom | Self::ChartcheckRules => "zoo-charts",
            Self::PsmTuned | Self::PsmPlain | Self::Bare => "zoo-peers",
            Self::HegelTuned | Self::HegelOneRule => "zoo-hegel",
        }
    }
}

/// What to measure.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Job {
    /// The tool.
    pub tool: Tool,
    /// The system's name.
    pub system: String,
    /// The tool's seed.
    pub seed: u64,
    /// The index of the bug to switch on.
    pub bug: Option<usize>,
    /// How many steps to search for. Without it the tool stops when it would by default.
    pub budget: Option<u64>,
    /// The step on which a search is ended, whatever the tool intends.
    pub cutoff: Option<u64>,
    /// Whether to shrink a failure, or to stop on it.
    pub shrink: bool,
    /// For chartcheck: the longest run.
    pub longest: Option<usize>,
    /// For chartcheck's `table` system: the number of entries in the context.
    pub entries: usize,
}

impl Job {
    /// A default campaign against the bug-free system.
    pub fn new(tool: Tool, system: &str, seed: u64) -> Self {
        Self {
            tool,
            system: system.to_owned(),
            seed,
            bug: None,
            budget: None,
            cutoff: None,
            shrink: false,
            longest: None,
            entries: 0,
        }
    }

    /// The same job, searching for exactly this many steps unless it finds a failure.
    pub fn lasting(self, steps: u64) -> Self {
        Self { budget: Some(steps), cutoff: Some(steps), ..self }
    }
}

/// How a job ended.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Verdict {
    /// No step failed.
    Passed,
    /// A step failed, and the job did not ask for shrinking.
    Found,
    /// A step failed, and the tool reported a sequence.
    Shrunk {
        /// The sequence.
        ops: Vec<String>,
        /// Whether it does fail. proptest-state-machine sometimes reports one that passes.
        fails: bool,
    },
}

/// What a job cost.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Outcome {
    /// How it ended.
    pub verdict: Verdict,
    /// System steps up to and including the first that failed, or all of them.
    pub search_steps: u64,
    /// The runs that those steps were spread over.
    pub search_runs: u64,
    /// System steps after the first failure.
    pub shrink_steps: u64,
    /// CPU seconds from the call of the tool to the end.
    pub seconds: f64,
    /// The process's peak memory, in bytes.
    pub memory: u64,
}
