//! A chart whose context has any number of entries, of which each step touches one.
//!
//! Its own code takes constant time, so any growth in the cost of a step is chartcheck's.

use chartcheck::prelude::*;
use zoo::meter;

statechart! {
    /// An array of counters.
    pub Table {
        context { cells: Vec<u64> = vec![0; trial::job().entries] }
        events {
            Add { at: usize in 0..ctx.cells.len(), amount: u64 in 1..=100 },
            Get { at: usize in 0..ctx.cells.len() } -> u64,
        }

        on Add { at, amount } do { ctx.cells[at] += amount; }
        on Get { at } do { ctx.cells[at] }
    }
}

pub fn run() {
    let result = crate::campaign::<Table>().check(|run| {
        meter::count_run();
        let mut cells = std::collections::BTreeMap::new();
        while let Some(event) = run.next() {
            meter::count_step();
            match event {
                TableEvent::Add { at, amount } => *cells.entry(at).or_default() += amount,
                TableEvent::Get { at } => {
                    assert_eq!(run.reply(), &TableReply::Get(*cells.get(&at).unwrap_or(&0)));
                }
            }
        }
    });
    if let Err(failure) = result {
        panic!("{failure}");
    }
}
