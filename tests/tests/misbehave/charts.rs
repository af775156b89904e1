//! The charts that these tests share.

use chartcheck::prelude::*;

statechart! {
    pub Counter {
        context { count: u32 }
        events { Add(u32 in 1..=9), Get -> u32 }
        on Add(n) do { ctx.count += n; }
        on Get do { ctx.count }
    }
}

statechart! {
    pub Lease {
        events { Take, #[observed] Warned }
        state Free { on Take => Held; }
        state Held { after 30s => Free; on Warned; }
    }
}

/// A short campaign that writes no file.
pub fn campaign<C: Chart>(seed: u64) -> Campaign<C> {
    chartcheck_tests::campaign(seed).step_budget(2_000)
}

statechart! {
    pub Map {
        context { map: std::collections::BTreeMap<u8, u8> }
        events {
            Insert { key: u8 in 0..3, value: u8 } -> Option<u8>,
            InsertNew { key: u8 in 0..3, value: u8 } -> bool,
            Remove { key: u8 in 0..3 } -> Option<u8>,
            Get { key: u8 in 0..3 } -> Option<u8>,
        }
        on Insert { key, value } do { ctx.map.insert(key, value) }
        on InsertNew { key, value } if !ctx.map.contains_key(&key) do { ctx.map.insert(key, value); true }
        on InsertNew { .. } do { false }
        on Remove { key } do { ctx.map.remove(&key) }
        on Get { key } do { ctx.map.get(&key).copied() }
    }
}
