//! Passes that simplify inputs, fields and the values drawn in mid-step.

use std::rc::Rc;

use super::Gate;
use crate::generate::{Choice, Grown, MoveData, Repair};
use crate::run::Script;
use crate::sort::sort;

/// Where a choice stands in a script.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Slot {
    Input(usize),
    Field { turn: usize, nth: usize },
    Drawn { step: usize, nth: usize },
}

impl Slot {
    pub fn turn(self) -> Option<usize> {
        match self {
            Self::Input(_) => None,
            Self::Field { turn, .. } => Some(turn),
            Self::Drawn { step, .. } => step.checked_sub(1),
        }
    }

    pub fn get(self, script: &Script) -> Option<&Choice> {
        match self {
            Self::Input(nth) => script.inputs.get(nth),
            Self::Field { turn, nth } => script.turns.get(turn)?.sent.choices.get(nth),
            Self::Drawn { step, nth } => Some(&script.extra(step)?.drawn.get(nth)?.choice),
        }
    }

    pub fn set(self, script: &mut Script, choice: Choice) {
        if self.get(script).is_none() {
            return;
        }
        match self {
            Self::Input(nth) => script.inputs[nth] = choice,
            Self::Field { turn, nth } => {
                let sent = &mut script.turns[turn].sent;
                let mut choices = sent.choices.clone();
                choices[nth] = choice;
                *sent = MoveData::request(sent.case, sent.age, choices);
            }
            Self::Drawn { step, nth } => script.extra_mut(step).drawn[nth].choice = choice,
        }
    }
}

/// Every slot of the best script that may change, with its field's kin.
pub(super) fn slots(gate: &mut Gate<'_, '_>) -> Vec<(Slot, usize)> {
    let schema = gate.kit().schema;
    let best = &gate.best;
    let inputs = schema.inputs.fields.iter().take(best.inputs.len()).enumerate();
    let mut slots: Vec<_> = inputs.map(|(nth, field)| (Slot::Input(nth), field.kin)).collect();
    for step in 0..=best.turns.len() {
        if let Some(turn) = step.checked_sub(1).filter(|&turn| turn >= best.fixed) {
            let sent = &best.turns[turn].sent;
            let fields = schema.cases[sent.case].fields.iter().take(sent.choices.len()).enumerate();
            slots.extend(fields.map(|(nth, field)| (Slot::Field { turn, nth }, field.kin)));
        }
        let drawn = best.extra(step).map_or(0, |extra| extra.drawn.len());
        slots.extend((0..drawn).map(|nth| (Slot::Drawn { step, nth }, usize::MAX - nth)));
    }
    slots
}

/// A range or a `pick` as a number: where the choice is, and where its simplest value is.
pub(super) fn position(choice: &Choice) -> Option<(i128, i128)> {
    match *choice {
        Choice::Int { value, lo, hi } => Some((value, Choice::origin(lo, hi))),
        Choice::Pick { index, .. } => Some((index as i128, 0)),
        _ => None,
    }
}

/// Asks the same generator for another position.
pub(super) fn moved(choice: &Choice, to: i128) -> Choice {
    match *choice {
        Choice::Int { lo, hi, .. } => Choice::Int { value: to.clamp(lo, hi), lo, hi },
        _ => Choice::nth(to.max(0) as usize),
    }
}

pub(super) fn changed(
    script: &Script,
    slots: &[Slot],
    mut change: impl FnMut(&Choice) -> Option<Choice>,
) -> Script {
    let mut candidate = script.clone();
    for slot in slots {
        if let Some(choice) = slot.get(script).and_then(&mut change) {
            slot.set(&mut candidate, choice);
        }
    }
    candidate
}

/// The slots that share a key, in the order of their first members.
fn groups<K: PartialEq>(keyed: impl Iterator<Item = (Slot, K)>) -> Vec<Vec<Slot>> {
    let mut groups: Vec<(K, Vec<Slot>)> = Vec::new();
    for (slot, key) in keyed {
        match groups.iter_mut().find(|(known, _)| *known == key) {
            Some((_, members)) => members.push(slot),
            None => groups.push((key, vec![slot])),
        }
    }
    groups.into_iter().map(|(_, members)| members).collect()
}

/// The best script's slots, by the kin of their fields.
pub(super) fn kins(gate: &mut Gate<'_, '_>) -> Vec<Vec<Slot>> {
    groups(slots(gate).into_iter())
}

/// Makes all the fields of one kin simplest at once or, failing that, numbers them by rank. Steps
/// then look alike, so that many deletions turn out to be the same candidate.
pub(super) fn wholesale(gate: &mut Gate<'_, '_>) {
    let len = gate.len();
    for kin in kins(gate) {
        if kin.len() < 2 {
            continue;
        }
        let simplest = changed(&gate.best, &kin, |choice| Some(moved(choice, position(choice)?.1)));
        if !try_alike(gate, &simplest) {
            let mut values: Vec<_> =
                kin.iter().filter_map(|s| Some(position(s.get(&gate.best)?)?.0)).collect();
            sort(&mut values);
            values.dedup();
            let ranked = changed(&gate.best, &kin, |choice| {
                let (value, origin) = position(choice)?;
                Some(moved(choice, origin + values.binary_search(&value).ok()? as i128))
            });
            try_alike(gate, &ranked);
        }
        if gate.len() != len {
            return wholesale(gate);
        }
    }
}

/// Tries a change of values, unless the model shows that the failing step would do something else.
fn try_alike(gate: &mut Gate<'_, '_>, candidate: &Script) -> bool {
    let Some(rehearsal) = gate.rehearse(candidate, Repair::Nearest) else { return false };
    rehearsal.ends_alike(&gate.survey()) && gate.try_smaller(rehearsal.script)
}

/// Simplifies equal values together, and then each alone.
pub(super) fn one_by_one(gate: &mut Gate<'_, '_>) {
    let len = gate.len();
    let all = slots(gate);
    let keys =
        all.iter().filter_map(|&(slot, kin)| Some((slot, (kin, slot.get(&gate.best)?.key()))));
    let equal = groups(keys).into_iter().filter(|group| group.len() > 1);
    for group in equal.chain(all.iter().map(|&(slot, _)| vec![slot])) {
        // A shorter script has other slots, and the cheaper passes deserve another go.
        if gate.len() != len || gate.is_spent() {
            return;
        }
        match group[0].get(&gate.best) {
            Some(Choice::Grown(grown)) => simplify_grown(gate, &group, &Rc::clone(grown)),
            Some(choice) if position(choice).is_some() => lower(gate, &group),
            _ => {}
        }
    }
}

/// The least distance in `passing + 1..=failing` for which `fails` holds, if it holds from there on.
fn bisect(mut passing: u128, mut failing: u128, mut fails: impl FnMut(u128) -> bool) -> u128 {
    while failing - passing > 1 {
        // Small answers are the likeliest, so a wide gap is halved by its digits.
        let middle = match failing / (passing + 1) {
            0..=64 => passing + (failing - passing) / 2,
            _ => (passing + 1) << ((failing.ilog2() - (passing + 1).ilog2()) / 2),
        };
        *(if fails(middle) { &mut failing } else { &mut passing }) = middle;
    }
    failing
}

/// Moves a number towards its origin.
fn lower(gate: &mut Gate<'_, '_>, group: &[Slot]) {
    let Some((value, origin)) = group[0].get(&gate.best).and_then(position) else { return };
    let (mut distance, start) = (value.abs_diff(origin), gate.best.clone());
    let at = |distance: u128| {
        let to = if value < origin {
            origin.wrapping_sub_unsigned(distance)
        } else {
            origin.wrapping_add_unsigned(distance)
        };
        changed(&start, group, |choice| Some(moved(choice, to)))
    };
    let fails = |gate: &mut Gate<'_, '_>, distance| gate.try_script(&at(distance), Repair::Nearest);
    if distance == 0 || fails(gate, 0) {
        return;
    }
    if distance > 8 {
        // The least value at which the model does the same is very often the answer.
        let acts = gate.survey().acts.clone();
        let mut alike = |distance| {
            gate.rehearse(&at(distance), Repair::Nearest).is_some_and(|r| r.acts == acts)
        };
        let least = if alike(1) {
            1
        } else if alike(distance - 1) {
            bisect(1, distance - 1, alike)
        } else {
            distance
        };
        let mut guesses = vec![least];
        guesses.extend(gate.kit().divisors(value).map(|constant| constant.abs_diff(origin)));
        distance = guesses
            .into_iter()
            .find(|&guess| guess < distance && fails(gate, guess))
            .unwrap_or(distance);
    }
    if distance <= 4 {
        (1..distance).any(|distance| fails(gate, distance));
    } else if fails(gate, distance - 1) {
        bisect(0, distance - 1, |distance| fails(gate, distance));
    }
}

/// Follows the strategy's own tree: simpler while it fails, and back a little when it passes.
fn simplify_grown(gate: &mut Gate<'_, '_>, group: &[Slot], grown: &Grown) {
    let (len, start) = (gate.len(), gate.best.clone());
    let ask = |gate: &mut Gate<'_, '_>, recipe: Grown| {
        let choice = Choice::Grown(Rc::new(recipe));
        let candidate = changed(&start, group, |_| Some(choice.clone()));
        let rehearsal = gate.rehearse(&candidate, Repair::Nearest).filter(|r| !r.exhausted)?;
        gate.misused = false;
        Some(gate.try_rehearsed(rehearsal.script)).filter(|_| !gate.misused)
    };
    if ask(gate, Grown { turns: grown.turns.clone(), ..Grown::simplest(grown.seed) }) != Some(false)
    {
        return;
    }
    let (mut turns, mut simplify) = (grown.turns.clone(), true);
    while gate.len() == len {
        turns.push(simplify);
        let Some(failed) = ask(gate, Grown::new(grown.seed, turns.clone())) else { return };
        simplify = failed;
    }
}

/// Numbers the surviving handles from 0.
pub(super) fn renumber_handles(gate: &mut Gate<'_, '_>) {
    let all: Vec<Slot> = slots(gate).into_iter().map(|(slot, _)| slot).collect();
    let mut next = 0..;
    let candidate = changed(&gate.best, &all, |choice| match choice {
        Choice::Handle(_) => Some(Choice::Handle(next.next()?)),
        _ => Some(moved(choice, position(choice)?.0)),
    });
    if next.start > 0 {
        gate.try_script(&candidate, Repair::Reject);
    }
}
