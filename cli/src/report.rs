//! `report`.

use std::path::PathBuf;

use chartcheck::Gate;
use clap::ValueEnum;

use crate::{Result, Verdict, output, records};

#[derive(clap::Args)]
pub(crate) struct Report {
    /// What to write: text, markdown, json, junit or html. Repeat it for several, and then all but text
    /// go to chartcheck.md, .json, .xml or .html, unless they name a file
    #[arg(long = "format", value_name = "FORMAT[=FILE]", value_parser = wanted, default_value = "text")]
    formats: Vec<Wanted>,
    /// Write the one format to this file instead of standard output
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

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    Text,
    Markdown,
    Json,
    Junit,
    Html,
}

/// A format, and its file unless it goes to standard output.
type Wanted = (Format, Option<PathBuf>);

fn wanted(text: &str) -> Result<Wanted> {
    let (name, file) = text.split_once('=').map_or((text, None), |(name, file)| (name, Some(file)));
    let format =
        Format::from_str(name, true).map_err(|_| "expected text, markdown, json, junit or html")?;
    match file {
        Some("") => Err("expected a file after the `=`".into()),
        _ => Ok((format, file.map(PathBuf::from))),
    }
}

impl Format {
    fn default_file(self) -> Option<PathBuf> {
        let extension = match self {
            Self::Text => return None,
            Self::Markdown => "md",
            Self::Json => "json",
            Self::Junit => "xml",
            Self::Html => "html",
        };
        Some(format!("chartcheck.{extension}").into())
    }
}

fn percent(text: &str) -> Result<f64> {
    let number = text.strip_suffix('%').unwrap_or(text).parse().ok();
    number
        .filter(|n| (0.0..=100.0).contains(n))
        .ok_or_else(|| "expected a number from 0 to 100".into())
}

impl Report {
    /// Each report to write, once, and where it goes.
    fn plan(&self) -> Result<Vec<Wanted>> {
        let several = self.formats.iter().any(|wanted| *wanted != self.formats[0]);
        if self.output.is_some() && (several || self.formats[0].1.is_some()) {
            return Err(
                "--output is for one format with no file. Write `--format html=FILE` for each"
                    .into(),
            );
        }
        let mut plan: Vec<Wanted> = Vec::new();
        for (format, file) in self.formats.iter().cloned() {
            let file = file.or(if several { format.default_file() } else { self.output.clone() });
            match plan.iter().find(|(_, taken)| *taken == file) {
                None => plan.push((format, file)),
                Some((same, _)) if *same == format => {}
                Some(_) => {
                    let file = file.unwrap_or_default();
                    return Err(format!("two formats would be written to {}", file.display()));
                }
            }
        }
        Ok(plan)
    }

    pub fn run(self) -> Result {
        let plan = self.plan()?;
        let summary = records::read(&self.folders)?.title(self.title);
        let mut errors = Vec::new();
        for (format, file) in plan {
            let text = match format {
                Format::Text if file.is_none() && output::has_colour() => summary.ansi(),
                Format::Text => summary.text(),
                Format::Markdown => summary.markdown(),
                Format::Json => summary.json(),
                Format::Junit => summary.junit(),
                Format::Html => summary.html(),
            };
            errors.extend(output::write(file.as_deref(), &text).err());
        }

        let gate = self.fail_under.map(|p| Gate::new().states(p / 100.0).transitions(p / 100.0));
        let mut failed = summary.unmet_demands();
        failed.extend(gate.and_then(|gate| summary.check(&gate).err()));
        failed.iter().for_each(|why| output::complain("failed", why));
        errors.extend(summary.rejected().iter().map(ToString::to_string));
        match errors[..] {
            [] if failed.is_empty() => Ok(Verdict::Passed),
            [] => Ok(Verdict::Failed),
            _ => Err(errors.join(
                "
",
            )),
        }
    }
}
