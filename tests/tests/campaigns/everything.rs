//! The chart of `golden/everything.json`, which has every kind of value and recipe.

use std::collections::BTreeSet;

use chartcheck::prelude::*;

#[derive(Clone, Debug)]
pub struct Foreign(#[allow(dead_code)] u32);

statechart! {
    #[id("everything")]
    #[version("2")]
    pub Everything {
        context { size: u8 in 1..9, mode: Foreign in pick([Foreign(0), Foreign(1)]), open: BTreeSet<Handle> }
        events {
            Plain { text: String, list: Vec<Option<i8>>, letter: char, ratio: f64 },
            Wide(u128),
            Picked(f64 in pick([0.0, f64::NAN])),
            Grown(Foreign in (0..1_000u32).prop_map(Foreign)),
            Open(Handle in fresh()),
            Sized { n: u8 } cases { small { n in 0..9 }, large { n in 200.. } },
            Start,
            Answer,
            #[observed]
            Seen,
        }
        state Waiting { invoke Answer; #[reenter] on Start => Waiting; after 1s; }
        on Open(id) do { ctx.open.insert(id); }
        on _;
    }
}
