//! Finds a fair cycle on which an obligation stays open.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};

use super::fairness::{Fairness, Label};
use super::store::Edges;
use crate::traverse::trace_back;

pub(super) struct Cycles<'a> {
    pub edges: &'a Edges,
    pub labels: &'a [Label],
    pub fairness: Fairness,
}

// Inlined, so that only programs that explore compile it.
impl Cycles<'_> {
    #[inline]
    fn label(&self, edge: usize) -> &Label {
        &self.labels[self.edges.ends[edge].1 as usize]
    }

    #[inline]
    fn took(&self, edge: usize) -> &[usize] {
        &self.label(edge).took
    }

    #[inline]
    fn enabled(&self, state: u32) -> BTreeSet<usize> {
        self.edges.of(state).flat_map(|edge| &self.label(edge).enables).copied().collect()
    }

    /// The edges from a state that stay among the sorted `states`.
    #[inline]
    fn within<'s>(&'s self, state: u32, states: &'s [u32]) -> impl Iterator<Item = usize> + 's {
        self.edges.of(state).filter(|&edge| states.binary_search(&self.edges.ends[edge].0).is_ok())
    }

    /// Among the sorted `states`: the first that lies on a fair cycle, and the edges of one from it.
    #[inline]
    pub fn find(&self, states: Vec<u32>) -> Option<(u32, Vec<usize>)> {
        let (mut pending, mut best) = (self.components(&states), None::<Vec<u32>>);
        while let Some(mut component) = pending.pop() {
            let neglected = self.neglected(&component);
            if neglected.is_empty() {
                best = best.into_iter().chain([component]).min_by_key(|component| component[0]);
            } else if self.fairness == Fairness::Strong {
                component.retain(|&state| self.enabled(state).is_disjoint(&neglected));
                pending.extend(self.components(&component));
            }
        }
        best.map(|component| (component[0], self.cycle(&component)))
    }

    /// The transitions that fairness wants of a run through all these states, and that it cannot take.
    #[inline]
    fn neglected(&self, component: &[u32]) -> BTreeSet<usize> {
        let inner = component.iter().flat_map(|&state| self.within(state, component));
        let taken: BTreeSet<_> = inner.flat_map(|edge| self.took(edge)).copied().collect();
        &self.wanted(component) - &taken
    }

    #[inline]
    fn wanted(&self, states: &[u32]) -> BTreeSet<usize> {
        let mut counts = BTreeMap::<usize, usize>::new();
        for transition in states.iter().flat_map(|&state| self.enabled(state)) {
            *counts.entry(transition).or_default() += 1;
        }
        let wants = |&(_, count): &(usize, usize)| match self.fairness {
            Fairness::None => false,
            Fairness::Weak => count == states.len(),
            Fairness::Strong => true,
        };
        counts.into_iter().filter(wants).map(|(transition, _)| transition).collect()
    }

    /// The shortest cycle from the first state, with a further round for each transition it neglects.
    #[inline]
    fn cycle(&self, component: &[u32]) -> Vec<usize> {
        let (home, to) = (component[0], |edge: usize| self.edges.ends[edge].0);
        let mut cycle = self.way(component, home, &|edge| to(edge) == home);
        loop {
            let taken: BTreeSet<_> =
                cycle.iter().flat_map(|&edge| self.took(edge)).copied().collect();
            let visited: Vec<_> = cycle.iter().map(|&edge| to(edge)).collect();
            let Some(&missed) = self.wanted(&visited).difference(&taken).next() else {
                return cycle;
            };
            let mends = |edge| {
                self.took(edge).contains(&missed)
                    || self.fairness == Fairness::Weak && !self.enabled(to(edge)).contains(&missed)
            };
            cycle.extend(self.way(component, home, &mends));
            let at = to(cycle[cycle.len() - 1]);
            if at != home {
                cycle.extend(self.way(component, at, &|edge| to(edge) == home));
            }
        }
    }

    /// The shortest way within a component whose last edge is a `goal`.
    #[inline]
    fn way(&self, component: &[u32], from: u32, goal: &dyn Fn(usize) -> bool) -> Vec<usize> {
        let (mut queue, mut met) = (VecDeque::from([(from, None)]), HashSet::from([from]));
        let mut before = HashMap::new();
        while let Some((state, via)) = queue.pop_front() {
            for edge in self.within(state, component) {
                if goal(edge) {
                    return [trace_back(via, &|edge| before[&edge]), vec![edge]].concat();
                }
                let to = self.edges.ends[edge].0;
                if met.insert(to) {
                    before.insert(edge, via);
                    queue.push_back((to, Some(edge)));
                }
            }
        }
        unreachable!("a fair component is strongly connected, and has the edge")
    }

    /// The strongly connected components that have a cycle, each sorted. This is Tarjan's algorithm,
    /// with a stack of its own.
    #[inline]
    fn components(&self, states: &[u32]) -> Vec<Vec<u32>> {
        const DONE: usize = usize::MAX;
        // By place in `states`: 0 until it is visited, then the lowest height on `open` that it reaches.
        let mut low = vec![0; states.len()];
        let (mut open, mut calls, mut found) = (Vec::new(), Vec::new(), Vec::new());
        for root in 0..states.len() {
            let mut entering = Some(root).filter(|&root| low[root] == 0);
            loop {
                if let Some(node) = entering.take() {
                    open.push(node);
                    low[node] = open.len();
                    calls.push((node, open.len(), self.edges.of(states[node])));
                }
                let Some((node, height, edges)) = calls.last_mut() else { break };
                let (node, height) = (*node, *height);
                match edges.next().map(|edge| states.binary_search(&self.edges.ends[edge].0)) {
                    Some(Ok(next)) if low[next] == 0 => entering = Some(next),
                    Some(Ok(next)) => low[node] = low[node].min(low[next]),
                    Some(Err(_)) => {}
                    None if low[node] < height => {
                        calls.pop();
                        let caller = calls[calls.len() - 1].0;
                        low[caller] = low[caller].min(low[node]);
                    }
                    None => {
                        calls.pop();
                        let members =
                            open.drain(height - 1..).inspect(|&member| low[member] = DONE);
                        let mut component: Vec<_> = members.map(|member| states[member]).collect();
                        component.sort_unstable();
                        if self.within(component[0], &component).next().is_some() {
                            found.push(component);
                        }
                    }
                }
            }
        }
        found
    }
}
