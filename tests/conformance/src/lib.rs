//! Plays a recorded case on an imported chart.
//!
//! A case is a JSON file with a `chart`, what is expected of it at the start (`initial`), and
//! `steps`. A step may set stub `guards`, and then has one input: `send`, `advance`, `resolve` or
//! `reject`. It expects the `active` leaves, the `actions` in order, and whether the chart is `done`.

use std::time::Duration;

use chartcheck::xstate::Imported;
use jzon::JsonValue;

/// What is compared after each step.
#[derive(Debug, PartialEq)]
struct Seen {
    active: Vec<String>,
    actions: Vec<String>,
    done: bool,
}

enum Input<'a> {
    Send(&'a str),
    /// An event that the chart must name.
    Outcome(String),
    Advance(Duration),
}

/// A model without its type, so that little is compiled for each chart.
trait Model {
    fn set(&mut self, guard: &str, value: bool);
    fn take(&mut self, input: Input<'_>) -> Vec<&'static str>;
    fn leaves(&self) -> Vec<String>;
    fn done(&self) -> bool;
}

impl<C: Imported> Model for C {
    fn set(&mut self, guard: &str, value: bool) {
        self.set_guard(guard, value).unwrap();
    }

    fn take(&mut self, input: Input<'_>) -> Vec<&'static str> {
        let effects = match input {
            Input::Send(name) => self.send_named(name).effects,
            Input::Outcome(name) => self.send(C::event(&name).unwrap()).effects,
            Input::Advance(by) => match C::advance(by) {
                Some(event) => self.send(event).effects,
                None => Vec::new(),
            },
        };
        C::actions(&effects)
    }

    fn leaves(&self) -> Vec<String> {
        let mut paths = Vec::new();
        for state in self.states() {
            paths.push(C::path(state));
        }
        paths
    }

    fn done(&self) -> bool {
        self.is_done()
    }
}

/// Panics at the first step of the case in the file `case` where the chart differs.
pub fn check<C: Imported>(case: &str, ctx: C::Context) {
    let (mut model, effects) = C::start(ctx);
    play(case, &mut model, C::actions(&effects));
}

fn play(file: &str, model: &mut dyn Model, first_actions: Vec<&str>) {
    let case = jzon::parse(&std::fs::read_to_string(file).unwrap()).unwrap();
    assert!(case["steps"].is_array(), "{file} has no `steps`");
    assert_eq!(seen(model, first_actions), expected(&case["initial"]), "{file}, at the start");
    for (index, step) in case["steps"].members().enumerate() {
        for (guard, value) in step["guards"].entries() {
            model.set(guard, value.as_bool().expect("a guard is true or false"));
        }
        let actions = model.take(input(step));
        assert_eq!(seen(model, actions), expected(step), "{file}, at steps[{index}]: {step}");
    }
}

fn input(step: &JsonValue) -> Input<'_> {
    let outcome =
        |key: &str, kind| step[key].as_str().map(|id| format!("xstate.{kind}.actor.{id}"));
    let time = |millis: f64| Duration::from_nanos((millis * 1e6).round() as u64);
    (step["send"].as_str().map(Input::Send))
        .or_else(|| outcome("resolve", "done").or(outcome("reject", "error")).map(Input::Outcome))
        .or_else(|| step["advance"].as_f64().map(time).map(Input::Advance))
        .unwrap_or_else(|| panic!("this step has no input: {step}"))
}

fn seen(model: &dyn Model, actions: Vec<&str>) -> Seen {
    let mut active = model.leaves();
    active.sort();
    Seen { active, actions: actions.into_iter().map(String::from).collect(), done: model.done() }
}

fn expected(step: &JsonValue) -> Seen {
    let texts = |key: &str| {
        assert!(step[key].is_array(), "`{key}` is missing from {step}");
        step[key].members().map(JsonValue::to_string).collect()
    };
    let done = step["done"].as_bool().expect("each step says whether the chart is done");
    Seen { active: texts("active"), actions: texts("actions"), done }
}
