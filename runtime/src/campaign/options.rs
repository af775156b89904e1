//! Every option of a campaign, and the environment's say in them.

use std::cell::RefCell;
use std::path::PathBuf;
use std::rc::Rc;
use std::time::Duration;

use crate::generate::{Kit, Overrides, Schema, Start};
use crate::machine::Table;
use crate::report::Report;
use crate::run::Source;
use crate::search::Steering;
use crate::shrink::Budget;
use crate::store::{FailureStore, Saved};

/// The budget of a campaign that sets none: it ends at whichever comes first.
const DEFAULT_STEPS: u64 = 20_000;
const DEFAULT_RUNS: u64 = 1_000;

pub(super) type Goal = Rc<dyn Fn(&Report) -> bool>;
/// Given the longest run, and whether refusals are on.
pub(super) type MakeSource = Rc<dyn Fn(usize, bool) -> Rc<RefCell<dyn Source>>>;

#[derive(Clone)]
pub(super) struct Options {
    pub name: Option<String>,
    /// Its place among its test's unnamed searches of one chart, which share their saved failures.
    pub place: usize,
    /// The function that a macro made of the body, which a failure's Rust can call.
    pub body: Option<&'static str>,
    /// The source of those of a macro's options that a failure's Rust needs too, as method calls.
    pub shaping: &'static str,
    pub seed: Option<u64>,
    pub limits: Limits,
    pub goals: Vec<Goal>,
    pub paths: crate::traverse::paths::PathOptions,
    /// The states and the transitions that an exhaustive check has ruled out.
    pub unreachable: Option<(Vec<usize>, Vec<usize>)>,
    pub quotas: Vec<(String, crate::temporal::Quota)>,
    /// What must hold of the report, by name.
    pub conditions: Vec<(String, Goal)>,
    pub steering: Steering,
    pub overrides: Overrides,
    pub start: Start,
    pub source: Option<MakeSource>,
    pub executor: Rc<dyn crate::tasks::Executor>,
    pub shape: crate::concurrent::Shape,
    pub care: crate::survive::Care,
    pub shrinking: Budget,
    pub save: bool,
    pub saved: Saved,
    /// One saved failure to replay, and nothing else.
    pub file: Option<PathBuf>,
    pub store: Option<Rc<dyn FailureStore>>,
    pub suite: super::suites::SuiteJob,
    pub expectation: Expectation,
    pub recording: super::recording::Recording,
    /// Whether the environment set the limits, so that a rerun must too.
    pub limits_from_env: bool,
    /// What was wrong with the options. The campaign fails with these before it runs.
    pub mistakes: Vec<String>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Limits {
    pub runs: Option<u64>,
    pub steps: Option<u64>,
    pub time: Option<Duration>,
}

impl Limits {
    pub fn or_default(self) -> Self {
        match self {
            Self { runs: None, steps: None, time: None } => {
                Self { runs: Some(DEFAULT_RUNS), steps: Some(DEFAULT_STEPS), time: None }
            }
            set => set,
        }
    }
}

/// The argument of [`Campaign::expect_failure`](crate::Campaign::expect_failure): a `bool`, or text
/// that the report must contain.
#[derive(Debug, Clone, Default)]
pub struct Expectation(pub(super) Option<String>);

impl From<bool> for Expectation {
    fn from(expected: bool) -> Self {
        Self(expected.then(String::new))
    }
}

impl From<&str> for Expectation {
    fn from(text: &str) -> Self {
        Self(Some(text.to_owned()))
    }
}

impl From<String> for Expectation {
    fn from(text: String) -> Self {
        Self(Some(text))
    }
}

/// A variable that is unset or empty says nothing.
fn variable<T>(
    name: &str,
    expected: &str,
    parse: impl Fn(&str) -> Option<T>,
) -> Result<Option<T>, String> {
    let Some(value) = std::env::var_os(name).filter(|value| !value.is_empty()) else {
        return Ok(None);
    };
    let parsed = value.to_str().and_then(|text| parse(text.trim()));
    parsed.map(Some).ok_or_else(|| format!("{name} is {value:?}, which is not {expected}"))
}

fn number(text: &str) -> Option<u64> {
    text.replace('_', "").parse().ok()
}

fn time(text: &str) -> Option<Duration> {
    let (amount, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let seconds = match unit {
        "ms" => 0.001,
        "" | "s" => 1.0,
        "m" | "min" => 60.0,
        "h" => 3_600.0,
        _ => return None,
    };
    Duration::try_from_secs_f64(amount.trim().parse::<f64>().ok()? * seconds)
        .ok()
        .filter(|time| !time.is_zero())
}

impl Options {
    pub fn kit(&self, tables: (&'static Table, &'static Schema), seed: u64) -> Kit {
        Kit::new(tables, self.overrides.clone(), self.start.clone(), seed)
    }

    pub fn read_environment(&mut self) -> Result<(), String> {
        self.seed = variable("CHARTCHECK_SEED", "a whole number", number)?.or(self.seed);
        let runs = variable("CHARTCHECK_RUNS", "a whole number above 0", |text| {
            number(text).filter(|&n| n > 0)
        })?;
        let timeout =
            variable("CHARTCHECK_STEP_TIMEOUT", "off, or a time such as 500ms or 10m", |text| {
                if text == "off" { Some(Duration::MAX) } else { time(text) }
            })?;
        self.care.timeout = timeout.unwrap_or(self.care.timeout);
        let isolate =
            variable("CHARTCHECK_ISOLATE", "0 or 1", |text| number(text).filter(|&n| n < 2))?;
        self.care.isolate = isolate.map_or(self.care.isolate, |isolate| isolate == 1);
        let time = variable("CHARTCHECK_TIME", "a time such as 500ms, 30s, 10m or 2h", time)?;
        if runs.is_some() || time.is_some() {
            (self.limits, self.limits_from_env) = (Limits { runs, steps: None, time }, true);
        }
        let replay = variable(
            "CHARTCHECK_REPLAY",
            "first, only, off, or the path of a saved failure",
            |text| match text.to_ascii_lowercase().as_str() {
                "first" => Some((Saved::First, None)),
                "only" => Some((Saved::Only, None)),
                "off" => Some((Saved::Off, None)),
                _ => Some(super::identity::package_root().join(text))
                    .filter(|path| path.is_file())
                    .map(|path| (self.saved, Some(path))),
            },
        )?;
        if let Some(replay) = replay {
            (self.saved, self.file) = replay;
        }
        let record = variable("CHARTCHECK_SUITE", "record or replay", |text| match text {
            "record" | "replay" => Some(text == "record"),
            _ => None,
        })?;
        if record == Some(true) {
            self.record_suite_file();
        }
        Ok(())
    }
}
