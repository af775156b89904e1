//! What shrinking makes of the benchmark's planted bugs, and what it spends on them.
//!
//! The failures come from the random walk, so that a change to the default search leaves the figures alone.

#[path = "../../../bench/crates/zoo-charts/src/charts/mod.rs"]
mod charts;

use chartcheck::Search;
use chartcheck::prelude::*;
use zoo::unseen::{files::Files, notes::Notes};
use zoo::{
    checkout::Checkout, connection::Connection, kv::Kv, lru::Lru, player::Player, ring::Ring,
};

use crate::campaign;
use charts::Charted;

/// Over all the bugs and a few seeds, `found` failures are shrunk to at most `excess` steps more than the
/// shortest, for at most `spent` steps of the system.
#[track_caller]
fn shrinks<W: Charted>(found: usize, excess: usize, spent: u64) {
    let mut sums = (0, 0, 0);
    for (&bug, seed) in W::BUGS.iter().flat_map(|bug| (0..4).map(move |seed| (bug, seed))) {
        let walk = campaign(seed).search(Search::Random).refusals(false).step_budget(5_000);
        let result = walk.check(|run: &mut Run<W::Chart>| {
            let mut system = W::sut(Some(bug));
            while let Some(event) = run.next() {
                let actual = W::apply(&mut system, &W::op(event));
                assert!(W::agrees(run, &actual));
            }
        });
        if let Err(failure) = result {
            sums.0 += 1;
            sums.1 += failure.events().len() - W::shortest(bug).len();
            sums.2 += failure.shrink_steps();
        }
    }
    assert!(sums.0 == found && sums.1 <= excess && sums.2 <= spent, "{sums:?}");
}

#[test]
fn in_a_cache() {
    shrinks::<Lru>(12, 1, 16_400);
}

#[test]
fn in_a_ring_buffer() {
    shrinks::<Ring>(16, 0, 5_300);
}

#[test]
fn in_a_store_with_transactions() {
    shrinks::<Kv>(13, 0, 13_300);
}

#[test]
fn in_a_connection() {
    shrinks::<Connection>(5, 0, 610);
}

#[test]
fn in_a_checkout() {
    shrinks::<Checkout>(11, 0, 5_400);
}

#[test]
fn in_a_player() {
    shrinks::<Player>(12, 0, 1_990);
}

#[test]
fn in_a_notebook() {
    shrinks::<Notes>(12, 0, 2_600);
}

#[test]
fn in_a_file_system() {
    shrinks::<Files>(12, 5, 7_100);
}
