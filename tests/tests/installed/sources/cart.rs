mod chart;
mod store;

use chart::*;
use chartcheck::prelude::*;
use store::*;

#[model_test]                                      // options: #[model_test(runs = 1000, steps = 40)]
fn store_follows_the_chart(run: &mut Run<Cart>) {
    let mut store = Store::new(run.model().ctx.limit);
    while let Some(event) = run.next() {           // the model has already taken the event
        match event {
            CartEvent::Add { sku, qty } => store.add(sku, qty),
            CartEvent::Remove { sku } => assert_eq!(run.reply(), &CartReply::Remove(store.remove(sku))),
            CartEvent::Note(text) => store.note(&text),
            CartEvent::Checkout => assert_eq!(store.checkout().is_ok(), run.accepted()),
            CartEvent::Pay(outcome) => store.settle(run.invocation(), outcome),
            CartEvent::Advance(by) => store.tick(by),
        }
        assert_eq!(store.items(), &run.model().ctx.items);
    }
}

chartcheck::model_test! {
    fn store_matches_cart for Cart {
        let mut store = Store::new(ctx.limit);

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
