//! A campaign whose demands only its two shards can meet between them.

use chartcheck::prelude::*;

statechart! {
    Fork {
        events { Left, Right }
        state Start { on Left => West; on Right => East; }
        final West;
        final East;
        reachable West;
        reachable East;
    }
}

/// The event that this machine never sends.
fn barred() -> String {
    std::env::var("BARRED").unwrap()
}

#[model_test(shards = 2, runs = 20, weight(&barred(), 0), coverage(transitions = 1.0))]
fn both_ways(run: &mut Run<Fork>) {
    while run.next().is_some() {}
}
