//! The graph as it is declared, whatever its guards say.

use std::collections::VecDeque;

use crate::machine::{Chart, StateKind, Table};

/// A declared transition.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Arrow<S> {
    /// Its state, or `None` for the root.
    pub source: Option<S>,
    /// What it waits for, as written: `on Checkout`, `after 30s`, `auto`.
    pub trigger: &'static str,
    /// Its guard, as written.
    pub guard: Option<&'static str>,
    /// Where it leads. Empty if it stays.
    pub targets: Vec<S>,
}

fn arrow<C: Chart>(transition: usize) -> Arrow<C::State> {
    let def = &C::TABLE.transitions[transition];
    let state = |state: usize| Some(C::STATES[state.checked_sub(1)?]);
    let targets = def.targets.iter().filter_map(|&target| state(target)).collect();
    Arrow { source: state(def.source), trigger: def.trigger, guard: def.guard, targets }
}

/// Every transition of the chart, in its order.
pub fn arrows<C: Chart>() -> Vec<Arrow<C::State>> {
    (0..C::TABLE.transitions.len()).map(arrow::<C>).collect()
}

/// For each transition that the arrows lead to, a shortest chain of them from the start that ends in
/// it. Guards are ignored and a history state stands for its default, so a walk may be impossible.
pub fn structural_walks<C: Chart>() -> Vec<Vec<Arrow<C::State>>> {
    let walks = walks(C::TABLE).into_iter().flatten();
    walks.map(|walk| walk.into_iter().map(arrow::<C>).collect()).collect()
}

fn walks(table: &Table) -> Vec<Option<Vec<usize>>> {
    let mut reached = vec![false; table.states.len()];
    let mut walks = vec![None; table.transitions.len()];
    let mut queue = VecDeque::from([(table.initial, Vec::new())]);
    while let Some((entered, walk)) = queue.pop_front() {
        for &state in entered {
            if std::mem::replace(&mut reached[state], true) {
                continue;
            }
            if let StateKind::History(slot) = table.states[state].kind {
                queue.push_front((table.histories[slot].default, walk.clone()));
            }
            for (index, def) in table.transitions.iter().enumerate() {
                if def.source == state {
                    let longer = walks[index].insert([&walk[..], &[index]].concat());
                    queue.push_back((def.enters, longer.clone()));
                }
            }
        }
    }
    walks
}
