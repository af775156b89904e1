//! `bench/run explore`: exhaustive checking against stateright, how its cost grows, and tours.
//!
//! Each case runs in a process of its own, so that its peak memory is its own.

mod charts;
mod peer;
mod tours;

use std::process::Command;
use std::time::Instant;

use chartcheck::graph::Explorable;
use chartcheck::prelude::*;
use charts::{Lights, Shelf, Torus, TwoPhase7, TwoPhase8};
use measure::{Table, figure, number, peak_memory, timed};

/// The quickest of this many counts.
const ROUNDS: usize = 3;

#[derive(Clone, Copy)]
struct Cost {
    states: f64,
    steps: f64,
    cpu: f64,
    wall: f64,
    bytes: f64,
}

fn prove<C: Explorable<Context: Send + Sync> + Sync>(start: C, threads: usize) -> (usize, u64) {
    let explorer = Explorer::new().start_from(start).threads(threads);
    let proof = explorer.max_states(usize::MAX).max_memory(usize::MAX).check();
    proof.assert_holds();
    (proof.states(), proof.steps())
}

/// Runs one case, and prints its [`Cost`].
fn run_case(name: &str, size: u32, threads: usize) {
    let started = Instant::now();
    let ((states, steps), cpu) = timed(|| match (name, size) {
        ("stateright", _) => peer::check(size as u8, threads),
        ("two-phase", 7) => prove(TwoPhase7::new(), threads),
        ("two-phase", 8) => prove(TwoPhase8::new(), threads),
        ("regions", 12) => prove(Lights::new(), threads),
        ("map", 9) => prove(Shelf::new(), threads),
        ("torus", _) => prove(Torus::new(size), threads),
        _ => panic!("there is no case `{name} {size}`"),
    });
    println!("{states} {steps} {cpu} {} {}", started.elapsed().as_secs_f64(), peak_memory());
}

fn measure(table: &mut Table, name: &str, size: u32, threads: usize) -> Cost {
    let round = |_| {
        let mut command = Command::new(std::env::current_exe().expect("this program has a path"));
        command.args([name, &size.to_string(), &threads.to_string()]);
        let output = command.output().expect("this program can be started");
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        let text = String::from_utf8_lossy(&output.stdout);
        let mut numbers = text.split_whitespace().flat_map(str::parse);
        let [states, steps, cpu, wall, bytes] =
            [(); 5].map(|()| numbers.next().expect("five numbers"));
        Cost { states, steps, cpu, wall, bytes }
    };
    let cost = (0..ROUNDS).map(round).min_by(|a, b| a.cpu.total_cmp(&b.cpu)).expect("a round");
    let Cost { states, steps, cpu, wall, bytes } = cost;
    let cells = [states, steps, cpu, wall, states / cpu, bytes / f64::from(1 << 20)].map(number);
    table.row([format!("{name} {size}"), threads.to_string()].into_iter().chain(cells));
    cost
}

fn main() {
    if let [name, size, threads] = &std::env::args().skip(1).collect::<Vec<_>>()[..] {
        return run_case(
            name,
            size.parse().expect("a size"),
            threads.parse().expect("a number of threads"),
        );
    }
    let mut table = Table::new([
        "case",
        "threads",
        "states",
        "steps",
        "CPU s",
        "wall s",
        "states/CPU s",
        "MiB",
    ]);
    // For one thread and for two: the worse of the two sizes.
    let compared = [1, 2].map(|threads| {
        [7, 8].into_iter().fold((f64::INFINITY, 0.0_f64), |(speed, memory), managers| {
            let [ours, theirs] = ["two-phase", "stateright"]
                .map(|name| measure(&mut table, name, managers, threads));
            assert_eq!(
                (ours.states, ours.steps),
                (theirs.states, theirs.steps),
                "the counts must agree"
            );
            (speed.min(theirs.cpu / ours.cpu), memory.max(ours.bytes / theirs.bytes))
        })
    });
    let [regions, map] =
        [("regions", 12), ("map", 9)].map(|(name, size)| measure(&mut table, name, size, 1));
    let [small, _, large] = [500, 1_000, 2_000].map(|side| measure(&mut table, "torus", side, 1));
    println!("{table}");

    for (prefix, (speed, memory)) in ["", "two_threads_"].into_iter().zip(compared) {
        figure(&format!("{prefix}stateright_speed_x"), speed);
        figure(&format!("{prefix}stateright_memory_share"), memory);
    }
    figure("regions_states_per_s", regions.states / regions.cpu);
    figure("map_states_per_s", map.states / map.cpu);
    figure("growth_exponent", (large.cpu / small.cpu).ln() / (large.states / small.states).ln());
    tours::figures().into_iter().for_each(|(key, value)| figure(key, value));
}
