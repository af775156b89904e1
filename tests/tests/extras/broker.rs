//! The fake broker.

use std::collections::VecDeque;
use std::io::ErrorKind;
use std::pin::pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Waker};
use std::time::Duration;

use chartcheck::Saved;
use chartcheck::broker::{Broker, Mishap};
use chartcheck::prelude::*;
use chartcheck_tests::assert_says;

use crate::campaign;

statechart! {
    Topic {
        context {
            next: u32,
            pending: VecDeque<u32>,
            /// By delivery: its message, until it is settled.
            held: Vec<Option<u32>>,
            failing: usize,
            published: Vec<u32>,
            acked: Vec<u32>,
            nacked: Vec<u32>,
        }
        events {
            Publish -> bool,
            Deliver,
            #[weight(2)] Receive -> Option<u32>,
            Ack(usize in 0..ctx.held.len()),
            Nack(usize in 0..ctx.held.len(), bool),
            Fail(usize in 0..3),
            Recover -> usize,
        }
        on Publish if ctx.failing > 0 do { ctx.failing -= 1; false }
        on Publish do { ctx.next += 1; ctx.pending.push_back(ctx.next); ctx.published.push(ctx.next); true }
        on Deliver do { ctx.next += 1; ctx.pending.push_back(ctx.next); }
        on Receive do { let head = ctx.pending.pop_front(); ctx.held.extend(head.map(Some)); head }
        on Ack(nth) do { ctx.acked.extend(ctx.held[nth].take()); }
        on Nack(nth, requeue) do {
            if let Some(message) = ctx.held[nth].take() {
                ctx.nacked.push(message);
                if requeue { ctx.pending.push_front(message); }
            }
        }
        on Fail(count) do { ctx.failing = count; }
        on Recover do {
            let mut flying: Vec<_> = ctx.held.iter_mut().filter_map(Option::take).collect();
            flying.sort();
            flying.iter().rev().for_each(|&message| ctx.pending.push_front(message));
            flying.len()
        }
    }
}

chartcheck::model_test! {
    #[options(seed = 1, steps = 60, step_budget = 8000, save_failures = false)]
    fn a_topic_follows_its_chart for Topic {
        let (broker, mut held) = (Broker::new(), Vec::new());
        broker.deliver("other", 0);

        on Publish => broker.publish("topic", ctx.next).is_ok(),
        on Deliver => broker.deliver("topic", ctx.next),
        on Receive => broker.try_receive("topic").map(|delivery| {
            held.push(delivery);
            *held[held.len() - 1].message()
        }),
        on Ack(nth) => held[nth].ack(),
        on Nack(nth, requeue) => held[nth].nack(requeue),
        on Fail(count) => broker.fail_publishes(count),
        on Recover => broker.recover(),

        compare broker.pending("topic") == Vec::from(ctx.pending.clone());
        compare broker.in_flight("topic") == Vec::from_iter(ctx.held.iter().flatten().copied());
        compare broker.published("topic") == ctx.published.clone();
        compare broker.acked("topic") == ctx.acked.clone();
        compare broker.nacked("topic") == ctx.nacked.clone();
        compare broker.pending("other") == vec![0];
    }
}

#[test]
fn a_failing_publish_gives_the_chosen_error() {
    let broker = Broker::new();
    broker.fail_publishes(1);
    assert_eq!(broker.publish("b", 1).unwrap_err().kind(), ErrorKind::ConnectionRefused);
    broker.fail_publishes_with(5, || std::io::Error::other("quota"));
    assert_eq!(broker.publish("b", 2).unwrap_err().to_string(), "quota");
    assert!(broker.topics().is_empty());
    broker.calm();
    broker.publish("b", 3).and(broker.publish("a", 4)).unwrap();
    assert_eq!(broker.all_published(), [("b".to_owned(), 3), ("a".to_owned(), 4)]);
    assert_eq!(broker.topics(), ["a", "b"]);
}

#[test]
fn consumers_on_other_threads_get_each_message_once() {
    let broker = Broker::new();
    assert!(broker.receive("t", Some(Duration::from_millis(5))).is_none());
    let mut all: Vec<u32> = std::thread::scope(|scope| {
        let consume =
            || Vec::from_iter(broker.subscribe("t", None).take(200).map(|it| *it.message()));
        let consumers = [scope.spawn(consume), scope.spawn(consume)];
        (0..400).for_each(|message| broker.publish("t", message).unwrap());
        let lists = consumers.map(|consumer| consumer.join().unwrap());
        assert!(lists.iter().all(|list| list.is_sorted()));
        lists.concat()
    });
    all.sort();
    assert_eq!(all, Vec::from_iter(0..400));
    assert_eq!(broker.subscribe("t", Some(Duration::ZERO)).count(), 0);
}

statechart! {
    Sender {
        context { sent: u32 }
        events { Send }
        on Send do { ctx.sent += 1; }
    }
}

#[test]
fn an_awaiting_consumer_is_woken() {
    let report = campaign::<Sender>(1).runs(5).steps(20).check_async(async |run| {
        let (broker, heard) = (Broker::new(), Arc::new(Mutex::new(Vec::new())));
        let (source, log) = (broker.clone(), Arc::clone(&heard));
        run.scheduler().spawn("consumer", async move {
            loop {
                let delivery = source.receive_async("t").await;
                log.lock().unwrap().push(*delivery.message());
            }
        });
        while run.next().is_some() {
            broker.publish("t", run.model().ctx.sent).unwrap();
        }
        run.settle();
        assert_eq!(*heard.lock().unwrap(), broker.published("t"));
    });
    report.unwrap();
}

#[test]
fn drain_takes_topics_in_turn_with_what_handlers_publish() {
    let (broker, log) = (Broker::new(), Arc::new(Mutex::new(Vec::new())));
    broker.on("a", |_| Err("it has been replaced".into()));
    for topic in ["b", "a"] {
        let (inner, log) = (broker.clone(), Arc::clone(&log));
        broker.on(topic, move |message| {
            log.lock().unwrap().push(message);
            if message == 20 {
                inner.publish("a", 4)?;
            }
            Ok(())
        });
    }
    for (topic, message) in [("a", 1), ("a", 2), ("a", 3), ("b", 10), ("b", 20), ("c", 0)] {
        broker.deliver(topic, message);
    }
    assert_eq!(broker.drain().unwrap(), 6);
    assert_eq!(*log.lock().unwrap(), [1, 10, 2, 20, 3, 4]);
    assert_eq!((broker.acked("b"), broker.pending("c")), (vec![10, 20], vec![0]));
    broker.off("a");
    broker.deliver("a", 5);
    assert_eq!(broker.drain().unwrap(), 0);
}

#[test]
fn a_handler_that_fails_nacks_and_one_that_is_cancelled_requeues() {
    let broker = Broker::new();
    broker.on_async("t", |message| async move {
        match message {
            1 => Err("poison".into()),
            2 => panic!("worse"),
            _ => std::future::pending().await,
        }
    });
    (1..=3).for_each(|message| broker.deliver("t", message));
    assert_eq!(broker.drain().unwrap_err().to_string(), "poison");
    assert!(std::panic::catch_unwind(|| broker.drain().is_ok()).is_err());
    assert_eq!((broker.nacked("t"), broker.pending("t")), (vec![1, 2], vec![3]));

    fn sendable<F: Send>(future: F) -> F {
        future
    }
    {
        let draining = pin!(sendable(broker.drain_async()));
        assert!(draining.poll(&mut Context::from_waker(Waker::noop())).is_pending());
        assert_eq!(broker.in_flight("t"), [3]);
    }
    assert_eq!(broker.try_receive("t").map(|it| (*it.message(), it.attempt())), Some((3, 2)));
}

#[test]
fn each_mishap_strikes_once_where_it_was_armed() {
    let outcomes = [
        (Mishap::FailedPublish, Some(ErrorKind::ConnectionRefused), vec![1, 3]),
        (Mishap::LostConfirmation, Some(ErrorKind::TimedOut), vec![1, 2, 3]),
        (Mishap::Duplicate, None, vec![1, 2, 2, 3]),
        (Mishap::Redelivery, None, vec![1, 2, 2, 3]),
    ];
    for (mishap, error, expected) in outcomes {
        let broker = Broker::new();
        broker.arm(mishap, 1);
        let errors =
            [1, 2, 3].map(|message| broker.publish("t", message).err().map(|it| it.kind()));
        let deliveries = broker.subscribe("t", Some(Duration::ZERO)).inspect(|it| it.ack());
        let heard: Vec<_> = deliveries.map(|it| *it.message()).collect();
        assert_eq!((errors, heard), ([None, error, None], expected), "{mishap:?}");
    }
}

/// Retries a failed publish, and expects to hear of each message once.
fn exactly_once(run: &mut Run<Sender>, kinds: &[Mishap]) {
    let (broker, mut heard) = (Broker::new(), 0);
    while run.next().is_some() {
        broker.draw_mishap(run, kinds);
        while broker.publish("t", ()).is_err() {}
        heard += broker.subscribe("t", Some(Duration::ZERO)).map(|it| it.ack()).count() as u32;
        assert!(run.steps() < 3 || heard == run.model().ctx.sent);
    }
}

#[test]
fn drawn_mishaps_shrink_to_the_one_that_matters_and_are_saved() {
    campaign(1).runs(20).check(|run| exactly_once(run, &[Mishap::FailedPublish])).unwrap();
    for (seed, &kind) in (0..9).zip(Mishap::ALL[1..].iter().cycle()) {
        let (folder, kinds) = (tempfile::tempdir().unwrap(), [Mishap::FailedPublish, kind]);
        let campaign = Campaign::new().seed(seed).failures_dir(folder.path());
        for campaign in [campaign.clone(), campaign.saved(Saved::Only)] {
            let text = campaign.check(|run| exactly_once(run, &kinds)).unwrap_err().to_string();
            assert_says(&text, &["after 3 steps", &format!("drew      {kind:?} at ")]);
            assert_eq!(text.matches("drew      no mishap").count(), 2, "{text}");
        }
    }
}

#[test]
fn drawing_from_no_kinds_is_misuse() {
    let failure = campaign(1).check(|run| exactly_once(run, &[])).unwrap_err();
    assert!(!failure.is_counterexample());
    assert_says(&failure, &["draw_mishap at", "Give it `Mishap::ALL`"]);
}

#[test]
fn a_mishap_moves_to_an_earlier_publish_as_steps_go() {
    for seed in 0..12 {
        let failure = campaign::<Sender>(seed).check(|run| {
            let broker = Broker::new();
            while run.next().is_some() {}
            broker.draw_mishap(run, Mishap::ALL);
            (0..run.model().ctx.sent).for_each(|sent| _ = broker.publish("t", sent));
            assert_eq!(broker.published("t").len(), run.steps());
        });
        assert_says(&failure.unwrap_err(), &["after 1 step", "FailedPublish at publish 1"]);
    }
}
