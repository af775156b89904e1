//! Where XState 5.33 has a bug, the right behaviour. The recorded cases cover the rest.

use std::time::Duration;

use chartcheck::prelude::*;

use crate::{active, send};

statechart! { Bugs from "charts/bugs.json" }

fn after(event: &str) -> Bugs {
    let mut bugs = Bugs::new();
    bugs.set_guard("g", false).unwrap();
    send(&mut bugs, event);
    bugs
}

#[test]
fn eventless_transitions_are_chosen_in_document_order() {
    let mut bugs = after("order");
    bugs.set_guard("g", true).unwrap();
    send(&mut bugs, "E");
    assert_eq!(active(&bugs), ["first"]);
}

#[test]
fn targeting_the_root_exits_it_before_entering_it() {
    assert_eq!(send(&mut Bugs::new(), "root"), ["-m", "+m"]);
}

#[test]
fn an_empty_history_of_a_parallel_state_stands_for_its_regions() {
    let mut bugs = after("regions");
    assert_eq!(send(&mut bugs, "E"), ["-a", "+a"]);
    assert_eq!(active(&bugs), ["regions.a.a1"]);
}

#[test]
fn a_history_targeted_from_inside_enters_nothing_twice() {
    for (start, end) in [("inside", "inside.a"), ("deeper", "deeper.a.a2")] {
        let mut bugs = after(start);
        assert_eq!(send(&mut bugs, "E"), ["-a", "+a"]);
        assert_eq!(active(&bugs), [end]);
    }
}

#[test]
fn a_history_that_leads_to_another_is_never_active() {
    let bugs = after("chain");
    assert_eq!(active(&bugs), ["chain.a"]);
    assert!(!bugs.is(Bugs::state("chain.first").unwrap()));
}

#[test]
fn a_bare_target_in_an_array_under_after_is_taken() {
    let mut bugs = after("array");
    bugs.send(BugsEvent::Advance(Duration::from_millis(10)));
    assert_eq!(active(&bugs), ["last"]);
}

#[test]
fn a_flipped_guard_waits_for_an_event_and_any_event_will_do() {
    let mut bugs = after("order");
    bugs.send(BugsEvent::SetGuard { guard: "g".into(), value: true });
    bugs.send(BugsEvent::Advance(Duration::from_secs(1)));
    assert_eq!(active(&bugs), ["order.a.a1", "order.b"]);
    assert!(!bugs.send_named("unheard of").accepted);
    assert_eq!(active(&bugs), ["last"]);
}
