//! The things to cover that a chart implies and does not declare: pairs and configurations.

use super::{Outline, Shape};

/// Numbers the pairs of transitions: at each state, each way to arrive or stay there, followed by each
/// transition of that state.
#[derive(Clone)]
pub(crate) struct Pairs {
    /// By state: the transitions that arrive there.
    pub incoming: Vec<Vec<usize>>,
    /// By transition, and one more: the number of the first pair that ends in it.
    pub first: Vec<usize>,
}

impl Pairs {
    pub fn new(outline: &Outline) -> Self {
        let mut incoming = vec![Vec::new(); outline.states.len()];
        for (index, transition) in outline.transitions.iter().enumerate() {
            transition.arrives.iter().for_each(|&state| incoming[state].push(index));
        }
        let mut first = vec![0];
        for (index, transition) in outline.transitions.iter().enumerate() {
            first.push(first[index] + incoming[transition.source].len());
        }
        Self { incoming, first }
    }

    pub fn len(&self) -> usize {
        self.first[self.first.len() - 1]
    }

    /// The earlier transition and the later.
    pub fn get(&self, outline: &Outline, pair: usize) -> (usize, usize) {
        let later = self.first.partition_point(|&first| first <= pair) - 1;
        (self.incoming[outline.transitions[later].source][pair - self.first[later]], later)
    }
}

fn substates(outline: &Outline, state: usize) -> impl Iterator<Item = usize> {
    outline.children(state).filter(|&child| !outline.states[child].shape.is_history())
}

pub(super) fn is_leaf(outline: &Outline, state: usize) -> bool {
    !outline.states[state].shape.is_history() && substates(outline, state).next().is_none()
}

/// How many sets of leaves could be active below `state`, going by the nesting alone.
pub(super) fn count_configurations(outline: &Outline, state: usize) -> usize {
    let counts = substates(outline, state).map(|child| count_configurations(outline, child));
    match outline.states[state].shape {
        Shape::Parallel => counts.fold(1, usize::saturating_mul),
        _ => counts.fold(0, usize::saturating_add).max(1),
    }
}

/// The first `most` of those sets.
pub(super) fn configurations(outline: &Outline, state: usize, most: usize) -> Vec<Vec<usize>> {
    let below = substates(outline, state).map(|child| configurations(outline, child, most));
    match outline.states[state].shape {
        _ if is_leaf(outline, state) => vec![vec![state]],
        Shape::Parallel => below.fold(vec![Vec::new()], |sets, region| {
            let with = |set: &Vec<usize>| {
                region.iter().map(|more| [&set[..], &more[..]].concat()).collect::<Vec<_>>()
            };
            sets.iter().flat_map(with).take(most).collect()
        }),
        _ => below.flatten().take(most).collect(),
    }
}
