use std::collections::VecDeque;

use chartcheck::prelude::*;
use zoo::ring::{Obs, Op, Ring};

use super::Charted;

const CAPACITY: usize = 16;

statechart! {
    /// A bounded double-ended queue. A push replies whether there was room.
    pub Deque {
        context { items: VecDeque<u8> }
        events {
            PushBack(u8) -> bool,
            PushFront(u8) -> bool,
            PopBack -> Option<u8>,
            PopFront -> Option<u8>,
            Get(usize in 0..=CAPACITY) -> Option<u8>,
        }

        on PushBack(value) if ctx.items.len() < CAPACITY do { ctx.items.push_back(value); true }
        on PushBack(_) do { false }
        on PushFront(value) if ctx.items.len() < CAPACITY do { ctx.items.push_front(value); true }
        on PushFront(_) do { false }
        on PopBack do { ctx.items.pop_back() }
        on PopFront do { ctx.items.pop_front() }
        on Get(index) do { ctx.items.get(index).copied() }
    }
}

impl Charted for Ring {
    type Chart = Deque;

    fn op(event: DequeEvent) -> Op {
        match event {
            DequeEvent::PushBack(value) => Op::PushBack(value),
            DequeEvent::PushFront(value) => Op::PushFront(value),
            DequeEvent::PopBack => Op::PopBack,
            DequeEvent::PopFront => Op::PopFront,
            DequeEvent::Get(index) => Op::Get(index),
        }
    }

    fn agrees(run: &Run<Deque>, actual: &Obs) -> bool {
        use DequeReply::{Get, PopBack, PopFront, PushBack, PushFront};
        match *run.reply() {
            PushBack(pushed) | PushFront(pushed) => *actual == Obs::Pushed(pushed),
            PopBack(value) | PopFront(value) | Get(value) => *actual == Obs::Value(value),
            DequeReply::None => false,
        }
    }
}
