//! `draw`.

use std::path::{Path, PathBuf};

use chartcheck_report::Diagram;

use crate::source::{self, Written};
use crate::{Result, Verdict, output, records};

#[derive(clap::Args)]
pub(crate) struct Draw {
    /// The chart's name, its id, the path of its Rust type, or its fingerprint [default: the only one]
    chart: Option<String>,
    /// Read the chart from this file of Rust or XState JSON, with no build, even if it has mistakes
    #[arg(long, value_name = "FILE", conflicts_with = "folders")]
    source: Option<PathBuf>,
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

/// The chart of this name in a file, or else its only one.
fn written(file: &Path, wanted: Option<&str>) -> Result<Written> {
    if file.extension().is_some_and(|extension| extension == "json") {
        return source::import(file, wanted.unwrap_or(&source::type_name(file)));
    }
    let (mut charts, mut unread) = (Vec::new(), None);
    for chart in source::charts_in(file)? {
        match chart {
            Ok(chart) => charts.push(chart),
            Err(why) => unread = Some(why),
        }
    }
    let names: Vec<_> = charts.iter().map(|chart| chart.outline.name.clone()).collect();
    charts.retain(|chart| {
        wanted.is_none_or(|name| [&*chart.outline.name, &chart.outline.id].contains(&name))
    });
    let why = match (charts.len(), unread) {
        (1, _) => return Ok(charts.remove(0)),
        (0, Some(why)) => why,
        _ if names.is_empty() => "it has no `statechart!`".into(),
        (0, None) => format!("it has no chart of that name, only {}", names.join(", ")),
        _ => format!("name just one of its charts, which are {}", names.join(", ")),
    };
    Err(format!("{}: {why}", file.display()))
}

impl Draw {
    pub fn run(self) -> Result {
        if let Some(file) = &self.source {
            return self.draw_source(file);
        }
        let summary = records::read(&self.folders)?;
        summary.rejected().iter().for_each(|file| output::complain("warning", &file.to_string()));
        let chart = records::chart(&summary, self.chart.as_deref())?;
        let diagram = if self.plain {
            Diagram::new(chart.outline())
        } else {
            Diagram::covered(chart.coverage())
        };
        self.write(&diagram, Some(&chart.records()[0].xstate))?;
        Ok(Verdict::Passed)
    }

    fn draw_source(&self, file: &Path) -> Result {
        let Written { outline, mistakes, .. } = written(file, self.chart.as_deref())?;
        self.write(&Diagram::new(&outline), None)?;
        for ((line, column), why) in &mistakes {
            // A mistake in JSON names its own place.
            let is_rust = file.extension().is_none_or(|extension| extension != "json");
            let place = if is_rust {
                format!("{}:{line}:{column}: ", file.display())
            } else {
                String::new()
            };
            output::complain("mistake", &format!("{place}{why}"));
        }
        Ok(if mistakes.is_empty() { Verdict::Passed } else { Verdict::Failed })
    }

    fn write(&self, diagram: &Diagram, xstate: Option<&str>) -> Result<()> {
        let text = match self.format {
            Format::Svg => diagram.svg(),
            Format::Mermaid => diagram.mermaid(),
            Format::Dot => diagram.dot(),
            Format::Xstate => {
                let json = xstate
                    .ok_or("XState JSON comes from a test's record, so leave out --source")?;
                format!("{}\n", json.trim_end())
            }
        };
        output::write(self.output.as_deref(), &text)
    }
}
