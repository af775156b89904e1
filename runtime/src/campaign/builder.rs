//! The options that say how long to search, and what to do with failures.

use std::marker::PhantomData;
use std::path::PathBuf;
use std::rc::Rc;
use std::time::Duration;

use super::Expectation;
use super::identity::package_root;
use super::options::{Limits, Options};
use crate::generate::{Overrides, Start};
use crate::machine::Chart;
use crate::report::Report;
use crate::search::{Search, Steering};
use crate::shrink::Budget;
use crate::store::{FailureStore, Folders, Saved};

/// All the runs of one test. Each method that sets an option is also an option of
/// [`#[model_test]`](macro@crate::prelude::model_test) and [`model_test!`](crate::model_test).
///
/// With no limit set, a campaign stops after 20,000 steps or 1,000 runs. Setting any of
/// [`runs`](Self::runs), [`step_budget`](Self::step_budget) and [`time`](Self::time) replaces both.
#[must_use = "a campaign does nothing until `check` is called"]
pub struct Campaign<C: Chart> {
    pub(super) options: Options,
    chart: PhantomData<fn() -> C>,
}

impl<C: Chart> Default for Campaign<C> {
    fn default() -> Self {
        Self::new()
    }
}

impl<C: Chart> Clone for Campaign<C> {
    fn clone(&self) -> Self {
        Self { options: self.options.clone(), chart: PhantomData }
    }
}

impl<C: Chart> Campaign<C> {
    /// A campaign with the default options.
    pub fn new() -> Self {
        let steering = Steering {
            search: Search::Guided,
            steps: None,
            refusals: true,
            swarm: None,
            prefixes: Default::default(),
        };
        let options = Options {
            name: None,
            place: 0,
            body: None,
            shaping: "",
            seed: None,
            limits: Limits::default(),
            goals: Vec::new(),
            paths: Default::default(),
            unreachable: None,
            quotas: Vec::new(),
            conditions: Vec::new(),
            steering,
            overrides: Overrides::none(C::SCHEMA),
            start: Start::drawn::<C>(),
            source: None,
            shape: Default::default(),
            care: Default::default(),
            executor: Rc::new(crate::tasks::Minimal),
            shrinking: Budget::default(),
            save: true,
            saved: Saved::First,
            file: None,
            store: None,
            suite: Default::default(),
            expectation: Expectation::default(),
            recording: Default::default(),
            limits_from_env: false,
            mistakes: Vec::new(),
        };
        Self { options, chart: PhantomData }
    }

    pub(super) fn with(mut self, change: impl FnOnce(&mut Options)) -> Self {
        change(&mut self.options);
        self
    }

    /// Notes a mistake in the options unless `sound`.
    pub(super) fn require(self, sound: bool, mistake: &str) -> Self {
        self.with(|options| options.mistakes.extend((!sound).then(|| mistake.to_owned())))
    }

    /// Names the test in reports, and keys its saved failures. The default is the running test's name.
    pub fn name(self, name: impl Into<String>) -> Self {
        self.with(|options| options.name = Some(name.into()))
    }

    /// Fixes the campaign: the same seed gives the same runs in every build and process.
    pub fn seed(self, seed: u64) -> Self {
        self.with(|options| options.seed = Some(seed))
    }

    /// Stops searching after this many runs.
    pub fn runs(self, runs: u64) -> Self {
        self.require(runs > 0, "`runs` is 0, so nothing would be checked")
            .with(|options| options.limits.runs = Some(runs))
    }

    /// The longest run. By default runs vary in length up to 1,000 steps.
    pub fn steps(self, steps: usize) -> Self {
        self.require(steps > 0, "`steps` is 0, so nothing would be checked")
            .with(|options| options.steering.steps = Some(steps))
    }

    /// Stops searching after this many steps of the system.
    pub fn step_budget(self, steps: u64) -> Self {
        self.require(steps > 0, "`step_budget` is 0, so nothing would be checked")
            .with(|options| options.limits.steps = Some(steps))
    }

    /// Starts no new run after this long.
    pub fn time(self, time: Duration) -> Self {
        self.with(|options| options.limits.time = Some(time))
    }

    /// Stops early, once this share (0 to 1) of the states and of the transitions is covered and every
    /// `sometimes` and `reachable` is met.
    pub fn stop_at_coverage(self, share: f64) -> Self {
        self.require((0.0..=1.0).contains(&share), "`stop_at_coverage` takes a share from 0 to 1")
            .stop_when(move |report| {
                report.coverage().states().ratio() >= share
                    && report.coverage().transitions().ratio() >= share
            })
    }

    /// Stops early, once `goal` holds after a run and every `sometimes` and `reachable` is met. Of
    /// several goals, one is enough.
    pub fn stop_when(self, goal: impl Fn(&Report) -> bool + 'static) -> Self {
        self.with(|options| options.goals.push(Rc::new(goal)))
    }

    /// Stops shrinking after this many steps of the system. The default is 500,000, and 0 turns it off.
    pub fn shrink_steps(self, steps: u64) -> Self {
        self.with(|options| options.shrinking.steps = steps)
    }

    /// Stops shrinking after this long. The default is a minute.
    pub fn shrink_time(self, time: Duration) -> Self {
        self.with(|options| options.shrinking.time = time)
    }

    /// Whether a new failure is written to a file. On by default.
    pub fn save_failures(self, save: bool) -> Self {
        self.with(|options| options.save = save)
    }

    /// What to do with the failures saved for this test. By default they are replayed first.
    pub fn saved(self, mode: Saved) -> Self {
        self.with(|options| options.saved = mode)
    }

    /// Where failures are saved, relative to the package. The default is `chartcheck-regressions`.
    pub fn failures_dir(self, folder: impl Into<PathBuf>) -> Self {
        self.store(Folders(package_root().join(folder.into())))
    }

    /// Keeps failures here instead of in a folder.
    pub fn store(self, store: impl FailureStore + 'static) -> Self {
        self.with(|options| options.store = Some(Rc::new(store)))
    }

    /// Passes only if a run fails: given text, only if the report contains it. That failure is not saved.
    pub fn expect_failure(self, expected: impl Into<Expectation>) -> Self {
        self.with(|options| options.expectation = expected.into())
    }
}
