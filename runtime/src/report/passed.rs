//! The summary of a campaign.

use std::collections::BTreeMap;
use std::fmt;

use super::mix::{EventStats, write_mix};
use super::render::count;
use crate::coverage::Coverage;
use crate::generate::Kit;
use crate::run::{Ledger, Score};
use crate::temporal::Statistics;

/// Why a campaign stopped.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stop {
    /// It made as many runs as it was allowed.
    Runs,
    /// It spent its budget of steps.
    Steps,
    /// Its time was up.
    Time,
    /// Its coverage goal or `stop_when` was met.
    Goal,
    /// Its source of events had no more runs.
    Exhausted,
    /// It played all its paths.
    Paths,
    /// It only replayed.
    Replayed,
    /// It failed.
    Failed,
    /// It failed, as it was told to expect.
    ExpectedFailure,
}

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Runs => "its runs were used up",
            Self::Steps => "its step budget was spent",
            Self::Time => "its time was up",
            Self::Goal => "its goal was met",
            Self::Exhausted => "its source had no more runs",
            Self::Paths => "every path was played",
            Self::Replayed => "there was nothing more to replay",
            Self::Failed => "it failed",
            Self::ExpectedFailure => "it failed, as expected",
        })
    }
}

/// What a campaign did. Runs made while shrinking are not counted.
#[derive(Debug, Clone, PartialEq)]
pub struct Report {
    pub(crate) name: String,
    pub(crate) chart: &'static str,
    seed: u64,
    pub(crate) stop: Stop,
    runs: u64,
    steps: u64,
    checked: u64,
    prefixed: u64,
    skipped: u64,
    pub(super) replays: u64,
    lengths: BTreeMap<usize, u64>,
    left_early: u64,
    labels: BTreeMap<String, u64>,
    statistics: Statistics,
    notes: Vec<String>,
    best: Option<Score>,
    improvements: u64,
    coverage: Coverage,
    /// By case.
    weights: Vec<Option<f64>>,
    /// Each rule and how often it ran, unless the test has a chart.
    pub(super) rules: Vec<(&'static str, u64)>,
}

impl Report {
    pub(crate) fn new(name: &str, seed: u64, stop: Stop, (kit, ledger): (&Kit, &Ledger)) -> Self {
        let (statistics, mut labels) = (ledger.statistics(), BTreeMap::new());
        labels.extend(statistics.labels.iter().map(|label| (label.name.clone(), label.runs)));
        let rules =
            kit.schema.cases.iter().zip(&ledger.tally.cases).filter(|_| kit.schema.has_rules());
        Self {
            rules: rules
                .map(|(case, [_, ran])| (kit.table.events[case.event].name, *ran))
                .collect(),
            name: name.to_owned(),
            chart: kit.table.name,
            seed,
            stop,
            runs: ledger.runs,
            steps: ledger.steps,
            checked: ledger.checked,
            prefixed: ledger.prefixed,
            skipped: ledger.skipped,
            replays: ledger.replays,
            lengths: ledger.lengths.clone(),
            left_early: ledger.left_early,
            labels,
            statistics,
            notes: ledger.notes.clone(),
            best: ledger.best.clone(),
            improvements: ledger.improvements,
            coverage: ledger.tally.coverage(),
            weights: (0..kit.schema.cases.len()).map(|case| kit.fixed_weight(case)).collect(),
        }
    }

    /// What the checked steps reached.
    pub fn coverage(&self) -> &Coverage {
        &self.coverage
    }

    /// The seed that repeats this campaign.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// Why it stopped.
    pub fn stop(&self) -> Stop {
        self.stop
    }

    /// How many times the body was called, saved failures included.
    pub fn runs(&self) -> u64 {
        self.runs
    }

    /// How many events the system was given.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// How many of those were checked to the end: by the body, and then by every property.
    pub fn checked_steps(&self) -> u64 {
        self.checked
    }

    /// How many of those came from a [`prefix`](crate::Campaign::prefix), and were not generated.
    pub fn prefix_steps(&self) -> u64 {
        self.prefixed
    }

    /// How often a rule was chosen and then could not run, or was dropped. These are not among the steps.
    pub fn skipped_steps(&self) -> u64 {
        self.skipped
    }

    /// What was sent of each event that can be generated, or of each of its cases.
    pub fn mix(&self) -> Vec<EventStats> {
        let stats = |(case, &weight)| {
            let (name, sent, refused) = self.coverage.sent(case);
            EventStats { name, weight, sent, refused }
        };
        self.weights.iter().enumerate().map(stats).collect()
    }

    /// The number of steps in the longest run.
    pub fn longest_run(&self) -> usize {
        self.lengths.last_key_value().map_or(0, |(steps, _)| *steps)
    }

    /// For each number of steps, how many runs had it.
    pub fn run_lengths(&self) -> &BTreeMap<usize, u64> {
        &self.lengths
    }

    /// How many runs had each [`label`](crate::Run::label).
    pub fn labels(&self) -> &BTreeMap<String, u64> {
        &self.labels
    }

    /// The counts of each property and label.
    pub fn statistics(&self) -> &Statistics {
        &self.statistics
    }

    /// Each limit that may have left something out of a path test, and whether paths followed a search.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// In a test with rules and no chart, those that never ran to their end.
    pub fn idle_rules(&self) -> Vec<&'static str> {
        self.rules.iter().filter(|(_, ran)| *ran == 0).map(|(name, _)| *name).collect()
    }

    /// The highest score given to [`target`](crate::Run::target).
    pub fn best_score(&self) -> Option<f64> {
        self.best.as_ref().map(|best| best.value)
    }

    /// The label of that score, if it was given to [`target_as`](crate::Run::target_as).
    pub fn best_label(&self) -> Option<&str> {
        self.best.as_ref().map(|best| &*best.label).filter(|label| !label.is_empty())
    }

    /// How many runs scored higher than all before them.
    pub fn improvements(&self) -> u64 {
        self.improvements
    }

    /// How the lengths of the runs are spread, if they differ.
    fn write_lengths(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.lengths.len() < 2 {
            return Ok(());
        }
        let [shortest, lower, median, upper, longest] = [0, 1, 2, 3, 4].map(|quarters| {
            let mut runs = 0;
            let reached = self.lengths.iter().find(|(_, more)| {
                runs += *more;
                runs * 4 >= self.runs * quarters
            });
            reached.map_or(0, |(steps, _)| *steps)
        });
        writeln!(
            f,
            "  run lengths  {shortest} to {longest} steps, with quartiles {lower}, {median} and {upper}"
        )
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self { name, chart, seed, stop, .. }, longest) = (self, self.longest_run());
        let (steps, runs) = (count(self.steps, "step"), count(self.runs, "run"));
        writeln!(
            f,
            "{name}: {steps} of {chart} in {runs} (longest {longest}), seed {seed}; stopped because {stop}"
        )?;
        if self.rules.is_empty() {
            write!(f, "{}", self.coverage)?;
            write_mix(f, self.mix())?;
        }
        for &(rule, ran) in &self.rules {
            let ran = if ran == 0 { "never ran".into() } else { count(ran, "step") };
            writeln!(f, "  rule         {rule}: {ran}")?;
        }
        write!(f, "{}", self.statistics)?;
        self.write_lengths(f)?;
        self.notes.iter().try_for_each(|note| writeln!(f, "  note         {note}"))?;
        if let Some(score) = self.best_score() {
            let label = self.best_label().map(|label| format!(" ({label})")).unwrap_or_default();
            let improvements = count(self.improvements, "improvement");
            writeln!(f, "  best score   {score}{label}, after {improvements}")?;
        }
        if self.left_early > 0 {
            let runs = count(self.left_early, "run");
            writeln!(
                f,
                "  the body left {runs} early, and the last step of each was not counted as checked"
            )?;
        }
        Ok(())
    }
}
