//! Temporal properties, path tests and exhaustive checking.

mod agreement;
mod explore;
mod listing;
mod liveness;
mod maze;
mod monitors;
mod paths;
mod properties;
mod replanning;
#[cfg(feature = "libtest-mimic")]
mod trials;

use chartcheck::prelude::*;
use chartcheck_tests::idle;

/// A short campaign that leaves no files.
fn quick<C: Chart>() -> Campaign<C> {
    chartcheck_tests::campaign(1).runs(40).steps(20).record(false)
}

#[track_caller]
fn assert_says(text: impl std::fmt::Display, part: &str) {
    chartcheck_tests::assert_says(&text, &[part]);
}
