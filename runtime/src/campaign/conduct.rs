//! Runs a campaign: saved failures, then the search, then the demands on the whole.

use std::hash::{BuildHasher, RandomState};
use std::rc::Rc;

use super::conclude::{Failed, Origin};
use super::guard::Guard;
use super::identity::{Identity, package_root};
use super::leaving::Leavings;
use super::neighbours;
use super::options::{Limits, Options};
use super::rescue::Scene;
use crate::generate::{Schema, Value};
use crate::machine::Table;
use crate::report::{Report, Stop};
use crate::run::{Body, Runner};
use crate::shrink::Shrunk;
use crate::store::{FailureStore, Fixture, Folders, Saved, read};
use crate::tasks::Host;

pub(super) enum Job<'a> {
    Search,
    Replay(Rc<[Value]>),
    Shrink(Rc<[Value]>),
    Json(&'a str),
    /// Reports a run that has been played elsewhere.
    Report(Box<(Shrunk, Origin)>),
}

pub(super) struct Conductor<'a> {
    pub options: Options,
    pub identity: Identity,
    pub seed: u64,
    pub runner: Runner<'a>,
    /// Whether it played all its runs, so that a failure is a verdict on the whole.
    pub finished: bool,
    pub leavings: Leavings,
}

pub(super) fn conduct<'a>(
    mut options: Options,
    tables: (&'static Table, &'static Schema),
    source_file: &str,
    job: Job<'_>,
    body: &'a mut Body<'a>,
) -> Result<Report, Failed> {
    let plays = !matches!(job, Job::Report(_));
    if plays && let Err(mistake) = options.read_environment() {
        options.mistakes.push(mistake);
    }
    options.reconcile();
    if let Limits { runs: None, steps: None, time: None } = options.limits {
        options.limits.runs = options.steering.prefixes.round();
    }
    let host =
        plays.then(|| Host::install(&options.executor).map_err(|why| options.mistakes.push(why)));
    // The shards of a path test must all plan the same paths.
    options.seed = options.seed.or(options.paths.strategy.as_ref().map(|_| 0));
    options.seed.get_or_insert_with(|| RandomState::new().hash_one(0) % 1_000_000_000);
    if options.name.is_none() && matches!(job, Job::Search) {
        options.place = neighbours::next_place(tables.0.id);
    }
    let identity = Identity::find(options.name.as_deref(), source_file);
    super::simulate::serve(&options, &identity.name, tables);
    let scene =
        Scene { identity: &identity, tables, source_file, searches: matches!(job, Job::Search) };
    let (mut guard, detour) = Guard::new(&mut options, &scene);
    let body = &mut |play, model| guard.play(play, model, body);
    let seed = options.seed.unwrap_or_default();
    let search_seed = options.recording.search_seed(seed);
    let kit = options.kit(tables, search_seed);
    let mut conductor = Conductor {
        options,
        identity,
        seed,
        runner: Runner::new(kit, body),
        finished: false,
        leavings: Leavings::default(),
    };
    conductor.brief_ledger();
    if !conductor.options.mistakes.is_empty() {
        return Err(conductor.problem(conductor.options.mistakes.join("\n")));
    }
    let outcome = match job {
        _ if detour.is_some() => conductor.take(detour, || drop(host)),
        Job::Report(run) => Err(conductor.conclude(run.0, run.1)),
        Job::Search => conductor.whole().and_then(|stop| conductor.write_suite().map(|()| stop)),
        Job::Replay(events) => conductor.written(events, false),
        Job::Shrink(events) => conductor.written(events, true),
        Job::Json(text) => conductor.saved_run(Fixture::parse(text), None).map(|()| Stop::Replayed),
    };
    let verdict = conductor.verdict(outcome);
    let verdict = if Guard::keeps_records() { conductor.recorded(verdict) } else { verdict };
    drop(conductor);
    guard.passed = verdict.is_ok();
    if verdict.is_err() {
        neighbours::note_failure();
    }
    verdict
}

impl Conductor<'_> {
    /// Tells the ledger what the options add to the chart's own demands, and take from its coverage.
    fn brief_ledger(&mut self) {
        let ledger = &mut self.runner.play().ledger;
        ledger.labels.quotas.clone_from(&self.options.quotas);
        ledger.on_paths = self.options.paths.strategy.is_some();
        if let Some((states, transitions)) = self.options.unreachable.clone() {
            ledger.tally.rule_out(states, transitions);
        }
    }

    pub fn report(&self, stop: Stop) -> Report {
        Report::new(&self.identity.name, self.seed, stop, self.runner.books())
    }

    pub fn store(&self) -> Rc<dyn FailureStore> {
        let default = || Rc::new(Folders::of_package(&package_root())) as _;
        self.options.store.clone().unwrap_or_else(default)
    }

    fn whole(&mut self) -> Result<Stop, Failed> {
        if let Some(path) = self.options.file.clone() {
            let fixture = read(&path);
            match &fixture {
                Ok(saved) if self.is_anothers(saved) => {
                    eprintln!(
                        "CHARTCHECK_REPLAY names a failure of `{}` in `{}`, so `{}` runs as usual",
                        saved.test, saved.target, self.identity.name
                    );
                }
                _ => return self.saved_run(fixture, Some(path)).map(|()| Stop::Replayed),
            }
        }
        if self.options.saved != Saved::Off {
            self.saved_runs()?;
        }
        if self.options.saved == Saved::Only {
            return Ok(Stop::Replayed);
        }
        if let Some(outcome) = self.play_suite() {
            return outcome;
        }
        let replayed = self.work();
        if self.options.paths.strategy.is_some() {
            return self.walk(replayed).and_then(|stop| self.meet_conditions(stop));
        }
        let stop = self.search(replayed)?;
        self.mend(stop, replayed)?;
        self.finished = true;
        let problem = self.judge(replayed).or_else(|| self.shortfall());
        problem.map_or_else(|| self.meet_conditions(stop), |problem| Err(self.problem(problem)))
    }
}
