//! Counts the work done on systems under test by the current thread.
//!
//! Everything up to the first failure is search; everything after is shrinking.

use std::cell::Cell;

/// An amount of work.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Cost {
    /// Calls to `Sut::new`.
    pub runs: u64,
    /// Calls to `Sut::apply`.
    pub steps: u64,
}

thread_local! {
    static TOTAL: Cell<Cost> = const { Cell::new(Cost { runs: 0, steps: 0 }) };
    static MARK: Cell<Option<Cost>> = const { Cell::new(None) };
}

/// Zeroes the counts and clears the failure mark.
pub fn reset() {
    TOTAL.take();
    MARK.take();
}

/// Notes that a failure was seen. Only the first call after a reset counts.
pub fn mark_failure() {
    MARK.set(MARK.get().or(Some(total())));
}

/// All work since the last reset.
pub fn total() -> Cost {
    TOTAL.get()
}

/// Work up to and including the first failing step, if there was one.
pub fn search() -> Option<Cost> {
    MARK.get()
}

/// Work since the first failing step, if there was one.
pub fn shrink() -> Option<Cost> {
    let total = total();
    search().map(|mark| Cost { runs: total.runs - mark.runs, steps: total.steps - mark.steps })
}

/// Notes that a system was started.
pub fn count_run() {
    let cost = total();
    TOTAL.set(Cost { runs: cost.runs + 1, ..cost });
}

/// Notes that a system took a step.
pub fn count_step() {
    let cost = total();
    TOTAL.set(Cost { steps: cost.steps + 1, ..cost });
}
