//! Breadth-first search, one level at a time, until it is complete, finds a fault or meets a limit.

use std::hash::Hash;
use std::io::{IsTerminal, Write};
use std::ops::Range;
use std::sync::{PoisonError, RwLock};
use std::time::{Duration, Instant};

use super::Explorer;
use super::batch::{Batch, Finding};
use super::expand::Expander;
use super::pace::Pace;
use super::store::Store;
use super::threads::Worker;
use crate::machine::Chart;

/// How many successors one thread should list before they are stored: alone, and among others.
const BATCH: [u64; 2] = [2_048, 8_192];
/// Fewer states than this are not worth another thread.
const LEAST_SHARE: u32 = 64;
/// The time between two lines of progress.
const SILENCE: Duration = Duration::from_secs(3);

pub(super) struct Search<C: Chart> {
    pub expander: Expander<C>,
    pub steps: u64,
    /// How far the furthest state that was expanded is from a start.
    pub depth: usize,
    pub finding: Option<Finding>,
    /// The limit that stopped it.
    pub limit: Option<String>,
    started: Instant,
    next_report: Option<Duration>,
}

pub(super) fn search<C: Chart<Context: Eq + Hash>>(
    explorer: &Explorer<C>,
    pace: Pace,
) -> (Search<C>, Store<C>) {
    let mut search = Search {
        expander: Expander::new(explorer, pace),
        steps: 0,
        depth: 0,
        finding: None,
        limit: None,
        started: Instant::now(),
        next_report: std::io::stderr().is_terminal().then_some(SILENCE),
    };
    let store = RwLock::new(Store::new());
    match explorer.threads {
        Some((_, hire)) => {
            hire(explorer, pace, &store, &mut |workers| search.run(explorer, &store, workers))
        }
        None => search.run(explorer, &store, &[]),
    }
    (search, store.into_inner().unwrap_or_else(PoisonError::into_inner))
}

impl<C: Chart<Context: Eq + Hash>> Search<C> {
    fn run(&mut self, explorer: &Explorer<C>, store: &RwLock<Store<C>>, workers: &[Worker<C>]) {
        let read = || store.read().unwrap_or_else(PoisonError::into_inner);
        let mut batches: Vec<Batch<C>> = (0..=workers.len()).map(|_| Batch::default()).collect();
        self.expander.starts(&read(), &mut batches[0]);
        let mut level = 0..self.merge(store, &mut batches);
        while !level.is_empty() && self.finding.is_none() {
            while !level.is_empty() && self.finding.as_ref().is_none_or(|found| found.in_step) {
                let branching = (self.steps + 256) / (u64::from(level.start) + 1) + 1;
                let most = (BATCH[usize::from(!workers.is_empty())] / branching).max(1) as u32;
                let share = (level.len().div_ceil(batches.len()) as u32).max(LEAST_SHARE).min(most);
                self.round(&read(), &mut level, share, workers, &mut batches);
                self.merge(store, &mut batches);
                self.limit = self.watch(explorer, &read());
                if self.limit.is_some() || self.expander.stepper.seen.needs_ticks {
                    return;
                }
            }
            level.end = read().len() as u32;
            if !level.is_empty() && self.finding.is_none() {
                if self.depth == explorer.max_depth {
                    self.limit = Some(format!("it stopped at its `max_depth` of {}", self.depth));
                    return;
                }
                self.depth += 1;
            }
        }
    }

    /// Each thread expands a `share` of the level's states, while there are any.
    fn round(
        &mut self,
        store: &Store<C>,
        level: &mut Range<u32>,
        share: u32,
        workers: &[Worker<C>],
        batches: &mut [Batch<C>],
    ) {
        let mut shares = std::iter::from_fn(|| {
            let states = level.start..level.end.min(level.start.saturating_add(share));
            level.start = states.end;
            (!states.is_empty()).then_some(states)
        });
        let (own, mut busy) = (shares.next().unwrap_or_default(), 0);
        for (worker, states) in workers.iter().zip(shares) {
            busy += 1;
            _ = worker.orders.send((states, std::mem::take(&mut batches[busy])));
        }
        self.expander.expand(store, own, &mut batches[0]);
        if busy > 0 {
            batches[0].sift(store);
        }
        for (worker, batch) in workers[..busy].iter().zip(&mut batches[1..]) {
            *batch = worker.results.recv().expect("a thread catches the chart's panics");
        }
    }

    /// Returns how many states there are.
    fn merge(&mut self, store: &RwLock<Store<C>>, batches: &mut [Batch<C>]) -> u32 {
        let mut store = store.write().unwrap_or_else(PoisonError::into_inner);
        for batch in batches {
            batch.merge(&mut store);
            self.steps += std::mem::take(&mut batch.steps);
            if let Some(seen) = batch.seen.take() {
                self.expander.stepper.seen.add(&seen);
            }
            let found = [self.finding.take(), batch.finding.take()];
            self.finding = found.into_iter().flatten().min_by_key(|found| found.in_step);
        }
        store.len() as u32
    }

    /// Shows the progress, and names a limit that has been passed.
    fn watch(&mut self, explorer: &Explorer<C>, store: &Store<C>) -> Option<String> {
        let (elapsed, states) = (self.started.elapsed(), store.len());
        if self.next_report.is_some_and(|due| elapsed >= due) {
            self.next_report = Some(elapsed + SILENCE);
            let (name, seconds, depth) = (C::TABLE.name, elapsed.as_secs(), self.depth);
            let line = format!(
                "{name}: {seconds}s, {states} states, depth {depth}, {} MiB\n",
                store.bytes() >> 20
            );
            // Not `eprint!`, which the test harness holds back.
            _ = std::io::stderr().write_all(line.as_bytes());
        }
        let limit = if states > explorer.max_states {
            format!("`max_states` of {}", explorer.max_states)
        } else if store.bytes() > explorer.max_memory {
            format!("`max_memory` of {} bytes", explorer.max_memory)
        } else {
            format!("`time` of {:?}", explorer.time.filter(|&time| elapsed > time)?)
        };
        Some(format!("it stopped at its {limit}"))
    }
}
