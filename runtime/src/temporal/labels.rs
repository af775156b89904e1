//! Labels, and what a campaign requires of them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Demand, LabelStats};

/// The least that a label must reach.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Quota {
    /// Of the runs.
    Share(f64),
    /// Over all steps of all runs.
    Count(u64),
}

/// How far a label has come towards its quota. Those of several shards add up.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Standing {
    quota: Quota,
    count: u64,
    runs: u64,
    all_runs: u64,
}

impl Standing {
    pub fn add(&mut self, other: &Self) {
        self.count = self.count.saturating_add(other.count);
        self.runs = self.runs.saturating_add(other.runs);
        self.all_runs = self.all_runs.saturating_add(other.all_runs);
    }

    /// What was reached, if it is too little.
    pub fn shortfall(&self) -> Option<String> {
        let (count, share) = (self.count, self.runs as f64 / self.all_runs.max(1) as f64);
        match self.quota {
            Quota::Share(least) => {
                (share < least).then(|| format!(": it was in {:.1}%", 100.0 * share))
            }
            Quota::Count(least) => (count < least).then(|| format!(": it was given {count}")),
        }
    }
}

#[derive(Clone, Copy, Default)]
struct Uses {
    runs: u64,
    count: u64,
    last_run: u64,
}

#[derive(Clone, Default)]
pub(crate) struct Labels {
    uses: BTreeMap<String, Uses>,
    pub quotas: Vec<(String, Quota)>,
}

impl Labels {
    /// Runs are numbered from 1.
    pub fn add(&mut self, label: String, times: u64, run: u64) {
        let uses = self.uses.entry(label).or_default();
        uses.count += times;
        uses.runs += u64::from(std::mem::replace(&mut uses.last_run, run) != run);
    }

    fn stats(&self, name: &str, all_runs: u64) -> LabelStats {
        let Uses { runs, count, .. } = self.uses.get(name).copied().unwrap_or_default();
        let share = runs as f64 / all_runs.max(1) as f64;
        LabelStats { name: name.to_owned(), runs, count, share }
    }

    pub fn statistics(&self, runs: u64) -> Vec<LabelStats> {
        self.uses.keys().map(|name| self.stats(name, runs)).collect()
    }

    /// Each quota in words, and how it stands after this many runs.
    pub fn standings(&self, all_runs: u64) -> impl Iterator<Item = (String, Standing)> {
        self.quotas.iter().map(move |&(ref name, quota)| {
            let LabelStats { count, runs, .. } = self.stats(name, all_runs);
            let text = match quota {
                Quota::Share(least) => {
                    format!("label {name:?} in {:.1}% of the runs", 100.0 * least)
                }
                Quota::Count(least) => format!("label {name:?} {least} times"),
            };
            (text, Standing { quota, count, runs, all_runs })
        })
    }

    pub fn demands(&self, runs: u64) -> impl Iterator<Item = Demand> {
        self.standings(runs).map(|(text, standing)| (text, standing.shortfall()))
    }
}
