//! Tests the `cached` crate's `SizedCache` against a list. Release 0.40.0 fails, and 0.41 passes.
//!
//! `cargo run --example cached`

use chartcheck::prelude::*;

statechart! {
    /// A cache that drops its least recently used entry is a list, the most recent first.
    Lru {
        context {
            size: usize in 1..=4,
            entries: Vec<(u8, u16)>,
        }
        events {
            Set { key: u8 in 0..6, value: u16 } -> Option<u16>,
            Get { key: u8 in 0..6 } -> Option<u16>,
            GetOrSet { key: u8 in 0..6, value: u16 } -> u16,
            Remove { key: u8 in 0..6 } -> Option<u16>,
            Clear,
            Reset,
        }

        // The crate leaves an entry in its place when its value is replaced.
        on Set { key, value } do {
            match ctx.entries.iter_mut().find(|entry| entry.0 == key) {
                Some(entry) => Some(std::mem::replace(&mut entry.1, value)),
                None => { ctx.put_first(key, value); None }
            }
        }
        on Get { key } do { ctx.take(key).inspect(|&value| ctx.put_first(key, value)) }
        on GetOrSet { key, value } do {
            let value = ctx.take(key).unwrap_or(value);
            ctx.put_first(key, value);
            value
        }
        on Remove { key } do { ctx.take(key) }
        on Clear | Reset do { ctx.entries.clear(); }
    }
}

impl LruContext {
    fn take(&mut self, key: u8) -> Option<u16> {
        let at = self.entries.iter().position(|entry| entry.0 == key)?;
        Some(self.entries.remove(at).1)
    }

    fn put_first(&mut self, key: u8, value: u16) {
        self.entries.insert(0, (key, value));
        self.entries.truncate(self.size);
    }
}

macro_rules! test_release {
    ($(#[$options:meta])* $name:ident, $release:ident) => {
        chartcheck::model_test! {
            $(#[$options])*
            fn $name for Lru {
                use $release::Cached;
                let mut cache = $release::SizedCache::with_size(ctx.size);

                on Set { key, value } => cache.cache_set(key, value),
                on Get { key } => cache.cache_get(&key).copied(),
                on GetOrSet { key, value } => *cache.cache_get_or_set_with(key, || value),
                on Remove { key } => cache.cache_remove(&key),
                on Clear => cache.cache_clear(),
                on Reset => cache.cache_reset(),

                compare cache.cache_size() == ctx.entries.len();
                compare cache.key_order().copied().zip(cache.value_order().copied()).collect::<Vec<_>>() == ctx.entries;
            }
        }
    };
}

test_release!(
    #[options(expect_failure)]
    cached_0_40,
    cached_buggy
);
test_release!(cached_0_41, cached_fixed);

fn main() {
    let campaign = Campaign::<Lru>::new().save_failures(false);
    let fixed = campaign.clone().name("cached_0_41").check(cached_0_41_body);
    println!("{}", fixed.expect("the bug is fixed in 0.41"));

    let failure =
        campaign.name("cached_0_40").check(cached_0_40_body).expect_err("0.40.0 has a bug");
    println!("{failure}");
}

#[test]
fn the_example_runs() {
    main();
}

#[test]
fn the_failure_shrinks_to_three_steps() {
    for seed in 0..40 {
        let campaign = Campaign::new().seed(seed).save_failures(false);
        let failure = campaign.check(cached_0_40_body).unwrap_err();
        assert!(failure.events().len() <= 3, "{failure}");
    }
}
