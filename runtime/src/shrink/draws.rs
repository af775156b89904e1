//! A pass for steps that draw many values, as they do for the scheduler.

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
