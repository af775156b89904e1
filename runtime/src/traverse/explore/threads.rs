//! Further threads, each with an expander of its own. This is the only code that needs `Send`.

use std::hash::Hash;
use std::ops::Range;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{PoisonError, RwLock};

use super::Explorer;
use super::batch::Batch;
use super::expand::Expander;
use super::pace::Pace;
use super::store::Store;
use crate::machine::Chart;

/// A thread that answers each range of states with their successors, in the batch that it is lent.
pub(super) struct Worker<C: Chart> {
    pub orders: Sender<(Range<u32>, Batch<C>)>,
    pub results: Receiver<Batch<C>>,
}

pub(super) type Hire<C> = fn(&Explorer<C>, Pace, &RwLock<Store<C>>, &mut dyn FnMut(&[Worker<C>]));

/// Calls `search` with the explorer's further threads.
pub(super) fn hire<C>(
    explorer: &Explorer<C>,
    pace: Pace,
    store: &RwLock<Store<C>>,
    search: &mut dyn FnMut(&[Worker<C>]),
) where
    C: Chart<Context: Eq + Hash + Send + Sync> + Sync,
{
    std::thread::scope(|scope| {
        let worker = |_| {
            let ((orders, inbox), (outbox, results)) = (channel::<(_, Batch<C>)>(), channel());
            scope.spawn(move || {
                let mut expander = Expander::new(explorer, pace);
                for (states, mut batch) in inbox {
                    let store = store.read().unwrap_or_else(PoisonError::into_inner);
                    expander.expand(&store, states, &mut batch);
                    batch.sift(&store);
                    batch.seen = Some(expander.seen());
                    drop(store);
                    _ = outbox.send(batch);
                }
            });
            Worker { orders, results }
        };
        let threads = explorer.threads.map_or(1, |(threads, _)| threads);
        search(&(1..threads).map(worker).collect::<Vec<_>>());
    });
}
