//! What became of each property and label, as data and as a table.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Demand, PropertyKind, Rule, Within};

/// How the runs ended for one property.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PropertyStats {
    /// Its kind.
    pub kind: PropertyKind,
    /// Its name, or the state or tag of a `reachable`.
    pub name: String,
    /// Its bound.
    pub within: Option<Within>,
    /// The file and line that declare it.
    pub location: Option<String>,
    /// Runs that met it and left nothing open.
    pub satisfied: u64,
    /// Runs that broke it.
    pub failed: u64,
    /// Runs that were cut off before it was decided.
    pub inconclusive: u64,
    /// Runs in which the trigger of a `respond` never held.
    pub untriggered: u64,
    /// Whether its bound is longer than any run was, so that the bound was unable to fail.
    pub bound_out_of_reach: bool,
    pub(super) decided: bool,
    /// Whether it says that the test checked something, so that paths must meet it too.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(super) essential: bool,
}

impl PropertyStats {
    pub(super) fn new(rule: Rule, name: &str, location: Option<String>) -> Self {
        Self {
            kind: rule.kind,
            name: name.to_owned(),
            within: rule.within,
            location,
            satisfied: 0,
            failed: 0,
            inconclusive: 0,
            untriggered: 0,
            bound_out_of_reach: false,
            decided: false,
            essential: false,
        }
    }

    pub(super) fn rule(&self) -> Rule {
        Rule { kind: self.kind, within: self.within }
    }

    pub(super) fn runs(&self) -> u64 {
        self.satisfied + self.failed + self.inconclusive + self.untriggered
    }

    /// As it is written: `always "name"`.
    pub fn title(&self) -> String {
        self.kind.title(&self.name)
    }

    /// Whether no run broke it, and, unless it is an `always` or a `never`, some run decided it.
    pub fn is_met(&self) -> bool {
        self.failed == 0 && self.demand().is_none_or(|(_, unmet)| unmet.is_none())
    }

    /// Each of these properties once, with its counts added up.
    pub fn merged<'a>(all: impl IntoIterator<Item = &'a Self>) -> Vec<Self> {
        let mut merged: Vec<Self> = Vec::new();
        for stats in all {
            let same = |known: &&mut Self| {
                (known.kind, &known.name, &known.location)
                    == (stats.kind, &stats.name, &stats.location)
            };
            match merged.iter_mut().find(same) {
                Some(known) => known.add(stats),
                None => merged.push(stats.clone()),
            }
        }
        merged
    }

    pub(super) fn add(&mut self, other: &Self) {
        self.satisfied = self.satisfied.saturating_add(other.satisfied);
        self.failed = self.failed.saturating_add(other.failed);
        self.inconclusive = self.inconclusive.saturating_add(other.inconclusive);
        self.untriggered = self.untriggered.saturating_add(other.untriggered);
        self.bound_out_of_reach &= other.bound_out_of_reach;
        self.decided |= other.decided;
        self.essential |= other.essential;
    }

    /// What its counts do not say: that runs never triggered it, or that its bound was unable to fail.
    pub fn remarks(&self) -> String {
        let idle = (self.untriggered > 0).then(|| format!("untriggered in {}", self.untriggered));
        let lax = self.within.filter(|_| self.bound_out_of_reach);
        let lax =
            lax.map(|within| format!("its bound is unable to fail: no run outlasts {within}"));
        idle.into_iter().chain(lax).collect::<Vec<_>>().join("; ")
    }

    /// Every kind but `always` and `never` needs some run to decide it.
    pub(super) fn demand(&self) -> Option<Demand> {
        let why = match self.kind {
            PropertyKind::Always | PropertyKind::Never => return None,
            PropertyKind::Sometimes | PropertyKind::Reachable => "",
            PropertyKind::Respond if self.inconclusive == 0 => ": its trigger never held",
            _ => ": no run decided it",
        };
        let at = self.location.as_ref().map(|at| format!(", at {at}")).unwrap_or_default();
        Some((self.title() + &at, (!self.decided).then(|| why.to_owned())))
    }
}

/// How often one label was given.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct LabelStats {
    /// The label.
    pub name: String,
    /// How many runs had it.
    pub runs: u64,
    /// How many times it was given in all.
    pub count: u64,
    /// The share of the runs that had it, from 0 to 1.
    pub share: f64,
}

/// The counts of a campaign's properties and labels. `Display` gives the table. Runs made while
/// shrinking are not counted.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Statistics {
    /// The chart's properties, then the body's.
    pub properties: Vec<PropertyStats>,
    /// The labels, sorted by name.
    pub labels: Vec<LabelStats>,
}

impl Statistics {
    /// The first property with this name.
    pub fn property(&self, name: &str) -> Option<&PropertyStats> {
        self.properties.iter().find(|property| property.name == name)
    }

    /// The label with this name, if any run had it.
    pub fn label(&self, name: &str) -> Option<&LabelStats> {
        self.labels.iter().find(|label| label.name == name)
    }
}

impl fmt::Display for Statistics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let titles: Vec<_> = self.properties.iter().map(PropertyStats::title).collect();
        let names = titles.iter().chain(self.labels.iter().map(|label| &label.name));
        let width = names.map(|name| name.chars().count()).max().unwrap_or(0).clamp(8, 60);
        if !titles.is_empty() {
            writeln!(f, "  {:<width$}  satisfied  failed  inconclusive", "property")?;
        }
        for (title, stats) in titles.iter().zip(&self.properties) {
            let PropertyStats { satisfied, failed, inconclusive, .. } = stats;
            let counts =
                format!("{satisfied:>9}  {failed:>6}  {inconclusive:>12}  {}", stats.remarks());
            writeln!(f, "  {title:<width$}  {}", counts.trim_end())?;
        }
        if !self.labels.is_empty() {
            writeln!(f, "  {:<width$}       runs   share         count", "label")?;
        }
        for LabelStats { name, runs, count, share } in &self.labels {
            writeln!(f, "  {name:<width$}  {runs:>9}  {:>5.1}%  {count:>12}", 100.0 * share)?;
        }
        Ok(())
    }
}
