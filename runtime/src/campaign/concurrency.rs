//! Concurrent tests: their options, and the ways to run one.

use std::cell::RefCell;
use std::rc::Rc;

use super::Campaign;
use super::conduct::Job;
use super::options::Limits;
use super::steering::erase;
use crate::concurrent::{Brancher, Concurrent, Cores, Driver, tasks::Tasks, threads};
use crate::fault::Lane;
use crate::machine::Chart;
use crate::report::{Failure, Report};

/// The budget of a concurrent campaign that sets none.
const DEFAULT_RUNS: u64 = 250;

impl<C: Chart> Campaign<C> {
    /// The most branches that a concurrent run has. The default is 2.
    pub fn branches(self, branches: usize) -> Self {
        self.require(branches > 1, "`branches` is under 2, so nothing would be concurrent")
            .with(|options| options.shape.branches = branches)
    }

    /// The most steps in a branch. The default is 4.
    pub fn branch_steps(self, steps: usize) -> Self {
        self.require(steps > 0, "`branch_steps` is 0, so nothing would be concurrent")
            .with(|options| options.shape.branch_steps = steps)
    }

    /// How many times the search tries each concurrent run, on a new system each time. The default is 10.
    pub fn attempts(self, attempts: u64) -> Self {
        self.require(attempts > 0, "`attempts` is 0, so nothing would be checked")
            .with(|options| options.shape.attempts = attempts)
    }

    /// The same for a run that is saved, written by hand or proposed by shrinking. The default is 300.
    pub fn retries(self, retries: u64) -> Self {
        self.with(|options| options.shape.retries = retries)
    }

    /// Leaves out the options that a block of rules means only for its sequential test.
    pub(crate) fn without_sequences(self) -> Self {
        self.with(|options| (options.paths, options.suite) = Default::default())
    }

    /// Makes a concurrent test play these calls, and not search. A failure is not shrunk or saved.
    pub fn by_hand<B: IntoIterator<Item = C::Event>>(
        self,
        before: impl IntoIterator<Item = C::Event>,
        branches: impl IntoIterator<Item = B>,
        after: impl IntoIterator<Item = C::Event>,
    ) -> Self {
        let mut calls: Vec<_> = before.into_iter().map(|event| (Lane::Before, event)).collect();
        for (index, branch) in branches.into_iter().enumerate() {
            calls.extend(branch.into_iter().map(|event| (Lane::Branch(index + 1), event)));
        }
        calls.extend(after.into_iter().map(|event| (Lane::After, event)));
        let (lanes, events): (Vec<_>, Vec<_>) = calls.into_iter().unzip();
        self.require(!events.is_empty(), "`by_hand` has no events, so nothing would be checked")
            .with(|options| options.shape.by_hand = Some((erase(events), lanes.into())))
    }
}

impl<C: Chart<Reply: PartialEq>> Campaign<C> {
    /// Calls the system from several threads at once, and checks that the chart, given the same events in
    /// some order, replies the same.
    ///
    /// `make` builds a system from the model at the start. `apply` gives it one event, and returns its
    /// answer as the chart's reply.
    ///
    /// # Errors
    ///
    /// As [`check`](Self::check). The failure has a [`timeline`](Failure::timeline).
    #[track_caller]
    pub fn check_concurrent<S: Send + Sync>(
        &self,
        make: impl FnMut(&C) -> S,
        apply: impl Fn(&S, C::Event) -> C::Reply + Sync,
    ) -> Result<Report, Failure<C>>
    where
        C::Event: Send,
        C::Reply: Send,
    {
        let (shape, file) = (&self.options.shape, caller());
        let branches = if shape.mistake().is_some() { 0 } else { shape.lengths().len() };
        threads::with_driver(branches, &mut Cores::new(), make, apply, |driver| {
            self.concurrently(driver, file)
        })
    }

    /// As [`check_concurrent`](Self::check_concurrent), with each branch a future on the campaign's
    /// [executor](Self::executor). They interleave where they await, in an order that a replay repeats.
    ///
    /// # Errors
    ///
    /// As `check_concurrent`.
    #[track_caller]
    pub fn check_concurrent_async<S>(
        &self,
        make: impl AsyncFnMut(&C) -> S,
        apply: impl AsyncFn(&S, C::Event) -> C::Reply,
    ) -> Result<Report, Failure<C>> {
        self.concurrently(&mut Tasks { make, apply }, caller())
    }

    /// As [`check_concurrent`](Self::check_concurrent), for a system that is built on `shuttle::sync`.
    /// Shuttle chooses each interleaving and detects deadlocks, and a failure replays exactly.
    ///
    /// # Errors
    ///
    /// As `check_concurrent`.
    #[cfg(feature = "shuttle")]
    #[track_caller]
    pub fn check_shuttle<S: Send + Sync + 'static>(
        &self,
        make: impl Fn(&C) -> S + Send + Sync + 'static,
        apply: impl Fn(&S, C::Event) -> C::Reply + Send + Sync + 'static,
    ) -> Result<Report, Failure<C>>
    where
        C: Chart<Event: Send, Reply: Send> + Send + Sync,
    {
        self.concurrently(&mut crate::concurrent::shuttle::Shuttle::new(make, apply), caller())
    }

    pub(crate) fn concurrently(
        &self,
        driver: &mut dyn Driver<C>,
        file: &str,
    ) -> Result<Report, Failure<C>> {
        let (mut options, shape) = (self.options.clone(), self.options.shape.clone());
        options.mistakes.extend(shape.mistake());
        if options.paths.strategy.is_some() || options.suite.replays() {
            options.mistakes.push(
                "a concurrent test takes no `paths` or `suite`, whose runs have no branches".into(),
            );
        }
        options.care.rehearses = true;
        if let Limits { runs: runs @ None, steps: None, time: None, .. } = &mut options.limits {
            *runs = Some(DEFAULT_RUNS);
        }
        let mut body = Concurrent::new(driver, shape.clone(), options.steering.refusals);
        let job = shape.by_hand.clone().map_or(Job::Search, |(events, _)| Job::Replay(events));
        let (own, steering, fresh) =
            (options.source.take(), options.steering.clone(), Rc::clone(&body.fresh));
        options.source = Some(Rc::new(move |_, refusals| {
            let own = own.as_ref().map(|make| make(usize::MAX, refusals));
            let fresh = Rc::clone(&fresh);
            Rc::new(RefCell::new(Brancher::new(own, steering.clone(), shape.clone(), fresh)))
        }));
        Self::run_with(options, file, job, &mut |run| body.play(run))
    }
}

#[track_caller]
fn caller() -> &'static str {
    std::panic::Location::caller().file()
}
