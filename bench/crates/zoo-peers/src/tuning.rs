//! What a tuned harness adds to a plain one: weights, and time aimed at the next timer.

use trial::Tool;

/// The weight of an op that grows a structure or makes progress.
pub const GROW: u32 = 8;
/// The weight of an ordinary op.
pub const USUAL: u32 = 4;
/// The weight of an op that throws progress away.
pub const RARE: u32 = 1;

/// More cases than any budget pays for, so that the budget ends the search.
pub const MANY_CASES: u32 = 100_000_000;

fn is_tuned() -> bool {
    matches!(trial::job().tool, Tool::PsmTuned | Tool::HegelTuned)
}

/// The weight to use for an op whose tuned weight is `tuned`.
pub fn weight(tuned: u32) -> u32 {
    if is_tuned() { tuned } else { USUAL }
}

/// The delays around the next timer, if the harness is tuned and one is set.
pub fn near(timer: Option<u32>, max: u32) -> Option<(u32, u32)> {
    let due = timer.filter(|_| is_tuned())?;
    Some(((due - 1).clamp(1, max), (due + 1).min(max)))
}

/// The bound on a run's length: `tuned` if the harness is, and otherwise the customary 50.
pub fn length(tuned: Option<usize>) -> usize {
    tuned.filter(|_| is_tuned()).unwrap_or(50)
}
