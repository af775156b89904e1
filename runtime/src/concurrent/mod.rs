//! Runs a chart's events side by side, and checks that some order of them explains the replies.
//!
//! A concurrent test is an ordinary body. It takes all of a run's events, draws a [`Lane`] for each, and
//! only then calls the system. So the lanes are saved and replayed as any draw is, and shrinking a
//! lane moves its step out of the branches.
//!
//! [`Lane`]: crate::Lane

mod attempt;
mod body;
mod cores;
mod judge;
mod obligations;
#[cfg(feature = "shuttle")]
pub(crate) mod shuttle;
mod source;
pub(crate) mod tasks;
pub(crate) mod threads;

pub(crate) use attempt::{Attempt, Record};
pub(crate) use body::{Concurrent, Driver};
pub(crate) use cores::Cores;
pub(crate) use judge::explain;
pub(crate) use source::Brancher;

use std::rc::Rc;

use crate::fault::Lane;
use crate::generate::Value;

/// The most orders of a run's branches. The model is taken through every one.
const MOST_ORDERS: u128 = 50_000;

/// Events, and the lane of each.
type ByHand = (Rc<[Value]>, Rc<[Lane]>);

/// The options of a concurrent test.
#[derive(Clone)]
pub(crate) struct Shape {
    pub branches: usize,
    pub branch_steps: usize,
    pub attempts: u64,
    pub retries: u64,
    pub by_hand: Option<ByHand>,
}

impl Default for Shape {
    fn default() -> Self {
        Self { branches: 2, branch_steps: 4, attempts: 10, retries: 300, by_hand: None }
    }
}

impl Shape {
    /// The most steps that each branch can have.
    pub fn lengths(&self) -> Vec<usize> {
        let Some((_, lanes)) = &self.by_hand else {
            // Far fewer than this are too many.
            return vec![self.branch_steps; self.branches.min(64)];
        };
        let branches =
            lanes.chunk_by(|a, b| a == b).filter(|same| matches!(same[0], Lane::Branch(_)));
        branches.map(<[Lane]>::len).collect()
    }

    /// What is wrong with it, if anything.
    pub fn mistake(&self) -> Option<String> {
        too_many_orders(&self.lengths())
    }
}

fn too_many_orders(lengths: &[usize]) -> Option<String> {
    let (mut orders, mut placed) = (1, 0);
    for nth in lengths.iter().flat_map(|&length| 1..=length as u128) {
        placed += 1;
        orders = orders * placed / nth;
        if orders > MOST_ORDERS || placed > MOST_ORDERS {
            return Some(format!(
                "the branches can interleave in more than {MOST_ORDERS} ways, and each way must be checked on \
                 the model. Use fewer or shorter branches: 2 of 9 steps, 3 of 4, or 4 of 2"
            ));
        }
    }
    None
}
