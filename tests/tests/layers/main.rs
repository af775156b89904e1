//! The other ways to test: rules without a chart, and scenarios.

mod other_rules;
mod pools;
mod rules;
mod scenarios;
mod scripts;
mod shared_rules;

use chartcheck::prelude::*;

/// A campaign that is the same every time, and leaves no files.
fn campaign<C: Chart>(seed: u64) -> Campaign<C> {
    chartcheck_tests::campaign(seed).record(false)
}
