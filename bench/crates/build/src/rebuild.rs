//! An incremental `cargo test --no-run` after an edit to the file that holds a chart and its test.

use measure::{Table, number};

use crate::Result;
use crate::charts::grouped;
use crate::package::{CHARTCHECK, Package};

const EDITS: usize = 5;

/// Each edit changes a number and moves every line down, which changes the lines in the chart's tables.
fn source(states: usize, edit: usize) -> String {
    let test = match states {
        0 => format!("#[test]\nfn adds() {{ assert!(std::hint::black_box(99) > {edit}); }}"),
        _ => format!(
            "use chartcheck::prelude::*;
            statechart! {{ {} }}
            #[model_test(runs = 5)]
            fn counts(run: &mut Run<Big>) {{
                while run.next().is_some() {{ assert!(run.model().ctx.visits > 0); }}
            }}",
            grouped(states, edit)
        ),
    };
    "\n".repeat(edit) + &test
}

fn median_rebuild(package: &Package, states: usize) -> Result<f64> {
    let build = |edit| package.write(&source(states, edit)).and_then(|()| package.build());
    build(0)?;
    let mut times = (1..=EDITS).map(build).collect::<Result<Vec<_>>>()?;
    package.cargo(&["test", "--offline"])?;
    times.sort_by(f64::total_cmp);
    Ok(times[EDITS / 2])
}

pub fn measure() -> Result<Vec<(&'static str, f64)>> {
    let package = Package::new(CHARTCHECK)?;
    let time = |states| median_rebuild(&package, states);
    let (none, small, large) = (time(0)?, time(50)?, time(500)?);
    let mut table = Table::new(["edit and rebuild", "CPU s"]);
    for (name, seconds) in [("no chart", none), ("50 states", small), ("500 states", large)] {
        table.row([name.into(), number(seconds)]);
    }
    println!("{table}");
    Ok(vec![("seconds_added_by_50_states", small - none), ("growth_at_10x", large / small)])
}
