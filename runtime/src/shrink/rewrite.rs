//! Passes that shorten a script by changing it: steps that go only in pairs, or with a change of
//! value, and stretches that one other event can stand in for.
//!
//! There are many such candidates, so each pass tries only those that the model finds promising.

use super::Gate;
use super::rehearsal::{Look, Rehearsal, Survey, Trial};
use super::steps::without;
use super::values::{Slot, kins, moved, position, slots};
use crate::generate::{Choice, MoveData, Repair};
use crate::run::{Script, Turn};

/// How far apart two steps may be and still be tried together.
pub(super) const REACH: usize = 10;

/// For each step that may go: whether the failing step does the same without it.
fn harmless(gate: &mut Gate<'_, '_>, survey: &Survey) -> Vec<bool> {
    let alone = |gone| {
        let rehearsal =
            gate.rehearse(&gate.best.with_turns(without(gate, |at| at == gone)), Repair::Reject);
        rehearsal.is_some_and(|r| r.acts.len() + 1 == survey.acts.len() && r.look() == survey.look)
    };
    (0..survey.acts.len()).map(alone).collect()
}

/// One event replaces a stretch, if it takes the model to the same place.
pub(super) fn substitute(gate: &mut Gate<'_, '_>) -> bool {
    let survey = gate.survey();
    for start in gate.best.fixed..gate.removable().saturating_sub(1) {
        let Some(model) = gate.model_after(&survey.script, start) else { continue };
        for case in 0..gate.kit().schema.cases.len() {
            let Some(trial) = gate.simplest(&*model, case) else { continue };
            let (before, after) = (survey.summaries[start], trial.summary);
            for end in (start + 2..=gate.removable()).rev() {
                let there = survey.summaries[end];
                // Another region may differ, so what counts is that the next step goes as it did.
                let goes_on = |gate: &mut Gate<'_, '_>| {
                    let next = survey
                        .script
                        .turns
                        .get(end)
                        .filter(|_| end <= start + 3 && after.place != before.place);
                    next.and_then(|next| Trial::new(gate.kit(), &*trial.model, &next.sent))
                        .is_some_and(|next| next.act == survey.acts[end])
                };
                if after.exact == there.exact && after.exact != before.exact
                    || after.place == there.place && after.place != before.place
                    || goes_on(gate)
                {
                    let mut candidate = gate.best.clone();
                    candidate.turns.splice(start..end, [Turn::new(trial.sent.clone())]);
                    let whole = candidate.turns.len();
                    if gate.try_if(&candidate, |r| r.acts.len() == whole && r.look() == survey.look)
                    {
                        return true;
                    }
                }
            }
        }
    }
    false
}

/// One event replaces the last few, the failing one among them, if it leads to the very same model.
/// The fault may lie in that state, and not in the way there.
pub(super) fn shortcut(gate: &mut Gate<'_, '_>) -> bool {
    let (survey, len) = (gate.survey(), gate.len());
    let end = survey.end();
    let moves_there = len > 0 && !survey.stays(len - 1);
    let starts = gate.best.fixed.max(len.saturating_sub(REACH))..len.saturating_sub(1);
    starts.filter(|&start| moves_there && survey.summaries[start].place != end.place).any(|start| {
        let Some(model) = gate.model_after(&survey.script, start) else { return false };
        (0..gate.kit().schema.cases.len()).any(|case| {
            let trial = gate.simplest(&*model, case).filter(|trial| trial.summary == end);
            trial.is_some_and(|trial| {
                gate.try_turns([&survey.script.turns[..start], &[Turn::new(trial.sent)]].concat())
            })
        })
    })
}

/// Puts off a step that stays in its states until the model next comes back to them. The script is no
/// shorter for it, but the way there and back may then be needless.
pub(super) fn postpone(gate: &mut Gate<'_, '_>) -> bool {
    let survey = gate.survey();
    let place = |at: usize| survey.summaries[at].place;
    gate.free()
        .filter(|&at| at + 1 < survey.acts.len() && survey.stays(at) && !survey.stays(at + 1))
        .any(|at| {
            let back = (at + 2..=gate.removable()).find(|&later| place(later) == place(at));
            let Some(back) = back.filter(|back| back - at > REACH / 2) else { return false };
            let mut candidate = gate.best.clone();
            candidate.turns[at..back].rotate_left(1);
            gate.try_recast(&candidate, Repair::Reject, |r| {
                r.acts.len() == survey.acts.len() && r.look() == survey.look
            })
        })
}

/// Takes out two steps that undo each other, or that the failing step can lose only together.
pub(super) fn pairs(gate: &mut Gate<'_, '_>) -> bool {
    let survey = gate.survey();
    let harmless = harmless(gate, &survey);
    gate.free().any(|first| {
        (first + 1..gate.removable().min(first + REACH)).any(|second| {
            let cases = [first, second].map(|at| gate.best.turns[at].sent.case);
            let candidate = gate.best.with_turns(without(gate, |at| at == first || at == second));
            // Two of a kind that can each go alone were as good as tried then.
            (cases[0] != cases[1] || !harmless[first] || !harmless[second] || gate.len() < REACH)
                && gate.try_if(&candidate, |r| {
                    r.ends_alike(&survey)
                        && (r.ends_as(&survey, |end| end.shape)
                            || !harmless[first] && !harmless[second] && r.look() == survey.look)
                })
        })
    })
}

/// Takes out a step that the failing step needs, and makes up for it with another number or another
/// last step. An input may size something that only the system has, so one is tried with any step.
pub(super) fn compensate(gate: &mut Gate<'_, '_>) -> bool {
    let survey = gate.survey();
    let (harmless, numbers) = (harmless(gate, &survey), slots(gate));
    gate.free().rev().any(|gone| {
        let shorter = gate.best.with_turns(without(gate, |at| at == gone));
        !harmless[gone] && other_ending(gate, &survey, shorter)
            || numbers.iter().any(|&(slot, _)| {
                let (near, choice) = (
                    slot.turn().is_none_or(|turn| !harmless[gone] && turn.abs_diff(gone) < REACH),
                    slot.get(&survey.script),
                );
                let Some((choice, (value, origin))) =
                    choice.zip(choice.and_then(position)).filter(|_| near)
                else {
                    return false;
                };
                let mut candidate = gate.best.clone();
                slot.set(&mut candidate, moved(choice, value + origin.cmp(&value) as i128));
                candidate.turns.remove(gone);
                value != origin
                    && slot.turn() != Some(gone)
                    && gate.try_if(&candidate, |r| r.look() == survey.look)
            })
    })
}

/// Takes out a step that names what the failing step names, and aims that at something else in the script.
/// The step may have served only to put its subject where another already is.
pub(super) fn retarget(gate: &mut Gate<'_, '_>) -> bool {
    let (survey, last) = (gate.survey(), gate.len().checked_sub(1));
    let key = |slot: Slot| slot.get(&survey.script).map(Choice::key);
    gate.len() < REACH
        && kins(gate).iter().any(|kin| {
            let Some(&aim) = kin.iter().find(|slot| slot.turn() == last) else { return false };
            let (alike, others): (Vec<_>, Vec<_>) =
                kin.iter().copied().partition(|&slot| key(slot) == key(aim));
            let gone =
                alike.iter().rev().find_map(|slot| slot.turn().filter(|&at| Some(at) != last));
            gone.is_some_and(|gone| {
                others.iter().filter_map(|other| other.get(&survey.script)).any(|other| {
                    let mut candidate = gate.best.clone();
                    aim.set(&mut candidate, other.clone());
                    candidate.turns.remove(gone);
                    gate.try_if(&candidate, |r| r.look() == survey.look)
                })
            })
        })
}

/// Replaces the last step with one of another case that has the same kind of output.
fn other_ending(gate: &mut Gate<'_, '_>, survey: &Survey, mut candidate: Script) -> bool {
    let Some(last) = candidate.turns.pop().filter(|_| survey.look.kind.is_some()) else {
        return false;
    };
    let Some(model) =
        gate.rehearse(&candidate, Repair::Reject).and_then(|rehearsal| rehearsal.model)
    else {
        return false;
    };
    // Where a reply is all there is to go by, `explore` has already asked every question.
    let emitted = gate
        .model_after(&survey.script, gate.len())
        .is_some_and(|model| !model.outputs().1.is_empty());
    (0..gate.kit().schema.cases.len()).filter(|&case| emitted && case != last.sent.case).any(
        |case| {
            let Some(simplest) = gate.simplest(&*model, case) else { return false };
            let alike = |trial: &Trial| Look::of(&*trial.model, trial.act).kind == survey.look.kind;
            let stays = |trial: &Trial| trial.summary.place == survey.end().place;
            let ending = gate
                .variations(&*model, simplest, 3)
                .into_iter()
                .find(|trial| stays(trial) && alike(trial));
            ending.is_some_and(|ending| {
                gate.try_turns([&candidate.turns[..], &[Turn::new(ending.sent)]].concat())
            })
        },
    )
}

/// Turns the rarer events into the commonest, where the model ends as it did. The script is no shorter
/// for it, but it reads better, and many candidates then turn out to be the same.
pub(super) fn unify(gate: &mut Gate<'_, '_>) {
    let (counts, cases) = (gate.case_counts(), gate.kit().schema.cases);
    let Some(&(common, _)) = counts.first().filter(|(_, count)| *count > 4) else { return };
    for &(rare, _) in &counts[1..] {
        let (survey, mut candidate) = (gate.survey(), gate.best.clone());
        let Some(model) = candidate
            .turns
            .iter()
            .find(|turn| turn.sent.case == common)
            .map(|turn| turn.sent.clone())
        else {
            return;
        };
        let free = gate.free();
        for turn in candidate.turns[free].iter_mut().filter(|turn| turn.sent.case == rare) {
            let own = |kin| {
                cases[rare]
                    .fields
                    .iter()
                    .zip(&turn.sent.choices)
                    .find(|(field, _)| field.kin == kin)
            };
            let fields = cases[common].fields.iter().zip(&model.choices);
            let choices = fields
                .map(|(field, usual)| own(field.kin).map_or(usual, |(_, choice)| choice).clone());
            *turn = Turn::new(MoveData::request(common, 0, choices.collect()));
        }
        let alike = |r: &Rehearsal| r.ends_alike(&survey) && r.ends_as(&survey, |end| end.shape);
        gate.try_recast(&candidate, Repair::Repeat, alike);
    }
}
