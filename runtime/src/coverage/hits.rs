//! Counts, by the numbers of a chart's outline.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Outline, Pairs};

/// A campaign tells this many configurations apart. Later ones are not counted.
pub(crate) const MOST_CONFIGURATIONS: usize = 4_096;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Hits {
    pub states: Vec<u64>,
    pub transitions: Vec<u64>,
    /// By transition: how often its guard was false.
    pub blocked: Vec<u64>,
    /// By event: how often it came other than from one of its cases.
    pub events: Vec<u64>,
    /// By case: refused, then accepted.
    pub cases: Vec<[u64; 2]>,
    /// The numbers that [`Pairs`] gives, in order, and their hits.
    pub pairs: Vec<(usize, u64)>,
    /// In a chart with regions, for each configuration: its hits, then a bit for each state.
    pub configurations: Vec<u64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unreachable: Option<Unreachable>,
    /// Whether the chart ran only as a child, where nothing is counted that follows one model.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub of_child: bool,
}

/// What an exhaustive check has shown that no run can reach.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Unreachable {
    pub states: Vec<usize>,
    pub transitions: Vec<usize>,
}

fn add(sums: &mut [u64], more: &[u64]) {
    sums.iter_mut().zip(more).for_each(|(sum, more)| *sum = sum.saturating_add(*more));
}

pub(super) fn totals<K: Ord>(entries: impl Iterator<Item = (K, u64)>) -> BTreeMap<K, u64> {
    let mut totals = BTreeMap::new();
    for (key, hits) in entries {
        let total: &mut u64 = totals.entry(key).or_default();
        *total = total.saturating_add(hits);
    }
    totals
}

impl Hits {
    pub fn none(outline: &Outline) -> Self {
        Self {
            states: vec![0; outline.states.len()],
            transitions: vec![0; outline.transitions.len()],
            blocked: vec![0; outline.transitions.len()],
            events: vec![0; outline.events.len()],
            cases: vec![[0; 2]; outline.cases.len()],
            ..Self::default()
        }
    }

    fn stride(&self) -> usize {
        1 + self.states.len().div_ceil(64)
    }

    /// The bits of each configuration, and its hits.
    pub fn configurations(&self) -> impl Iterator<Item = (&[u64], u64)> {
        self.configurations.chunks(self.stride()).map(|entry| (&entry[1..], entry[0]))
    }

    /// The hits of several campaigns on one chart. Their order makes no difference.
    pub fn sum(outline: &Outline, all: &[&Self]) -> Self {
        let mut sum =
            Self { of_child: all.iter().all(|hits| hits.of_child), ..Self::none(outline) };
        for hits in all {
            add(&mut sum.states, &hits.states);
            add(&mut sum.transitions, &hits.transitions);
            add(&mut sum.blocked, &hits.blocked);
            add(&mut sum.events, &hits.events);
            add(sum.cases.as_flattened_mut(), hits.cases.as_flattened());
            // Checks with different generators may disagree, and the one that reached more is right.
            match (&mut sum.unreachable, &hits.unreachable) {
                (Some(known), Some(other)) => {
                    known.states.retain(|state| other.states.contains(state));
                    known.transitions.retain(|transition| other.transitions.contains(transition));
                }
                (known @ None, other) => known.clone_from(other),
                (Some(_), None) => {}
            }
        }
        sum.pairs =
            totals(all.iter().flat_map(|hits| hits.pairs.iter().copied())).into_iter().collect();
        for (bits, hits) in totals(all.iter().flat_map(|hits| hits.configurations())) {
            sum.configurations.push(hits);
            sum.configurations.extend(bits);
        }
        sum
    }

    /// Whether these could be the hits of this chart.
    pub fn fit(&self, outline: &Outline) -> bool {
        let (states, transitions) = (outline.states.len(), outline.transitions.len());
        let pairs = Pairs::new(outline).len();
        (self.states.len(), self.events.len()) == (states, outline.events.len())
            && (self.transitions.len(), self.blocked.len()) == (transitions, transitions)
            && self.cases.len() == outline.cases.len()
            && self.pairs.iter().all(|&(pair, _)| pair < pairs)
            && self.configurations.len().is_multiple_of(self.stride())
            && self.unreachable.as_ref().is_none_or(|none| {
                none.states.iter().all(|&state| state < states)
                    && none.transitions.iter().all(|&transition| transition < transitions)
            })
    }
}
