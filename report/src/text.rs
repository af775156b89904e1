//! The report for a terminal.

use std::fmt::Write;

use chartcheck::Class;

use crate::escape::{line, lines};
use crate::words::{fraction, is_principal, percent, property_row, test_name};
use crate::{ChartSummary, Summary};

const BOLD: u8 = 1;
const DIM: u8 = 2;
const RED: u8 = 31;
const GREEN: u8 = 32;

type Paint = fn(u8, &str) -> String;

impl Summary {
    /// The report as plain text.
    pub fn text(&self) -> String {
        self.painted(|_, text| text.to_owned())
    }

    /// The same, with a terminal's colours.
    pub fn ansi(&self) -> String {
        self.painted(|ink, text| format!("\x1b[{ink}m{text}\x1b[0m"))
    }

    fn painted(&self, paint: Paint) -> String {
        let charts = self.charts.iter().map(|chart| chart_text(chart, paint));
        let notes = self.notes().into_iter().map(|note| lines(&note) + "\n");
        charts.chain(notes).collect::<Vec<_>>().join("\n")
    }
}

fn chart_text(chart: &ChartSummary, paint: Paint) -> String {
    let name = paint(BOLD, &line(&chart.outline().name));
    let mut out = format!("{name} ({})\n", line(&chart.caption()));
    for (title, dimension) in chart.coverage.dimensions() {
        let share = format!("{:>6}", percent(dimension));
        let share = if dimension.ratio() < 1.0 { share } else { paint(GREEN, &share) };
        _ = writeln!(out, "  {title:<15}{:>9}  {share}", fraction(dimension));
        for item in dimension.items() {
            let ink = match item.class {
                Class::Missed => RED,
                Class::Unreachable if is_principal(title) => DIM,
                _ => continue,
            };
            _ = writeln!(
                out,
                "    {}  {}",
                paint(ink, &item.class.to_string()),
                line(&item.to_string())
            );
        }
    }
    for property in chart.properties() {
        let [title, verdict, satisfied, failed, inconclusive, remarks] = property_row(&property);
        let verdict = paint(if property.is_met() { GREEN } else { RED }, &verdict);
        let counts = format!(
            "{satisfied} satisfied, {failed} failed, {inconclusive} inconclusive; {remarks}"
        );
        _ = writeln!(out, "  {verdict}  {}: {}", line(&title), counts.trim_end_matches([';', ' ']));
    }
    for (label, runs) in chart.labels() {
        _ = writeln!(out, "  label  {}: {runs} of {} runs", line(label), chart.runs());
    }
    for (record, _) in chart.failures() {
        _ = writeln!(out, "  {}  {}", paint(RED, "failed"), line(&test_name(record)));
    }
    out
}
