//! How chartcheck's costs grow with the length of a run, the context and the campaign.

use measure::{Table, number};
use search::{Result, Workers};
use trial::{Job, Outcome, Tool};

const SEARCHES: [Tool; 2] = [Tool::Chartcheck, Tool::ChartcheckRandom];
/// The steps in each sample: enough for several of the longest runs.
const STEPS: u64 = 100_000;
const MEMORY_STEPS: u64 = 10_000_000;

/// Prints the cost of a step in short and long runs, and with a small and a large context.
pub fn steps(profiles: [&Workers; 2], seed: u64) -> Result<()> {
    let mut lengths =
        Table::new(["search", "profile", "100", "10,000", "ratio", "mean lengths of a run"]);
    let mut contexts = Table::new(["search", "profile", "10", "100,000", "ratio"]);
    for workers in profiles {
        for tool in SEARCHES {
            let job = |system| Job::new(tool, system, seed).lasting(STEPS);
            let row = |small: &Outcome, large: &Outcome| {
                let cost = |outcome: &Outcome| outcome.seconds * 1e9 / outcome.search_steps as f64;
                let costs = [cost(small), cost(large), cost(large) / cost(small)].map(number);
                [tool.name(), workers.profile.name()].map(String::from).into_iter().chain(costs)
            };

            let with_length = |steps| workers.run(&Job { longest: Some(steps), ..job("checkout") });
            let (short, long) = (with_length(100)?, with_length(10_000)?);
            let mean = |outcome: &Outcome| outcome.search_steps / outcome.search_runs;
            lengths.row(row(&short, &long).chain([format!("{}, {}", mean(&short), mean(&long))]));

            let with_entries = |entries| workers.run(&Job { entries, ..job("table") });
            contexts.row(row(&with_entries(10)?, &with_entries(100_000)?));
        }
    }
    println!("Nanoseconds a step, by the longest run allowed (checkout)\n{lengths}");
    println!("Nanoseconds a step, by the entries in the context (table)\n{contexts}");
    Ok(())
}

/// Prints the peak memory of a long campaign on a system with a great many states.
pub fn memory(workers: &Workers, seed: u64) -> Result<()> {
    let mut table = Table::new(["search", "steps", "seconds", "peak MB"]);
    for tool in SEARCHES {
        let outcome = workers.run(&Job::new(tool, "lru", seed).lasting(MEMORY_STEPS))?;
        let cells = [outcome.search_steps as f64, outcome.seconds, outcome.memory as f64 / 1e6];
        table.row([tool.name().to_owned()].into_iter().chain(cells.map(number)));
    }
    println!("Memory over a long campaign (lru, {})\n{table}", workers.profile.name());
    Ok(())
}
