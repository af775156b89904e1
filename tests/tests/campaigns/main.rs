//! Model tests: both forms, the builder, reports and saved failures.

mod blame;
mod child;
mod environment;
mod everything;
mod forms;
mod golden;
mod leftovers;
mod options;
mod own_store;
mod recipes;
mod report;
mod saved;
mod stale;
mod trace;
mod vacuous;

use chartcheck::prelude::*;
use chartcheck_tests::cart::{Cart, Store, careless, play};
use chartcheck_tests::idle;

statechart! {
    Counter {
        context { total: u32 }
        events { Add(u32 in 1..=9), Reset, Read -> u32 }
        on Add(n) do { ctx.total += n; }
        on Reset do { ctx.total = 0; }
        on Read do { ctx.total }
    }
}

/// A campaign that is the same every time, and leaves no files.
fn campaign<C: Chart>() -> Campaign<C> {
    chartcheck_tests::campaign(1)
}

/// Fails, at the soonest, on the second `Add`.
fn one_digit(run: &mut Run<Counter>) {
    while run.next().is_some() {
        assert!(run.model().ctx.total < 10, "two digits");
    }
}

fn sound(run: &mut Run<Cart>) {
    play(run, Store::new);
}
