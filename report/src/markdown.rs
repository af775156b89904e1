//! The report for a pull request or a job's summary.

use std::fmt::Write;

use crate::escape::{fenced, markdown};
use crate::words::{
    GAPS, PROPERTY_COLUMNS, REQUIREMENT_COLUMNS, TEST_COLUMNS, fraction, percent, place,
    property_row, test_name, test_row,
};
use crate::{ChartSummary, Summary};

/// Nothing, if there are no rows.
fn table<const N: usize>(
    out: &mut String,
    head: [&str; N],
    rows: impl Iterator<Item = [String; N]>,
) {
    for (index, row) in rows.enumerate() {
        if index == 0 {
            _ = writeln!(out, "\n| {} |\n|{}", head.join(" | "), " --- |".repeat(N));
        }
        _ = writeln!(out, "| {} |", row.map(|cell| markdown(&cell)).join(" | "));
    }
}

impl Summary {
    /// The report as Markdown, with GitHub's tables.
    pub fn markdown(&self) -> String {
        let mut out = format!("# {}\n", markdown(&self.title));
        self.notes().iter().for_each(|note| _ = write!(out, "\n{}", fenced(note)));
        self.charts.iter().for_each(|chart| chart_markdown(&mut out, chart));
        out
    }
}

fn chart_markdown(out: &mut String, chart: &ChartSummary) {
    let (name, caption) = (markdown(&chart.outline().name), markdown(&chart.caption()));
    _ = writeln!(out, "\n## {name}\n\nIn {caption}.");
    let shares =
        chart.coverage.dimensions().map(|(title, d)| [title.into(), fraction(d), percent(d)]);
    table(out, ["Dimension", "Covered", "Share"], shares);

    for (heading, class) in GAPS {
        let rows =
            chart.gaps(class).map(|(title, item)| [item.name.clone(), title.into(), place(item)]);
        table(out, [heading, "Dimension", "Where"], rows);
    }

    let requirements = chart.coverage.requirements().items().iter().map(|item| {
        let carriers: Vec<_> = item.carriers.iter().map(|carrier| &*carrier.name).collect();
        [item.name.clone(), item.class.to_string(), item.hits.to_string(), carriers.join("; ")]
    });
    table(out, REQUIREMENT_COLUMNS, requirements);
    table(out, PROPERTY_COLUMNS, chart.properties().iter().map(property_row));
    let labels = chart.labels().into_iter().map(|(label, runs)| [label.into(), runs.to_string()]);
    table(out, ["Label", "Runs"], labels);
    table(out, TEST_COLUMNS, chart.records.iter().map(test_row));
    for (record, failure) in chart.failures() {
        _ = write!(
            out,
            "\n### Failed: {}\n\n{}",
            markdown(&test_name(record)),
            fenced(&failure.report)
        );
    }
}
