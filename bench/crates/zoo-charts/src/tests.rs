//! Each chart says what the zoo's own model says, and catches every planted bug.

use std::time::Duration;

use chartcheck::prelude::*;

use crate::charts::Charted;

type Event<W> = <<W as Charted>::Chart as Chart>::Event;

fn campaign<W: Charted>() -> Campaign<W::Chart> {
    Campaign::new().seed(1).refusals(false).save_failures(false)
}

fn play<W: Charted>(run: &mut Run<W::Chart>, bug: Option<W::Bug>) {
    let (mut reference, mut sut) = (W::model(), W::sut(bug));
    while let Some(event) = run.next() {
        let op = W::op(event);
        assert!(W::allows(&reference, &op), "the chart sent {op:?} in {reference:?}");
        W::expect(&mut reference, &op);
        let actual = W::apply(&mut sut, &op);
        assert!(W::agrees(run, &actual), "{op:?} gave {actual:?}");
    }
}

fn passes_without_a_bug<W: Charted>() {
    if let Err(failure) = campaign::<W>().step_budget(20_000).check(|run| play::<W>(run, None)) {
        panic!("{failure}");
    }
}

fn fails_on_each_shortest<W: Charted>(start: W::Chart, event: fn(W::Op) -> Event<W>) {
    for &bug in W::BUGS {
        let events: Vec<_> = W::shortest(bug).into_iter().map(event).collect();
        let replay =
            |bug| campaign::<W>().replay(start.clone(), events.clone(), |run| play::<W>(run, bug));
        if let Err(failure) = replay(None) {
            panic!("{bug:?}: {failure}");
        }
        assert!(replay(Some(bug)).is_err(), "{bug:?} went unnoticed");
    }
}

fn millis(count: u32) -> Duration {
    Duration::from_millis(count.into())
}

/// After the names come the ops that are events as they stand, then how to turn each other one.
macro_rules! tests {
    ($module:ident: $($path:ident)::+, $system:ident, $chart:ident, $event:ident, [$($same:ident),*]
        $(, $op:pat => $turned:expr)* $(,)?) => {
        mod $module {
            use ::zoo::$($path)::+::{Op, $system};

            use crate::charts::$module::{$chart, $event as E};

            #[test]
            fn passes_without_a_bug() {
                super::passes_without_a_bug::<$system>();
            }

            #[test]
            fn fails_on_each_shortest() {
                super::fails_on_each_shortest::<$system>($chart::new(), |op| match op {
                    $(Op::$same => E::$same,)*
                    $($op => $turned,)*
                });
            }
        }
    };
}

tests!(lru: lru, Lru, Cache, CacheEvent, [],
    Op::Put(key, value) => E::Put { key, value },
    Op::Get(key) => E::Get { key },
    Op::Remove(key) => E::Remove { key },
    Op::Resize(capacity) => E::Resize { capacity },
);
tests!(ring: ring, Ring, Deque, DequeEvent, [PopBack, PopFront],
    Op::PushBack(value) => E::PushBack(value),
    Op::PushFront(value) => E::PushFront(value),
    Op::Get(index) => E::Get(index),
);
tests!(kv: kv, Kv, Store, StoreEvent, [Begin, Commit, Rollback, Snapshot],
    Op::Set(key, value) => E::Set { key, value },
    Op::Delete(key) => E::Delete { key },
    Op::Get(key) => E::Get { key },
    Op::ReadSnapshot(key) => E::ReadSnapshot { key },
);
tests!(connection: connection, Connection, Client, ClientEvent, [Connect, Close, Ack, Fin, Reset],
    Op::Send(bytes) => E::Send(bytes),
    Op::Advance(by) => E::Advance(super::millis(by)),
);
tests!(checkout: checkout, Checkout, Shop, ShopEvent,
    [RemoveLast, Begin, Back, SetAddress, Pay, Approve, Decline, Confirm, Deliver, Cancel],
    Op::Add(price) => E::Add { price },
    Op::Advance(by) => E::Advance(super::millis(by)),
);
tests!(player: player, Player, Media, MediaEvent,
    [Power, Play, Pause, Stop, Stall, Refill, CallStart, CallEnd, Mute, Sleep],
    Op::Volume(volume) => E::Volume(volume),
    Op::Advance(by) => E::Advance(super::millis(by)),
);
tests!(notes: unseen::notes, Notes, Notebook, NotebookEvent, [Tags, Reload],
    Op::Put(name, tags) => E::Put { name, tags },
    Op::Remove(names) => E::Remove { names },
    Op::Read(name) => E::Read { name },
);
tests!(files: unseen::files, Files, Disk, DiskEvent, [],
    Op::Open(new, name) => E::Open { new: super::Handle::new(new), name },
    Op::Dup(new, old) => E::Dup { new: super::Handle::new(new), old: super::Handle::new(old) },
    Op::Close(label) => E::Close { handle: super::Handle::new(label) },
    Op::Write(label, bytes) => E::Write { handle: super::Handle::new(label), bytes },
    Op::Read(label, bytes) => E::Read { handle: super::Handle::new(label), bytes },
    Op::Unlink(name) => E::Unlink { name },
);
tests!(journal: unseen::journal, Journal, Queue, QueueEvent, [Take, Stop, Start],
    Op::Append(message) => E::Append(message),
);
tests!(wizard: unseen::wizard, Wizard, Form, FormEvent, [Next, Back, Reset],
    Op::Choose(answer) => E::Choose(answer),
);
