//! Why a campaign failed.

use std::fmt;
use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use super::Report;
use super::render::{Paint, finding, render};
use super::trace::Trace;
use crate::coverage::Coverage;
use crate::fault::Fault;
use crate::generate::cast;
use crate::machine::Chart;
use crate::record::TraceStep;

/// A failure, without its chart's types.
pub(crate) struct Account {
    pub report: Report,
    /// What went wrong, if it was not a run that failed.
    pub problem: String,
    /// Whether the problem is a saved run that no longer fits the chart.
    pub stale: bool,
    pub found: Option<Counterexample>,
}

pub(crate) struct Counterexample {
    pub rows: Vec<TraceStep>,
    pub fault: Fault,
    pub steps: usize,
    pub from: usize,
    pub shrink_steps: u64,
    pub cut_short: bool,
    pub flaky: Option<(usize, usize)>,
    /// The path that failed, in a path test.
    pub path: Option<String>,
    pub others: Vec<String>,
    pub kept: Kept,
    pub rerun: Option<String>,
    pub rust: Option<String>,
    pub json: Option<String>,
}

/// What became of a failure's file.
pub(crate) enum Kept {
    Not,
    Saved(PathBuf),
    Replayed(PathBuf),
    /// Why it could not be written.
    Lost(String),
}

impl Kept {
    /// A label and its text, for a report.
    pub fn line(&self) -> Option<(&'static str, String)> {
        match self {
            Self::Not => None,
            Self::Saved(path) => Some(("saved", path.display().to_string())),
            Self::Replayed(path) => Some(("from", path.display().to_string())),
            Self::Lost(why) => Some(("unsaved", why.clone())),
        }
    }
}

impl Account {
    pub fn trace(&self) -> Vec<TraceStep> {
        // Calls that raced were made in no one order, so their timeline stands for the trace.
        let in_order = self.found.iter().filter(|found| found.fault.timeline.is_none());
        let mut rows: Vec<_> = in_order.flat_map(|found| &found.rows).cloned().collect();
        // The transition that sets stub guards is not in the outline.
        let declared = self.report.coverage().outline().transitions.len();
        rows.iter_mut().for_each(|row| row.took.retain(|&took| took < declared));
        rows
    }

    pub fn chart_panicked(&self) -> bool {
        self.found
            .as_ref()
            .is_some_and(|found| found.fault.blame == crate::fault::Blame::ChartPanic)
    }

    /// Whether the text is in the headline, the steps or the cause. The test's own name does not count.
    pub fn mentions(&self, text: &str) -> bool {
        self.found
            .as_ref()
            .is_some_and(|found| finding(&self.report, found, Paint(false)).contains(text))
    }
}

impl fmt::Display for Account {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&render(self, Paint(false)))
    }
}

/// A campaign that did not pass. `Display` and `Debug` both give the whole report.
///
/// Usually a run failed, and [`events`](Self::events) is the shortest that does. The campaign also
/// fails, with no events, if it checked nothing, left a `sometimes` or `reachable` unmet, met a saved
/// failure that it cannot replay, or was given a bad option.
pub struct Failure<C: Chart>(Box<Typed<C>>);

struct Typed<C: Chart> {
    account: Account,
    start: Option<C>,
    events: Vec<C::Event>,
}

impl<C: Chart> Failure<C> {
    pub(crate) fn new(account: Account, trace: &Trace) -> Self {
        let start = trace.start.as_ref().and_then(|model| model.chart().downcast_ref().cloned());
        let events =
            trace.moves.iter().map(|(sent, ..)| cast::<C::Event>(sent.event()).clone()).collect();
        Self(Box::new(Typed { account, start, events }))
    }

    pub(crate) fn found(&self) -> Option<&Counterexample> {
        self.0.account.found.as_ref()
    }

    pub(crate) fn set_rerun(&mut self, rerun: Option<String>) {
        if let Some(found) = &mut self.0.account.found {
            found.rerun = rerun;
        }
    }

    /// The shrunk sequence. Events that the body fed are not in it.
    pub fn events(&self) -> &[C::Event] {
        &self.0.events
    }

    /// The model that the sequence starts from.
    pub fn start(&self) -> Option<&C> {
        self.0.start.as_ref()
    }

    /// The report's table, as data that serde can write. A concurrent run has a
    /// [`timeline`](Self::timeline) instead.
    pub fn trace(&self) -> Vec<TraceStep> {
        self.0.account.trace()
    }

    /// Whether a run failed, as opposed to the campaign as a whole.
    pub fn is_counterexample(&self) -> bool {
        self.found().is_some()
    }

    /// Whether the failure did not always come back when it was replayed.
    pub fn is_flaky(&self) -> bool {
        self.found().is_some_and(|found| found.flaky.is_some())
    }

    /// What the calls of a concurrent run were seen to do.
    pub fn timeline(&self) -> Option<&crate::fault::Timeline> {
        self.found()?.fault.timeline.as_deref()
    }

    /// How many steps of the system went into shrinking.
    pub fn shrink_steps(&self) -> u64 {
        self.found().map_or(0, |found| found.shrink_steps)
    }

    /// How many more times the body was called, to confirm the failure and to shrink it.
    pub fn shrink_runs(&self) -> u64 {
        self.report().replays
    }

    /// The file that holds this failure.
    pub fn saved(&self) -> Option<&Path> {
        match &self.found()?.kept {
            Kept::Saved(path) | Kept::Replayed(path) => Some(path),
            Kept::Not | Kept::Lost(_) => None,
        }
    }

    /// The source of a `#[test]` that plays the same steps.
    pub fn to_rust(&self) -> Option<&str> {
        self.found()?.rust.as_deref()
    }

    /// The text of a saved failure, for [`Campaign::replay_json`](crate::Campaign::replay_json).
    pub fn to_json(&self) -> Option<&str> {
        self.found()?.json.as_deref()
    }

    /// What the campaign had done when it failed.
    pub fn report(&self) -> &Report {
        &self.0.account.report
    }

    /// What it had covered.
    pub fn coverage(&self) -> &Coverage {
        self.report().coverage()
    }

    /// Prints the report to stderr, in colour on a terminal, and fails the test with nothing more said.
    pub fn fail(self) -> ! {
        let set =
            |name| std::env::var_os(name).is_some_and(|value| !value.is_empty() && value != "0");
        let colour = !set("NO_COLOR") && (set("CLICOLOR_FORCE") || std::io::stderr().is_terminal());
        eprintln!("{}", render(&self.0.account, Paint(colour)));
        std::panic::resume_unwind(Box::new(self.to_string()))
    }
}

impl<C: Chart> fmt::Display for Failure<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.0.account, f)
    }
}

impl<C: Chart> fmt::Debug for Failure<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.0.account, f)
    }
}

impl<C: Chart> std::error::Error for Failure<C> {}
