//! Runs one check of an audit as a campaign whose runs are single draws.

use std::cell::Cell;
use std::fmt::Debug;
use std::path::PathBuf;
use std::rc::Rc;

use proptest::strategy::BoxedStrategy;

use super::audit::CounterExample;
use super::{Constraints, Findings, RuleCount};
use crate::fault::{Blame, Fault};
use crate::report::count;
use crate::run::Run;
use crate::{Campaign, Failure, Search, Stop};

/// How many values may be drawn for each that a check can use.
const PATIENCE: u64 = 20;

crate::statechart! {
    pub(super) Values {
        events { Try }
        on Try;
    }
}

pub(super) type Draws = Run<Values>;

#[derive(Clone)]
pub(super) struct Settings {
    pub cases: u64,
    pub seed: Option<u64>,
    pub save: bool,
    pub folder: Option<PathBuf>,
}

/// How one case went, unless it failed.
pub(super) enum Case {
    /// Its value was of no use to the check.
    Skipped,
    Passed,
    /// It showed all that the check was looking for.
    Decided,
}

/// A case, or why it failed. Failures with the same `Complaint::kind` are one to shrinking.
pub(super) type Verdict = Result<Case, Complaint>;

pub(super) struct Complaint {
    pub kind: String,
    pub detail: String,
}

pub(super) fn complain(kind: impl Into<String>, detail: impl Into<String>) -> Verdict {
    Err(Complaint { kind: kind.into(), detail: detail.into() })
}

pub(super) struct Auditor<'a, T> {
    pub constraints: &'a Constraints<T>,
    pub values: &'a BoxedStrategy<T>,
    pub edits: &'a [CounterExample<'a, T>],
    settings: Settings,
    source_file: &'a str,
    /// What the checks so far are saved under, so that no two share their failures.
    keys: Vec<String>,
    pub findings: Findings,
}

impl<'a, T: Clone + Debug + 'static> Auditor<'a, T> {
    pub fn new(
        (constraints, values, edits): (
            &'a Constraints<T>,
            &'a BoxedStrategy<T>,
            &'a [CounterExample<'a, T>],
        ),
        settings: Settings,
        source_file: &'a str,
    ) -> Self {
        let counts = constraints.rules.iter().map(|rule| RuleCount {
            rule: rule.name.clone(),
            held: 0,
            failed: 0,
            failed_alone: 0,
            provoked: false,
        });
        let mut problems = constraints.mistakes();
        let idle = "`cases` is 0, so nothing would be checked";
        problems.extend((settings.cases == 0).then(|| idle.to_owned()));
        let (name, counts) = (constraints.name.clone(), counts.collect());
        let findings = Findings { name, counts, passed: Vec::new(), problems };
        let keys = Vec::new();
        Self { constraints, values, edits, settings, source_file, keys, findings }
    }

    pub fn has_cases(&self) -> bool {
        self.settings.cases > 0
    }

    pub fn problem(&mut self, problem: String) {
        self.findings.problems.push(problem);
    }

    /// The place of a rule that a check names. It is a problem if there is none.
    pub fn find(&mut self, check: &str, rule: &str) -> Option<usize> {
        let rules = &self.constraints.rules;
        rules.iter().position(|known| known.name == rule).or_else(|| {
            let known: Vec<_> = rules.iter().map(|known| &known.name).collect();
            self.problem(format!("`{check}` names {rule:?}, which is none of the rules {known:?}"));
            None
        })
    }

    /// As [`trial`](Self::trial), on valid values alone.
    pub fn on_valid(
        &mut self,
        title: &str,
        mut case: impl FnMut(&Draws, T) -> Verdict,
    ) -> Option<u64> {
        let (constraints, values) = (self.constraints, self.values);
        self.trial(title, &mut |run| {
            let value = run.draw(values);
            if constraints.check(&value).is_ok() { case(run, value) } else { Ok(Case::Skipped) }
        })
    }

    pub fn note_passed(&mut self, title: &str, cases: Option<u64>) {
        let line = |cases| format!("{title}, on {}", count(cases, "case"));
        self.findings.passed.extend(cases.map(line));
    }

    /// How many cases passed, unless there was a problem or there was no search.
    pub fn trial(&mut self, title: &str, case: &mut dyn FnMut(&Draws) -> Verdict) -> Option<u64> {
        let (tried, decided) = (Rc::new(Cell::new(0)), Rc::new(Cell::new(false)));
        let goal = (Rc::clone(&tried), Rc::clone(&decided), self.settings.cases);
        let campaign =
            self.campaign(title).stop_when(move |_| goal.0.get() >= goal.2 || goal.1.get());
        let outcome = campaign.check_from(self.source_file, &mut |run| {
            while run.next().is_some() {
                match case(run) {
                    Ok(Case::Skipped) => continue,
                    Ok(Case::Passed) => {}
                    Ok(Case::Decided) => decided.set(true),
                    Err(Complaint { kind, detail }) => {
                        // An empty place keeps the words of the detail from telling failures apart.
                        Fault::new(Blame::System, kind, Some(String::new())).saying(detail).raise()
                    }
                }
                tried.set(tried.get() + 1);
            }
        });
        match outcome {
            Ok(report) if report.stop() == Stop::Replayed => {}
            Ok(_) if tried.get() > 0 => return Some(tried.get()),
            Ok(report) => self.problem(format!(
                "{title}: none of {} was valid, so nothing was checked. Audit a strategy that \
                 gives valid ones more often",
                count(report.runs(), "value")
            )),
            Err(failure) => self.problem(format!("{title}: {}", account(&failure))),
        }
        None
    }

    fn campaign(&mut self, title: &str) -> Campaign<Values> {
        let words = format!("{} {title}", self.constraints.name);
        let words = words.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        let key = words.collect::<Vec<_>>().join("_");
        let alike = self.keys.iter().filter(|earlier| **earlier == key).count();
        let suffix = if alike > 0 { format!("-{}", alike + 1) } else { String::new() };
        self.keys.push(key.clone());
        let test = std::thread::current().name().unwrap_or("main").to_owned();
        let mut campaign = Campaign::new()
            .name(format!("{test}::{key}{suffix}"))
            .runs(self.settings.cases.saturating_mul(PATIENCE))
            .steps(1)
            .search(Search::Random)
            .record(false)
            .save_failures(self.settings.save);
        if let Some(seed) = self.settings.seed {
            campaign = campaign.seed(seed);
        }
        self.settings.folder.iter().fold(campaign, Campaign::failures_dir)
    }
}

/// A failure without the chart and the steps, which mean nothing here.
fn account(failure: &Failure<Values>) -> String {
    let Some(found) = failure.found() else { return failure.to_string() };
    let fault = &found.fault;
    let placed = fault.location.as_ref().is_some_and(|at| !at.is_empty());
    let mut lines = vec![if placed { fault.headline() } else { fault.oracle.clone() }];
    let drawn = found.rows.iter().filter(|row| row.label == "drew");
    lines.extend(drawn.map(|row| format!("given   {}", row.event)));
    lines.extend(fault.message.lines().map(String::from));
    lines.extend(found.flaky.map(|_| "flaky   it did not always fail again".to_owned()));
    lines.extend(found.kept.line().map(|(label, text)| format!("{label:<8}{text}")));
    lines.extend(found.rerun.iter().map(|rerun| format!("rerun   {rerun}")));
    lines.join("\n")
}
