use chartcheck::prelude::*;

statechart! { Absent from "absent.json" { reachable Paid; } }

statechart! { Broken from "broken.json" }

statechart! { Shop from "mistakes.json" }

statechart! { Unquoted from shop.json }

// The types are there in spite of the errors.
fn uses(shop: &mut Shop, _: Absent, _: Broken, _: Unquoted) -> bool {
    shop.send(ShopEvent::Pay).accepted && shop.is(ShopState::Paid)
}

fn main() {}
