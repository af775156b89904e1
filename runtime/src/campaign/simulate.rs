//! Plays runs on the model alone, for `cargo chartcheck simulate` and `export`. A chart exists only
//! inside a test's program, so the command starts that program and leaves its request in a file.

use std::cell::RefCell;
use std::path::Path;
use std::rc::Rc;

use serde_json::{Value as Json, json};

use super::options::Options;
use crate::fault::Blame;
use crate::generate::Schema;
use crate::machine::Table;
use crate::report::{Trace, steps_and_cause};
use crate::run::{Runner, without_a_system};
use crate::store::{Fixture, SavedRun};

/// If the request is for this campaign, writes the answers beside it and ends the process.
pub(super) fn serve(options: &Options, name: &str, tables: (&'static Table, &'static Schema)) {
    let Some(path) = std::env::var_os("CHARTCHECK_SIMULATE") else { return };
    let text = std::fs::read_to_string(&path).unwrap_or_default();
    let request: Json = serde_json::from_str(&text).unwrap_or_default();
    if request["test"] != name || request["chart"] != tables.0.id {
        return;
    }
    let mut idle = without_a_system;
    let kit = options.kit(tables, 0);
    let (mut runner, mut answers) = (Runner::new(kit, &mut idle), Vec::new());
    for run in request["runs"].as_array().into_iter().flatten() {
        answers.push(match Fixture::parse(run.as_str().unwrap_or_default()) {
            Ok(fixture) => answer(&mut runner, options, &fixture),
            Err(why) => json!({ "error": why }),
        });
    }
    _ = std::fs::write(Path::new(&path).with_extension("answer"), Json::Array(answers).to_string());
    // No test has passed.
    std::process::exit(1);
}

fn answer(runner: &mut Runner<'_>, options: &Options, fixture: &Fixture) -> Json {
    let source = Rc::new(RefCell::new(SavedRun::new(fixture.clone(), usize::MAX)));
    let played = runner.run(source, u64::MAX, false);
    let trace = Trace::new(runner.kit(), &played.script);
    let mut steps = fixture.steps.iter().chain([&fixture.start]);
    let fed = steps.clone().any(|step| !step.fed.is_empty());
    let mut answer = match &played.fault {
        _ if fed => json!({ "fed": true }),
        Some(fault) if fault.blame == Blame::Misuse => json!({ "error": fault.message }),
        Some(fault) => json!({ "steps": steps_and_cause(&trace.rows, fault), "broken": true }),
        None => json!({ "steps": trace.to_string() }),
    };
    // What the body drew or fed is not in this trace, so such a run is written as its JSON.
    let is_whole = !fed && played.fault.is_none() && steps.all(|step| step.draws.is_empty());
    let trace = if is_whole { trace } else { Trace::default() };
    answer["rust"] = options.as_rust(runner.kit(), &played.script, &trace, Some(fixture)).into();
    answer
}
