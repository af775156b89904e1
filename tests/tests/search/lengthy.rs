//! Failures that stay long, where every candidate costs a long run.

use chartcheck::prelude::*;

use crate::assert_shrinks;

statechart! {
    Printer {
        context { waiting: Vec<()>, printed: u32 }
        events { Submit, Print, Sleep, Wake }
        state Awake {
            on Submit do { ctx.waiting.push(()); }
            on Print if !ctx.waiting.is_empty() do { ctx.waiting.pop(); ctx.printed += 1; }
            on Sleep => Asleep;
        }
        state Asleep { on Wake => Awake; }
    }
}
use PrinterEvent::{Print, Sleep, Submit, Wake};

/// Fails on waking, if `broken` holds of the events so far.
fn on_waking(broken: fn(&[PrinterEvent]) -> bool) -> impl Fn(&mut Run<Printer>) {
    move |run| {
        let mut events = Vec::new();
        while let Some(event) = run.next() {
            assert!(event != Wake || !run.accepted() || !broken(&events));
            events.extend(run.accepted().then_some(event));
        }
    }
}

/// Jobs in batches of uneven sizes, with a nap after each.
fn batches(count: usize) -> Vec<PrinterEvent> {
    let batch = |size| [vec![Submit; size], vec![Print; size], vec![Sleep, Wake]].concat();
    (0..count).flat_map(|nth| batch(nth * 3 % 5 + 1)).collect()
}

#[test]
fn where_only_the_counts_matter_each_kind_of_event_is_brought_together() {
    let body = on_waking(|events| events.iter().filter(|event| **event == Print).count() >= 40);
    let shortest = [vec![Submit; 40], vec![Print; 40], vec![Sleep, Wake]].concat();
    assert_shrinks(&batches(15), body, &shortest, 6_600);
}

#[test]
fn where_the_order_matters_it_is_kept_and_every_needless_step_still_goes() {
    let body =
        on_waking(|events| events.windows(2).filter(|w| *w == [Submit, Print]).count() >= 20);
    let shortest = [&[[Submit, Print].as_slice(); 20].concat()[..], &[Sleep, Wake]].concat();
    assert_shrinks(&batches(20), body, &shortest, 11_100);
}

statechart! {
    Track {
        context { marks: u32 }
        events { Run, Mark }
        state North { on Run => East; on Mark do { ctx.marks += 1; }  }
        state East { on Run => South; }
        state South { on Run => West; }
        state West { on Run => North; }
    }
}

#[test]
fn a_needless_lap_is_found_among_many_that_are_needed() {
    use TrackEvent::{Mark, Run};
    let marked = [[Mark, Run, Run, Run, Run].as_slice(); 10].concat();
    let body = |run: &mut chartcheck::Run<Track>| {
        let (mut spaced, mut last) = (0, Run);
        while let Some(event) = run.next() {
            spaced += u32::from(event == Mark && last == Run && run.accepted());
            assert!(spaced < 21);
            last = if run.accepted() { event } else { last };
        }
    };
    let events = [&marked[..], &[Run, Run, Run, Run], &marked, &[Mark]].concat();
    assert_shrinks(&events, body, &[&marked[..], &marked, &[Mark]].concat(), 23_900);
}
