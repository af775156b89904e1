//! Passes that take steps out, and one that sorts them to make that cheaper.

use std::collections::HashMap;

use super::Gate;
use super::patience::SHORT;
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
        let alone = gate.rehearse(&alone, Repair::Reject).filter(|r| r.ends_alike(&survey));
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
    let survey = gate.survey();
    gate.try_turns(without(gate, |at| !survey.changes(at)));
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
    gather(gate);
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
    let mut start = gate.best.fixed;
    while start < gate.removable() && !gate.is_spent() {
        let survey = gate.survey();
        let (turns, models) = (&survey.script.turns, &survey.summaries);
        // A stretch of one kind of event is no loop, and `stretches` has it in hand.
        let alike = turns[start..].iter().take_while(|t| t.sent.case == turns[start].sent.case);
        let mut ends = (start + alike.count() + 1..=gate.removable())
            .filter(|&end| models[end].shape == models[start].shape);
        let (nearest, farthest) = (ends.next(), ends.next_back());
        let cut = |&end: &usize| gate.try_turns(without(gate, |at| (start..end).contains(&at)));
        match farthest.into_iter().chain(nearest).find(cut) {
            Some(end) if other_laps(gate, &turns[start..end]) => {
                gather(gate);
                start = gate.best.fixed;
            }
            Some(_) => {}
            None => start += 1,
        }
    }
}

/// A loop that was needless once may be so every time. In a long script that spares a run for each.
fn other_laps(gate: &mut Gate<'_, '_>, lap: &[Turn]) -> bool {
    let (mut laps, mut in_lap) = (0, vec![false; gate.len()]);
    for (at, turns) in gate.best.turns[..gate.removable()].windows(lap.len()).enumerate() {
        if turns.iter().zip(lap).all(|(a, b)| a.sent.case == b.sent.case) {
            in_lap[at..][..lap.len()].fill(true);
            laps += 1;
        }
    }
    gate.len() > SHORT && laps > 2 && gate.try_turns(without(gate, |at| in_lap[at]))
}

/// Brings the events of each kind together, for as long as the model stays in its states. A long script
/// then reads better, and a cut gives the same candidate wherever in such a stretch it is made.
fn gather(gate: &mut Gate<'_, '_>) {
    if gate.len() <= SHORT {
        return;
    }
    let (survey, mut candidate) = (gate.survey(), gate.best.clone());

    for visit in Vec::from_iter(gate.free()).chunk_by(|&a, &b| survey.stays(a) && survey.stays(b)) {
        candidate.turns[visit[0]..][..visit.len()].sort_by_cached_key(|turn| {
            survey.script.turns.iter().position(|first| first.sent.case == turn.sent.case)
        });
    }
    gate.try_recast(&candidate, Repair::Reject, |r| r.ends_alike(&survey));
}
