//! Lays a failure out as text.

use std::fmt::{self, Write};

use super::diff::{assertion, diff};
use super::{Account, Counterexample, Kept, Report, Trace};
use crate::fault::{Blame, Fault};
use crate::record::TraceStep;

/// A longer run is left out of the report as Rust, and is still in `Failure::to_rust`.
const LONGEST_AS_RUST: usize = 30;
/// A wider cell does not widen its column.
const WIDEST_COLUMN: usize = 44;

#[derive(Clone, Copy)]
pub(super) enum Ink {
    Bold = 1,
    Dim = 2,
    Red = 31,
    Green = 32,
}

/// Whether to use colour.
#[derive(Clone, Copy)]
pub(super) struct Paint(pub bool);

impl Paint {
    pub fn of(self, ink: Ink, text: &str) -> String {
        if self.0 { format!("\x1b[{}m{text}\x1b[0m", ink as u8) } else { text.to_owned() }
    }
}

pub(crate) fn count(number: u64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

pub(super) fn render(account: &Account, paint: Paint) -> String {
    let mut out = paint.of(Ink::Bold, &format!("{}: ", account.report.name));
    let Some(found) = &account.found else { return out + &account.problem };
    out += &finding(&account.report, found, paint);
    out.push('\n');

    let mut line = |label: &str, text: &str| {
        _ = writeln!(out, "{}{text}", paint.of(Ink::Dim, &format!("{label:<8}")))
    };
    if let Some((failed, replays)) = found.flaky {
        let but = if failed == replays { ", but an earlier one did not" } else { "" };
        line(
            "flaky",
            &format!(
                "{failed} of {replays} replays failed{but}, so this is the run as it was found, not a minimal one"
            ),
        );
    }
    if found.cut_short {
        let spent = count(found.shrink_steps, "step");
        line(
            "note",
            &format!(
                "shrinking was cut short by its budget after {spent}, so a simpler failure may exist"
            ),
        );
    }
    if let Some(path) = &found.path {
        line("path", path);
    }
    for other in &found.others {
        line("also", other);
    }
    if let Some((label, text)) = found.kept.line() {
        line(label, &text);
    }
    if let Some(rerun) = &found.rerun {
        line("rerun", rerun);
    }
    if let Some(rust) = found.rust.as_ref().filter(|_| found.steps <= LONGEST_AS_RUST) {
        out += &format!("\n{}\n{rust}", paint.of(Ink::Dim, "// The same steps, as a test:"));
    }
    out.trim_end().to_owned()
}

/// The headline, the steps and the cause.
pub(super) fn finding(report: &Report, found: &Counterexample, paint: Paint) -> String {
    let mut out = paint.of(Ink::Bold, &headline(report, found)) + "\n\n";
    match &found.fault.timeline {
        Some(timeline) => {
            out += &table(&found.rows[..1], paint);
            out += &timeline.to_string();
        }
        None => out += &table(&found.rows, paint),
    }
    out.push('\n');
    cause(&mut out, &found.fault, paint);
    out
}

/// The steps and the cause alone.
pub(crate) fn steps_and_cause(rows: &[TraceStep], fault: &Fault) -> String {
    let mut out = table(rows, Paint(false)) + "\n";
    cause(&mut out, fault, Paint(false));
    out
}

/// The steps alone.
impl fmt::Display for Trace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&table(&self.rows, Paint(false)))
    }
}

fn headline(report: &Report, found: &Counterexample) -> String {
    let chart = report.chart;
    let what = match found.fault.blame {
        Blame::ChartPanic if !report.rules.is_empty() => {
            "the test is at fault, not the system: a rule's generator or weight panicked".into()
        }
        Blame::ChartPanic => {
            format!("the chart {chart} is at fault, not the system: its own code panicked")
        }
        Blame::ChartProperty => {
            format!("the chart {chart} is at fault, not the system: it breaks its own property")
        }
        Blame::System if found.fault.is_loss() => {
            format!("the system {}", found.fault.oracle)
        }
        Blame::System if found.fault.oracle.starts_with(Fault::RELATION) => {
            "two sequences disagree".into()
        }
        Blame::System if !report.rules.is_empty() => "the system fails its rules".into(),
        Blame::System | Blame::Misuse => format!("the system and {chart} disagree"),
    };
    let how = match found.kept {
        Kept::Replayed(_) => " (a saved failure)".to_owned(),
        _ if found.flaky.is_some() => " (flaky)".to_owned(),
        _ if found.from > found.steps => format!(" (shrunk from {})", found.from),
        _ => String::new(),
    };
    format!("{what} after {}{how}", count(found.steps as u64, "step"))
}

pub(super) fn table(rows: &[TraceStep], paint: Paint) -> String {
    let mut out = String::new();
    let cells = |row: &TraceStep| match row.label.parse::<usize>() {
        Ok(_) if row.prefix => (row.label.clone(), format!("{:<10}{}", "prefix", row.event)),
        Ok(_) => (row.label.clone(), row.event.clone()),
        Err(_) => (String::new(), format!("{:<10}{}", row.label, row.event)),
    };
    let widest = |width: &dyn Fn(&TraceStep) -> usize| {
        rows.iter().map(width).filter(|&w| w <= WIDEST_COLUMN).max().unwrap_or(0)
    };
    let digits = widest(&|row| cells(row).0.len()).max(1) + 2;
    let events = widest(&|row| cells(row).1.chars().count()) + 2;
    let states = widest(&|row| row.states.chars().count());
    for row in rows {
        let (number, event) = cells(row);
        let states = if states == 0 && row.states.is_empty() {
            String::new()
        } else {
            format!("{:<states$}   ", row.states)
        };
        let line = format!("{number:>digits$}  {event:<events$} {states}");
        let changes =
            if row.changes.is_empty() { String::new() } else { paint.of(Ink::Dim, &row.changes) };
        out += (line + &changes).trim_end();
        out.push('\n');
    }
    out
}

fn cause(out: &mut String, fault: &Fault, paint: Paint) {
    let when = if fault.at_end && fault.blame == Blame::System && fault.timeline.is_none() {
        ", after the last step"
    } else {
        ""
    };
    *out += &format!("{}{when}\n", paint.of(Ink::Bold, &fault.headline()));
    let sides = assertion(&fault.message);
    for line in sides.map_or(fault.message.as_str(), |(head, ..)| head).lines() {
        _ = writeln!(out, "  {line}");
    }
    if let Some((model, system)) = &fault.sides {
        diff(out, paint, ("model", model), ("system", system));
    } else if let Some((_, left, right)) = sides {
        diff(out, paint, ("left", left), ("right", right));
    }
}
