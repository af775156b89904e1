//! What a campaign has seen over all its counted runs: coverage, properties, labels and the best score.

use std::collections::BTreeMap;

use super::coverage::Tally;
use crate::generate::Kit;
use crate::temporal::{Book, Demand, Labels, Rule, Statistics, explain};

/// What a body gave to `target`.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Score {
    pub value: f64,
    /// How many steps its run had taken.
    pub steps: usize,
    pub label: String,
}

impl Score {
    pub fn is_beaten_by(best: &Option<Self>, value: f64) -> bool {
        match best {
            Some(best) => value > best.value,
            None => !value.is_nan(),
        }
    }
}

#[derive(Clone)]
pub(crate) struct Ledger {
    pub tally: Tally,
    /// The chart's properties, by their numbers, and then the body's.
    pub book: Book,
    pub labels: Labels,
    /// Whether the runs are paths, which do not look for what the properties demand.
    pub on_paths: bool,
    /// What the paths may have left out.
    pub notes: Vec<String>,
    pub runs: u64,
    /// Steps handed to the system.
    pub steps: u64,
    /// Steps after which the body asked for another.
    pub checked: u64,
    /// Steps that a prefix gave.
    pub prefixed: u64,
    /// Steps that the body handed back.
    pub skipped: u64,
    /// Runs that were not counted.
    pub replays: u64,
    /// How many runs had each number of steps.
    pub lengths: BTreeMap<usize, u64>,
    /// Runs whose body returned before it was told that the run was over.
    pub left_early: u64,
    pub best: Option<Score>,
    /// Runs that scored higher than all before them.
    pub improvements: u64,
}

impl Ledger {
    pub fn new(kit: &Kit) -> Self {
        let mut book = Book::default();
        for property in kit.schema.properties {
            let rule = Rule { kind: property.kind, within: property.within };
            book.declare(rule, property.name, Some(property.location(kit.table)));
        }
        Self {
            tally: Tally::new(kit),
            book,
            labels: Labels::default(),
            on_paths: false,
            notes: Vec::new(),
            runs: 0,
            steps: 0,
            checked: 0,
            prefixed: 0,
            skipped: 0,
            replays: 0,
            lengths: BTreeMap::new(),
            left_early: 0,
            best: None,
            improvements: 0,
        }
    }

    pub fn statistics(&self) -> Statistics {
        Statistics { properties: self.book.statistics(), labels: self.labels.statistics(self.runs) }
    }

    /// Adds what the body counted in a run that another process played.
    pub fn absorb(&mut self, theirs: Statistics) {
        self.book.absorb(theirs.properties);
        for label in theirs.labels {
            self.labels.add(label.name, label.count, self.runs);
        }
    }

    pub fn demands(&self) -> impl Iterator<Item = Demand> {
        let (search, paths) = (self.book.demands(), self.book.demands_on_paths());
        let properties = search.filter(|_| !self.on_paths).chain(paths.filter(|_| self.on_paths));
        properties.chain(self.labels.demands(self.runs))
    }

    /// The demands that the runs have not met.
    pub fn unmet(&self) -> Vec<String> {
        self.demands().filter_map(explain).collect()
    }
}
