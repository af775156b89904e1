//! Charts that come from XState JSON, and go back to it.

mod bindings;
mod errors;
mod export;
mod files;
mod names;
mod recipes;
mod semantics;
mod stubs;

use chartcheck::prelude::*;

/// The paths of the active leaves.
fn active<C: Imported>(model: &C) -> Vec<String> {
    model.states().into_iter().map(C::path).collect()
}

/// Sends an event by name, and returns the stub actions that ran.
fn send<C: Imported>(model: &mut C, name: &str) -> Vec<&'static str> {
    C::actions(&model.send(C::event(name).unwrap()).effects)
}

fn campaign<C: Chart>() -> Campaign<C> {
    chartcheck_tests::campaign(7).runs(100)
}
