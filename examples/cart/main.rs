//! Tests a sound store against the cart's chart, and then one with a bug.
//!
//! `cargo run --example cart`

mod chart;
mod store;

use chart::{Cart, CartEvent, CartReply};
use chartcheck::prelude::*;
use store::Store;

/// Plays one run against a store.
fn play(run: &mut Run<Cart>, mut store: Store) {
    while let Some(event) = run.next() {
        match event {
            CartEvent::Add { sku, qty } => store.add(sku, qty),
            CartEvent::Remove { sku } => {
                assert_eq!(run.reply(), &CartReply::Remove(store.remove(sku)))
            }
            CartEvent::Note(text) => store.note(&text),
            CartEvent::Checkout => assert_eq!(store.checkout().is_ok(), run.accepted()),
            CartEvent::Pay(outcome) => store.settle(run.invocation(), outcome),
            CartEvent::Advance(by) => store.tick(by),
        }
        assert_eq!(store.items(), &run.model().ctx.items);
    }
}

// The same test line by line, which lets a report name the line that failed. `cargo test` runs it.
chartcheck::model_test! {
    #[options(expect_failure = "after 4 steps")]
    fn careless_store for Cart {
        let mut store = Store::careless(ctx.limit);

        on Add { sku, qty } => store.add(sku, qty),
        on Remove { sku } => store.remove(sku),    // compared with the model's reply
        on Note(text) => store.note(&text),
        on Checkout => assert_eq!(store.checkout().is_ok(), run.accepted()),
        on Pay(outcome) => store.settle(run.invocation(), outcome),
        on Advance(by) => store.tick(by),

        compare store.items() == &ctx.items;       // system on the left, model on the right
        in Done { assert!(store.is_paid()); }
        never "a negative balance": store.balance() < 0;
    }
}

fn main() {
    let campaign = Campaign::<Cart>::new().save_failures(false);

    let sound = campaign
        .clone()
        .name("sound_store")
        .check(|run| play(run, Store::new(run.model().ctx.limit)));
    println!("{}", sound.expect("the sound store follows the chart"));

    let careless = campaign.name("careless_store").check(careless_store_body);
    println!("{}", careless.expect_err("the careless store takes a late answer"));
}

#[test]
fn the_example_runs() {
    main();
}
