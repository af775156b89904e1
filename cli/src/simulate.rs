//! `simulate` and `export`. A test's program plays the runs on its chart's model, and answers in a file.

use std::path::Path;

use chartcheck::record::Record;
use chartcheck::{Fixture, Suite};
use chartcheck_report::ChartSummary;
use serde::Deserialize;
use serde_json::json;

use crate::cargo::{Workspace, ran};
use crate::owner::Owner;
use crate::{Result, Verdict, output, records, steps};

#[derive(clap::Args)]
pub(crate) struct Runs {
    /// Steps such as 'Add { qty: 1 }, Checkout, +30s', or a file: of steps, a saved failure or a suite
    #[arg(value_name = "STEPS|FILE")]
    runs: String,
    /// The chart, as for `draw` [default: the file's, or else the only one that has been recorded]
    #[arg(long)]
    chart: Option<String>,
    /// The chart's inputs, such as 'limit: 2'
    #[arg(long, value_name = "FIELDS")]
    start: Option<String>,
    /// The test whose options and body are used [default: the file's, or else a test of the chart]
    #[arg(long)]
    test: Option<String>,
    /// Passed on to `cargo test`, such as `--release` or `--features NAME`
    #[arg(last = true, value_name = "CARGO ARGUMENTS")]
    cargo_arguments: Vec<String>,
}

/// What became of one run.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Answer {
    /// Why a step cannot be sent.
    error: Option<String>,
    /// The table of its steps.
    steps: String,
    /// Whether the chart panicked, or broke a property of its own.
    broken: bool,
    /// Whether it has events that only the system can cause.
    fed: bool,
    rust: Option<String>,
}

enum Input {
    Typed(String),
    Saved(Vec<Fixture>),
}

/// Whether it is the record of a search or a suite, as opposed to one sequence that was written by hand.
fn is_whole_test(record: &Record) -> bool {
    record.searched || record.failure.is_some()
}

impl Runs {
    fn input(&self) -> Result<Input> {
        let file = Path::new(&self.runs);
        if !file.is_file()
            && file.extension().is_none_or(|extension| extension != "json" && extension != "txt")
        {
            return Ok(Input::Typed(self.runs.clone()));
        }
        let text = output::read(file)?;
        if !text.trim_start().starts_with('{') {
            return Ok(Input::Typed(text));
        } else if self.start.is_some() {
            return Err("--start is for typed steps. A saved run has its own".into());
        }
        let runs = match text.contains("\"chartcheck-suite\"") {
            true => Suite::parse(&text).map(|suite| suite.runs().to_vec()),
            false => Fixture::parse(&text).map(|fixture| vec![fixture]),
        };
        runs.map(Input::Saved).map_err(|why| format!("cannot read {}: {why}", file.display()))
    }

    /// The test to ask. With `exact` it matters which, so there must be no doubt.
    fn test<'a>(&self, chart: &'a ChartSummary, exact: bool) -> Result<&'a Record> {
        let is_campaign = |record: &&Record| record.seed.is_some() || is_whole_test(record);
        let all: Vec<_> = chart.records().iter().filter(is_campaign).collect();
        let name = &chart.outline().name;
        let full = |record: &Record| format!("{}::{}", record.target, record.name);
        let mut fitting = all.clone();
        match &self.test {
            Some(test) => fitting.retain(|record| record.name == *test || full(record) == *test),
            None if all.iter().any(|record| is_whole_test(record)) => {
                fitting.retain(|record| is_whole_test(record));
            }
            None => {}
        }
        let listed = |records: &[&Record]| {
            let mut names: Vec<_> = records.iter().map(|r| format!("\n  {}", full(r))).collect();
            names.dedup();
            names.concat()
        };
        match fitting[..] {
            [first, ..] if !exact || fitting.iter().all(|other| full(other) == full(first)) => {
                Ok(first)
            }
            [] if all.is_empty() => {
                Err(format!("no model test of {name} has been recorded. Run one first"))
            }
            [] => Err(format!("{name} has no such test. There are:{}", listed(&all))),
            _ => Err(format!("name a test of {name} with --test. There are:{}", listed(&fitting))),
        }
    }

    fn play(&self, exact: bool) -> Result<Vec<Answer>> {
        let (input, cargo_arguments) = (self.input()?, &*self.cargo_arguments);

        let saved = if let Input::Saved(runs) = &input { runs.first() } else { None };
        if let Some(run @ Fixture { target, test, chart, .. }) = saved
            && !test.is_empty()
            && self.test.is_none()
            && self.chart.is_none()
        {
            let owner = Owner { package: None, target, test, cargo_arguments };
            return ask(&owner, chart, &[run.to_json()]);
        }
        let summary = records::read(&[])?;
        let chart =
            records::chart(&summary, self.chart.as_deref().or(saved.map(|run| &*run.chart)))?;
        let (id, Record { package, target, name, .. }) =
            (&chart.outline().id, self.test(chart, exact)?);
        let runs = match &input {
            Input::Saved(runs) => runs.iter().map(Fixture::to_json).collect(),
            Input::Typed(text) => {
                let renamed = chart.coverage().events().get("chartcheck.Advance");
                let advance = renamed.map_or("Advance", |event| &event.name);
                vec![steps::fixture(id, self.start.as_deref().unwrap_or_default(), text, advance)?]
            }
        };
        ask(&Owner { package: Some(package), target, test: name, cargo_arguments }, id, &runs)
    }

    pub fn simulate(self) -> Result {
        let answers = self.play(false)?;
        for (answer, number) in answers.iter().zip(1..) {
            if answer.fed {
                return Err("the system fed events to this run, so the chart cannot play it alone. Use `replay`".into());
            } else if answers.len() > 1 {
                output::say(&format!("run {number}"))?;
            }
            output::say(answer.steps.trim_end())?;
        }
        Ok(if answers.iter().any(|answer| answer.broken) {
            Verdict::Failed
        } else {
            Verdict::Passed
        })
    }

    pub fn export(self) -> Result {
        let (answers, mut module) = (self.play(true)?, String::from("use super::*;\n"));
        for (answer, number) in answers.iter().zip(1..) {
            let test = answer
                .rust
                .as_ref()
                .ok_or("a concurrent test has no body that could be given steps")?;
            let name =
                if answers.len() > 1 { format!("run_{number}()") } else { "regression()".into() };
            module += &format!("\n{}", test.replacen("regression()", &name, 1));
        }
        output::write(None, &module).map(|()| Verdict::Passed)
    }
}

fn ask(owner: &Owner, chart: &str, runs: &[String]) -> Result<Vec<Answer>> {
    let folder = output::scratch()?;
    let request = folder.path().join("request.json");
    let text = json!({ "test": owner.test, "chart": chart, "runs": runs });
    output::write(Some(&request), &text.to_string())?;
    let answers = owner.find(&Workspace::current()?, |mut test| {
        ran(test.env("CHARTCHECK_SIMULATE", &request).env("CHARTCHECK_RECORDS", "off").output())?;
        Ok(std::fs::read_to_string(request.with_extension("answer")).ok())
    })?;
    let answers =
        answers.ok_or_else(|| format!("no test has the chart `{chart}`. {}", owner.missing()))?;
    let answers: Vec<Answer> = serde_json::from_str(&answers)
        .map_err(|error| format!("the test has another version of chartcheck: {error}"))?;
    match answers
        .iter()
        .zip(1..)
        .find_map(|(answer, number)| Some((answer.error.as_ref()?, number)))
    {
        Some((why, number)) if answers.len() > 1 => Err(format!("run {number}: {why}")),
        Some((why, _)) if why.starts_with("its start") => {
            Err(format!("{why}. Typed steps get their inputs from --start"))
        }
        Some((why, _)) => Err(why.clone()),
        None => Ok(answers),
    }
}
