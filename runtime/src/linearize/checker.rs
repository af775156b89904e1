//! The entry point and its options.

use super::history::{self, HistoryError, Operation};
use super::schedule::{self, Limits};
use super::states::Identity;
use super::{Model, Verdict};
use foldhash::HashMap;
use std::fmt::Debug;
use std::hash::Hash;

type History<M> = [Operation<<M as Model>::Op, <M as Model>::Reply>];
type Split<'a, M> = Box<dyn Fn(&History<M>) -> Vec<Vec<usize>> + 'a>;

/// Decides whether histories are linearizable under a model. The same input always gives the same verdict.
#[must_use]
pub struct Checker<'a, M: Model> {
    model: M,
    identity: Option<Identity<'a, M::State>>,
    split: Option<Split<'a, M>>,
    limits: Limits,
}

impl<'a, M: Model> Checker<'a, M> {
    /// A checker that explores on only once from orders that reach equal states with the same operations.
    pub fn new(model: M) -> Self
    where
        M::State: Eq + Hash,
    {
        Self { identity: Some(Identity::of_state()), ..Self::without_memo(model) }
    }

    /// Like [`new`](Self::new), for states that are not `Eq + Hash`: states with equal keys count as equal.
    ///
    /// The key must hold everything that can affect a later reply, or the verdict may be wrong.
    pub fn with_key<K: Eq + Hash>(model: M, key: impl Fn(&M::State) -> K + 'a) -> Self {
        Self { identity: Some(Identity::of_key(key)), ..Self::without_memo(model) }
    }

    /// A checker that never compares states. It tries each order separately, so it suits short histories.
    pub fn without_memo(model: M) -> Self {
        Self {
            model,
            identity: None,
            split: None,
            limits: Limits { work: 10_000_000, memory: 512 << 20 },
        }
    }

    /// Checks the operations of each key apart from the others, each from the initial state.
    ///
    /// Operations with different keys must not affect each other's replies. Partitions take turns, so a
    /// slow one does not hide another that fails quickly.
    pub fn partition_by<K: Eq + Hash>(mut self, key: impl Fn(&M::Op) -> K + 'a) -> Self {
        self.split = Some(Box::new(move |history| {
            let mut numbers = HashMap::default();
            let mut partitions = Vec::<Vec<usize>>::new();
            for (index, operation) in history.iter().enumerate() {
                let number = *numbers.entry(key(&operation.op)).or_insert_with(|| {
                    partitions.push(Vec::new());
                    partitions.len() - 1
                });
                partitions[number].push(index);
            }
            partitions
        }));
        self
    }

    /// Gives up after this many steps over all partitions: 10,000,000 by default.
    ///
    /// A step is one attempt to put an operation next, or a like amount of searching in the memo.
    pub fn max_work(mut self, steps: u64) -> Self {
        self.limits.work = steps;
        self
    }

    /// Gives up when the search holds more than this many bytes: 512 MiB by default.
    ///
    /// The heap that states own is an estimate (see [`Model::heap_bytes`]), and a table that has just
    /// doubled can overshoot the limit before the search stops.
    pub fn max_memory(mut self, bytes: usize) -> Self {
        self.limits.memory = bytes;
        self
    }

    /// Searches for an order that explains `history`.
    ///
    /// # Errors
    ///
    /// If the history is malformed. `Ok` is not a pass: look at the [`Verdict`].
    pub fn check(&self, history: &[Operation<M::Op, M::Reply>]) -> Result<Verdict, HistoryError> {
        history::validate(history)?;
        let partitions = match &self.split {
            Some(split) => split(history),
            None => vec![(0..history.len()).collect()],
        };
        Ok(schedule::decide(&self.model, self.identity.as_ref(), history, &partitions, self.limits))
    }

    /// Returns an order that explains `history`.
    ///
    /// # Panics
    ///
    /// If the history is malformed, if it is not linearizable, or if the verdict is unknown.
    #[track_caller]
    pub fn assert_linearizable(&self, history: &[Operation<M::Op, M::Reply>]) -> Vec<usize>
    where
        M::Op: Debug,
        M::Reply: Debug,
    {
        match self.check(history) {
            Ok(Verdict::Linearizable { order }) => order,
            Ok(verdict) => panic!("{}", verdict.describe(history)),
            Err(error) => panic!("malformed history: {error}"),
        }
    }
}
