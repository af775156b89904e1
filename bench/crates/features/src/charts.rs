//! The subjects. No other benchmark or test uses them.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};

use chartcheck::prelude::*;

statechart! {
    pub Depot {
        context { stock: BTreeMap<u8, u32> }
        events {
            Deliver { item: u8 in 0..12, count: u32 in 1..=20 },
            Take { item: u8 in 0..12 } -> Option<u32> else None,
            Audit,
            Sign,
        }
        state Open {
            on Deliver { item, count } do { *ctx.stock.entry(item).or_default() += count; }
            on Take { item } do { ctx.stock.remove(&item) }
            on Audit => Counting;
        }
        state Counting { on Sign => Open; after 2h => Open; }
    }
}

#[model_test]
pub fn function(run: &mut Run<Depot>) {
    let mut shelves = [0; 12];
    while let Some(event) = run.next() {
        match event {
            DepotEvent::Deliver { item, count } if run.accepted() => {
                shelves[usize::from(item)] += count
            }
            DepotEvent::Take { item } if run.accepted() => shelves[usize::from(item)] = 0,
            _ => {}
        }
        assert_eq!(shelves.iter().sum::<u32>(), run.model().ctx.stock.values().sum::<u32>());
    }
}

chartcheck::model_test! {
    pub fn block for Depot {
        let mut stock = BTreeMap::new();

        on Deliver { item, count } => if run.accepted() { *stock.entry(item).or_default() += count },
        on Take { item } => if run.accepted() { stock.remove(&item) } else { None },
        on _ => {},

        compare &stock == &ctx.stock;
    }

    pub fn monitored for Depot {
        on _ => {},

        never "an empty line": ctx.stock.values().any(|&count| count == 0);
        eventually "stocked": !ctx.stock.is_empty();
        until "counted last": is!(Open) => is!(Counting);
        respond "an audit ends" within 2h: is!(Counting) => is!(Open);
    }

    pub fn rules {
        let (mut stock, mut total) = (BTreeMap::<u8, u32>::new(), 0);

        rule deliver(item: u8 in 0..12, count: u32 in 1..=20) {
            *stock.entry(item).or_default() += count;
            total += count;
        }
        rule take(item: u8 in pick(stock.keys().copied())) { total -= stock.remove(&item).unwrap(); }

        compare total == stock.values().sum::<u32>();
    }

    #[options(concurrent)]
    pub fn till {
        let takings = AtomicU32::new(0);

        rule pay(sum: u32 in 1..=9) { takings.fetch_add(sum, SeqCst); }
        rule count -> u32 { takings.load(SeqCst) }
    }
}

statechart! {
    /// A grid of `rows` by 100 models.
    pub Crane {
        context { rows: u16 in 1..=1_000, x: u16, y: u16 }
        events { North, East, Home }
        on North if ctx.y + 1 < ctx.rows do { ctx.y += 1; }
        on East if ctx.x < 99 do { ctx.x += 1; }
        on Home do { (ctx.x, ctx.y) = (0, 0); }
    }
}

statechart! {
    pub Gauge {
        context { level: u32 }
        events { Raise(u32 in 1..=9), Read -> u32 }
        on Raise(by) do { ctx.level += by; }
        on Read do { ctx.level }
    }
}

macro_rules! docks {
    ($name:ident, $docks:literal) => {
        statechart! {
            pub $name {
                events { Dock(usize in 0..$docks), Load(usize in 0..$docks), Leave(usize in 0..$docks) }
                parallel Yard {
                    state Bay[b in 0..$docks] {
                        state Free { on Dock(at) if at == b => Taken; }
                        state Taken { on Load(at) if at == b => Loaded; on Leave(at) if at == b => Free; }
                        state Loaded { on Leave(at) if at == b => Free; }
                    }
                }
            }
        }
    };
}

docks!(Yard, 3);
docks!(Port, 30);
