//! The options that say what a campaign must cover and where its record goes, and that record.

use std::path::PathBuf;

use super::Campaign;
use super::conclude::Failed;
use super::conduct::Conductor;
use super::identity::{Identity, package_root};
use crate::coverage::{Coverage, Gate};
use crate::generate::{Schema, mix};
use crate::machine::{Chart, Table};
use crate::record::{Budget, Cause, Demand, Keeping, Record, RecordedFailure, Shard, keep};
use crate::report::{Account, Report, Stop};
use crate::run::Tally;
use crate::store::Saved;

#[derive(Clone, Default)]
pub(super) struct Recording {
    pub gate: Gate,
    pub keeping: Keeping,
    pub shard: Option<Shard>,
}

impl Recording {
    /// Whether the run with this index, of a list that all shards have, is this shard's to play.
    pub fn owns(&self, index: usize) -> bool {
        self.shard.is_none_or(|shard| index % shard.of as usize + 1 == shard.number as usize)
    }

    /// The seed of the search: for each shard a different one, whatever the campaign's.
    pub fn search_seed(&self, seed: u64) -> u64 {
        self.shard.map_or(seed, |shard| mix(seed, 0).wrapping_add(mix(0, shard.number.into())))
    }
}

impl<C: Chart> Campaign<C> {
    /// Fails a search that covers less than the [`Gate`] asks, with the list of what it missed:
    /// `.coverage(|gate| gate.transitions(1.0))`. In a test's options it is written
    /// `coverage(transitions = 1.0)`.
    pub fn coverage(self, ask: impl FnOnce(Gate) -> Gate) -> Self {
        self.with(|options| {
            options.recording.gate = ask(std::mem::take(&mut options.recording.gate));
            let nothing = Tally::of(C::TABLE, C::SCHEMA).coverage();
            options.mistakes.extend(options.recording.gate.mistake(&nothing));
        })
    }

    /// Whether the campaign leaves a [record](crate::record). On by default.
    pub fn record(self, record: bool) -> Self {
        self.with(|options| {
            options.recording.keeping = if record { Keeping::InTarget } else { Keeping::Off }
        })
    }

    /// Where its record goes, relative to the package. The default is `chartcheck/records` in the target
    /// folder. `CHARTCHECK_RECORDS` overrides both.
    pub fn records_dir(self, folder: impl Into<PathBuf>) -> Self {
        let folder = package_root().join(folder.into());
        self.with(|options| options.recording.keeping = Keeping::In(folder))
    }

    /// Makes this part `number`, counting from 1, of a campaign that is split `of` ways. Each part has
    /// the whole budget, and its own seed or its own share of the paths. The option `shards = N` writes
    /// a test for each.
    ///
    /// Demands and [`coverage`](Self::coverage) are judged on all the parts together: by the last to
    /// finish if they share a process, and by `cargo chartcheck report` in any case.
    pub fn shard(self, number: u32, of: u32) -> Self {
        let sound = (1..=of).contains(&number);
        self.require(sound, "a `shard` has a number from 1 to the number of shards")
            .with(|options| options.recording.shard = sound.then_some(Shard { number, of }))
    }
}

/// A record that says who covered what.
pub(super) fn signed(identity: &Identity, table: &Table, coverage: &Coverage) -> Record {
    let mut record = Record::new(coverage);
    record.package = std::env::var("CARGO_PKG_NAME").unwrap_or_default();
    (record.target, record.name) = (identity.target.clone(), identity.name.clone());
    (record.chart_type, record.xstate) = ((table.type_name)().into(), table.to_xstate());
    record
}

/// Leaves a record for each child chart, so that it has a row of its own.
pub(super) fn keep_children(
    keeping: &Keeping,
    identity: &Identity,
    (schema, coverage): (&Schema, &Coverage),
    shard: Option<Shard>,
    partial: bool,
) -> Result<(), String> {
    schema.descendants().iter().zip(coverage.children()).try_for_each(|(kin, child)| {
        keep(keeping, false, || {
            let mut record = signed(identity, kin.table, child);
            let part = shard.map(|shard| format!(", shard {}", shard.number)).unwrap_or_default();
            record.name += &format!(" (child of {}{part})", coverage.outline().name);
            (record.stop, record.partial) = ("its parent's test ended".into(), partial);
            record
        })
    })
}

fn recorded(account: &Account) -> RecordedFailure {
    RecordedFailure {
        cause: match account.found {
            Some(_) => Cause::Run,
            None if account.stale => Cause::Stale,
            None => Cause::Campaign,
        },
        report: account.to_string(),
        trace: account.trace(),
        attachments: account
            .found
            .iter()
            .flat_map(|found| found.fault.attachments.clone())
            .collect(),
    }
}

impl Conductor<'_> {
    /// What a whole search that found no failure has left uncovered.
    pub fn shortfall(&self) -> Option<String> {
        let (gate, ledger) = (&self.options.recording.gate, self.runner.books().1);
        if gate.is_empty() || self.options.recording.shard.is_some() {
            return None;
        }
        let missed = gate.check(&ledger.tally.coverage()).err()?;
        let (runs, steps, seed) = (ledger.runs, ledger.steps, self.seed);
        let rerun = self.identity.rerun(&self.variables(runs));
        Some(format!(
            "too little was covered in {runs} runs and {steps} steps with seed {seed}.\n{missed}\n\nrerun   {rerun}"
        ))
    }

    /// Leaves the campaign's record, and hands its verdict on.
    pub fn recorded(&self, verdict: Result<Report, Failed>) -> Result<Report, Failed> {
        let (report, failure) = match &verdict {
            Ok(report) => (report, None),
            Err(failed) => (&failed.0.report, Some(&failed.0)),
        };
        let Recording { keeping, shard, .. } = &self.options.recording;
        let covered = (self.runner.books().0.schema, report.coverage());
        let partial = self.is_partial(report, failure);
        let kept = keep(keeping, shard.is_some(), || self.record(report, failure, partial));
        match kept.and(keep_children(keeping, &self.identity, covered, *shard, partial)) {
            Err(problem) if verdict.is_ok() => Err(self.problem(problem)),
            Err(problem) => verdict.inspect_err(|_| eprintln!("{problem}")),
            Ok(()) => verdict,
        }
    }

    /// Whether a failure, or being told only to replay, kept it from doing all that it set out to.
    fn is_partial(&self, report: &Report, failure: Option<&Account>) -> bool {
        match failure {
            Some(account) => account.found.is_some() || !self.finished,
            None => {
                let only = self.options.saved == Saved::Only || self.options.file.is_some();
                only && report.stop() == Stop::Replayed
            }
        }
    }

    fn record(&self, report: &Report, failure: Option<&Account>, partial: bool) -> Record {
        let (kit, ledger) = self.runner.books();
        let limits = self.options.limits.or_default();
        let mut record = signed(&self.identity, kit.table, report.coverage());
        (record.shard, record.seed) = (self.options.recording.shard, Some(self.seed));
        record.budget = Budget {
            runs: limits.runs,
            steps: limits.steps,
            milliseconds: limits.time.map(|time| time.as_millis() as u64),
        };
        record.stop = [&[report.stop().to_string()], report.notes()].concat().join("; ");
        record.searched =
            !matches!(report.stop(), Stop::Replayed | Stop::Failed | Stop::ExpectedFailure);
        (record.runs, record.steps, record.partial) = (report.runs(), report.steps(), partial);
        record.labels = report.labels().clone();
        record.properties.clone_from(&report.statistics().properties);
        let demands = ledger.demands().map(|(text, unmet)| {
            let quota = ledger.labels.standings(ledger.runs).find(|(quota, _)| *quota == text);
            Demand { text, met: unmet.is_none(), standing: quota.map(|(_, standing)| standing) }
        });
        record.demands = demands.collect();
        if self.options.suite.replays() {
            // A suite keeps coverage, and not whatever met a `sometimes`.
            record.demands.retain(|demand| demand.met);
            (record.seed, record.budget) = (None, Budget::default());
        }
        record.gate = self.options.recording.gate.clone();
        record.failure = failure.map(recorded);
        record
    }
}
