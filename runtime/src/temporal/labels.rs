//! Labels, and what a campaign requires of them.

use std::collections::BTreeMap;

use super::{Demand, LabelStats};

/// The least that a label must reach.
#[derive(Clone, Copy)]
pub(crate) enum Quota {
    /// Of the runs.
    Share(f64),
    /// Over all steps of all runs.
    Count(u64),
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

    /// The quotas, after this many runs.
    pub fn demands(&self, runs: u64) -> impl Iterator<Item = Demand> {
        self.quotas.iter().map(move |(name, quota)| {
            let LabelStats { count, share, .. } = self.stats(name, runs);
            match *quota {
                Quota::Share(least) => (
                    format!("label {name:?} in {:.1}% of the runs", 100.0 * least),
                    (share < least).then(|| format!(": it was in {:.1}%", 100.0 * share)),
                ),
                Quota::Count(least) => (
                    format!("label {name:?} {least} times"),
                    (count < least).then(|| format!(": it was given {count}")),
                ),
            }
        })
    }
}
