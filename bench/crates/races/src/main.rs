//! `bench/run races`: how soon default options find races that are a few instructions wide. It needs two
//! idle cores.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};

use chartcheck::prelude::*;
use chartcheck::{Failure, Report};
use dashmap::DashMap;
use measure::{Table, figure, geometric_mean, number, timed};

const SEEDS: u64 = 10;

statechart! {
    Tally {
        context { counts: BTreeMap<u8, u32> }
        events {
            Add { key: u8 in 0..3, n: u32 in 1..=9 },
            Get { key: u8 in 0..3 } -> u32,
        }
        on Add { key, n } do { *ctx.counts.entry(key).or_default() += n; }
        on Get { key } do { ctx.counts.get(&key).copied().unwrap_or(0) }
    }
}

type Checked = Result<Report, Failure<Tally>>;

fn check<S: Default + Send + Sync>(
    seed: u64,
    add: fn(&S, u8, u32),
    get: fn(&S, u8) -> u32,
) -> Checked {
    Campaign::new().seed(seed).save_failures(false).check_concurrent(
        |_| S::default(),
        |system, event| match event {
            TallyEvent::Add { key, n } => {
                add(system, key, n);
                TallyReply::None
            }
            TallyEvent::Get { key } => TallyReply::Get(get(system, key)),
        },
    )
}

type Atomics = [AtomicU32; 3];
type Locked = Mutex<BTreeMap<u8, u32>>;
type Sharded = DashMap<u8, u32>;

fn load(counts: &Atomics, key: u8) -> u32 {
    counts[usize::from(key)].load(SeqCst)
}

fn locked(counts: &Locked, key: u8) -> u32 {
    counts.lock().unwrap().get(&key).copied().unwrap_or(0)
}

fn sharded(counts: &Sharded, key: u8) -> u32 {
    counts.get(&key).map_or(0, |count| *count)
}

type Subject = (&'static str, fn(u64) -> Checked);

const RACY: [Subject; 3] = [
    ("an atomic's load, then store", |seed| {
        check(seed, |it, key, n| it[usize::from(key)].store(load(it, key) + n, SeqCst), load)
    }),
    ("a mutex, taken twice", |seed| {
        let add = |it: &Locked, key, n| {
            let sum = locked(it, key) + n;
            it.lock().unwrap().insert(key, sum);
        };
        check(seed, add, locked)
    }),
    ("dashmap's get, then insert", |seed| {
        check(seed, |it, key, n| _ = it.insert(key, sharded(it, key) + n), sharded)
    }),
];

const SOUND: [Subject; 2] = [
    ("a mutex, taken once", |seed| {
        check(seed, |it, key, n| *it.lock().unwrap().entry(key).or_default() += n, locked)
    }),
    ("dashmap's entry", |seed| check(seed, |it, key, n| *it.entry(key).or_default() += n, sharded)),
];

fn main() {
    let mut table = Table::new(["system", "failed", "in run", "most calls", "CPU seconds"]);
    let mut failed_pct = |subjects: &[Subject]| {
        let mut failed = 0;
        for (name, check) in subjects {
            let (failures, seconds) =
                timed(|| (1..=SEEDS).filter_map(|seed| check(seed).err()).collect::<Vec<_>>());
            let runs = geometric_mean(failures.iter().map(|it| it.report().runs() as f64));
            let calls = failures.iter().map(|failure| failure.events().len()).max();
            table.row([
                name.to_string(),
                format!("{}/{SEEDS}", failures.len()),
                calls.map_or_else(String::new, |_| number(runs)),
                calls.map_or_else(String::new, |calls| calls.to_string()),
                number(seconds / SEEDS as f64),
            ]);
            failed += failures.len();
        }
        100.0 * failed as f64 / (subjects.len() as u64 * SEEDS) as f64
    };
    let (found, false_failures) = (failed_pct(&RACY), failed_pct(&SOUND));
    println!("{table}");
    figure("races_found_pct", found);
    figure("false_failures_pct", false_failures);
}
