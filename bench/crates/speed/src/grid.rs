//! A table of measurements with a column for each tool.

use measure::{Table, geometric_mean, number};
use search::{Result, System};
use trial::Tool;

/// Each tool's geometric mean over the systems.
pub struct Means(Vec<(Tool, f64)>);

impl Means {
    /// The mean of `above` over that of `below`, if both were measured.
    pub fn ratio(&self, above: Tool, below: Tool) -> Option<f64> {
        let of = |wanted| self.0.iter().find(|(tool, _)| *tool == wanted).map(|found| found.1);
        Some(of(above)? / of(below)?)
    }
}

/// Measures and prints each cell. The tools take turns, so that they share any change in load.
pub fn measure(
    title: &str,
    tools: &[Tool],
    systems: &[System],
    cell: impl Fn(Tool, &System) -> Result<f64>,
) -> Result<Means> {
    let mut table = Table::new(["system"].into_iter().chain(tools.iter().map(|tool| tool.name())));
    let mut print = |name: &str, row: &[f64]| {
        table.row([name.to_owned()].into_iter().chain(row.iter().copied().map(number)));
    };
    let mut rows = Vec::new();
    for system in systems {
        let row: Vec<_> = tools.iter().map(|&tool| cell(tool, system)).collect::<Result<_>>()?;
        print(system.name, &row);
        rows.push(row);
    }
    let mean = |column: usize| geometric_mean(rows.iter().map(|row| row[column]));
    let means: Vec<_> = (0..tools.len()).map(mean).collect();
    print("mean", &means);
    println!("{title}\n{table}");
    Ok(Means(tools.iter().copied().zip(means).collect()))
}
