//! `bench/run search`: system steps to find and to shrink each planted bug.

mod score;

use std::process::ExitCode;

use lexopt::{Arg, Parser, ValueExt};
use measure::{Table, figure, number};
use search::{Profile, Result, Selection, Set, System, Workers};
use trial::Tool;

use crate::score::{Score, Trial};

const USAGE: &str = "\
usage: bench/run search [OPTIONS]

Counts the system steps that each tool takes to find and to shrink each planted bug. Means are
geometric, and a miss counts as 200,000 steps. Figures about shrinking cover the bugs found.

  --set NAME        the group of systems: zoo (the default), unseen, or rules, which sets
                    chartcheck-rules against hegel-tuned on three systems of the zoo
  --system NAME     one system of that group
  --only TOOL,..    of chartcheck, chartcheck-random, psm-tuned, psm-plain and hegel-tuned
                    (default: all but chartcheck-random; hegel-tuned runs on the zoo only)
  --seeds A..B      or A..=B (default: 1..=10)
  --show            print each shrunk sequence that is longer than the minimum
  --dev             build without optimisation; the counts are the same";

struct Options {
    selection: Selection,
    set: Set,
    show: bool,
    profile: Profile,
}

impl Options {
    fn parse() -> Result<Self> {
        let selection = Selection::new(1..11);
        let mut options = Self { selection, set: Set::Zoo, show: false, profile: Profile::Release };
        let mut parser = Parser::from_env();
        while let Some(arg) = parser.next()? {
            match arg {
                Arg::Long("help") => {
                    println!("{USAGE}");
                    std::process::exit(0);
                }
                Arg::Long("show") => options.show = true,
                Arg::Long("dev") => options.profile = Profile::Dev,
                Arg::Long("set") => {
                    options.set = parser.value()?.parse_with(|name| match name {
                        "zoo" => Ok(Set::Zoo),
                        "unseen" => Ok(Set::Unseen),
                        "rules" => Ok(Set::Rules),
                        _ => Err("expected zoo, unseen or rules"),
                    })?;
                }
                Arg::Long(name) => options.selection.parse(&String::from(name), &mut parser)?,
                _ => return Err(arg.unexpected().into()),
            }
        }
        Ok(options)
    }

    fn tools(&self) -> Result<Vec<Tool>> {
        if self.set == Set::Rules {
            return self.selection.tools(&[Tool::ChartcheckRules, Tool::HegelTuned], Tool::name);
        }
        let mut tools = vec![Tool::Chartcheck, Tool::PsmTuned, Tool::PsmPlain];
        tools.extend((self.set == Set::Zoo).then_some(Tool::HegelTuned));
        tools.extend(self.selection.only.is_some().then_some(Tool::ChartcheckRandom));
        self.selection.tools(&tools, Tool::name)
    }
}

/// Runs `tool` on every bug and seed, and prints a row for each bug.
fn score(workers: &Workers, tool: Tool, systems: &[System], options: &Options) -> Result<Score> {
    let headings = ["min", "to find", "found", "by default", "to shrink", "at min", "worst"];
    let mut table = Table::new([tool.name()].into_iter().chain(headings));
    let mut all = Vec::new();
    for bug in systems.iter().flat_map(|system| &system.bugs) {
        let seeds = options.selection.seeds.clone();
        let trials: Vec<_> =
            seeds.map(|seed| Trial::run(workers, tool, bug, seed)).collect::<Result<_>>()?;
        let score = Score::of(&trials);
        let if_found = |text: String| if score.found > 0 { text } else { "-".into() };
        table.row([
            bug.name.clone(),
            bug.minimum.to_string(),
            number(score.steps_to_find),
            format!("{}/{}", score.found, score.trials),
            format!("{}/{}", score.found_by_default, score.trials),
            if_found(number(score.steps_to_shrink)),
            if_found(format!("{}/{}", score.at_minimum, score.found)),
            if_found(score.worst_length.unwrap_or(0).to_string()),
        ]);
        for Trial { seed, shrunk, .. } in &trials {
            let Some(shrunk) = shrunk else { continue };
            let place = format!("{}, {}, seed {seed}", tool.name(), bug.name);
            if !shrunk.fails && tool.worker() == Tool::Chartcheck.worker() {
                return Err(format!("{place}: a false failure: {}", shrunk.ops.join(", ")).into());
            } else if !shrunk.fails {
                println!("{place}: the reported sequence passes, so it is not at the minimum");
            }
            if options.show && !shrunk.at_minimum {
                let (length, ops) = (shrunk.ops.len(), shrunk.ops.join(", "));
                println!("{place}: {length} steps for {}: {ops}", bug.minimum);
            }
        }
        all.extend(trials);
    }
    println!("{table}");
    Ok(Score::of(&all))
}

fn run() -> Result<()> {
    let options = Options::parse()?;
    let (tools, systems) = (options.tools()?, options.selection.systems(options.set)?);
    let workers = Workers::build(&tools, options.profile)?;

    let mut summary = Table::new(["tool"].into_iter().chain(Score::KEYS));
    let (mut product, mut hegel) = (None, None);
    for tool in tools {
        let figures = score(&workers, tool, &systems, &options)?.figures();
        summary.row([tool.name().to_owned()].into_iter().chain(figures.map(number)));
        match tool {
            Tool::Chartcheck | Tool::ChartcheckRules => product = Some(figures),
            Tool::HegelTuned => hegel = Some(figures),
            _ => {}
        }
    }
    println!("{summary}");

    let prefix = match options.set {
        Set::Zoo => "",
        Set::Unseen => "unseen_",
        Set::Rules => "rules_",
    };
    for (key, value) in Score::KEYS.into_iter().zip(product.into_iter().flatten()) {
        figure(&format!("{prefix}{key}"), value);
    }
    if let (Set::Rules, Some([find, .., shrink, _]), Some([their_find, .., their_shrink, _])) =
        (options.set, product, hegel)
    {
        figure("rules_find_x", their_find / find);
        figure("rules_shrink_x", their_shrink / shrink);
    }
    Ok(())
}

fn main() -> ExitCode {
    search::exit_status(run())
}
