//! The macro alone, unoptimised as in a user's build, up to the limit on states and past it.

use measure::{Table, number, timed};

use crate::Result;
use crate::charts::{flat, grouped, repeated};

/// The CPU seconds that it takes to expand a chart, or to refuse it.
fn expand(chart: &str, refused: bool) -> Result<f64> {
    let tokens = chart.parse()?;
    let (expansion, seconds) = timed(|| chartcheck_codegen::statechart(tokens));
    let expansion = expansion.to_string();
    if expansion.contains("compile_error") != refused {
        return Err(format!("an unexpected expansion: {expansion:.300}").into());
    }
    Ok(seconds)
}

pub fn measure() -> Result<Vec<(&'static str, f64)>> {
    type Shape = (&'static str, fn(usize) -> String);
    const SHAPES: [Shape; 3] =
        [("grouped", |states| grouped(states, 0)), ("flat", flat), ("repeated", repeated)];
    let mut table = Table::new(["expansion, CPU s", "1,000 states", "10,000", "refusing 20,000"]);
    let mut growth = 0_f64;
    for (name, chart) in SHAPES {
        let (small, large) = (expand(&chart(1_000), false)?, expand(&chart(10_000), false)?);
        let refusal = expand(&chart(20_000), true)?;
        table.row([name.into(), number(small), number(large), number(refusal)]);
        growth = growth.max(large / small);
    }
    println!("{table}");
    Ok(vec![("worst_expansion_growth_at_10x", growth)])
}
