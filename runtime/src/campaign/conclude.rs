//! Turns what a campaign found into its verdict: the report, the saved file and the rerun.

use std::path::{Path, PathBuf};

use super::conduct::Conductor;
use super::identity::{package_root, quoted};
use super::options::Options;
use crate::fault::{Attachment, Blame, Fault};
use crate::generate::{Kit, canonical};
use crate::report::{Account, Counterexample, Kept, Report, Stop, Trace, as_rust};
use crate::run::{Replay, Script};
use crate::shrink::Shrunk;
use crate::store::Fixture;
use crate::tasks::for_the_witness;

pub(super) type Failed = Box<(Account, Trace)>;

/// Where a failing run came from.
pub(super) enum Origin {
    Search { runs: u64 },
    Saved(Option<PathBuf>),
    Written,
}

/// A path as the user would type it in the package's folder.
pub(super) fn shown(path: &Path) -> PathBuf {
    path.strip_prefix(package_root()).unwrap_or(path).to_owned()
}

impl Options {
    /// A `#[test]` that plays the run. A concurrent test has no body that could be given a sequence.
    pub(super) fn as_rust(
        &self,
        kit: &Kit,
        script: &Script,
        trace: &Trace,
        fixture: Option<&Fixture>,
    ) -> Option<String> {
        let options = format!("{}{}", self.shaping, self.executor.option());
        let rust = as_rust(kit, (script, trace, fixture), (&options, self.body.unwrap_or("body")));
        rust.filter(|_| !self.care.rehearses)
    }
}

impl Conductor<'_> {
    /// A failure that is not a failing run.
    pub fn problem(&self, problem: String) -> Failed {
        Box::new((
            Account { report: self.report(Stop::Failed), problem, stale: false, found: None },
            Trace::default(),
        ))
    }

    /// The variables that repeat a search as far as this many runs.
    pub fn variables(&self, runs: u64) -> String {
        // Neither the environment nor the clock can be relied on to allow as many again.
        let runs = if self.options.limits_from_env || self.options.limits.time.is_some() {
            format!(" CHARTCHECK_RUNS={runs}")
        } else {
            String::new()
        };
        format!("CHARTCHECK_SEED={}{runs}", self.seed)
    }

    pub fn conclude(&mut self, shrunk: Shrunk, origin: Origin) -> Failed {
        let Shrunk { script, mut fault, from, steps_spent, cut_short, flaky, others } = shrunk;
        let is_lost = fault.is_loss();
        let last = || Replay::new(script.clone(), self.options.steering.refusals);
        let witnessed = (fault.blame == Blame::System && !is_lost)
            .then(|| for_the_witness(|| self.runner.replay(last(), false).fault))
            .flatten();
        let trace = Trace::new(self.runner.kit(), &script);
        let (kit, _) = self.runner.books();
        let fixture = trace.fixture(kit, &script);
        let rust = self.options.as_rust(kit, &script, &trace, fixture.as_ref().ok());
        let fixture = fixture.map(|mut fixture| {
            (fixture.target, fixture.test) =
                (self.identity.target.clone(), self.identity.name.clone());
            (fixture.failure, fixture.seed) = (fault.headline(), Some(self.seed));
            fixture.campaign = self.options.place;
            let history = fault.timeline.iter().map(|timeline| timeline.to_string());
            fixture.history = history.collect::<String>().lines().map(String::from).collect();
            fixture
        });
        if let Some(again) = witnessed {
            if let Some(again) = again.filter(|again| again.same(&fault)) {
                fault.attachments = again.attachments;
            }
            let text =
                fixture.as_ref().map(|fixture| Attachment::text("fixture", fixture.to_json()));
            fault.attachments.extend(text);
        }
        let (kept, variables) = match origin {
            Origin::Search { runs } => (self.keep(fixture.as_ref()), Some(self.variables(runs))),
            Origin::Saved(Some(path)) => {
                // A store of the user's own need not keep files.
                let is_file = package_root().join(&path).is_file();
                let which = if is_file { quoted(&path.to_string_lossy()) } else { "only".into() };
                let variable = format!("CHARTCHECK_REPLAY={which}");
                (Kept::Replayed(path), Some(variable))
            }
            Origin::Saved(None) | Origin::Written => (Kept::Not, None),
        };
        // Otherwise the rerun would end its own process, and a crash would say nothing.
        let isolates = fault.oracle == Fault::CRASHED || is_lost && self.options.care.isolate;
        let isolate = if isolates { "CHARTCHECK_ISOLATE=1 " } else { "" };
        let others = others.iter().map(|(other, script)| {
            let events = script
                .turns
                .iter()
                .filter_map(|turn| turn.sent.event.as_ref())
                .map(|event| canonical(event));
            let said =
                other.message.lines().next().map(|line| format!(" ({line})")).unwrap_or_default();
            format!("{}{said}, after [{}]", other.headline(), events.collect::<Vec<_>>().join(", "))
        });
        let found = Counterexample {
            rows: trace.rows.clone(),
            steps: script.turns.len(),
            from,
            shrink_steps: steps_spent,
            cut_short,
            flaky,
            path: None,
            others: others.collect(),
            kept,
            rerun: variables.map(|variables| self.identity.rerun(&format!("{isolate}{variables}"))),
            rust,
            json: fixture.ok().map(|fixture| fixture.to_json()),
            fault,
        };
        Box::new((
            Account {
                report: self.report(Stop::Failed),
                problem: String::new(),
                stale: false,
                found: Some(found),
            },
            trace,
        ))
    }

    fn keep(&self, fixture: Result<&Fixture, &String>) -> Kept {
        if !self.options.save || self.options.expectation.0.is_some() {
            return Kept::Not;
        }
        let store = self.store();
        match fixture.map(|fixture| store.save(fixture)) {
            Ok(Ok(path)) => Kept::Saved(shown(&path)),
            Ok(Err(error)) => {
                let place = store.place(&self.identity.target, &self.identity.name);
                Kept::Lost(format!("cannot write to {}: {error}", shown(&place).display()))
            }
            Err(why) => Kept::Lost(why.clone()),
        }
    }

    /// Applies `expect_failure`, which only a failing run can satisfy.
    pub fn verdict(&self, outcome: Result<Stop, Failed>) -> Result<Report, Failed> {
        let Some(expected) = &self.options.expectation.0 else { return Ok(self.report(outcome?)) };
        match outcome {
            // With nothing to replay, nothing has been learnt either way.
            Ok(Stop::Replayed) if self.runner.books().1.runs == 0 => {
                Ok(self.report(Stop::Replayed))
            }
            Ok(stop) => {
                let report = self.report(stop);
                Err(self.problem(format!("a failure was expected, and there was none.\n{report}")))
            }
            Err(failed) if failed.0.found.is_none() => Err(failed),
            // Unless the text asks for it, a broken chart is not the failure that was expected.
            Err(failed) if expected.is_empty() && failed.0.chart_panicked() => Err(failed),
            Err(failed) if failed.0.mentions(expected) => {
                // The harness hides this unless it is given `--nocapture`.
                eprintln!("as expected, {}", failed.0);
                Ok(self.report(Stop::ExpectedFailure))
            }
            Err(failed) => Err(self.problem(format!(
                "a failure that mentions {expected:?} was expected, not this:\n\n{}",
                failed.0
            ))),
        }
    }
}
