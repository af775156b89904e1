//! The options that narrow a run: `--only`, `--seeds` and `--system`.

use std::ops::Range;

use lexopt::{Parser, ValueExt};
use trial::Tool;

use crate::{Result, Set, System};

/// Which tools, seeds and systems to measure.
#[derive(Debug)]
pub struct Selection {
    /// The seeds.
    pub seeds: Range<u64>,
    /// The names given with `--only`.
    pub only: Option<Vec<String>>,
    system: Option<String>,
}

impl Selection {
    /// Everything, with these seeds.
    pub fn new(seeds: Range<u64>) -> Self {
        Self { seeds, only: None, system: None }
    }

    /// Reads the value of the long option `name`.
    pub fn parse(&mut self, name: &str, parser: &mut Parser) -> Result<()> {
        match name {
            "seeds" => self.seeds = parser.value()?.parse_with(seeds)?,
            "system" => self.system = Some(parser.value()?.string()?),
            "only" => {
                self.only = Some(parser.value()?.string()?.split(',').map(Into::into).collect());
            }
            _ => return Err(format!("there is no option --{name}; try --help").into()),
        }
        Ok(())
    }

    /// The chosen ones of `tools`, by the names that `name` gives them.
    pub fn tools(&self, tools: &[Tool], name: fn(Tool) -> &'static str) -> Result<Vec<Tool>> {
        let Some(only) = &self.only else { return Ok(tools.to_vec()) };
        let mut names: Vec<_> = tools.iter().map(|&tool| name(tool)).collect();
        names.dedup();
        if let Some(unknown) = only.iter().find(|wanted| !names.contains(&wanted.as_str())) {
            return Err(format!("--only {unknown}: choose from {}", names.join(", ")).into());
        }
        Ok(tools.iter().copied().filter(|&tool| only.iter().any(|n| n == name(tool))).collect())
    }

    /// The chosen systems of `set`.
    pub fn systems(&self, set: Set) -> Result<Vec<System>> {
        let mut systems = set.systems();
        if let Some(wanted) = &self.system {
            let names: Vec<_> = systems.iter().map(|system| system.name).collect();
            systems.retain(|system| system.name == wanted);
            if systems.is_empty() {
                return Err(format!("--system {wanted}: choose from {}", names.join(", ")).into());
            }
        }
        Ok(systems)
    }
}

fn seeds(text: &str) -> std::result::Result<Range<u64>, &'static str> {
    let range = || {
        let (start, end) = text.split_once("..")?;
        let end = match end.strip_prefix('=') {
            Some(last) => last.parse::<u64>().ok()?.checked_add(1)?,
            None => end.parse().ok()?,
        };
        Some(start.parse().ok()?..end)
    };
    range().filter(|range| !range.is_empty()).ok_or("expected A..B or A..=B, with a seed in it")
}
