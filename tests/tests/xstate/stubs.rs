//! A chart with nothing bound.

use std::time::Duration;

use chartcheck::prelude::*;
use chartcheck_tests::assert_says;

use crate::{active, campaign, send};

statechart! { Shop from "manual/charts/checkout.json" }

#[test]
fn actions_are_recorded_in_order() {
    let mut shop = Shop::new();
    assert_eq!(send(&mut shop, "add item"), ["add", "beep"]);
    assert_eq!(shop.send(ShopEvent::Pay).effects, [ShopEffect::Action("show spinner")]);
    assert_eq!(send(&mut shop, "xstate.done.actor.0.till"), ["hide spinner", "keep receipt"]);
    assert!(shop.is_done() && !shop.has_failed());
}

#[test]
fn guards_start_true_and_are_set_by_name() {
    let mut shop = Shop::new();
    assert_eq!(Shop::stub_guards(), ["fits", "has items", "may retry"]);
    assert!(shop.can(&ShopEvent::Pay));
    shop.set_guard("has items", false).unwrap();
    assert_eq!((shop.stub_guard("has items"), shop.stub_guard("fits")), (Ok(false), Ok(true)));
    assert!(!shop.send(ShopEvent::Pay).accepted);
    shop.set_guard("has items", true).unwrap();
    assert_eq!(shop.ctx, Shop::new().ctx);
    assert_says(&shop.set_guard("fit", true).unwrap_err(), &["no stub guard \"fit\"", "may retry"]);
}

#[test]
fn a_named_delay_lasts_a_second() {
    let mut shop = Shop::new();
    shop.send(ShopEvent::Pay);
    assert_eq!(shop.next_timer(), Some(Duration::from_secs(1)));
}

#[test]
fn states_keep_their_ids_tags_and_notes() {
    assert_eq!((Shop::ID, Shop::VERSION), ("checkout", Some("2")));
    assert_eq!(Shop::state("#till"), Ok(ShopState::Paying));
    assert_eq!(Shop::meta(ShopState::Shopping), Some(r#"{"page":"/cart"}"#));
    assert_eq!(Shop::description(ShopState::Shopping), Some("The customer fills the cart."));
    assert_eq!(Shop::meta(ShopState::Paid), None);
    assert_says(&Shop::state("payed").unwrap_err(), &["no state \"payed\"", "\"paid\""]);
    let mut shop = Shop::new();
    shop.send_named("PAY");
    assert!(shop.has_tag("busy"));
}

#[test]
fn an_unknown_event_is_an_error_or_is_refused() {
    assert_says(&Shop::event("pay").unwrap_err(), &["no event \"pay\"", "\"PAY\""]);
    assert!(!Shop::new().send_named("pay").accepted);
}

#[test]
fn a_rejection_that_nothing_takes_fails_the_model() {
    let mut shop = Shop::new();
    shop.send(ShopEvent::Pay);
    shop.set_guard("may retry", false).unwrap();
    assert_eq!(send(&mut shop, "xstate.error.actor.0.till"), [""; 0]);
    assert!(shop.has_failed() && shop.is_done());
    shop.send(ShopEvent::Advance(Duration::from_secs(5)));
    assert_eq!(active(&shop), ["paying"]);
}

#[test]
fn a_snapshot_keeps_the_guards_and_the_failure() {
    let mut shop = Shop::new();
    shop.set_guard("may retry", false).unwrap();
    for event in [ShopEvent::Pay, ShopEvent::ChargeError] {
        shop.send(event);
        let copy: Shop = serde_json::from_str(&serde_json::to_string(&shop).unwrap()).unwrap();
        assert_eq!((&copy, copy.has_failed()), (&shop, shop.has_failed()));
    }
}

#[test]
fn a_late_rejection_is_only_refused() {
    let mut shop = Shop::new();
    shop.send(ShopEvent::Pay);
    shop.send(ShopEvent::Advance(Duration::from_secs(1)));
    assert!(!shop.send(ShopEvent::ChargeError).accepted && !shop.has_failed());
}

/// A system that lets an empty cart pay.
fn ignores_a_guard(run: &mut Run<Shop>) {
    while let Some(event) = run.next() {
        if event == ShopEvent::Pay && run.before().is(ShopState::Shopping) {
            assert!(run.accepted());
        }
    }
}

#[test]
fn the_generator_flips_guards_and_a_replay_does_too() {
    let failure = campaign().check(ignores_a_guard).unwrap_err();
    let flip = ShopEvent::SetGuard { guard: "has items".into(), value: false };
    assert_eq!(failure.events(), [flip, ShopEvent::Pay]);
    assert_says(&failure, &["2  PAY ", "guards: {\"has items\": false}"]);
    assert!(campaign().replay(Shop::new(), failure.events().to_vec(), ignores_a_guard).is_err());
}

#[test]
fn a_search_covers_the_chart_under_its_own_names() {
    let report = campaign::<Shop>().check(|run| while run.next().is_some() {}).unwrap();
    let transitions = report.coverage().transitions();
    assert_eq!(transitions.missed().count(), 0);
    assert!(transitions.hits("shopping: on PAY if has items => paying") > Some(0));
}

#[test]
fn flips_can_be_turned_off() {
    statechart! { Steady from "manual/charts/checkout.json" { events { #[weight(0)] SetGuard } } }
    let check = |run: &mut Run<Steady>| {
        while let Some(event) = run.next() {
            assert!(!matches!(event, SteadyEvent::SetGuard { .. }));
        }
    };
    campaign().check(check).unwrap();
}

#[test]
fn a_saved_run_uses_the_original_names() {
    let failure = campaign().check(ignores_a_guard).unwrap_err();
    let saved = failure.to_json().unwrap();
    assert_says(&saved, &["\"PAY\"", "\"has items\""]);
    let replayed = campaign().replay_json(saved, ignores_a_guard).unwrap_err();
    assert_eq!(replayed.events().len(), 2);
}

#[test]
fn setting_a_guard_is_nothing_to_cover() {
    let mut shop = chartcheck::Tracked::new(Shop::new());
    shop.send(ShopEvent::SetGuard { guard: "has items".into(), value: false });
    let coverage = shop.coverage();
    for (name, dimension) in coverage.dimensions().filter(|(name, _)| *name != "states") {
        assert_eq!(dimension.covered(), 0, "{name}");
        assert!(dimension.items().iter().all(|item| !item.name.contains("SetGuard")), "{name}");
    }
}
