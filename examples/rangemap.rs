//! Tests the `rangemap` crate's `RangeMap` against an array. Release 0.1.8 fails, and 1.x passes.
//!
//! `cargo run --example rangemap`

use std::ops::Range;

use chartcheck::prelude::*;

const KEYS: usize = 16;

statechart! {
    /// A map from ranges to values is an array with a slot for each key.
    Ranges {
        context { slots: [Option<u8>; KEYS] }
        events {
            Insert { start: usize in 0..KEYS, end: usize in start + 1..=KEYS, value: u8 in 0..3 },
            Remove { start: usize in 0..KEYS, end: usize in start + 1..=KEYS },
            Get { key: usize in 0..KEYS } -> Option<u8>,
        }

        on Insert { start, end, value } do { ctx.slots[start..end].fill(Some(value)); }
        on Remove { start, end } do { ctx.slots[start..end].fill(None); }
        on Get { key } do { ctx.slots[key] }
    }
}

impl RangesContext {
    /// The crate promises to merge neighbouring ranges that have the same value.
    fn ranges(&self) -> Vec<(Range<usize>, u8)> {
        let mut start = 0;
        let stretches = self.slots.chunk_by(|a, b| a == b).filter_map(|stretch| {
            start += stretch.len();
            Some((start - stretch.len()..start, stretch[0]?))
        });
        stretches.collect()
    }
}

macro_rules! test_release {
    ($(#[$options:meta])* $name:ident, $release:ident) => {
        chartcheck::model_test! {
            $(#[$options])*
            fn $name for Ranges {
                let mut map = $release::RangeMap::new();

                on Insert { start, end, value } => map.insert(start..end, value),
                on Remove { start, end } => map.remove(start..end),
                on Get { key } => map.get(&key).copied(),

                compare map.iter().map(|(range, value)| (range.clone(), *value)).collect::<Vec<_>>() == ctx.ranges();
            }
        }
    };
}

test_release!(
    #[options(expect_failure)]
    rangemap_0_1_8,
    rangemap_buggy
);
test_release!(rangemap_1, rangemap_fixed);

fn main() {
    let campaign = Campaign::<Ranges>::new().save_failures(false);
    let fixed = campaign.clone().name("rangemap_1").check(rangemap_1_body);
    println!("{}", fixed.expect("the bug is fixed in 1.x"));

    let failure =
        campaign.name("rangemap_0_1_8").check(rangemap_0_1_8_body).expect_err("0.1.8 has a bug");
    println!("{failure}");
}

#[test]
fn the_example_runs() {
    main();
}

#[test]
fn the_failure_shrinks_to_three_steps() {
    for seed in 0..40 {
        let campaign = Campaign::new().seed(seed).save_failures(false);
        let failure = campaign.check(rangemap_0_1_8_body).unwrap_err();
        assert!(failure.events().len() <= 3, "{failure}");
    }
}
