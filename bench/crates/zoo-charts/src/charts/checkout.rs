use chartcheck::prelude::*;
use zoo::checkout::{Checkout, Obs, Op, Page, Payment};

use super::{Charted, millis};

const MAX_LINES: usize = 5;
const LOYAL_AFTER: u32 = 2;
const DISCOUNT: u32 = 100;

statechart! {
    /// A shop checkout with a payment timeout and a loyalty discount.
    pub Shop {
        context {
            lines: Vec<u32>,
            delivered: u32,
        }
        events {
            Add { price: u32 in 1..=10_000 },
            RemoveLast, Begin, Back, SetAddress, Pay, Approve, Decline, Confirm, Deliver, Cancel,
        }
        clock 1ms..=40s;

        state Cart {
            on Add { price } if ctx.lines.len() < MAX_LINES do { ctx.lines.push(price); }
            on RemoveLast if !ctx.lines.is_empty() do { ctx.lines.pop(); }
            on Begin if !ctx.lines.is_empty() => CheckingOut;
        }
        parallel CheckingOut {
            on Back => Cart;
            on Confirm if is!(Given) && is!(Authorized) => Placed;

            state Address {
                state Missing { on SetAddress => Given; }
                state Given;
            }
            state Payment {
                state Unpaid { on Pay => Pending; }
                state Pending {
                    on Approve => Authorized;
                    on Decline => Unpaid;
                    after 30s => Unpaid;
                }
                state Authorized;
            }
        }
        state Placed {
            exit { ctx.lines.clear(); }
            on Deliver => Cart do { ctx.delivered += 1; }
            on Cancel => Cart;
        }
    }
}

impl ShopContext {
    fn total(&self) -> u32 {
        let discount = if self.delivered >= LOYAL_AFTER { DISCOUNT } else { 0 };
        self.lines.iter().sum::<u32>().saturating_sub(discount)
    }
}

impl Charted for Checkout {
    type Chart = Shop;

    fn op(event: ShopEvent) -> Op {
        match event {
            ShopEvent::Add { price } => Op::Add(price),
            ShopEvent::RemoveLast => Op::RemoveLast,
            ShopEvent::Begin => Op::Begin,
            ShopEvent::Back => Op::Back,
            ShopEvent::SetAddress => Op::SetAddress,
            ShopEvent::Pay => Op::Pay,
            ShopEvent::Approve => Op::Approve,
            ShopEvent::Decline => Op::Decline,
            ShopEvent::Confirm => Op::Confirm,
            ShopEvent::Deliver => Op::Deliver,
            ShopEvent::Cancel => Op::Cancel,
            ShopEvent::Advance(by) => Op::Advance(millis(by)),
        }
    }

    fn agrees(run: &Run<Shop>, actual: &Obs) -> bool {
        let model = run.model();
        let on_page = match actual.page {
            Page::Cart => model.is(ShopState::Cart),
            Page::Placed => model.is(ShopState::Placed),
            Page::Checkout { address, payment } => {
                let payment = match payment {
                    Payment::Unpaid => ShopState::Unpaid,
                    Payment::Pending => ShopState::Pending,
                    Payment::Authorized => ShopState::Authorized,
                };
                model.is(payment) && model.is(ShopState::Given) == address
            }
        };
        on_page && actual.total == model.ctx.total()
    }
}
