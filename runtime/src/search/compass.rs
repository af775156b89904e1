//! Points the way to a transition, by the chart's arrows alone. Guards may bar that way; the
//! planner finds out by trying it on the model.

use std::collections::VecDeque;

use crate::generate::{Kit, Rng};
use crate::machine::{StateKind, Table, View};

const FAR: u16 = u16::MAX;

pub(super) struct Compass {
    table: &'static Table,
    /// For each state, the transitions that enter it.
    entered_by: Vec<Vec<usize>>,
    /// For each transition, the states that it can be taken from.
    origins: Vec<Vec<usize>>,
    /// For each transition, the cases that trigger it.
    triggers: Vec<Vec<usize>>,
    /// For each state, the transitions that can be taken from it.
    leaving: Vec<Vec<usize>>,
    /// The transitions that no event triggers.
    unprompted: Vec<usize>,
    /// For each goal that has been asked for: how many transitions lie between each transition and it.
    distances: Vec<Option<Box<[u16]>>>,
}

impl Compass {
    pub fn new(kit: &Kit) -> Self {
        let table = kit.table;
        let mut entered_by = vec![Vec::new(); table.states.len()];
        let mut origins: Vec<_> = table.transitions.iter().map(|def| vec![def.source]).collect();
        let mut triggers = vec![Vec::new(); table.transitions.len()];
        let mut cases = vec![Vec::new(); table.events.len()];
        for (index, case) in kit.schema.cases.iter().enumerate() {
            cases[case.event].push(index);
        }
        for (index, def) in table.transitions.iter().enumerate() {
            for &state in def.enters {
                let states = match table.states[state].kind {
                    StateKind::History(slot) => table.histories[slot].default,
                    _ => &[state],
                };
                states.iter().for_each(|&state| entered_by[state].push(index));
            }
        }
        for (state, def) in table.states.iter().enumerate() {
            for handler in def.handlers {
                let events = cases.iter().take(handler.last + 1).skip(handler.first);
                triggers[handler.transition].extend(events.flatten());
                if def.timers.iter().any(|&timer| table.timers[timer].signal == handler.first) {
                    triggers[handler.transition]
                        .extend(table.advance.iter().flat_map(|&e| &cases[e]));
                } else if def.done == Some(handler.first) {
                    let finals =
                        (state..def.end).filter(|&s| table.states[s].kind == StateKind::Final);
                    origins[handler.transition] = finals.collect();
                }
            }
        }
        let (mut leaving, mut unprompted) = (vec![Vec::new(); table.states.len()], Vec::new());
        for (index, def) in table.transitions.iter().enumerate() {
            if triggers[index].is_empty() {
                unprompted.push(index);
            } else {
                leaving[def.source].push(index);
            }
        }
        let distances = vec![None; table.transitions.len()];
        Self { table, entered_by, origins, triggers, leaving, unprompted, distances }
    }

    fn measure(&self, goal: usize) -> Box<[u16]> {
        let mut distances = vec![FAR; self.table.transitions.len()];
        let mut seen = vec![false; self.table.states.len()];
        let mut queue = VecDeque::from([goal]);
        distances[goal] = 0;
        while let Some(transition) = queue.pop_front() {
            for &state in &self.origins[transition] {
                if std::mem::replace(&mut seen[state], true) {
                    continue;
                }
                for &earlier in &self.entered_by[state] {
                    if distances[earlier] == FAR {
                        distances[earlier] = distances[transition].saturating_add(1).min(FAR - 1);
                        queue.push_back(earlier);
                    }
                }
            }
        }
        distances.into()
    }

    /// The transitions that an event could take now.
    pub fn at_hand(&self, view: View<'_>) -> Vec<usize> {
        let mut transitions = Vec::new();
        for (word, &bits) in view.active.iter().enumerate() {
            let mut bits = bits;
            while bits != 0 {
                transitions
                    .extend_from_slice(&self.leaving[word * 64 + bits.trailing_zeros() as usize]);
                bits &= bits - 1;
            }
        }
        transitions
    }

    /// How far `goal` is, and the transition of `at_hand` that leads there.
    pub fn bearing(
        &mut self,
        at_hand: &[usize],
        goal: usize,
        rng: &mut Rng,
    ) -> Option<(u16, usize)> {
        if self.distances[goal].is_none() {
            self.distances[goal] = Some(self.measure(goal));
        }
        let distances = self.distances[goal].as_deref()?;
        let (mut best, mut ties) = ((FAR, 0), 0);
        each!(transition in at_hand => {
            let distance = distances[*transition];
            ties = if distance < best.0 { 1 } else { ties + (distance == best.0) as usize };
            if distance <= best.0 && rng.below(ties) == 0 {
                best = (distance, *transition);
            }
        });
        (best.0 < FAR).then_some(best)
    }

    /// The first transition on the way to `goal`, which may be one that no event triggers.
    pub fn next_towards(&mut self, view: View<'_>, goal: usize, rng: &mut Rng) -> Option<usize> {
        let mut at_hand = self.at_hand(view);
        each!(transition in self.unprompted.as_slice() => {
            each!(origin in self.origins[*transition].as_slice() => {
                if view.scope().is(*origin) {
                    at_hand.push(*transition);
                }
            });
        });
        Some(self.bearing(&at_hand, goal, rng)?.1)
    }

    /// A case that triggers the transition, if any does.
    pub fn trigger(&self, transition: usize, rng: &mut Rng) -> Option<usize> {
        let cases = &self.triggers[transition];
        cases.get(rng.below(cases.len())).copied()
    }
}
