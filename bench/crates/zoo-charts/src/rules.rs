//! The three systems that have no states, as rules with no chart and no weights. As under the other tools,
//! the zoo's own model is the reference.

use trial::Probe;
use zoo::{Workload, kv, lru, ring};

/// A system and its reference.
struct Pair<W: Workload> {
    model: W::Model,
    probe: Probe<W>,
}

impl<W: Workload> Pair<W> {
    fn start() -> Self {
        Self { model: W::model(), probe: Probe::start() }
    }

    fn allows(&self, op: W::Op) -> bool {
        W::allows(&self.model, &op)
    }

    fn apply(&mut self, op: W::Op) {
        let expected = W::expect(&mut self.model, &op);
        self.probe.check(&op, |actual| *actual == expected);
    }
}

chartcheck::model_test! {
    #[ignore = "it needs a job"]
    fn cache {
        use lru::Op;
        let mut pair = Pair::<lru::Lru>::start();

        rule put(key: u8 in 0..=7, value: u16 in 0..=999) { pair.apply(Op::Put(key, value)); }
        rule get(key: u8 in 0..=7) { pair.apply(Op::Get(key)); }
        rule remove(key: u8 in 0..=7) { pair.apply(Op::Remove(key)); }
        rule resize(capacity: usize in 1..=6) { pair.apply(Op::Resize(capacity)); }
    }

    #[ignore = "it needs a job"]
    fn deque {
        use ring::Op;
        let mut pair = Pair::<ring::Ring>::start();

        rule push_back(value: u8) { pair.apply(Op::PushBack(value)); }
        rule push_front(value: u8) { pair.apply(Op::PushFront(value)); }
        rule pop_back { pair.apply(Op::PopBack); }
        rule pop_front { pair.apply(Op::PopFront); }
        rule get(index: usize in 0..=16) { pair.apply(Op::Get(index)); }
    }

    #[ignore = "it needs a job"]
    fn store {
        use kv::Op;
        let mut pair = Pair::<kv::Kv>::start();

        rule set(key: usize in 0..=3, value: u8 in 0..=99) { pair.apply(Op::Set(key, value)); }
        rule delete(key: usize in 0..=3) { pair.apply(Op::Delete(key)); }
        rule get(key: usize in 0..=3) { pair.apply(Op::Get(key)); }
        rule begin when pair.allows(Op::Begin) { pair.apply(Op::Begin); }
        rule commit when pair.allows(Op::Commit) { pair.apply(Op::Commit); }
        rule rollback when pair.allows(Op::Rollback) { pair.apply(Op::Rollback); }
        rule snapshot when pair.allows(Op::Snapshot) { pair.apply(Op::Snapshot); }
        rule read_snapshot(key: usize in 0..=3) when pair.allows(Op::ReadSnapshot(key)) {
            pair.apply(Op::ReadSnapshot(key));
        }
    }
}

fn cache_op(event: CacheRulesEvent) -> lru::Op {
    match event {
        CacheRulesEvent::Put { key, value } => lru::Op::Put(key, value),
        CacheRulesEvent::Get { key } => lru::Op::Get(key),
        CacheRulesEvent::Remove { key } => lru::Op::Remove(key),
        CacheRulesEvent::Resize { capacity } => lru::Op::Resize(capacity),
    }
}

fn deque_op(event: DequeRulesEvent) -> ring::Op {
    match event {
        DequeRulesEvent::PushBack { value } => ring::Op::PushBack(value),
        DequeRulesEvent::PushFront { value } => ring::Op::PushFront(value),
        DequeRulesEvent::PopBack => ring::Op::PopBack,
        DequeRulesEvent::PopFront => ring::Op::PopFront,
        DequeRulesEvent::Get { index } => ring::Op::Get(index),
    }
}

fn store_op(event: StoreRulesEvent) -> kv::Op {
    match event {
        StoreRulesEvent::Set { key, value } => kv::Op::Set(key, value),
        StoreRulesEvent::Delete { key } => kv::Op::Delete(key),
        StoreRulesEvent::Get { key } => kv::Op::Get(key),
        StoreRulesEvent::Begin => kv::Op::Begin,
        StoreRulesEvent::Commit => kv::Op::Commit,
        StoreRulesEvent::Rollback => kv::Op::Rollback,
        StoreRulesEvent::Snapshot => kv::Op::Snapshot,
        StoreRulesEvent::ReadSnapshot { key } => kv::Op::ReadSnapshot(key),
    }
}

pub fn run() {
    match trial::job().system.as_str() {
        lru::Lru::NAME => crate::check::<lru::Lru, _>(cache_body, cache_op),
        ring::Ring::NAME => crate::check::<ring::Ring, _>(deque_body, deque_op),
        kv::Kv::NAME => crate::check::<kv::Kv, _>(store_body, store_op),
        other => panic!("{other} has not been written as rules"),
    }
}
