use std::time::Duration;

use chartcheck::prelude::*;

statechart! {
    Shop {
        context {
            total: u32 = "none",
            name: String,
            limit: u8 in 1..="9",
        }
        events {
            Add { qty: u32 in pick(["one"]) } when ctx.total,
            Name(String in 1..5),
            #[weight(ctx.name)]
            Tag(u8 in any::<bool>()),
            Pay,
        }
        effects { Charge { cents: u64 } }

        state Open {
            entry { ctx.totl = 0; }
            on Add { qty } if qty do { ctx.total += ctx.name; }
            on Name(name) if ctx.name == 3 do { ctx.total = name; }
            on Tag("a");
            on Pay if { ctx.total = 1; true } do { emit!(Charge { cents: ctx.total }); }
            on Pay do { raise!(Add { count: 1 }); }
            after (ctx.total) => Open;
            at (ctx.total) => Open;
            after (Duration::from_secs(qty)) => Open;
        }

        always "has a total": ctx.total;
    }
}

fn main() {}
