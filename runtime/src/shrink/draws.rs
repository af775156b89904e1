//! Passes for steps that draw many values, as they do for the scheduler.

use super::Gate;
use crate::generate::Repair;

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
