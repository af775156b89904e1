//! Passes that make one step out of two, by changing a value.

use std::rc::Rc;

use super::Gate;
use super::rehearsal::{Rehearsal, Trial};
use super::rewrite::REACH;
use super::values::{Slot, moved, position, slots};
use crate::generate::{Choice, Grown, MoveData, canonical};
use crate::run::Turn;

/// How many values of a strategy are looked at to find a large one.
const SAMPLES: u64 = 32;

/// Two events of one kind become one, with a number that is the sum of theirs.
pub(super) fn sums(gate: &mut Gate<'_, '_>) -> bool {
    let survey = gate.survey();
    let turns = &survey.script.turns;
    for (first, Turn { sent, .. }) in turns.iter().enumerate().skip(gate.best.fixed) {
        let Some(second) = (first + 1..turns.len()).find(|&at| turns[at].sent.case == sent.case)
        else {
            continue;
        };
        for (nth, pair) in sent.choices.iter().zip(&turns[second].sent.choices).enumerate() {
            let (choice @ &Choice::Int { value: a, hi, .. }, &Choice::Int { value: b, .. }) = pair
            else {
                continue;
            };
            if a == 0 || b == 0 || a == hi || b == hi {
                continue;
            }
            for (kept, gone) in [(second, first), (first, second)] {
                let mut candidate = gate.best.clone();
                Slot::Field { turn: kept, nth }
                    .set(&mut candidate, moved(choice, a.saturating_add(b)));
                candidate.turns.remove(gone);
                if gate.try_if(&candidate, |r| second + 1 == turns.len() || r.ends_alike(&survey)) {
                    return true;
                }
            }
        }
    }
    false
}

/// A step goes, and its number is shared among others of its kind, since none has room for all of it.
/// The model must end just as it did.
pub(super) fn shares(gate: &mut Gate<'_, '_>) -> bool {
    let survey = gate.survey();
    let turns = &survey.script.turns;
    gate.case_counts().into_iter().any(|(case, _)| {
        let of_case = survey.turns_of(case);
        let [first, _, _, ..] = of_case[..] else { return false };
        (0..turns[first].sent.choices.len()).any(|nth| {
            let number = |at: usize| match turns[at].sent.choices.get(nth)? {
                choice @ &Choice::Int { value, hi, .. } if value > 0 => {
                    Some((at, choice, value, hi))
                }
                _ => None,
            };
            let numbers: Vec<_> = of_case.iter().filter_map(|&at| number(at)).collect();
            let Some(&(gone, _, mut left, _)) = numbers.iter().min_by_key(|number| number.2) else {
                return false;
            };
            let mut candidate = survey.script.clone();
            for &(turn, choice, value, hi) in numbers.iter().filter(|number| number.0 != gone) {
                let share = left.min(hi - value);
                Slot::Field { turn, nth }.set(&mut candidate, moved(choice, value + share));
                left -= share;
            }
            candidate.turns.remove(gone);
            left == 0 && gate.try_if(&candidate, |r| r.ends_as(&survey, |end| end.exact))
        })
    })
}

/// A step goes, and a step of another kind has its number lowered by as much, as a deposit and a
/// withdrawal might. The model must end just as it did.
pub(super) fn differences(gate: &mut Gate<'_, '_>) -> bool {
    let survey = gate.survey();
    let script = &survey.script;
    let numbers: Vec<_> = (slots(gate).into_iter())
        .filter_map(|(slot, _)| {
            let choice = slot.get(script).filter(|choice| matches!(choice, Choice::Int { .. }))?;
            let (value, origin) = position(choice)?;
            (value != origin).then_some((slot, slot.turn()?, choice, value))
        })
        .collect();
    let alike = |r: &Rehearsal| r.ends_alike(&survey) && r.ends_as(&survey, |end| end.exact);

    numbers.iter().any(|&(_, gone, _, by)| {
        let free = gate.free().contains(&gone);
        free && numbers.iter().any(|&(slot, kept, choice, value)| {
            let differ = script.turns[kept].sent.case != script.turns[gone].sent.case;
            if !(differ
                && survey.changes(kept)
                && kept.abs_diff(gone) < REACH
                && (1..value).contains(&by))
            {
                return false;
            }
            let mut candidate = script.clone();
            slot.set(&mut candidate, moved(choice, value - by));
            candidate.turns.remove(gone);
            gate.try_if(&candidate, alike)
        })
    })
}

/// Two events of one kind become one, in which a strategy gives a value as large as both of theirs.
pub(super) fn collections(gate: &mut Gate<'_, '_>) -> bool {
    let survey = gate.survey();
    let turns = &survey.script.turns;
    let size = |choice: &Choice| match choice {
        Choice::Grown(grown) => grown.value.as_ref().map(|value| canonical(value).len()),
        _ => None,
    };
    gate.case_counts().into_iter().any(|(case, _)| {
        let of_case = survey.turns_of(case);
        let [.., gone, kept] = of_case[..] else { return false };
        let (sent, other) = (&turns[kept].sent, &turns[gone].sent);
        (0..sent.choices.len().min(other.choices.len())).any(|nth| {
            let Some((a, b)) = size(&sent.choices[nth]).zip(size(&other.choices[nth])) else {
                return false;
            };
            let mut candidate = survey.script.clone();
            candidate.turns.remove(gone);
            let Some(model) = gate.model_after(&candidate, kept - 1) else { return false };
            let largest = (0..SAMPLES)
                .filter_map(|seed| {
                    let mut choices = sent.choices.clone();
                    choices[nth] = Choice::Grown(Rc::new(Grown::new(seed, Vec::new())));
                    Trial::new(gate.kit(), &*model, &MoveData::request(case, sent.age, choices))
                })
                .map(|trial| (size(&trial.sent.choices[nth]), trial.sent))
                .max_by_key(|(size, _)| *size);
            largest.filter(|(size, _)| *size >= Some(a + b)).is_some_and(|(_, sent)| {
                candidate.turns[kept - 1].sent = sent;
                gate.try_if(&candidate, |r| kept + 1 == turns.len() || r.ends_alike(&survey))
            })
        })
    })
}
