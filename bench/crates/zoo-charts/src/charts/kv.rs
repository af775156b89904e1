use std::collections::BTreeMap;

use chartcheck::prelude::*;
use zoo::kv::{Kv, Obs, Op};

use super::Charted;

const MAX_DEPTH: usize = 3;

type Table = BTreeMap<usize, u8>;

statechart! {
    /// A key-value store with nested transactions and one snapshot.
    pub Store {
        context {
            table: Table,
            saved: Vec<Table>, // the table as each open transaction found it
            snapshot: Option<Table>,
        }
        events {
            Set { key: usize in 0..=3, value: u8 in 0..=99 },
            Delete { key: usize in 0..=3 },
            Get { key: usize in 0..=3 } -> Option<u8>,
            Begin,
            Commit,
            Rollback,
            Snapshot,
            ReadSnapshot { key: usize in 0..=3 } -> Option<u8>,
        }

        on Set { key, value } do { ctx.table.insert(key, value); }
        on Delete { key } do { ctx.table.remove(&key); }
        on Get { key } do { ctx.table.get(&key).copied() }
        on Begin if ctx.saved.len() < MAX_DEPTH do { ctx.saved.push(ctx.table.clone()); }
        on Commit if !ctx.saved.is_empty() do { ctx.saved.pop(); }
        on Rollback if !ctx.saved.is_empty() do { ctx.table = ctx.saved.pop().unwrap(); }
        on Snapshot if ctx.saved.is_empty() do { ctx.snapshot = Some(ctx.table.clone()); }
        on ReadSnapshot { key } if ctx.snapshot.is_some() do {
            ctx.snapshot.as_ref().unwrap().get(&key).copied()
        }
    }
}

impl Charted for Kv {
    type Chart = Store;

    fn op(event: StoreEvent) -> Op {
        match event {
            StoreEvent::Set { key, value } => Op::Set(key, value),
            StoreEvent::Delete { key } => Op::Delete(key),
            StoreEvent::Get { key } => Op::Get(key),
            StoreEvent::Begin => Op::Begin,
            StoreEvent::Commit => Op::Commit,
            StoreEvent::Rollback => Op::Rollback,
            StoreEvent::Snapshot => Op::Snapshot,
            StoreEvent::ReadSnapshot { key } => Op::ReadSnapshot(key),
        }
    }

    fn agrees(run: &Run<Store>, actual: &Obs) -> bool {
        match run.reply() {
            StoreReply::Get(value) | StoreReply::ReadSnapshot(value) => actual == value,
            StoreReply::None => actual.is_none(),
        }
    }
}
