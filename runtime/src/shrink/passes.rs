//! The order of the passes.

use super::{Gate, blind, draws, explore, merge, rewrite, steps, values};

/// The passes that change a script's form, by what they cost for what they find.
const REFORMS: [fn(&mut Gate<'_, '_>) -> bool; 20] = [
    explore::sooner,
    merge::sums,
    merge::shares,
    merge::differences,
    rewrite::substitute,
    explore::halved,
    rewrite::compensate,
    rewrite::pairs,
    explore::from_scratch,
    explore::distinct,
    rewrite::shortcut,
    merge::collections,
    rewrite::postpone,
    rewrite::retarget,
    draws::past_the_end,
    draws::left_behind,
    draws::with_a_step,
    draws::by_place,
    blind::other_ending,
    blind::one_for_two,
];

/// Cheap passes repeat until they stall, and a costly one runs only then. Values come last, since
/// work on a step that later goes is wasted.
pub(super) fn minimise(gate: &mut Gate<'_, '_>) {
    steps::idle(gate);
    steps::whole_cases(gate);
    loop {
        values::wholesale(gate);
        rewrite::unify(gate);
        while steps::stretches(gate) {
            values::wholesale(gate);
        }
        let (len, version) = (gate.len(), gate.version);
        values::one_by_one(gate);
        let reformed = gate.len() < len || REFORMS.iter().any(|pass| pass(gate));
        if gate.is_spent() || !reformed && gate.version == version {
            return values::renumber_handles(gate);
        }
    }
}
