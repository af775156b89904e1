//! No candidate of the search or of shrinking breaks `when`, `in` or `clock`, wherever the fault is.

use std::time::Duration;

use chartcheck::Search;
use chartcheck::prelude::*;

use crate::campaign;

statechart! {
    Depot {
        context { room: usize in 1..=6, crates: Vec<u32>, labels: Vec<Handle> }
        events {
            Load { weight: u32 in 10..=90, id: Handle in fresh() } when ctx.crates.len() < ctx.room,
            Unload { at: usize in 0..ctx.crates.len() } when is!(Open),
            Split { weight: u32 in pick(ctx.crates.clone()), part: u32 in 1..weight } when part != 5,
            Scan { id: Handle in pick(ctx.labels.clone()) } -> bool else false,
            Tag(String in "[a-c]{1,3}") when !ctx.crates.is_empty(),
            Count(usize in (0..=ctx.crates.len()).prop_map(|n| n * 2)),
            Toggle,
        }
        clock 5ms..=700ms;
        state Open {
            on Toggle => Shut;
            on Load { weight, id } do { ctx.crates.push(weight); ctx.labels.push(id); }
            on Scan { .. } do { true }
            after 1s => Shut;
        }
        state Shut { on Toggle if !ctx.crates.is_empty() => Open; after 300ms => Open; }
        on Unload { at } do { ctx.crates.remove(at); ctx.labels.remove(at); }
        on Split { .. } | Tag(_) | Count(_);
    }
}

fn is_possible(depot: &Depot, event: &DepotEvent) -> bool {
    let DepotContext { room, crates, labels } = &depot.ctx;
    (1..=6).contains(room)
        && match event {
            DepotEvent::Load { weight, id } => {
                (10..=90).contains(weight) && !labels.contains(id) && crates.len() < *room
            }
            DepotEvent::Unload { at } => *at < crates.len() && depot.is(DepotState::Open),
            DepotEvent::Split { weight, part } => {
                crates.contains(weight) && (1..*weight).contains(part) && *part != 5
            }
            DepotEvent::Scan { id } => labels.contains(id),
            DepotEvent::Tag(text) => {
                (1..=3).contains(&text.len())
                    && text.bytes().all(|b| b"abc".contains(&b))
                    && !crates.is_empty()
            }
            DepotEvent::Count(twice) => twice % 2 == 0 && twice / 2 <= crates.len(),
            DepotEvent::Toggle => true,
            DepotEvent::Advance(by) => {
                (Duration::from_millis(5)..=Duration::from_millis(700)).contains(by)
            }
        }
}

#[test]
fn every_event_of_every_run_could_have_been_drawn() {
    let (mut sent, mut failed) = (0, 0);
    for seed in 0..120_u64 {
        let (search, refusals) =
            ([Search::Guided, Search::Random][seed as usize % 2], seed % 3 > 0);
        let mut impossible = Vec::new();
        // The fault is a different function of the last few steps for each seed.
        let body = |run: &mut Run<Depot>| {
            let mut recent = 0_u64;
            while let Some(event) = run.next() {
                sent += 1;
                if !is_possible(run.before(), &event) || !(refusals || run.accepted()) {
                    impossible.push(format!("{event:?} in {:?}", run.before()));
                }
                let text = format!("{event:?}{}", run.model().ctx.crates.len());
                recent = recent << 16 | text.bytes().map(u64::from).sum::<u64>();
                assert!(run.steps() <= seed as usize % 7 || !(recent ^ seed).is_multiple_of(61));
            }
        };
        failed += u32::from(campaign(seed).search(search).refusals(refusals).check(body).is_err());
        assert_eq!(impossible, [""; 0], "seed {seed}");
    }
    assert!(failed == 120 && sent > 10_000, "{failed} failures in {sent} steps");
}
