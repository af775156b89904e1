//! Passes for steps that draw many values, as they do for the scheduler.

use super::Gate;
use super::values::{Slot, changed, slots};
use crate::generate::{Choice, Repair};

/// Takes out a step together with one draw of a later step, which may be there only because of it.
pub(super) fn with_a_step(gate: &mut Gate<'_, '_>) -> bool {
    let best = gate.best.clone();
    for step in 2..=best.turns.len() {
        let drawn = best.extra(step).map_or(0, |extra| extra.drawn.len());
        for nth in (0..drawn).filter(|_| drawn > 1) {
            for turn in best.fixed..step - 1 {
                if gate.is_spent() {
                    return false;
                }
                let mut candidate = best.clone();
                candidate.extra_mut(step).drawn.remove(nth);
                candidate.turns.remove(turn);
                if gate.try_script(&candidate, Repair::Reject) {
                    return true;
                }
            }
        }
    }
    false
}

/// Takes out a step, and lets the later draws keep their places in their lists and not their values. What
/// the body numbers, such as tasks, is numbered otherwise without the step.
pub(super) fn by_place(gate: &mut Gate<'_, '_>) -> bool {
    let slots = slots(gate);
    gate.free().any(|gone| {
        let later = slots.iter().map(|&(slot, _)| slot);
        let later: Vec<_> = later
            .filter(|slot| matches!(slot, Slot::Drawn { step, .. } if *step > gone + 1))
            .collect();
        let mut candidate = changed(&gate.best, &later, |choice| match *choice {
            Choice::Pick { index, .. } => Some(Choice::nth(index)),
            _ => None,
        });
        candidate.turns.remove(gone);
        !later.is_empty() && gate.try_script(&candidate, Repair::Reject)
    })
}

/// Takes out an event and leaves every draw where it is, so that the later events meet them a step sooner.
pub(super) fn left_behind(gate: &mut Gate<'_, '_>) -> bool {
    gate.free().rev().any(|gone| {
        let mut candidate = gate.best.clone();
        let drew = candidate.turns.remove(gone).extra.is_some_and(|extra| !extra.drawn.is_empty());
        for (turn, before) in candidate.turns.iter_mut().zip(&gate.best.turns).skip(gone) {
            turn.extra.clone_from(&before.extra);
        }
        drew && gate.try_script(&candidate, Repair::Reject)
    })
}

/// Takes out the last step and leaves its draws to the one before, since teardown may have made them.
pub(super) fn past_the_end(gate: &mut Gate<'_, '_>) -> bool {
    let len = gate.len();
    if len == 0 || !gate.free().contains(&(len - 1)) {
        return false;
    }
    let mut candidate = gate.best.clone();
    let Some(last) = candidate.turns.pop().and_then(|turn| turn.extra) else { return false };
    (0..last.drawn.len()).any(|skipped| {
        let mut candidate = candidate.clone();
        candidate.extra_mut(len - 1).drawn.extend_from_slice(&last.drawn[skipped..]);
        gate.try_script(&candidate, Repair::Reject)
    })
}
