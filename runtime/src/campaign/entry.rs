//! The ways to run a campaign.

use std::fmt::Debug;
use std::panic::Location;

use super::Campaign;
use super::conduct::{Job, conduct};
use super::steering::erase;
use crate::machine::Chart;
use crate::report::{Failure, Report};
use crate::run::{Run, harness};
use crate::tasks::block_on;

impl<C: Chart> Campaign<C> {
    /// Replays the saved failures, then searches. `body` plays one run, on the caller's thread.
    ///
    /// # Errors
    ///
    /// With the shrunk failure, or with whatever else kept the test from meaning something.
    #[track_caller]
    pub fn check(&self, mut body: impl FnMut(&mut Run<C>)) -> Result<Report, Failure<C>> {
        self.run(Job::Search, &mut body)
    }

    /// As [`check`](Self::check), for a body that may return an error.
    ///
    /// # Errors
    ///
    /// As `check`. An error from the body fails its run.
    #[track_caller]
    pub fn try_check<E: Debug>(
        &self,
        mut body: impl FnMut(&mut Run<C>) -> Result<(), E>,
    ) -> Result<Report, Failure<C>> {
        self.check(|run| Run::<C>::__finish(body(run)))
    }

    /// As [`check`](Self::check), for an `async` body. Each run is polled on the caller's thread, by a
    /// minimal executor unless the campaign names [another](Self::executor).
    ///
    /// # Errors
    ///
    /// As `check`.
    #[track_caller]
    pub fn check_async(
        &self,
        mut body: impl AsyncFnMut(&mut Run<C>),
    ) -> Result<Report, Failure<C>> {
        self.check(|run| block_on(body(run)))
    }

    /// Plays one sequence that was written by hand. It is not shrunk or saved.
    ///
    /// # Errors
    ///
    /// If the run fails, or an event breaks its `when`, its range, its `pick` or the `clock`.
    #[track_caller]
    pub fn replay(
        &self,
        start: C,
        events: impl IntoIterator<Item = C::Event>,
        mut body: impl FnMut(&mut Run<C>),
    ) -> Result<Report, Failure<C>> {
        self.clone().start_from(start).run(Job::Replay(erase(events)), &mut body)
    }

    /// As [`replay`](Self::replay), and shrinks the sequence if it fails.
    ///
    /// # Errors
    ///
    /// As `replay`.
    #[track_caller]
    pub fn shrink(
        &self,
        start: C,
        events: impl IntoIterator<Item = C::Event>,
        mut body: impl FnMut(&mut Run<C>),
    ) -> Result<Report, Failure<C>> {
        self.clone().start_from(start).run(Job::Shrink(erase(events)), &mut body)
    }

    /// Plays the text of a saved failure.
    ///
    /// # Errors
    ///
    /// If the run fails, or the text is damaged or no longer fits the chart.
    #[track_caller]
    pub fn replay_json(
        &self,
        json: &str,
        mut body: impl FnMut(&mut Run<C>),
    ) -> Result<Report, Failure<C>> {
        self.run(Job::Json(json), &mut body)
    }

    /// As `check`, on behalf of a caller in this file.
    pub(crate) fn check_from(
        &self,
        source_file: &str,
        body: &mut dyn FnMut(&mut Run<C>),
    ) -> Result<Report, Failure<C>> {
        let options = self.options.clone();
        Self::run_with(options, source_file, Job::Search, body)
    }

    #[track_caller]
    fn run(&self, job: Job<'_>, body: &mut dyn FnMut(&mut Run<C>)) -> Result<Report, Failure<C>> {
        Self::run_with(self.options.clone(), Location::caller().file(), job, body)
    }

    pub(super) fn run_with(
        options: super::options::Options,
        source_file: &str,
        job: Job<'_>,
        body: &mut dyn FnMut(&mut Run<C>),
    ) -> Result<Report, Failure<C>> {
        conduct(options, Self::TABLES, source_file, job, &mut harness(body))
            .map_err(|failed| Failure::new(failed.0, &failed.1))
    }
}
