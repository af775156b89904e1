//! Any text is refused, or is a saved failure that is stale or passes against a sound system.
#![no_main]

use std::time::Duration;

use chartcheck::prelude::*;
use chartcheck::{Fixture, range};

#[allow(dead_code)]
#[path = "../../src/cart.rs"]
mod cart;
#[path = "../../tests/campaigns/everything.rs"]
mod everything;

use everything::{Everything, EverythingEvent};

fn replay<C: Chart>(text: &str, body: impl FnMut(&mut Run<C>)) {
    if let Err(failure) = Campaign::new().save_failures(false).record(false).replay_json(text, body)
    {
        // A campaign catches panics, so one of chartcheck's own would show here.
        assert!(!failure.is_counterexample() && failure.to_string().contains("stale"), "{failure}");
    }
}

/// Draws what the golden file holds.
fn drawing(run: &mut Run<Everything>) {
    run.draw(range(Duration::ZERO..Duration::from_secs(9)));
    while let Some(event) = run.next() {
        if matches!(event, EverythingEvent::Start) {
            run.draw(fresh());
            run.draw(pick(['a', 'b']));
            run.feed(EverythingEvent::Seen);
        }
    }
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(fixture) = Fixture::parse(text) else { return };
    assert!(fixture.to_string().contains(&fixture.chart));
    Fixture::parse(&fixture.to_json()).expect("what was written can be read");
    if fixture.chart == "Cart" {
        replay(text, |run| cart::play(run, cart::Store::new));
    } else {
        replay(text, drawing);
    }
});
