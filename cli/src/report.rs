//! `report`.

use std::path::PathBuf;

use chartcheck::Gate;

use crate::{Result, Verdict, output, records};

#[derive(clap::Args)]
pub(crate) struct Report {
    /// What to write
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// Write to this file instead of standard output
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Fail if any chart has less of its states or of its transitions covered, or nothing was recorded
    #[arg(long, value_name = "PERCENT", value_parser = percent)]
    fail_under: Option<f64>,
    /// The heading of an HTML or Markdown report, or the name of the JUnit suite
    #[arg(long, default_value = "chartcheck")]
    title: String,
    /// Folders of records, or target folders [default: this workspace's]
    #[arg(value_name = "DIR")]
    folders: Vec<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Markdown,
    Json,
    Junit,
    Html,
}

fn percent(text: &str) -> Result<f64> {
    let number = text.strip_suffix('%').unwrap_or(text).parse().ok();
    number
        .filter(|n| (0.0..=100.0).contains(n))
        .ok_or_else(|| "expected a number from 0 to 100".into())
}

impl Report {
    pub fn run(self) -> Result {
        let summary = records::read(&self.folders)?.title(self.title);
        let text = match self.format {
            Format::Text if self.output.is_none() && output::has_colour() => summary.ansi(),
            Format::Text => summary.text(),
            Format::Markdown => summary.markdown(),
            Format::Json => summary.json(),
            Format::Junit => summary.junit(),
            Format::Html => summary.html(),
        };
        output::write(self.output.as_deref(), &text)?;

        let gate = self.fail_under.map(|p| Gate::new().states(p / 100.0).transitions(p / 100.0));
        let mut failed = summary.unmet_demands();
        failed.extend(gate.and_then(|gate| summary.check(&gate).err()));
        failed.iter().for_each(|why| output::complain("failed", why));
        match summary.rejected() {
            [] if failed.is_empty() => Ok(Verdict::Passed),
            [] => Ok(Verdict::Failed),
            rejected => {
                Err(rejected.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n"))
            }
        }
    }
}
