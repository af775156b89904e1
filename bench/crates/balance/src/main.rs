//! `bench/run balance`: how often a search enters each state of a circuit breaker, where the half-open one
//! is several steps away and any of four events leads away from it.

#[path = "../../../../tests/src/breaker.rs"]
mod breaker;

use chartcheck::prelude::*;
use chartcheck::{Coverage, Search};
use measure::{Table, figure, number};

use breaker::Breaker;

const SEEDS: u64 = 10;
const STEPS: u64 = 10_000;
const STATES: [&str; 6] = ["Closed", "Open", "HalfOpen", "Forced", "Disabled", "Measuring"];

fn cover(campaign: &Campaign<Breaker>, seed: u64) -> Coverage {
    let campaign = campaign.clone().seed(seed).step_budget(STEPS).record(false);
    let report = campaign.check(|run| while run.next().is_some() {});
    report.unwrap_or_else(|failure| failure.fail()).coverage().clone()
}

fn main() {
    let searches = [
        ("default", "half_open_entries", Campaign::new()),
        ("default, 50 steps", "short_half_open_entries", Campaign::new().steps(50)),
        (
            "random, 50 steps",
            "random_half_open_entries",
            Campaign::new().search(Search::Random).steps(50),
        ),
    ];
    let mut table = Table::new([&["search"], &STATES[..], &["took every transition"]].concat());
    let figures = searches.map(|(name, key, campaign)| {
        let coverages: Vec<_> = (1..=SEEDS).map(|seed| cover(&campaign, seed)).collect();
        let entries = |state| {
            let hits = coverages.iter().map(|it| it.states().hits(state).expect("a state's name"));
            hits.sum::<u64>() as f64 / SEEDS as f64
        };
        let whole = coverages.iter().filter(|it| it.transitions().ratio() == 1.0).count();
        let cells = STATES.map(|state| number(entries(state)));
        table.row([&[name.to_owned()], &cells[..], &[format!("{whole}/{SEEDS}")]].concat());
        (key, entries("HalfOpen"))
    });
    println!("{table}");
    figures.into_iter().for_each(|(key, entries)| figure(key, entries));
}
