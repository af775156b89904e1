//! The chart language, one topic a module.

mod data;
mod generators;
mod own_code;
mod places;
mod plain_types;
pub mod polite;
mod properties;
mod services;
mod states;
mod time;
mod transitions;

use chartcheck::prelude::*;
use chartcheck_tests::idle;

/// A campaign that is the same every time, and leaves no files.
fn campaign<C: Chart>() -> Campaign<C> {
    chartcheck_tests::campaign(1).step_budget(3_000).steps(30)
}

/// Calls `visit` after each step of a campaign that must pass.
#[track_caller]
fn each_step<C: Chart>(mut visit: impl FnMut(&Run<C>, C::Event)) {
    let body = |run: &mut Run<C>| {
        while let Some(event) = run.next() {
            visit(run, event);
        }
    };
    campaign().check(body).unwrap();
}
