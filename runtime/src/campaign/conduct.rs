//! Runs a campaign: saved failures, then the search, then the demands on the whole.

use std::cell::RefCell;
use std::hash::{BuildHasher, RandomState};
use std::path::PathBuf;
use std::rc::Rc;
use std::time::Instant;

use super::conclude::{Failed, Origin, shown};
use super::guard::Guard;
use super::identity::{Identity, package_root};
use super::leaving::Leavings;
use super::neighbours;
use super::options::{Limits, Options};
use super::rescue::Scene;
use crate::generate::{Kit, Schema, Value};
use crate::machine::Table;
use crate::report::{Report, Stop};
use crate::run::{Blame, Body, Runner, Source};
use crate::search::{LONGEST_RUN, Searcher, Written};
use crate::shrink::{Shrunk, shrink};
use crate::store::{FailureStore, Fixture, Folders, Saved, SavedRun, read};
use crate::tasks::Host;

/// After this many runs with no step checked, there will be none.
const BARREN_RUNS: u64 = 200;
/// Fewer steps than this may all be refused by chance.
const BARREN_STEPS: u64 = 5;

/// What a campaign has done so far, so that its search can be judged apart from its saved failures.
#[derive(Clone, Copy)]
pub(super) struct Work {
    runs: u64,
    pub checked: u64,
    accepted: u64,
}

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
    let kit = Kit::new(tables, options.overrides.clone(), options.start.clone(), search_seed);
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

    fn work(&self) -> Work {
        let ledger = self.runner.books().1;
        let accepted = ledger.tally.cases.iter().map(|[_, accepted]| accepted).sum();
        Work { runs: ledger.runs, checked: ledger.checked, accepted }
    }

    /// Unnamed campaigns of one test share its name and its folder.
    fn is_a_neighbours(&self, saved: &Fixture) -> bool {
        self.options.name.is_none() && saved.chart != self.runner.books().0.table.id
    }

    fn is_anothers(&self, saved: &Fixture) -> bool {
        let differs = |theirs: &str, ours: &str| !theirs.is_empty() && theirs != ours;
        differs(&saved.test, &self.identity.name)
            || differs(&saved.target, &self.identity.target)
            || self.is_a_neighbours(saved)
    }

    fn saved_runs(&mut self) -> Result<(), Failed> {
        let (store, target, test) =
            (self.store(), self.identity.target.clone(), self.identity.name.clone());
        let unlisted = |error| {
            format!(
                "cannot list the saved failures in {}: {error}",
                store.place(&target, &test).display()
            )
        };
        for path in store.list(&target, &test).map_err(|error| self.problem(unlisted(error)))? {
            match store.load(&path) {
                Ok(saved) if self.is_a_neighbours(&saved) => {
                    neighbours::pass_over(&self.identity, shown(&path), neighbours::owner(&saved));
                }
                fixture => self.saved_run(fixture, Some(path))?,
            }
        }
        Ok(())
    }

    fn saved_run(
        &mut self,
        fixture: Result<Fixture, String>,
        path: Option<PathBuf>,
    ) -> Result<(), Failed> {
        let path = path.map(|path| shown(&path));
        let what = path.as_ref().map_or("the saved failure".into(), |path| {
            format!("the saved failure {}", path.display())
        });
        let fixture = fixture.map_err(|why| {
            self.problem(format!("cannot read {what}: {why}. It has not been changed."))
        })?;
        let (owner, place) = (neighbours::owner(&fixture), self.options.place);
        let outcome = self.play_fixture(fixture, &what, path.clone());
        let Some(path) = path.filter(|_| self.options.name.is_none()) else { return outcome };
        // Campaigns may differ in what they can send, so a file's own has the last word.
        if !outcome.as_ref().is_err_and(|failed| failed.0.stale) {
            neighbours::note_replay(path, owner.1 == place);
        } else if owner.1 > place || neighbours::fits_its_own(&path) {
            neighbours::pass_over(&self.identity, path, owner);
            return Ok(());
        }
        outcome
    }

    /// `what` names the run in an error, and `path` is where it was saved.
    pub fn play_fixture(
        &mut self,
        fixture: Fixture,
        what: &str,
        path: Option<PathBuf>,
    ) -> Result<(), Failed> {
        let steps = fixture.steps.len();
        let source = SavedRun::new(fixture, self.options.refusable());
        let played = self.runner.run(Rc::new(RefCell::new(source)), u64::MAX, true);
        let why = match played.fault {
            Some(fault) if fault.blame == Blame::Misuse && fault.location.is_some() => {
                return Err(self.problem(format!("{}, in a replay of {what}", fault.message)));
            }
            Some(fault) if fault.blame == Blame::Misuse => fault.message,
            Some(fault) => {
                return Err(
                    self.conclude(Shrunk::untouched(played.script, fault), Origin::Saved(path))
                );
            }
            None if played.got_through(steps) => return Ok(()),
            None => format!("the body returned at step {} of {steps}", played.script.turns.len()),
        };
        let mut failed = self.problem(format!(
            "{what} is stale: {why}.\nIt has not been changed. Edit it to fit, or delete it if it no longer applies."
        ));
        failed.0.stale = true;
        Err(failed)
    }

    fn written(&mut self, events: Rc<[Value]>, shrinking: bool) -> Result<Stop, Failed> {
        let steps = events.len();
        let source = Written::new(events, "of the sequence".into());
        let played = self.runner.run(Rc::new(RefCell::new(source)), u64::MAX, true);
        let shrunk = match played.fault {
            None if played.got_through(steps) => return Ok(Stop::Replayed),
            None => {
                let at = played.script.turns.len();
                return Err(self.problem(format!(
                    "the body returned at step {at} of {steps}, before the run was over"
                )));
            }
            Some(fault) if fault.blame == Blame::Misuse => return Err(self.problem(fault.message)),
            Some(fault) if shrinking => shrink(
                &mut self.runner,
                played.script,
                fault,
                self.options.steering.refusals,
                self.options.shrinking,
            ),
            Some(fault) => Shrunk::untouched(played.script, fault),
        };
        Err(self.conclude(shrunk, Origin::Written))
    }

    fn search(&mut self, replayed: Work) -> Result<Stop, Failed> {
        let steering = self.options.steering.clone();
        let source: Rc<RefCell<dyn Source>> = match &self.options.source {
            Some(make) => make(steering.steps.unwrap_or(LONGEST_RUN), steering.refusals),
            None => Rc::new(RefCell::new(Searcher::new(self.runner.kit(), steering))),
        };
        self.play(source, self.options.limits.or_default(), replayed)
    }

    /// Plays the source's runs until one fails, or it or a limit ends them.
    pub fn play(
        &mut self,
        source: Rc<RefCell<dyn Source>>,
        limits: Limits,
        replayed: Work,
    ) -> Result<Stop, Failed> {
        let started = Instant::now();
        let (mut runs, mut steps, mut progress) = (0, 0, super::progress::Progress::new());
        loop {
            if !source.borrow_mut().has_run(runs) {
                return Ok(Stop::Exhausted);
            }
            let allowance = limits.steps.map_or(u64::MAX, |budget| budget - steps);
            let mut played = self.runner.run(Rc::clone(&source), allowance, true);
            runs += 1;
            steps += played.steps.max(1) as u64;
            match played.fault.take() {
                None => {
                    self.harvest(&played)?;
                    if !played.finished {
                        self.note_leaving(&played.script);
                    }
                    source.borrow_mut().passed(played);
                }
                Some(fault) if fault.blame == Blame::Misuse => {
                    return Err(self.problem(fault.message));
                }
                Some(fault) => {
                    let (refusals, budget) =
                        (self.options.steering.refusals, self.options.shrinking);
                    let shrunk = shrink(&mut self.runner, played.script, fault, refusals, budget);
                    return Err(self.conclude(shrunk, Origin::Search { runs }));
                }
            }
            let ledger = self.runner.books().1;
            let checked = ledger.checked - replayed.checked;
            progress.show(&self.identity.name, limits, ledger);
            if !self.options.goals.is_empty() && checked > 0 && ledger.unmet().is_empty() {
                let report = self.report(Stop::Goal);
                if self.options.goals.iter().any(|goal| goal(&report)) {
                    return Ok(Stop::Goal);
                }
            }
            if limits.steps.is_some_and(|budget| steps >= budget) {
                return Ok(Stop::Steps);
            } else if limits.runs.is_some_and(|most| runs >= most)
                || runs >= BARREN_RUNS && checked == 0
            {
                return Ok(Stop::Runs);
            } else if limits.time.is_some_and(|time| started.elapsed() >= time) {
                return Ok(Stop::Time);
            }
        }
    }

    /// What keeps a search that found no failure from passing.
    fn judge(&self, replayed: Work) -> Option<String> {
        let (kit, ledger) = self.runner.books();
        let (chart, unmet) = (kit.table.name, ledger.unmet());
        let work = self.work();
        let (checked, accepted) =
            (work.checked - replayed.checked, work.accepted - replayed.accepted);
        Some(if checked == 0 && ledger.left_early > 0 {
            "no step was checked. The body must loop on `run.next()`: a step counts once it asks for the next".into()
        } else if let Some(barren) = kit.barren_strategy() {
            barren
        } else if checked == 0 && kit.schema.has_rules() {
            "no rule ever ran. Look at each rule's `when`, its `assume!`s, its pools and its generators".into()
        } else if checked == 0 || accepted == 0 && checked >= BARREN_STEPS {
            format!(
                "no step was checked, because {chart} can send nothing that it accepts from its start. \
                 Look at its guards, its `when`s and its generators"
            )
        } else if let Some(left) = self.left_too_soon(work.runs - replayed.runs, checked) {
            left
        } else if !unmet.is_empty() && self.options.recording.shard.is_none() {
            let (runs, steps, seed) = (ledger.runs, ledger.steps, self.seed);
            let rerun = self.identity.rerun(&self.variables(runs - replayed.runs));
            format!(
                "never met in {runs} runs and {steps} steps with seed {seed}:\n  {}\n\nrerun   {rerun}",
                unmet.join("\n  ")
            )
        } else {
            return None;
        })
    }
}
