//! Many records as one coverage for each chart, and the verdicts on the whole.

use std::collections::{BTreeMap, BTreeSet};

use chartcheck::record::{Outline, Record, RecordedFailure, judge_shards};
use chartcheck::{Class, Coverage, Gate, Item, PropertyStats};

use crate::Rejected;
use crate::sift::{Outdated, sift};
use crate::words::{count, is_principal, test_name};

/// The records of any number of tests, processes and machines, merged.
///
/// Each format depends only on what the records say: not on their order, their files or their times.
#[derive(Debug, Clone)]
pub struct Summary {
    pub(crate) title: String,
    pub(crate) charts: Vec<ChartSummary>,
    pub(crate) outdated: Outdated,
    pub(crate) rejected: Vec<Rejected>,
}

/// The records of one version of one chart.
#[derive(Debug, Clone)]
pub struct ChartSummary {
    pub(crate) fingerprint: String,
    pub(crate) coverage: Coverage,
    pub(crate) records: Vec<Record>,
}

impl ChartSummary {
    fn new(fingerprint: String, mut records: Vec<Record>) -> Self {
        fn order(record: &Record) -> impl Ord {
            let Record { package, target, name, shard, seed, steps, runs, stop, .. } = record;
            (package, target, name, shard, seed, steps, runs, stop)
        }
        records.sort_by(|a, b| order(a).cmp(&order(b)));
        // The newest knows where the chart's lines are now.
        let newest =
            records.iter().max_by_key(|record| record.written).expect("a chart has a record");
        let others = records.iter().filter(|&record| !std::ptr::eq(record, newest));
        Self { fingerprint, coverage: newest.coverage_with(others), records }
    }

    /// The chart.
    pub fn outline(&self) -> &Outline {
        self.coverage.outline()
    }

    /// What [`Outline::fingerprint`] gives for it.
    pub fn fingerprint(&self) -> &str {
        &self.fingerprint
    }

    /// What its tests covered between them.
    pub fn coverage(&self) -> &Coverage {
        &self.coverage
    }

    /// One for each test or shard.
    pub fn records(&self) -> &[Record] {
        &self.records
    }

    /// How many runs of all its tests had each label.
    pub fn labels(&self) -> BTreeMap<&str, u64> {
        let mut labels = BTreeMap::new();
        for (label, runs) in self.records.iter().flat_map(|record| &record.labels) {
            let total: &mut u64 = labels.entry(&**label).or_default();
            *total = total.saturating_add(*runs);
        }
        labels
    }

    pub(crate) fn runs(&self) -> u64 {
        self.records.iter().fold(0, |runs, record| record.runs.saturating_add(runs))
    }

    pub(crate) fn failures(&self) -> impl Iterator<Item = (&Record, &RecordedFailure)> {
        self.records.iter().filter_map(|record| Some((record, record.failure.as_ref()?)))
    }

    /// The items of a class that are worth listing, after the names of their dimensions.
    pub(crate) fn gaps(&self, class: Class) -> impl Iterator<Item = (&'static str, &Item)> {
        (self.coverage.dimensions())
            .filter(move |(title, _)| class == Class::Missed || is_principal(title))
            .flat_map(move |(title, all)| all.of_class(class).map(move |item| (title, item)))
    }

    /// Each property of the chart and of its tests, with the runs of all of them.
    pub fn properties(&self) -> Vec<PropertyStats> {
        PropertyStats::merged(self.records.iter().flat_map(|record| &record.properties))
    }

    /// Why its coverage is partial: each test that stopped early, and each that lacks a shard.
    pub fn partial(&self) -> Vec<String> {
        let stopped = (self.records.iter().filter(|record| record.partial))
            .map(|record| format!("{} stopped early, because {}", test_name(record), record.stop));
        let incomplete = self.campaigns().filter_map(|shards| {
            let (Record { target, name, .. }, of) = (shards[0], shards[0].shard?.of);
            let found = shards.iter().map(|record| record.shard).collect::<BTreeSet<_>>().len();
            (found < of as usize)
                .then(|| format!("{target}::{name} has records of {found} of its {of} shards"))
        });
        stopped.chain(incomplete).collect()
    }

    /// `tests/cart.rs, 2 tests`
    pub(crate) fn caption(&self) -> String {
        let partial = if self.partial().is_empty() { "" } else { ", partial" };
        format!("{}, {}{partial}", self.outline().file, count(self.records.len(), "test"))
    }

    /// The shards of each campaign that was split.
    fn campaigns(&self) -> impl Iterator<Item = Vec<&Record>> {
        let mut campaigns: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for record in &self.records {
            if let Some(shard) = record.shard {
                let key = (&record.package, &record.target, &record.name, shard.of);
                campaigns.entry(key).or_default().push(record);
            }
        }
        campaigns.into_values()
    }
}

impl Summary {
    /// Merges records. Those from before a chart was edited, or a campaign was split in another way,
    /// are left out, as is a second copy of one record.
    pub fn new(records: impl IntoIterator<Item = Record>) -> Self {
        let (current, outdated) = sift(records.into_iter().collect());
        let mut versions: BTreeMap<_, Vec<Record>> = BTreeMap::new();
        for (fingerprint, record) in current {
            let key = (record.chart().name.clone(), record.chart().file.clone(), fingerprint);
            versions.entry(key).or_default().push(record);
        }
        let charts = (versions.into_iter())
            .map(|((.., fingerprint), records)| ChartSummary::new(fingerprint, records));
        Self {
            title: "chartcheck".into(),
            charts: charts.collect(),
            outdated,
            rejected: Vec::new(),
        }
    }

    /// Sets the heading of the HTML and Markdown reports, and the name of the JUnit suite.
    #[must_use]
    pub fn title(self, title: impl Into<String>) -> Self {
        Self { title: title.into(), ..self }
    }

    /// The charts, by name.
    pub fn charts(&self) -> &[ChartSummary] {
        &self.charts
    }

    /// The files that were not counted.
    pub fn rejected(&self) -> &[Rejected] {
        &self.rejected
    }

    /// What the campaigns that were split into shards have left unmet, judged on all their shards.
    pub fn unmet_demands(&self) -> Vec<String> {
        let judge = |shards: Vec<&Record>| {
            let why = judge_shards(&shards).err()?;
            Some(format!("{}::{}: {why}", shards[0].target, shards[0].name))
        };
        self.charts.iter().flat_map(ChartSummary::campaigns).filter_map(judge).collect()
    }

    /// Applies a gate to each chart.
    ///
    /// # Errors
    ///
    /// With what each chart that falls short has missed, or if nothing was recorded.
    pub fn check(&self, gate: &Gate) -> Result<(), String> {
        let short = self.charts.iter().filter_map(|chart| {
            Some(format!("{}: {}", chart.outline().name, gate.check(&chart.coverage).err()?))
        });
        match short.collect::<Vec<_>>().join("\n") {
            _ if self.charts.is_empty() => {
                Err("nothing was recorded, so nothing was covered".into())
            }
            short if short.is_empty() => Ok(()),
            short => Err(short),
        }
    }

    /// What every format says besides the coverage.
    pub(crate) fn notes(&self) -> Vec<String> {
        let empty = self.charts.is_empty().then(|| "Nothing was recorded.".to_owned());
        let outdated = self.outdated.iter().map(|((name, since), records)| {
            format!("Left out: {} of {name} from before {since}.", count(*records, "record"))
        });
        let partial = self.charts.iter().flat_map(|chart| {
            let note = |why| format!("The coverage of {} is partial: {why}.", chart.outline().name);
            chart.partial().into_iter().map(note)
        });
        let rejected = self.rejected.iter().map(Rejected::to_string);
        empty
            .into_iter()
            .chain(partial)
            .chain(outdated)
            .chain(rejected)
            .chain(self.unmet_demands())
            .collect()
    }
}
