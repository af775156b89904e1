//! The JSON of a record.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::RecordedFailure;
use crate::coverage::{Coverage, Gate, Hits, Outline};
use crate::temporal::{PropertyStats, Standing};

const FORMAT: u64 = 1;

/// What one test did with one chart. The campaigns of one test that share a name are added together.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Record {
    #[serde(rename = "chartcheck-record")]
    format: u64,
    /// The Cargo package of the test.
    pub package: String,
    /// Its test target.
    pub target: String,
    /// The campaign's name, which all its shards share.
    pub name: String,
    /// Which part of the campaign this is, if it was split.
    pub shard: Option<Shard>,
    /// The path of the chart's Rust type, which stays the same when the chart is edited.
    pub chart_type: String,
    /// When it was written, in milliseconds since 1970.
    pub written: u64,
    /// The seed that repeats it. A test that was written by hand has none.
    pub seed: Option<u64>,
    /// Its limits.
    pub budget: Budget,
    /// Why it stopped, as [`Stop`](crate::Stop) words it.
    pub stop: String,
    /// Whether it searched to the end of its budget or goal, so that its demands can be judged.
    pub searched: bool,
    /// Whether it stopped before its work was done, so that a whole campaign might have covered more.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub partial: bool,
    /// How many runs it made.
    pub runs: u64,
    /// How many events the system was given.
    pub steps: u64,
    /// How many runs had each label.
    pub labels: BTreeMap<String, u64>,
    /// How the runs ended for each property, the chart's and the body's.
    pub properties: Vec<PropertyStats>,
    /// What some run had to meet.
    pub demands: Vec<Demand>,
    /// The coverage that it had to reach.
    pub gate: Gate,
    /// Why it failed, if it did and was not expected to.
    pub failure: Option<RecordedFailure>,
    /// The chart as XState JSON.
    pub xstate: String,
    chart: Outline,
    hits: Hits,
}

/// One part of a campaign that was split.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Shard {
    /// From 1 to `of`.
    pub number: u32,
    /// How many parts there are.
    pub of: u32,
}

/// The limits of a campaign. It stops at the first that it meets.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Budget {
    /// The most runs.
    pub runs: Option<u64>,
    /// The most steps of the system.
    pub steps: Option<u64>,
    /// The longest time.
    pub milliseconds: Option<u64>,
}

/// Something that at least one run of a campaign must do, such as a `sometimes`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Demand {
    /// As it was written, and where.
    pub text: String,
    /// Whether a run did it.
    pub met: bool,
    /// For the requirement of a label.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) standing: Option<Standing>,
}

impl Demand {
    /// Each demand of these records once, met if any of them met it. A label's requirement is judged on
    /// the runs of them all.
    pub(super) fn merged<'a>(records: impl IntoIterator<Item = &'a Record>) -> Vec<Self> {
        let mut merged: Vec<Self> = Vec::new();
        for demand in records.into_iter().flat_map(|record| &record.demands) {
            match merged.iter_mut().find(|known| known.text == demand.text) {
                Some(known) => known.add(demand),
                None => merged.push(demand.clone()),
            }
        }
        merged
    }

    fn add(&mut self, other: &Self) {
        self.met |= other.met;
        if let (Some(standing), Some(more)) = (&mut self.standing, &other.standing) {
            standing.add(more);
            self.met = standing.shortfall().is_none();
        }
    }
}

impl Record {
    pub(crate) fn new(coverage: &Coverage) -> Self {
        let (chart, hits) = (coverage.outline().clone(), coverage.hits.clone());
        Self { format: FORMAT, chart, hits, ..Self::default() }
    }

    /// Reads the text of a record.
    ///
    /// # Errors
    ///
    /// If it is damaged, is not a record, or is in another version of the format.
    pub fn parse(text: &str) -> Result<Self, String> {
        #[derive(Deserialize)]
        struct Header {
            #[serde(rename = "chartcheck-record")]
            format: Option<u64>,
        }
        let text = text.trim_start_matches('\u{feff}');
        let parsed = serde_json::from_str::<Self>(text);
        let format = match &parsed {
            Ok(record) => Some(record.format),
            Err(error) if error.is_eof() => return Err("it is cut short".into()),
            Err(error) if error.is_syntax() => return Err(format!("it is not JSON ({error})")),
            Err(_) => serde_json::from_str::<Header>(text).ok().and_then(|header| header.format),
        };
        match (format, parsed) {
            (Some(FORMAT), Ok(record)) if record.is_sound() => Ok(record),
            (Some(FORMAT), Ok(_)) => Err("it is damaged: its numbers do not fit its chart".into()),
            (Some(FORMAT), Err(error)) => Err(format!("it is damaged ({error})")),
            (Some(other), _) => Err(format!(
                "it is in format {other}, and this version reads format {FORMAT}. Use the version that wrote it"
            )),
            (None, _) => Err("it is not a chartcheck record".into()),
        }
    }

    fn is_sound(&self) -> bool {
        let mut trace = self.failure.iter().flat_map(|failure| &failure.trace);
        self.chart.is_sound()
            && self.hits.fit(&self.chart)
            && self.shard.is_none_or(|shard| (1..=shard.of).contains(&shard.number))
            && trace.all(|step| {
                step.active.iter().all(|&state| state < self.chart.states.len())
                    && step.took.iter().all(|&transition| transition < self.chart.transitions.len())
            })
    }

    /// The text of its file.
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("a record has only text keys") + "\n"
    }

    /// The structure of its chart.
    pub fn chart(&self) -> &Outline {
        &self.chart
    }

    /// What it covered.
    pub fn coverage(&self) -> Coverage {
        Coverage::new(Arc::new(self.chart.clone()), self.hits.clone())
    }

    /// What this and other records covered between them, at the lines that this one knows. Those of
    /// another chart, or another version of this one, are left out.
    pub fn coverage_with<'a>(&'a self, others: impl IntoIterator<Item = &'a Self>) -> Coverage {
        let same = |other: &&Self| {
            other.chart == self.chart || other.chart.fingerprint() == self.chart.fingerprint()
        };
        let all = std::iter::once(self).chain(others.into_iter().filter(same));
        let hits: Vec<_> = all.map(|record| &record.hits).collect();
        Coverage::new(Arc::new(self.chart.clone()), Hits::sum(&self.chart, &hits))
    }

    /// Adds a later campaign of the same test. The first failure, and its seed, are the ones kept.
    pub(super) fn absorb(&mut self, later: Self) {
        if later.chart != self.chart {
            *self = later;
            return;
        }
        self.hits = Hits::sum(&self.chart, &[&self.hits, &later.hits]);
        self.demands = Demand::merged([&*self, &later]);
        self.properties = PropertyStats::merged(self.properties.iter().chain(&later.properties));
        (self.runs, self.steps) = (self.runs + later.runs, self.steps + later.steps);
        (self.written, self.searched) = (later.written, self.searched || later.searched);
        self.partial |= later.partial;
        for (label, runs) in later.labels {
            *self.labels.entry(label).or_default() += runs;
        }
        if self.failure.is_none() {
            (self.seed, self.budget, self.stop) = (later.seed, later.budget, later.stop);
            (self.failure, self.gate) = (later.failure, later.gate);
        }
    }
}
