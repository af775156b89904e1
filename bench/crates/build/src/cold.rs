//! The first `cargo test --no-run` of a package with one test.

use std::collections::BTreeSet;

use measure::{Table, number};

use crate::Result;
use crate::package::{Package, Tool};

pub fn measure(tools: &[Tool]) -> Result<Vec<(&'static str, f64)>> {
    let (mut table, mut times) = (Table::new(["cold build", "CPU s", "crates", "syn"]), Vec::new());
    for &tool in tools {
        let package = Package::new(tool)?;
        package.cargo(&["clean"])?;
        let seconds = package.build()?;
        // A build counts only if it made a test that passes.
        package.cargo(&["test", "--offline"])?;
        let tree = package.cargo(&["tree", "--offline", "--prefix", "none"])?;
        let crates: BTreeSet<_> =
            tree.lines().skip(1).filter_map(|l| l.split(" (").next()).collect();
        let syn: Vec<_> = crates.iter().filter_map(|name| name.strip_prefix("syn v")).collect();
        table.row([tool.name.into(), number(seconds), crates.len().to_string(), syn.join(", ")]);
        times.push((tool.name, seconds));
    }
    println!("{table}");

    let time = |tool| times.iter().find(|(name, _)| *name == tool).map(|(_, seconds)| *seconds);
    let share = |peer| Some(time("chartcheck")? / time(peer)?);
    let figures = [
        ("cold_seconds", time("chartcheck")),
        ("cold_share_of_psm", share("psm")),
        ("cold_share_of_hegel", share("hegel")),
    ];
    Ok(figures.into_iter().filter_map(|(key, value)| Some((key, value?))).collect())
}
