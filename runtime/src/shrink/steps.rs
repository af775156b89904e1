//! Passes that take steps out.

use std::collections::HashMap;

use super::Gate;
use crate::generate::{Repair, Summary};
use crate::run::Turn;

/// The best script's turns, but for those that `drop` names. The prefix and the failing step stay.
pub(super) fn without(gate: &Gate<'_, '_>, mut drop: impl FnMut(usize) -> bool) -> Vec<Turn> {
    let free = gate.free();
    let kept =
        gate.best.turns.iter().enumerate().filter(|&(at, _)| !(free.contains(&at) && drop(at)));
    kept.map(|(_, turn)| turn.clone()).collect()
}

/// The turns that lead from `models[from]` to `models[to]` with every loop left out.
fn route(models: &[Summary], from: usize, to: usize) -> Vec<usize> {
    let mut first = HashMap::new();
    for (at, model) in models.iter().enumerate().take(to + 1).skip(from) {
        first.entry(model.shape).or_insert(at);
    }
    let (mut route, mut at) = (Vec::new(), first[&models[to].shape]);
    while at > from {
        route.push(at - 1);
        at = first[&models[at - 1].shape];
    }
    route
}

/// Most failures need only their last few steps, and a way to get to them.
pub(super) fn tails(gate: &mut Gate<'_, '_>) -> bool {
    let survey = gate.survey();
    let (fixed, len) = (gate.best.fixed, gate.len());
    let mut tail = 1;
    while fixed + tail < len {
        let start = len - tail;
        let route = route(&survey.summaries, fixed, start);
        let alone = gate.best.with_turns(without(gate, |at| at < start));
        let routed = without(gate, |at| at < start && !route.contains(&at));
        // Alone, it is worth a try only if it still does the same thing in the end.
        let alone =
            gate.rehearse(&alone, Repair::Reject).filter(|r| r.acts.last() == survey.acts.last());
        if alone.is_some_and(|alone| gate.try_smaller(alone.script))
            || routed.len() < len * 3 / 4 && gate.try_turns(routed)
        {
            return true;
        }
        tail *= 2;
    }
    false
}

/// Takes out all the steps that changed nothing.
pub(super) fn idle(gate: &mut Gate<'_, '_>) {
    let models = &gate.survey().summaries;
    gate.try_turns(without(gate, |at| models[at].exact == models[at + 1].exact));
}

/// Takes out every event of one kind, the commonest first.
pub(super) fn whole_cases(gate: &mut Gate<'_, '_>) {
    for (case, _) in gate.case_counts().into_iter().filter(|&(_, count)| count > 1) {
        gate.try_turns(without(gate, |at| gate.best.turns[at].sent.case == case));
    }
}

/// Takes out loops of the model and runs of neighbouring steps, long ones first.
pub(super) fn stretches(gate: &mut Gate<'_, '_>) -> bool {
    let version = gate.version;
    loops(gate);
    let mut size = (gate.len() / 4).max(1);
    loop {
        let mut end = gate.removable();
        while end > gate.best.fixed && !gate.is_spent() {
            let start = end.saturating_sub(size).max(gate.best.fixed);
            gate.try_turns(without(gate, |at| (start..end).contains(&at)));
            end = start.min(gate.removable());
        }
        if size == 1 {
            return gate.version != version;
        }
        size = (size / 2).min(gate.len() / 4).max(1);
    }
}

/// Steps that only work together, such as opening and closing, bring the model back to where it was.
fn loops(gate: &mut Gate<'_, '_>) {
    let mut models = gate.survey().summaries.clone();
    let mut start = gate.best.fixed;
    while start < gate.removable() && !gate.is_spent() {
        // A stretch of one kind of event is no loop, and `stretches` has it in hand.
        let turns = &gate.best.turns;
        let alike = (start..turns.len())
            .find(|&at| turns[at].sent.case != turns[start].sent.case)
            .unwrap_or(turns.len());
        let mut ends = (start + 2..=gate.removable())
            .filter(|&end| models[end].shape == models[start].shape && end > alike);
        let (nearest, farthest) = (ends.next(), ends.next_back());
        if farthest
            .into_iter()
            .chain(nearest)
            .any(|end| gate.try_turns(without(gate, |at| (start..end).contains(&at))))
        {
            models = gate.survey().summaries.clone();
        } else {
            start += 1;
        }
    }
}
