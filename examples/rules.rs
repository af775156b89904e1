//! An arena that hands out keys, tested with rules and no chart. With the bug, a key that has been removed
//! finds whichever value took its slot.
//!
//! `cargo run --example rules`

use chartcheck::prelude::*;

#[derive(Clone, Copy)]
struct Key {
    slot: usize,
    generation: u32,
}

#[derive(Default)]
struct Arena {
    /// Each with its generation.
    slots: Vec<(u32, Option<u8>)>,
    free: Vec<usize>,
    /// Whether a slot keeps its generation when it is freed.
    buggy: bool,
}

impl Arena {
    fn insert(&mut self, value: u8) -> Key {
        let slot = self.free.pop().unwrap_or_else(|| {
            self.slots.push((0, None));
            self.slots.len() - 1
        });
        self.slots[slot].1 = Some(value);
        Key { slot, generation: self.slots[slot].0 }
    }

    fn get(&self, key: Key) -> Option<u8> {
        let (generation, value) = self.slots[key.slot];
        value.filter(|_| generation == key.generation)
    }

    fn remove(&mut self, key: Key) -> Option<u8> {
        let value = self.get(key)?;
        self.slots[key.slot] = (key.generation + u32::from(!self.buggy), None);
        self.free.push(key.slot);
        Some(value)
    }

    fn len(&self) -> usize {
        self.slots.len() - self.free.len()
    }
}

thread_local! {
    static BUGGY: std::cell::Cell<bool> = const { std::cell::Cell::new(false) };
}

chartcheck::model_test! {
    fn arena {
        let mut arena = Arena { buggy: BUGGY.get(), ..Arena::default() };
        let (mut live, mut stale) = (Pool::new(), Pool::new());

        #[weight(2)]
        rule insert(value: u8) when arena.len() < 20 {
            live.put(run, (arena.insert(value), value));
        }
        rule get(entry in reuse(live)) {
            assert_eq!(arena.get(entry.0), Some(entry.1));
        }
        rule remove(entry in consume(live)) {
            assert_eq!(arena.remove(entry.0), Some(entry.1));
            stale.put(run, entry.0);
        }
        rule get_stale(key in reuse(stale)) {
            assert_eq!(arena.get(*key), None);
        }

        compare arena.len() == live.len();
        #[sampled]
        always "free slots are empty": arena.free.iter().all(|&slot| arena.slots[slot].1.is_none());
    }
}

fn main() {
    let campaign = Campaign::new().name("arena").save_failures(false);
    println!("{}", campaign.check(arena_body).expect("the mended arena passes"));

    BUGGY.set(true);
    let failure = campaign.check(arena_body).expect_err("a stale key finds a value");
    println!("{failure}");
    assert_eq!(failure.events().len(), 4);
}

#[test]
fn the_example_runs() {
    main();
}
