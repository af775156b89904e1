//! Shares the limits among the searches of all partitions, and joins their answers.

use super::search::{Progress, Search};
use super::states::Identity;
use super::{Limit, Model, Operation, Verdict};
use std::collections::VecDeque;

/// The most steps that a partition takes before the next has its turn.
const TURN: u64 = 1024;

#[derive(Clone, Copy)]
pub(super) struct Limits {
    pub work: u64,
    pub memory: usize,
}

/// A partition that has no answer yet.
struct Undecided<'a, M: Model> {
    members: &'a [usize],
    /// Started at the first turn, so that partitions that need only one never hold memory together.
    search: Option<Box<Search<'a, M>>>,
    bytes: usize,
}

impl<'a, M: Model> Undecided<'a, M> {
    fn new(members: &'a [usize]) -> Self {
        Self { members, search: None, bytes: 0 }
    }
}

pub(super) fn decide<'a, M: Model>(
    model: &'a M,
    identity: Option<&'a Identity<'a, M::State>>,
    history: &'a [Operation<M::Op, M::Reply>],
    partitions: &'a [Vec<usize>],
    limits: Limits,
) -> Verdict {
    let mut queue: VecDeque<_> = partitions.iter().map(|members| Undecided::new(members)).collect();
    // Partitions that were dropped to make room. Each starts again when it can have all the memory.
    let mut postponed = Vec::new();
    let mut too_large = false;
    let mut points = Vec::new();
    let (mut work_left, mut held) = (limits.work, 0);

    while let Some(mut partition) =
        queue.pop_front().or_else(|| postponed.pop().map(Undecided::new))
    {
        let members = partition.members;
        let search = partition
            .search
            .get_or_insert_with(|| Box::new(Search::new(model, identity, history, members)));
        held -= partition.bytes;
        let turn = work_left.div_ceil(queue.len() as u64 + 1).min(TURN);
        let (progress, work) = search.run(turn, limits.memory.saturating_sub(held));
        work_left = work_left.saturating_sub(work);
        match progress {
            Progress::Explained(order) => place(history, &order, &mut points),
            Progress::Stuck(violation) => return Verdict::NotLinearizable(violation),
            Progress::Paused if work_left == 0 => {
                return Verdict::Unknown(Limit::Work(limits.work));
            }
            Progress::Paused => {
                partition.bytes = search.bytes();
                held += partition.bytes;
                queue.push_back(partition);
            }
        }
        while held > limits.memory
            && let Some(largest) = (0..queue.len()).max_by_key(|&index| queue[index].bytes)
            && let Some(dropped) = queue.remove(largest)
        {
            held -= dropped.bytes;
            if dropped.bytes > limits.memory {
                too_large = true;
            } else {
                postponed.push(dropped.members);
            }
        }
    }
    if too_large {
        return Verdict::Unknown(Limit::Memory(limits.memory));
    }
    points.sort_by_key(|&(time, _)| time);
    Verdict::Linearizable { order: points.into_iter().map(|(_, index)| index).collect() }
}

/// Gives each operation of `order` the earliest time at which it can take effect. That lies between its call
/// and its return, so a stable sort by it merges the partitions' orders into one that respects real time.
fn place<O, R>(history: &[Operation<O, R>], order: &[usize], points: &mut Vec<(u64, usize)>) {
    let mut time = 0;
    points.extend(order.iter().map(|&index| {
        time = history[index].called.max(time);
        (time, index)
    }));
}
