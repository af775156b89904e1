//! `bench/run features`: what each feature costs for a unit of its work, on a usual input and on one ten times
//! as large. A growth of 1 is linear.

mod charts;
mod reports;
mod runs;

use measure::{Table, figure, number};

/// How many units of work were done, and in how many CPU seconds.
type Cost = (u64, f64);

/// A name, a unit, and the work at a scale of 1 or 10.
type Feature = (&'static str, &'static str, fn(u64) -> Cost);

fn main() {
    let profile = if cfg!(debug_assertions) { "dev" } else { "release" };
    let word = std::env::args().nth(1).unwrap_or_default();
    let mut table = Table::new([profile, "for each", "µs, usual", "µs, tenfold", "growth"]);
    let mut worst = 0.0_f64;
    for (name, unit, work) in runs::FEATURES.iter().chain(&reports::FEATURES) {
        if !name.contains(&word) {
            continue;
        }
        let best = |scale, rounds| {
            let micros = |(units, seconds): Cost| seconds * 1e6 / units as f64;
            (0..rounds).map(|_| micros(work(scale))).fold(f64::INFINITY, f64::min)
        };
        let (usual, tenfold) = (best(1, 3), best(10, 1));
        worst = worst.max(tenfold / usual);
        table.row([name, unit, &*number(usual), &*number(tenfold), &*number(tenfold / usual)]);
    }
    println!("{table}");
    figure(&format!("worst_growth_{profile}"), worst);
}

fn campaign<C: chartcheck::Chart>() -> chartcheck::Campaign<C> {
    chartcheck::Campaign::new().name("features").seed(1).save_failures(false).record(false)
}

fn idle<C: chartcheck::Chart>(run: &mut chartcheck::Run<C>) {
    while run.next().is_some() {}
}
