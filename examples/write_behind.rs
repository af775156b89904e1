//! A counter that writes to its store in the background, and can answer a read with a stale value.
//! The run's scheduler decides when each write lands.
//!
//! `cargo run --example write_behind`

use std::cell::Cell;
use std::rc::Rc;

use chartcheck::Scheduler;
use chartcheck::prelude::*;

statechart! {
    Counter {
        context { count: u32 }
        events { Increment, Read -> u32 }

        on Increment do { ctx.count += 1; }
        on Read do { ctx.count }
    }
}

struct WriteBehind {
    background: Scheduler,
    stored: Rc<Cell<u32>>,
    /// The latest count, until it has been stored.
    unwritten: Rc<Cell<Option<u32>>>,
    /// Whether a write that lands forgets `unwritten` even if a later count has replaced it.
    buggy: bool,
}

impl WriteBehind {
    fn new(background: Scheduler, buggy: bool) -> Self {
        Self { background, stored: Rc::default(), unwritten: Rc::default(), buggy }
    }

    fn read(&self) -> u32 {
        self.unwritten.get().unwrap_or(self.stored.get())
    }

    fn increment(&self) {
        let count = self.read() + 1;
        self.unwritten.set(Some(count));
        let (stored, unwritten, buggy) = (self.stored.clone(), self.unwritten.clone(), self.buggy);
        self.background.job(format!("write {count}"), move || {
            stored.set(stored.get().max(count));
            if buggy || unwritten.get() == Some(count) {
                unwritten.set(None);
            }
        });
    }
}

fn play(run: &mut Run<Counter>, buggy: bool) {
    let counter = WriteBehind::new(run.scheduler(), buggy);
    while let Some(event) = run.next() {
        match event {
            CounterEvent::Increment => counter.increment(),
            CounterEvent::Read => assert_eq!(&CounterReply::Read(counter.read()), run.reply()),
        }
    }
}

fn main() {
    let campaign = Campaign::<Counter>::new().name("write_behind").save_failures(false);
    println!("{}", campaign.check(|run| play(run, false)).expect("the mended counter passes"));

    let failure = campaign.check(|run| play(run, true)).expect_err("a read is stale");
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
        let failure = campaign.check(|run| play(run, true)).unwrap_err();
        assert!(failure.events().len() <= 3, "{failure}");
    }
}
