use chartcheck::prelude::*;
use zoo::lru::{Lru, Obs, Op};

use super::Charted;

statechart! {
    /// A least-recently-used cache. A reply is the value that the key had.
    pub Cache {
        context {
            entries: Vec<(u8, u16)>, // oldest first
            capacity: usize = 4,
        }
        events {
            Put { key: u8 in 0..=7, value: u16 in 0..=999 } -> Option<u16>,
            Get { key: u8 in 0..=7 } -> Option<u16>,
            Remove { key: u8 in 0..=7 } -> Option<u16>,
            Resize { capacity: usize in 1..=6 },
        }
        effects { Evict { key: u8 } }

        on Put { key, value } do {
            let old = ctx.take(key);
            ctx.entries.push((key, value));
            while let Some(key) = ctx.evict() {
                emit!(Evict { key });
            }
            old
        }
        on Get { key } do {
            let value = ctx.take(key);
            if let Some(value) = value {
                ctx.entries.push((key, value));
            }
            value
        }
        on Remove { key } do { ctx.take(key) }
        on Resize { capacity } do {
            ctx.capacity = capacity;
            while let Some(key) = ctx.evict() {
                emit!(Evict { key });
            }
        }
    }
}

impl CacheContext {
    fn take(&mut self, key: u8) -> Option<u16> {
        let at = self.entries.iter().position(|entry| entry.0 == key)?;
        Some(self.entries.remove(at).1)
    }

    fn evict(&mut self) -> Option<u8> {
        (self.entries.len() > self.capacity).then(|| self.entries.remove(0).0)
    }
}

impl Charted for Lru {
    type Chart = Cache;

    fn op(event: CacheEvent) -> Op {
        match event {
            CacheEvent::Put { key, value } => Op::Put(key, value),
            CacheEvent::Get { key } => Op::Get(key),
            CacheEvent::Remove { key } => Op::Remove(key),
            CacheEvent::Resize { capacity } => Op::Resize(capacity),
        }
    }

    fn agrees(run: &Run<Cache>, actual: &Obs) -> bool {
        let value = match *run.reply() {
            CacheReply::Put(value) | CacheReply::Get(value) | CacheReply::Remove(value) => value,
            CacheReply::None => None,
        };
        let evicted = run.effects().iter().map(|CacheEffect::Evict { key }| *key).collect();
        *actual == Obs { value, evicted, len: run.model().ctx.entries.len() }
    }
}
