//! A model as text that is the same in every process.

use std::fmt::Write;

use crate::generate::spread;
use crate::machine::Chart;
use crate::machine::persist::outline;
use crate::report::Trail;

/// A wider field is broken into lines.
const WIDTH: usize = 80;

/// A model's states, history, clock, timers, services and context, one to a line, for a snapshot test:
/// `insta::assert_snapshot!(chartcheck::snapshot(&model))`.
///
/// The text is the same in every process, since maps and sets are sorted, and the context needs only
/// `Debug`. A child chart appears as its `Debug` text, which has no history or timers.
pub fn snapshot<C: Chart>(model: &C) -> String {
    let (saved, mut out) = (outline(model, ()), String::new());
    let mut line = |label: &str, text: &str| _ = writeln!(out, "{label:<9}{text}");
    line("chart", C::ID);
    let running = if model.is_done() { "done" } else { "running" };
    line("status", if saved.failed { "failed" } else { running });
    saved.states.iter().for_each(|state| line("state", state));
    for (history, states) in &saved.history {
        line("history", &format!("{history}: {}", states.join(", ")));
    }
    if C::TABLE.advance.is_some() {
        line("now", &String::from(saved.now));
    }
    for timer in &saved.timers {
        let owner = timer.state.iter().filter(|state| !state.is_empty());
        let owner: String = owner.map(|state| format!(" in {state}")).collect();
        let due = match timer.due.map(String::from) {
            Some(due) if timer.fired => format!("fired at {due}"),
            Some(due) => format!("due at {due}"),
            None => "not set".into(),
        };
        line("timer", &format!("{}{owner}: {due}", timer.name));
    }
    for (name, service) in &saved.services {
        let (starts, unanswered) = (service.starts, &service.unanswered);
        line("service", &format!("{name}: started {starts}, unanswered {unanswered:?}"));
    }
    for (name, value) in C::SCHEMA.context.iter().zip(Trail::fields::<C>(model.context())) {
        line("context", &format!("{name}: {}", spread(&value, WIDTH).replace('\n', "\n         ")));
    }
    out
}
