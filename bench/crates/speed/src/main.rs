//! `bench/run speed`: the CPU time of a step and of a shrunk failure, beside the peers'.

mod failures;
mod grid;
mod scaling;
mod throughput;

use std::process::ExitCode;

use lexopt::{Arg, Parser, ValueExt};
use measure::figure;
use search::{Profile, Result, Selection, Set, Workers};
use trial::Tool;

const USAGE: &str = "\
usage: bench/run speed [OPTIONS]

Measures process CPU time on the zoo. Each figure that ends in _x says how many times faster
chartcheck is than proptest-state-machine, as a geometric mean over the systems or the bugs.

  --only TOOL,..  of chartcheck, psm, hegel and bare (default: all)
  --part NAME     one of steps, failures and scaling (default: all)
  --system NAME   one system
  --seeds A..B    or A..=B (default: 1..=3)";

const PARTS: [&str; 3] = ["steps", "failures", "scaling"];

const TOOLS: [Tool; 7] = [
    Tool::Chartcheck,
    Tool::ChartcheckRandom,
    Tool::PsmTuned,
    Tool::PsmPlain,
    Tool::HegelTuned,
    Tool::HegelOneRule,
    Tool::Bare,
];

fn family(tool: Tool) -> &'static str {
    tool.name().split_once('-').map_or(tool.name(), |(family, _)| family)
}

fn options() -> Result<(Selection, Option<&'static str>)> {
    let (mut selection, mut part) = (Selection::new(1..4), None);
    let mut parser = Parser::from_env();
    while let Some(arg) = parser.next()? {
        match arg {
            Arg::Long("help") => {
                println!("{USAGE}");
                std::process::exit(0);
            }
            Arg::Long("part") => {
                part = Some(parser.value()?.parse_with(|name| {
                    let part = PARTS.into_iter().find(|&part| part == name);
                    part.ok_or("expected steps, failures or scaling")
                })?);
            }
            Arg::Long(name) => selection.parse(&String::from(name), &mut parser)?,
            _ => return Err(arg.unexpected().into()),
        }
    }
    Ok((selection, part))
}

fn run() -> Result<()> {
    use Tool::{Chartcheck, ChartcheckRandom, HegelTuned, PsmPlain, PsmTuned};

    let (selection, part) = options()?;
    let (tools, systems) = (selection.tools(&TOOLS, family)?, selection.systems(Set::Zoo)?);
    let wanted = |name| part.is_none_or(|part| part == name);
    let among = |some: &[Tool]| Vec::from_iter(some.iter().copied().filter(|t| tools.contains(t)));
    let dev = Workers::build(&tools, Profile::Dev)?;
    let release = Workers::build(&tools, Profile::Release)?;
    let mut figures = Vec::new();

    if wanted("scaling") && tools.contains(&Chartcheck) {
        scaling::steps([&dev, &release], selection.seeds.start)?;
        scaling::memory(&release, selection.seeds.start)?;
    }
    if wanted("steps") {
        let random =
            among(&[ChartcheckRandom, PsmPlain, HegelTuned, Tool::HegelOneRule, Tool::Bare]);
        for (key, workers) in [("random_dev_x", &dev), ("random_release_x", &release)] {
            let rates = throughput::sustained(workers, &random, &systems, &selection.seeds)?;
            figures.push((key, rates.ratio(ChartcheckRandom, PsmPlain)));
        }
        let default = among(&[Chartcheck, PsmPlain, HegelTuned, Tool::HegelOneRule, Tool::Bare]);
        let rates = throughput::by_default(&dev, &default, &systems, &selection.seeds)?;
        figures.push(("default_dev_x", rates.ratio(Chartcheck, PsmPlain)));
    }
    if wanted("failures") {
        let shrinkers = among(&[Chartcheck, PsmTuned, HegelTuned]);
        let times = failures::time_to_shrunk(&dev, &shrinkers, &systems, &selection.seeds)?;
        figures.push(("time_to_shrunk_dev_x", times.ratio(PsmTuned, Chartcheck)));
    }

    for (key, value) in figures {
        if let Some(value) = value {
            figure(key, value);
        }
    }
    Ok(())
}

fn main() -> ExitCode {
    search::exit_status(run())
}
