//! Passes for rules, whose model cannot tell which change is promising. They try every case instead.

use super::Gate;
use super::rewrite::REACH;
use crate::generate::Move;
use crate::run::Turn;

/// A longer script would cost too many steps of the system.
const LONGEST: usize = 24;

/// Some simple moves of each case: with `reach` above 0, also those with the script's own values.
fn moves(gate: &mut Gate<'_, '_>, reach: usize) -> Vec<Move> {
    let mut trials = Vec::new();
    if gate.kit().schema.has_rules()
        && gate.len() <= LONGEST
        && let Some(model) = gate.model_after(&gate.best.clone(), 0)
    {
        for case in 0..gate.kit().schema.cases.len() {
            let Some(simplest) = gate.simplest(&*model, case) else { continue };
            match reach {
                0 => trials.push(simplest),
                _ => trials.extend(gate.variations(&*model, simplest, reach)),
            }
        }
    }
    trials.into_iter().map(|trial| trial.sent).collect()
}

fn replace(gate: &mut Gate<'_, '_>, stretch: std::ops::Range<usize>, moves: &[Move]) -> bool {
    moves.iter().any(|sent| {
        let mut turns = gate.best.turns.clone();
        turns.splice(stretch.clone(), [Turn::new(sent.clone())]);
        gate.try_turns(turns)
    })
}

/// The system may have gone wrong some steps ago: one step takes the place of the last few.
pub(super) fn other_ending(gate: &mut Gate<'_, '_>) -> bool {
    let (moves, len) = (moves(gate, 1), gate.len());
    let mut starts = (gate.best.fixed..len.saturating_sub(1)).rev().take(REACH / 2);
    starts.any(|start| replace(gate, start..len, &moves))
}

/// One step takes the place of two neighbours.
pub(super) fn one_for_two(gate: &mut Gate<'_, '_>) -> bool {
    let (moves, free) = (moves(gate, 0), gate.free());
    let mut starts = free.start..free.end.saturating_sub(1);
    gate.len() <= REACH + 2 && starts.any(|start| replace(gate, start..start + 2, &moves))
}
