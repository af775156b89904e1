//! `bench/run build`: what chartcheck costs a user's build, beside the peers.

mod charts;
mod cold;
mod expansion;
mod package;
mod rebuild;

use std::process::ExitCode;

use lexopt::{Arg, Parser, ValueExt};

use package::{TOOLS, Tool};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const USAGE: &str = "\
usage: bench/run build [OPTIONS]

Measures the CPU time of cargo and all that it starts, in the default dev profile.

  --part NAME,..  of cold, rebuild and expansion (default: all)
  --only TOOL,..  for cold, of chartcheck, psm and hegel (default: all; hegel takes minutes)";

const PARTS: [&str; 3] = ["cold", "rebuild", "expansion"];

/// The items that a list of names with commas picks.
fn chosen<T: Copy>(parser: &mut Parser, all: &[T], name: fn(T) -> &'static str) -> Result<Vec<T>> {
    let find = |word: &str| {
        let found = all.iter().copied().find(|&item| name(item) == word);
        found.ok_or_else(|| format!("unknown name '{word}'\n\n{USAGE}").into())
    };
    parser.value()?.string()?.split(',').map(find).collect()
}

fn run() -> Result<()> {
    let (mut parts, mut tools) = (PARTS.to_vec(), TOOLS.to_vec());
    let mut parser = Parser::from_env();
    while let Some(arg) = parser.next()? {
        match arg {
            Arg::Long("help") => {
                println!("{USAGE}");
                return Ok(());
            }
            Arg::Long("part") => parts = chosen(&mut parser, &PARTS, |part| part)?,
            Arg::Long("only") => tools = chosen(&mut parser, &TOOLS, |tool: Tool| tool.name)?,
            _ => return Err(arg.unexpected().into()),
        }
    }
    let mut figures = Vec::new();
    for part in parts {
        figures.extend(match part {
            "cold" => cold::measure(&tools)?,
            "rebuild" => rebuild::measure()?,
            _ => expansion::measure()?,
        });
    }
    figures.into_iter().for_each(|(key, value)| measure::figure(key, value));
    Ok(())
}

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}
