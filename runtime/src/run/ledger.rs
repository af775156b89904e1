//! What a campaign has seen over all its counted runs: coverage, demands, labels and the best score.

use std::collections::BTreeMap;

use super::coverage::Tally;
use super::{Blame, Fault};
use crate::generate::{Broken, Kit, Model, PropertyKind};

#[derive(Clone)]
pub(crate) struct Ledger {
    pub tally: Tally,
    /// Whether each of the chart's `sometimes` has held, by property.
    held: Box<[bool]>,
    /// The same for those that the body declares, in the order they were first seen.
    pub declared: Vec<(String, bool)>,
    /// For each label: how many runs had it, and the last that did.
    pub labels: BTreeMap<String, (u64, u64)>,
    pub runs: u64,
    /// Steps handed to the system.
    pub steps: u64,
    /// Steps after which the body asked for another.
    pub checked: u64,
    pub longest: usize,
    /// Runs whose body returned before it was told that the run was over.
    pub left_early: u64,
    pub best_score: Option<f64>,
}

impl Ledger {
    pub fn new(kit: &Kit) -> Self {
        Self {
            tally: Tally::new(kit),
            held: vec![false; kit.schema.properties.len()].into(),
            declared: Vec::new(),
            labels: BTreeMap::new(),
            runs: 0,
            steps: 0,
            checked: 0,
            longest: 0,
            left_early: 0,
            best_score: None,
        }
    }

    /// Judges the chart's properties on the model as it stands.
    pub fn check(&mut self, kit: &Kit, model: &dyn Model, counted: bool) -> Result<(), Fault> {
        let mut index = 0;
        each!(property in kit.schema.properties => {
            let broken = match property.kind {
                PropertyKind::Always if !model.holds(index) => Some("always"),
                PropertyKind::Never if model.holds(index) => Some("never"),
                PropertyKind::Sometimes if counted && !self.held[index] => {
                    self.held[index] = model.holds(index);
                    None
                }
                _ => None,
            };
            if let Some(kind) = broken {
                let location = format!("{}:{}", kit.table.file, property.line);
                let oracle = format!("{kind} {:?}", property.name);
                return Err(Fault::new(Blame::ChartProperty, oracle, Some(location)));
            }
            index += 1;
        });
        if let [_, ..] = kit.schema.children
            && let Some(Broken(table, property)) = model.broken_child()
        {
            let kind = if property.kind == PropertyKind::Always { "always" } else { "never" };
            let oracle = format!("{kind} {:?} of the child {}", property.name, table.name);
            let location = format!("{}:{}", table.file, property.line);
            return Err(Fault::new(Blame::ChartProperty, oracle, Some(location)));
        }
        Ok(())
    }

    pub fn sometimes(&mut self, name: &str, holds: bool) {
        match self.declared.iter_mut().find(|(known, _)| known == name) {
            Some((_, held)) => *held |= holds,
            None => self.declared.push((name.to_owned(), holds)),
        }
    }

    pub fn label(&mut self, label: String) {
        let (count, last) = self.labels.entry(label).or_default();
        *count += u64::from(std::mem::replace(last, self.runs) != self.runs);
    }

    /// Each demand as it was written, and whether a run has met it.
    pub fn demands(&self, kit: &Kit) -> Vec<(String, bool)> {
        let charts =
            kit.schema.properties.iter().zip(&self.held).filter_map(|(property, &held)| {
                let (demand, met) = match property.kind {
                    PropertyKind::Sometimes => (format!("sometimes {:?}", property.name), held),
                    PropertyKind::Reachable(states) => (
                        format!("reachable {}", property.name),
                        states.iter().any(|&s| self.tally.states[s] > 0),
                    ),
                    _ => return None,
                };
                Some((format!("{demand}, at {}:{}", kit.table.file, property.line), met))
            });
        let declared = self.declared.iter();
        charts.chain(declared.map(|(name, held)| (format!("sometimes {name:?}"), *held))).collect()
    }

    /// The demands that no run has met.
    pub fn unmet(&self, kit: &Kit) -> Vec<String> {
        self.demands(kit).into_iter().filter(|(_, met)| !met).map(|(demand, _)| demand).collect()
    }
}
