//! Gherkin steps, each one call on a scenario. Nothing in a feature file is evaluated.

use std::time::Duration;

use chartcheck::prelude::*;
use chartcheck_recipes::Door;
use cucumber::{World, given, then, when};

#[derive(Debug, Default, World)]
struct Steps(Scenario<Door>);

#[given(expr = "the door is {word}")]
fn start_in(steps: &mut Steps, state: String) {
    steps.0.given_state(state);
}

#[given(expr = "it has been opened {int} times")]
fn opened(steps: &mut Steps, times: u32) {
    steps.0.given(|ctx| ctx.opened = times);
}

#[when(expr = "it gets {word}")]
fn send(steps: &mut Steps, event: String) {
    steps.0.when(serde_json::from_value(event.into()).expect("an event of the chart"));
}

#[when(expr = "{int} seconds pass")]
fn wait(steps: &mut Steps, seconds: u64) {
    steps.0.after(Duration::from_secs(seconds));
}

#[then(expr = "it is {word}")]
fn is_in(steps: &mut Steps, state: String) {
    steps.0.then_in(state);
}

#[then(expr = "its {word} is {}")]
fn field(steps: &mut Steps, name: String, value: String) {
    steps.0.then_field(&name, &value);
}

#[then("that is refused")]
fn refused(steps: &mut Steps) {
    steps.0.then_refused();
}

fn main() {
    // Otherwise a step that matches no function would pass.
    let runner = Steps::cucumber().fail_on_skipped();
    futures_executor::block_on(runner.run_and_exit("features"));
}
