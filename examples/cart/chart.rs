//! What a shopping cart must do.

use std::collections::BTreeMap;

use chartcheck::prelude::*;

use super::store::{Declined, Sku};

statechart! {
    /// What a shopping cart must do.
    pub Cart {
        context {
            items: BTreeMap<Sku, u32>,     // starts as Default::default()
            declined: u32 = 0,             // starts as this expression
            limit: usize in 1..=3,         // input: drawn for each run, shrunk on failure
        }
        events {
            #[weight(3)]
            Add { sku: Sku in pick([Sku::Apple, Sku::Pear]), qty: u32 in 1..=5 },
            Remove { sku: Sku in pick(ctx.items.keys().copied()) } -> Option<u32> else None,
            Note(String in "[a-z]{0,8}") when !is!(Done),
            Checkout,
            Pay(Result<u64, Declined> in pick([Ok(1), Err(Declined)])),
        }
        effects { Charge { lines: usize } }

        state Shopping {
            on Add { sku, qty } if ctx.items.len() < ctx.limit do {
                *ctx.items.entry(sku).or_default() += qty;
            }
            on Remove { sku } do { ctx.items.remove(&sku) }
            #[requirement("CART-7")]
            on Checkout if !ctx.items.is_empty() => Paying;
        }
        #[tag("busy")]
        state Paying {
            entry { emit!(Charge { lines: ctx.items.len() }); }
            invoke Pay;
            on Pay(Ok(_)) => Done do { ctx.items.clear(); }
            on Pay(Err(_)) => Shopping do { ctx.declined += 1; }
            after 30s => Shopping;
        }
        final Done;
        on Note(_);                        // on the root: accepted in every state, changes nothing

        always "no empty lines": ctx.items.values().all(|&qty| qty > 0);
        sometimes "a card is declined twice": ctx.declined >= 2;
        reachable Done;
    }
}
