//! What other tools keep in a machine's schemas, metadata and options.

use chartcheck::prelude::*;
use chartcheck_tests::assert_says;

use crate::campaign;

statechart! { Shop from "manual/charts/checkout.json" }

#[test]
fn a_states_metadata_says_what_to_check_there() {
    let showing = |page: &'static str| {
        move |run: &mut Run<Shop>| {
            while run.next().is_some() {
                for meta in run.model().states().into_iter().filter_map(Shop::meta) {
                    let meta: serde_json::Value = serde_json::from_str(meta).unwrap();
                    assert_eq!(meta["page"], page);
                }
            }
        }
    };
    campaign().check(showing("/cart")).unwrap();
    assert_says(&campaign().check(showing("/home")).unwrap_err(), &["/cart", "/home"]);
}

#[test]
fn paths_take_stub_guards_as_true_or_as_false_or_both_ways() {
    let reaches_paid = |holds, flips: u8| {
        let mut shop = Shop::new();
        Shop::stub_guards().iter().for_each(|guard| shop.set_guard(guard, holds).unwrap());
        let paths = campaign().start_from(shop).weight("SetGuard", flips).paths(Paths::States);
        paths.list_paths().unwrap().paths.iter().any(|path| path.end.is(ShopState::Paid))
    };
    assert!(reaches_paid(true, 0) && !reaches_paid(false, 0) && reaches_paid(false, 1));
}

#[test]
fn a_wildcard_has_one_payload_for_the_events_that_have_none_of_their_own() {
    statechart! {
        Keys from "charts/logic.json" {
            events { "key.*" as Key(u8 in 1..=9), "key.up" as Up(u8 in 100..) }
        }
    }
    let (mut keys, mut ups) = (Vec::new(), Vec::new());
    let body = |run: &mut Run<Keys>| {
        while let Some(event) = run.next() {
            match event {
                KeysEvent::Key(code) => keys.push(code),
                KeysEvent::Up(code) => ups.push(code),
                _ => continue,
            }
            assert_eq!(Keys::actions(run.effects()), ["note"]);
        }
    };
    campaign().runs(5).check(body).unwrap();
    assert_eq!((keys.iter().max(), ups.iter().min()), (Some(&9), Some(&100)));
}
