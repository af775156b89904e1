//! `draw`.

use std::path::PathBuf;

use chartcheck_report::{ChartSummary, Diagram, Summary};

use crate::{Result, Verdict, output, records};

#[derive(clap::Args)]
pub(crate) struct Draw {
    /// The chart's name, its id, the path of its Rust type, or its fingerprint
    chart: String,
    /// What to write
    #[arg(long, value_enum, default_value = "svg")]
    format: Format,
    /// Write to this file instead of standard output
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Leave the coverage out
    #[arg(long)]
    plain: bool,
    /// Folders of records, or target folders [default: this workspace's]
    #[arg(value_name = "DIR")]
    folders: Vec<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Svg,
    Mermaid,
    Dot,
    Xstate,
}

fn listed<'a>(charts: impl IntoIterator<Item = &'a ChartSummary>) -> String {
    let line = |chart: &ChartSummary| {
        let (path, file) = (&chart.records()[0].chart_type, &chart.outline().file);
        format!("\n  {path}, in {file} (fingerprint {})", chart.fingerprint())
    };
    charts.into_iter().map(line).collect()
}

fn find<'a>(summary: &'a Summary, wanted: &str) -> Result<&'a ChartSummary> {
    let suffix = format!("::{wanted}");
    let named = summary.charts().iter().filter(|chart| {
        let mut paths = chart.records().iter().map(|record| &record.chart_type);
        [&chart.outline().name, &chart.outline().id, chart.fingerprint()].contains(&wanted)
            || paths.any(|path| path == wanted || path.ends_with(&suffix))
    });
    match named.collect::<Vec<_>>()[..] {
        [chart] => Ok(chart),
        [] if summary.charts().is_empty() => {
            Err("nothing has been recorded. Run a test of the chart first".into())
        }
        [] => Err(format!(
            "no chart `{wanted}` has been recorded. There are:{}",
            listed(summary.charts())
        )),
        ref several => {
            Err(format!("`{wanted}` could be any of:{}", listed(several.iter().copied())))
        }
    }
}

impl Draw {
    pub fn run(self) -> Result {
        let summary = records::read(&self.folders)?;
        summary.rejected().iter().for_each(|file| output::complain("warning", &file.to_string()));
        let chart = find(&summary, &self.chart)?;
        let diagram = if self.plain {
            Diagram::new(chart.outline())
        } else {
            Diagram::covered(chart.coverage())
        };
        let text = match self.format {
            Format::Svg => diagram.svg(),
            Format::Mermaid => diagram.mermaid(),
            Format::Dot => diagram.dot(),
            Format::Xstate => format!("{}\n", chart.records()[0].xstate.trim_end()),
        };
        output::write(self.output.as_deref(), &text)?;
        Ok(Verdict::Passed)
    }
}
