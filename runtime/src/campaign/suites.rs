//! Records a passing campaign as a suite, and replays suites and single fixtures.

use std::cell::RefCell;
use std::fmt;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::Campaign;
use super::conclude::{Failed, shown};
use super::conduct::Conductor;
use super::harvest::Harvest;
use super::identity::package_root;
use super::options::Options;
use crate::coverage::Coverage;
use crate::files::write_whole;
use crate::machine::Chart;
use crate::record::Keeping;
use crate::report::{Failure, Kept, Report, Stop};
use crate::run::{Played, Run};
use crate::store::{Fixture, Saved, Suite};

/// What a campaign has to do with a suite.
#[derive(Clone, Default)]
pub(super) enum SuiteJob {
    #[default]
    None,
    /// Replays this file.
    File(PathBuf),
    Given(Rc<Suite>),
    /// Searches, and writes this file if there is one.
    Record(Rc<RefCell<Harvest>>, Option<PathBuf>),
}

impl SuiteJob {
    pub fn replays(&self) -> bool {
        matches!(self, Self::File(_) | Self::Given(_))
    }
}

impl Options {
    /// A suite is the same wherever it is recorded, so nothing but the search goes into it.
    fn record_suite(&mut self, harvest: Rc<RefCell<Harvest>>, file: Option<PathBuf>) {
        harvest.borrow_mut().combinations = self.recording.gate.asks_for_combinations();
        self.suite = SuiteJob::Record(harvest, file);
        (self.seed, self.recording.shard) = (self.seed.or(Some(0)), None);
    }

    /// Sets aside what would defeat the rest, once the environment has had its say.
    pub fn reconcile(&mut self) {
        if let SuiteJob::Record(..) = self.suite {
            (self.saved, self.file) = (Saved::Off, None);
        }
        // Only one share need have the run that fails.
        if self.expectation.0.is_some() && (self.suite.replays() || self.paths.strategy.is_some()) {
            self.recording.shard = None;
        }
    }

    /// Records the suite that would have been replayed. Of several shards the first does it all.
    pub fn record_suite_file(&mut self) {
        let SuiteJob::File(file) = self.suite.clone() else { return };
        if self.recording.owns(0) {
            self.record_suite(Rc::default(), Some(file));
        } else {
            (self.saved, self.file, self.recording.keeping) = (Saved::Only, None, Keeping::Off);
        }
    }
}

/// Why a fixture that should fail did not.
pub enum NotReproduced<C: Chart> {
    /// Every step passed.
    Passed(Box<Report>),
    /// It failed at an earlier step, or at another check.
    FailedOtherwise(Failure<C>),
    /// It is damaged, or no longer fits the chart.
    Unplayable(Failure<C>),
}

impl<C: Chart> fmt::Display for NotReproduced<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the failure did not reproduce: ")?;
        match self {
            Self::Passed(_) => f.write_str("every step passed"),
            Self::FailedOtherwise(failure) => {
                write!(f, "the run failed in another way.\n\n{failure}")
            }
            Self::Unplayable(failure) => write!(f, "the run cannot be played.\n\n{failure}"),
        }
    }
}

impl<C: Chart> fmt::Debug for NotReproduced<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl<C: Chart> std::error::Error for NotReproduced<C> {}

/// How long a run is and which check it failed, leaving out the line, which edits move.
fn manner(json: &str) -> Option<(usize, String)> {
    let Fixture { steps, failure, .. } = Fixture::parse(json).ok()?;
    let unplaced = failure.rsplit_once(':').filter(|(_, line)| line.parse::<u32>().is_ok());
    Some((steps.len(), unplaced.map_or(&*failure, |(check, _)| check).to_owned()))
}

fn suite_of(harvest: &RefCell<Harvest>, coverage: &Coverage) -> Suite {
    let kept = coverage.dimensions().filter(|(name, _)| matches!(*name, "states" | "transitions"));
    let kept = kept
        .map(|(name, dimension)| format!("{}/{} {name}", dimension.covered(), dimension.total()));
    Suite::new(kept.collect(), harvest.borrow().runs())
}

impl<C: Chart> Campaign<C> {
    /// Replays the suite in this file, relative to the package, instead of searching. With
    /// `CHARTCHECK_SUITE=record` it searches, and writes the file. Shards share its runs out.
    pub fn suite(self, file: impl Into<PathBuf>) -> Self {
        self.with(|options| options.suite = SuiteJob::File(package_root().join(file.into())))
    }

    /// Searches, and keeps a few short runs that between them reach every state, transition, guard
    /// outcome, event, case and refusal that the search did; and every pair and configuration, if a
    /// [`coverage`](Self::coverage) gate asks for either. The seed is 0 unless it is set.
    ///
    /// # Errors
    ///
    /// As [`check`](Self::check).
    #[track_caller]
    pub fn record_suite(&self, body: impl FnMut(&mut Run<C>)) -> Result<Suite, Failure<C>> {
        self.gather(Harvest::default(), body)
    }

    /// The same, and keeps the first `most` distinct runs whole.
    ///
    /// # Errors
    ///
    /// As [`check`](Self::check).
    #[track_caller]
    pub fn record_runs(
        &self,
        most: usize,
        body: impl FnMut(&mut Run<C>),
    ) -> Result<Suite, Failure<C>> {
        self.gather(Harvest::every_run(most), body)
    }

    #[track_caller]
    fn gather(&self, harvest: Harvest, body: impl FnMut(&mut Run<C>)) -> Result<Suite, Failure<C>> {
        let harvest = Rc::new(RefCell::new(harvest));
        let campaign = self.clone().with(|options| options.record_suite(Rc::clone(&harvest), None));
        Ok(suite_of(&harvest, campaign.check(body)?.coverage()))
    }

    /// Plays each run of a suite, with no generation.
    ///
    /// # Errors
    ///
    /// With the first run that fails or no longer fits the chart, or if a
    /// [`coverage`](Self::coverage) gate is not met.
    #[track_caller]
    pub fn replay_suite(
        &self,
        suite: &Suite,
        body: impl FnMut(&mut Run<C>),
    ) -> Result<Report, Failure<C>> {
        self.clone()
            .with(|options| options.suite = SuiteJob::Given(Rc::new(suite.clone())))
            .check(body)
    }

    /// Plays the text of a saved failure, and expects it to fail at the same step and the same check.
    /// [`replay_json`](Self::replay_json) expects it to pass.
    ///
    /// # Errors
    ///
    /// If it does anything else.
    #[track_caller]
    pub fn reproduce(
        &self,
        json: &str,
        body: impl FnMut(&mut Run<C>),
    ) -> Result<Failure<C>, NotReproduced<C>> {
        match self.clone().expect_failure(false).record(false).replay_json(json, body) {
            Ok(report) => Err(NotReproduced::Passed(Box::new(report))),
            Err(failure) if !failure.is_counterexample() => Err(NotReproduced::Unplayable(failure)),
            Err(failure) if failure.to_json().and_then(manner) == manner(json) => Ok(failure),
            Err(failure) => Err(NotReproduced::FailedOtherwise(failure)),
        }
    }
}

impl Conductor<'_> {
    /// Offers a run that passed to the suite that is being recorded.
    pub fn harvest(&mut self, played: &Played) -> Result<(), Failed> {
        let SuiteJob::Record(harvest, _) = &self.options.suite else { return Ok(()) };
        // A body that leaves early would leave the replay early too, and that reads as stale.
        let added = if played.finished {
            harvest.borrow_mut().add(self.runner.kit(), &played.script)
        } else {
            Err("a suite cannot be recorded from a body that returns before its run is over".into())
        };
        added.map_err(|why| self.problem(why))
    }

    /// Writes the file of the suite that has been recorded, if there is one.
    pub fn write_suite(&self) -> Result<(), Failed> {
        let SuiteJob::Record(harvest, Some(file)) = &self.options.suite else { return Ok(()) };
        let suite = suite_of(harvest, &self.runner.books().1.tally.coverage());
        write_whole(file, &suite.to_json()).map_err(|error| {
            self.problem(format!("cannot write the suite {}: {error}", shown(file).display()))
        })
    }

    /// Plays the campaign's suite, if it has one.
    pub fn play_suite(&mut self) -> Option<Result<Stop, Failed>> {
        Some(match self.options.suite.clone() {
            SuiteJob::Given(suite) => self.play_runs(&suite, None),
            SuiteJob::File(file) => {
                self.read_suite(&file).and_then(|suite| self.play_runs(&suite, Some(shown(&file))))
            }
            SuiteJob::None | SuiteJob::Record(..) => return None,
        })
    }

    fn record_line(&self) -> String {
        let rerun = self.identity.rerun("CHARTCHECK_SUITE=record");
        // Only the first shard records.
        let shard =
            self.options.recording.shard.map(|it| format!("_shard_{}_of_{}", it.number, it.of));
        format!("\n\nrecord  {}", shard.map_or(rerun.clone(), |shard| rerun.replace(&shard, "")))
    }

    fn read_suite(&self, file: &Path) -> Result<Suite, Failed> {
        let text = std::fs::read_to_string(file).map_err(|error| error.to_string());
        text.and_then(|text| Suite::parse(&text)).map_err(|why| {
            let (file, record) = (shown(file), self.record_line());
            self.problem(format!("cannot read the suite {}: {why}.{record}", file.display()))
        })
    }

    fn play_runs(&mut self, suite: &Suite, file: Option<PathBuf>) -> Result<Stop, Failed> {
        let name = file.as_ref().map(|file| format!(" {}", file.display())).unwrap_or_default();
        if suite.runs().is_empty() {
            return Err(self.problem("the suite has no runs, so nothing would be checked".into()));
        }
        for (index, run) in suite.runs().iter().enumerate() {
            if !self.options.recording.owns(index) {
                continue;
            }
            let what = format!("run {} of the suite{name}", index + 1);
            self.play_fixture(run.clone(), &what, None).map_err(|mut failed| {
                match (&mut failed.0.found, &file) {
                    (Some(found), Some(file)) => found.kept = Kept::Replayed(file.clone()),
                    (None, Some(_)) if failed.0.stale => failed.0.problem += &self.record_line(),
                    _ => {}
                }
                failed
            })?;
        }
        self.finished = true;
        self.shortfall().map_or(Ok(Stop::Exhausted), |problem| Err(self.problem(problem)))
    }
}
