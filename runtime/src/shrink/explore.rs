//! Looks for the same failure by another way: sooner, or in a script of another form.
//!
//! A system often goes wrong some steps before the test happens to ask. So these runs ask after every
//! step, with moves that change nothing, and a failure among them is then tried without the rest.

use super::Gate;
use super::rehearsal::{Look, Trial};
use super::steps::without;
use super::values::{changed, kins, moved, position};
use crate::generate::{Choice, Model, Move, Repair, Sketch};
use crate::run::{Script, Turn};

/// A longer script is asked only near its end.
const ASKED: usize = 24;
/// How many moves that change the model a script may have, to be tried from scratch.
const FROM_SCRATCH: usize = 2;
/// How many scripts are tried from scratch.
const MOST_FROM_SCRATCH: usize = 16;

/// Moves that have a reply and leave the model as it is.
fn questions(gate: &mut Gate<'_, '_>, model: &dyn Model, reach: usize) -> Vec<Move> {
    let (exact, mut moves) = (Sketch::default().read(model).exact, Vec::new());
    for case in 0..gate.kit().schema.cases.len() {
        let asks = |trial: &Trial| trial.summary.exact == exact;
        if !gate.changing[case]
            && let Some(simplest) = gate.simplest(model, case).filter(asks)
            && Look::of(&*simplest.model, 0).kind.is_some()
        {
            moves.extend(
                gate.variations(model, simplest, reach)
                    .into_iter()
                    .filter(asks)
                    .map(|trial| trial.sent),
            );
        }
    }
    moves
}

/// Runs a variant of the best script with questions after its steps, from step `from` on.
fn interrogate(gate: &mut Gate<'_, '_>, variant: &Script, from: usize) -> bool {
    let Some(rehearsal) = gate.rehearse(variant, Repair::Nearest) else { return false };
    let variant = rehearsal.script;
    // A turn that makes the chart panic leaves no model to ask.
    let sound = variant.turns.len().saturating_sub(rehearsal.model.is_none().into());
    let longest = sound.min(gate.len().saturating_sub(1));
    let Some(mut model) = gate.model_after(&variant, 0) else { return false };
    let (mut turns, mut origins) = (Vec::new(), Vec::new());
    for (at, turn) in variant.turns[..longest].iter().enumerate() {
        turn.apply(&mut *model, &mut Vec::new());
        turns.push(turn.clone());
        origins.push(at);
        if at + 2 < gate.len()
            && at + ASKED >= longest
            && at >= from.max(variant.fixed.saturating_sub(1))
        {
            turns.extend(questions(gate, &*model, at + 1).into_iter().map(Turn::new));
            origins.resize(turns.len(), at + 1);
        }
    }
    let Some(failed) = gate.explore(variant.with_turns(turns)) else { return false };
    let Some(last) = failed.turns.last() else { return false };
    let kept = variant.turns[..origins[failed.turns.len() - 1]].iter().chain([last]);
    gate.try_script(&variant.with_turns(kept.cloned().collect()), Repair::Nearest)
}

/// The failure may show sooner if something asks.
pub(super) fn sooner(gate: &mut Gate<'_, '_>) -> bool {
    interrogate(gate, &gate.best.clone(), 0)
}

/// What happens at sixteen often happens at eight: keeps half the events of each kind.
pub(super) fn halved(gate: &mut Gate<'_, '_>) -> bool {
    let mut counts = vec![0_usize; gate.kit().schema.cases.len()];
    let turns = without(gate, |at| {
        let count = &mut counts[gate.best.turns[at].sent.case];
        *count += 1;
        count.is_multiple_of(2)
    });
    let from = turns.len() / 2;
    turns.len() + 3 < gate.len() && interrogate(gate, &gate.best.with_turns(turns), from)
}

/// Equal values hide mix-ups, and fill nothing up. Gives each field of a kin another value, in rising
/// and in falling order.
pub(super) fn distinct(gate: &mut Gate<'_, '_>) -> bool {
    kins(gate).iter().filter(|kin| kin.len() > 4).any(|kin| {
        [true, false].into_iter().any(|rising| {
            let mut next = 0..;
            let variant = changed(&gate.best, kin, |choice| {
                let count = match *choice {
                    Choice::Int { hi, lo, .. } => (hi - Choice::origin(lo, hi)).min(1 << 16) + 1,
                    Choice::Pick { len, .. } => len as i128,
                    _ => return None,
                };
                let nth = next.next()?;
                let rank = if rising { nth } else { kin.len() as i128 - 1 - nth };
                Some(moved(choice, position(choice)?.1 + rank % count))
            });
            interrogate(gate, &variant, gate.len())
        })
    })
}

/// Tries the shortest scripts that end as the failure does.
pub(super) fn from_scratch(gate: &mut Gate<'_, '_>) -> bool {
    let (fixed, survey) = (gate.best.fixed, gate.survey());
    let Some(case) = gate.best.turns.last().map(|turn| turn.sent.case) else { return false };
    let Some(start) = gate.model_after(&survey.script, fixed) else { return false };
    let mut level = vec![(gate.best.turns[..fixed].to_vec(), start)];
    let mut tries = MOST_FROM_SCRATCH;
    for _ in 0..FROM_SCRATCH.min(gate.len().saturating_sub(fixed + 2)) {
        let mut next = Vec::new();
        for (turns, model) in level.iter().take(MOST_FROM_SCRATCH) {
            let exact = Sketch::default().read(&**model).exact;
            for other in 0..gate.kit().schema.cases.len() {
                let Some(trial) =
                    gate.simplest(&**model, other).filter(|trial| trial.summary.exact != exact)
                else {
                    continue;
                };
                next.push(([&turns[..], &[Turn::new(trial.sent)]].concat(), trial.model));
            }
        }
        for (turns, model) in &next {
            let Some(simplest) = gate.simplest(&**model, case) else { continue };
            let alike = |trial: &Trial| {
                trial.act == survey.look.act
                    && Look::of(&*trial.model, trial.act).kind == survey.look.kind
            };
            let Some(ending) = gate.variations(&**model, simplest, 2).into_iter().find(alike)
            else {
                continue;
            };
            if gate.try_turns([&turns[..], &[Turn::new(ending.sent)]].concat()) {
                return true;
            }
            tries -= 1;
            if tries == 0 {
                return false;
            }
        }
        level = next;
    }
    false
}
