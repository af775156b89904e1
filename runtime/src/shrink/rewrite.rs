//! Passes that shorten a script by changing it: steps that go only in pairs, or with a change of
//! value, and stretches that one other event can stand in for.

use super::Gate;
use super::steps::without;
use super::values::{Slot, moved, position, slots};
use crate::generate::{Choice, MoveData, Repair};
use crate::run::{Script, Turn};

/// How far apart two steps may be and still be tried together.
const REACH: usize = 12;

pub(super) fn shorten(gate: &mut Gate<'_, '_>) -> bool {
    merge(gate) || substitute(gate) || pairs(gate) || adjust(gate)
}

/// Tries a candidate if its last step does what the failing step did.
fn try_if_alike(gate: &mut Gate<'_, '_>, candidate: &Script, last: Option<&u64>) -> bool {
    let rehearsal = gate.rehearse(candidate, Repair::Nearest, false);
    rehearsal.is_some_and(|r| {
        r.acts.last() == last && r.script.turns.len() < gate.len() && gate.try_smaller(r.script)
    })
}

/// Two events of one kind become one, with a number that is the sum of theirs.
fn merge(gate: &mut Gate<'_, '_>) -> bool {
    for first in gate.best.fixed..gate.len() {
        let sent = gate.best.turns[first].sent.clone();
        let Some(second) =
            (first + 1..gate.len()).find(|&at| gate.best.turns[at].sent.case == sent.case)
        else {
            continue;
        };
        for (nth, choice) in sent.choices.iter().enumerate() {
            let other = gate.best.turns[second].sent.choices.get(nth);
            let (&Choice::Int { value: a, .. }, Some(&Choice::Int { value: b, .. })) =
                (choice, other)
            else {
                continue;
            };
            for (kept, gone) in [(second, first), (first, second)] {
                let mut candidate = gate.best.clone();
                Slot::Field { turn: kept, nth }
                    .set(&mut candidate, moved(choice, a.saturating_add(b)));
                candidate.turns.remove(gone);
                if gate.try_script(&candidate, Repair::Nearest) {
                    return true;
                }
            }
        }
    }
    false
}

/// One event replaces a stretch, if it brings the model to the same states.
fn substitute(gate: &mut Gate<'_, '_>) -> bool {
    let survey = gate.survey();
    for start in gate.best.fixed..gate.removable().saturating_sub(1) {
        let Some(model) = gate.model_after(start) else { continue };
        for case in 0..gate.kit().schema.cases.len() {
            let (refusals, request) = (gate.refusals, MoveData::request(case, 0, Vec::new()));
            let kit = gate.kit();
            let tried = crate::run::catch(|| {
                let sent = (kit.weight(&*model, case) > 0.0)
                    .then(|| kit.again(&*model, &request, Repair::Nearest, refusals))?
                    .ok()?;
                let mut model = model.fork();
                model
                    .send(sent.event(), 0, &mut Vec::new())
                    .then(|| (sent, crate::generate::Sketch::default().read(&*model)))
            });
            kit.interrupted();
            let Ok(Some((sent, after))) = tried else { continue };
            for end in (start + 2..=gate.removable())
                .rev()
                .filter(|&end| survey.models[end].shape == after.shape)
            {
                let mut candidate = gate.best.clone();
                candidate.turns.splice(start..end, [Turn::new(sent.clone())]);
                if try_if_alike(gate, &candidate, survey.acts.last()) {
                    return true;
                }
            }
        }
    }
    false
}

/// Takes out two steps at once.
fn pairs(gate: &mut Gate<'_, '_>) -> bool {
    let survey = gate.survey();
    (gate.best.fixed..gate.removable()).any(|first| {
        (first + 1..gate.removable().min(first + REACH)).any(|second| {
            let candidate = gate.best.with_turns(without(gate, |at| at == first || at == second));
            try_if_alike(gate, &candidate, survey.acts.last())
        })
    })
}

/// Takes out a step, and lowers by one a number that may have counted it.
fn adjust(gate: &mut Gate<'_, '_>) -> bool {
    let survey = gate.survey();
    let numbers = slots(gate);
    (gate.best.fixed..gate.removable()).any(|gone| {
        numbers.iter().any(|&(slot, _)| {
            let Some(choice) = slot.get(&gate.best) else { return false };
            let Some((value, origin)) = position(choice).filter(|(value, origin)| value != origin)
            else {
                return false;
            };
            let mut candidate = gate.best.clone();
            slot.set(&mut candidate, moved(choice, value - (value - origin).signum()));
            candidate.turns.remove(gone);
            try_if_alike(gate, &candidate, survey.acts.last())
        })
    })
}
