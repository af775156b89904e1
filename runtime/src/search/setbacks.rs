//! Finds the events that throw a long way away, as "start again" does in a form of many pages.
//! Sent as often as the others, they would keep a walk from ever getting far.

use std::collections::VecDeque;

use crate::machine::{StateKind, Table};

/// The fewest transitions that lead from the start to each state, guards aside.
fn depths(table: &Table) -> Vec<Option<usize>> {
    let mut leaving = vec![Vec::new(); table.states.len()];
    table.transitions.iter().for_each(|def| leaving[def.source].extend(def.enters));
    let mut depths = vec![None; table.states.len()];
    let start = [0].iter().chain(table.initial);
    let mut queue: VecDeque<(usize, usize)> = start.map(|&state| (state, 0)).collect();
    while let Some((state, depth)) = queue.pop_front() {
        if depths[state].is_none() {
            depths[state] = Some(depth);
            queue.extend(leaving[state].iter().map(|&next| (next, depth + 1)));
        }
    }
    depths
}

/// For each event: how much nearer the start it takes the chart, on average over the states it leaves.
pub(super) fn setbacks(table: &Table) -> Vec<f64> {
    let depths = depths(table);
    // The number of leaves before each state, and the sum of their depths.
    let mut sums = vec![(0.0, 0.0)];
    for (def, depth) in table.states.iter().zip(&depths) {
        let (leaves, total) = sums[sums.len() - 1];
        let depth = depth.filter(|_| def.kind == StateKind::Leaf);
        sums.push(depth.map_or((leaves, total), |depth| (leaves + 1.0, total + depth as f64)));
    }
    let mut events = vec![(0.0, 0.0); table.events.len()];
    for (state, def) in table.states.iter().enumerate() {
        let (leaves, total) = (sums[def.end].0 - sums[state].0, sums[def.end].1 - sums[state].1);
        for handler in def.handlers {
            let entered = table.transitions[handler.transition].enters.iter();
            let target = entered.filter_map(|&state| depths[state]).max();
            for (count, lost) in events.iter_mut().take(handler.last + 1).skip(handler.first) {
                *count += leaves;
                *lost += target.map_or(0.0, |target| total - leaves * target as f64);
            }
        }
    }
    events.into_iter().map(|(count, lost): (f64, f64)| lost / count.max(1.0)).collect()
}
