//! Rust bound to the names in the JSON.

use std::time::Duration;

use chartcheck::prelude::*;
use chartcheck_tests::assert_says;

use crate::{active, campaign, send};

statechart! {
    Shop from "manual/charts/checkout.json" {
        context { items: u32, receipt: Option<u64>, limit: u32 in 3..=6 }
        events { #[weight(3)] "add item" as Add { qty: u32 in 1..=3 } }
        effects { Full }

        guard "fits" on Add { qty }: ctx.items + qty <= ctx.limit;
        guard "has items": ctx.items > 0 && is!("shopping") && !is!(Paying);
        guard "may retry" on ChargeError(code): code != 403;
        action "add" on Add { qty } do {
            ctx.items += qty;
            if ctx.items < ctx.limit { return; }
            emit!(Full);
        }
        action "keep receipt" on ChargeDone(number) do { ctx.receipt = Some(number); }
        service "charge" { done(u64 in 1..=9), error(u16 in pick([402, 403])) }
        delay "timeout": Duration::from_secs(10) * ctx.items;

        always "within the limit": ctx.items <= ctx.limit;
        reachable "paid";
        reachable "busy";
        reachable Shopping;
    }
}

#[test]
fn bound_code_sees_the_context_and_the_event() {
    let mut shop = Shop::new(3);
    assert!(!shop.can(&ShopEvent::Pay) && !shop.can(&ShopEvent::Add { qty: 4 }));
    assert_eq!(shop.send(ShopEvent::Add { qty: 2 }).effects, [ShopEffect::Action("beep")]);
    let effects = shop.send(ShopEvent::Add { qty: 1 }).effects;
    assert_eq!(effects, [ShopEffect::Full, ShopEffect::Action("beep")]);
    shop.send(ShopEvent::Pay);
    assert_eq!(shop.next_timer(), Some(Duration::from_secs(30)));
    shop.send(ShopEvent::ChargeError(402));
    shop.send(ShopEvent::Pay);
    shop.send(ShopEvent::ChargeDone(7));
    assert_eq!((shop.ctx.receipt, shop.is_done()), (Some(7), true));
}

#[test]
fn a_bound_guard_cannot_be_set_and_text_gives_no_fields() {
    assert_says(&Shop::new(3).set_guard("fits", false).unwrap_err(), &["no stub guard \"fits\""]);
    assert_says(&Shop::event("add item").unwrap_err(), &["has fields"]);
}

#[test]
fn a_failure_shrinks_its_payloads_and_shows_the_original_names() {
    let check = |run: &mut Run<Shop>| {
        while run.next().is_some() {
            assert!(!run.model().has_failed());
        }
    };
    let failure = campaign().check(check).unwrap_err();
    let shortest = [ShopEvent::Add { qty: 1 }, ShopEvent::Pay, ShopEvent::ChargeError(403)];
    assert_eq!(failure.events(), shortest);
    assert_says(
        &failure,
        &["add item { qty: 1 }", "xstate.error.actor.0.till(403)", "the model fails"],
    );
}

chartcheck::model_test! {
    #[options(runs = 50)]
    fn the_block_form_tests_an_imported_chart for Shop {
        let mut items = 0;

        on Add { qty } => if run.accepted() { items += qty },
        on Pay | ChargeDone(_) | ChargeError(_) | Advance(_) => {},

        compare items == ctx.items;
        in Paid { assert!(ctx.receipt.is_some()); }
    }
}

statechart! {
    Logic from "charts/logic.json" {
        context { log: Vec<String> }
        events { "key.up" as Up(u8) }

        action "note" on Up(code) do { ctx.log.push(format!("up {code}")); }
        action "note" do { ctx.log.push(params.to_owned()); }
        delay "soon": 20ms;
    }
}

#[test]
fn a_line_with_on_goes_before_the_one_without() {
    let mut logic = Logic::new();
    logic.send(LogicEvent::Up(3));
    logic.send_named("key.down");
    assert_eq!(logic.ctx.log, ["up 3", r#"{"level":1}"#]);
}

#[test]
fn guards_combine() {
    for (a, b, moved) in
        [(true, true, false), (true, false, false), (true, false, true), (false, false, true)]
    {
        let mut logic = Logic::new();
        logic.set_guard("a", a).unwrap();
        logic.set_guard("b", b).unwrap();
        if moved {
            send(&mut logic, "move");
        }
        assert_eq!(logic.can(&LogicEvent::Both), a && !b);
        assert_eq!(logic.can(&LogicEvent::Either), b || moved);
        assert_eq!(logic.can(&LogicEvent::Old), a && moved);
    }
}

#[test]
fn v4s_internal_false_reenters() {
    assert_eq!(send(&mut Logic::new(), "again"), ["enter here"]);
}

#[test]
fn a_delayed_raise_moves_the_chart_later() {
    let mut logic = Logic::new();
    send(&mut logic, "later");
    logic.send(LogicEvent::Advance(Duration::from_millis(19)));
    assert_eq!(active(&logic), ["here"]);
    logic.send(LogicEvent::Advance(Duration::from_millis(1)));
    assert_eq!(active(&logic), ["there"]);
}
