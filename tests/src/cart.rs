//! The cart example's chart and store.

#[path = "../../examples/cart/chart.rs"]
mod chart;
#[path = "../../examples/cart/store.rs"]
mod store;

pub use chart::*;
use chartcheck::Run;
pub use store::*;

/// Plays one run against the store that `make` gives for the run's limit.
pub fn play(run: &mut Run<Cart>, make: fn(usize) -> Store) {
    let mut store = make(run.model().ctx.limit);
    while let Some(event) = run.next() {
        match event {
            CartEvent::Add { sku, qty } => store.add(sku, qty),
            CartEvent::Remove { sku } => {
                assert_eq!(run.reply(), &CartReply::Remove(store.remove(sku)));
            }
            CartEvent::Note(text) => store.note(&text),
            CartEvent::Checkout => assert_eq!(store.checkout().is_ok(), run.accepted()),
            CartEvent::Pay(outcome) => store.settle(run.invocation(), outcome),
            CartEvent::Advance(by) => store.tick(by),
        }
        assert_eq!(store.items(), &run.model().ctx.items);
    }
}

/// A body that fails, since its store takes a late answer.
pub fn careless(run: &mut Run<Cart>) {
    play(run, Store::careless);
}
