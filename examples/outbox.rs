//! An outbox relay on the fake broker, whose mishaps the run draws. A relay that marks a row as sent
//! before it publishes loses a message. One that marks it afterwards delivers at least once.
//!
//! `cargo run --example outbox`

use std::collections::VecDeque;

use chartcheck::broker::{Broker, Mishap};
use chartcheck::prelude::*;

const TOPIC: &str = "orders";

statechart! {
    Orders {
        context { placed: u32 }
        events { Place -> u32, Relay, Consume }

        on Place do { ctx.placed += 1; ctx.placed }
        on Relay | Consume;
    }
}

/// The rows that have yet to be marked as sent.
type Outbox = VecDeque<u32>;
type Relay = fn(&mut Outbox, &Broker<u32>);

fn mark_then_publish(outbox: &mut Outbox, broker: &Broker<u32>) {
    while let Some(order) = outbox.pop_front() {
        if broker.publish(TOPIC, order).is_err() {
            return;
        }
    }
}

fn publish_then_mark(outbox: &mut Outbox, broker: &Broker<u32>) {
    while outbox.front().is_some_and(|&order| broker.publish(TOPIC, order).is_ok()) {
        outbox.pop_front();
    }
}

/// It ships an order once, however often it hears of it.
fn consume(shipped: &mut Vec<u32>, broker: &Broker<u32>) {
    while let Some(delivery) = broker.try_receive(TOPIC) {
        if !shipped.contains(delivery.message()) {
            shipped.push(*delivery.message());
        }
        delivery.ack();
    }
}

fn play(run: &mut Run<Orders>, relay: Relay) {
    let (broker, mut outbox, mut shipped) = (Broker::new(), Outbox::new(), Vec::new());
    while let Some(event) = run.next() {
        match event {
            OrdersEvent::Place => outbox.push_back(run.model().ctx.placed),
            OrdersEvent::Relay => {
                broker.draw_mishap(run, Mishap::ALL);
                relay(&mut outbox, &broker);
            }
            OrdersEvent::Consume => consume(&mut shipped, &broker),
        }
    }
    broker.calm();
    relay(&mut outbox, &broker);
    consume(&mut shipped, &broker);
    assert_eq!(shipped, Vec::from_iter(1..=run.model().ctx.placed), "each order ships, in order");
}

fn main() {
    let campaign = Campaign::<Orders>::new().name("outbox").steps(60).save_failures(false);
    let report = campaign.check(|run| play(run, publish_then_mark));
    println!("{}", report.expect("it delivers at least once"));

    let failure = campaign.check(|run| play(run, mark_then_publish)).expect_err("an order is lost");
    println!("{failure}");
    assert!(matches!(failure.events(), [OrdersEvent::Place, OrdersEvent::Relay]));
}

#[test]
fn the_example_runs() {
    main();
}
