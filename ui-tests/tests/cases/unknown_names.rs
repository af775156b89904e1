use chartcheck::prelude::*;

statechart! {
    Shop {
        context { total: u32 }
        events {
            #[wieght(3)]
            Add { qty: u32 in 1..=5 } cases { many { qyt in 4..=5 } },
            Checkout,
            Pay,
        }
        effects { Charge }

        #[tag("open")]
        state Shopping {
            on Add { quantity } => Shopping;
            on Chekout => Paying;
            on Checkout if is!(Shoping) => Payng;
            on Advance(_) => Paying;
        }
        #[allow(unreachable_states)]
        state Paying {
            invoke Pai;
            entry { emit!(Chrage); raise!(Chekout); }
            on Pay => Paying.Waitng;
            state Waiting;
        }

        reachable Finished;
        reachable "opn";
    }
}

// The types are there in spite of the errors.
fn uses(shop: &mut Shop) -> bool {
    shop.send(ShopEvent::Add { qty: shop.ctx.total }).effects.contains(&ShopEffect::Charge) && shop.is(ShopState::Paying)
}

fn main() {}
