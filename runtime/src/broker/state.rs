//! The broker's queues and logs, behind its one lock.

use std::collections::{BTreeMap, VecDeque};
use std::io;
use std::sync::Arc;
use std::task::Waker;

use super::handlers::Handler;
use super::mishap::{Armed, Mishap};

type MakeError = Arc<dyn Fn() -> io::Error + Send + Sync>;

#[derive(Clone)]
pub(super) struct Queued<M> {
    pub topic: String,
    pub message: M,
    /// Its place among all that have been queued.
    order: u64,
    /// How many times it has been received.
    pub attempts: u32,
}

pub(super) struct State<M> {
    pub queues: BTreeMap<String, VecDeque<Queued<M>>>,
    /// By tag. Each delivery has a new one, so a stale one settles nothing.
    pub in_flight: BTreeMap<u64, Queued<M>>,
    /// Gives both the orders and the tags.
    counter: u64,
    pub published: Vec<(String, M)>,
    pub acked: Vec<(String, M)>,
    pub nacked: Vec<(String, M)>,
    pub handlers: BTreeMap<String, Handler<M>>,
    pub wakers: Vec<Waker>,
    /// How many more publishes fail, and how.
    pub failing: (usize, MakeError),
    pub armed: Armed,
}

pub(super) fn refusal() -> io::Error {
    io::Error::new(io::ErrorKind::ConnectionRefused, "the fake broker refused the publish")
}

impl<M: Clone> State<M> {
    pub fn new() -> Self {
        Self {
            queues: BTreeMap::new(),
            in_flight: BTreeMap::new(),
            counter: 0,
            published: Vec::new(),
            acked: Vec::new(),
            nacked: Vec::new(),
            handlers: BTreeMap::new(),
            wakers: Vec::new(),
            failing: (0, Arc::new(refusal)),
            armed: Armed::CALM,
        }
    }

    pub fn next_failure(&mut self) -> Option<MakeError> {
        self.failing.0 = self.failing.0.checked_sub(1)?;
        Some(Arc::clone(&self.failing.1))
    }

    pub fn publish(&mut self, topic: &str, message: M) -> io::Result<()> {
        if self.armed.strikes(Mishap::FailedPublish) {
            return Err(refusal());
        }
        self.published.push((topic.to_owned(), message.clone()));
        if self.armed.strikes(Mishap::Duplicate) {
            self.enqueue(topic, message.clone());
        }
        self.enqueue(topic, message);
        if self.armed.strikes(Mishap::LostConfirmation) {
            let why = "the fake broker did not confirm the publish";
            return Err(io::Error::new(io::ErrorKind::TimedOut, why));
        }
        Ok(())
    }

    pub fn enqueue(&mut self, topic: &str, message: M) {
        self.counter += 1;
        let queued = Queued { topic: topic.to_owned(), message, order: self.counter, attempts: 0 };
        self.queues.entry(topic.to_owned()).or_default().push_back(queued);
    }

    fn requeue(&mut self, queued: Queued<M>) {
        self.queues.entry(queued.topic.clone()).or_default().push_front(queued);
    }

    pub fn has_pending(&self, topic: &str) -> bool {
        self.queues.get(topic).is_some_and(|queue| !queue.is_empty())
    }

    pub fn take(&mut self, topic: &str) -> Option<(u64, Queued<M>)> {
        let mut queued = self.queues.get_mut(topic)?.pop_front()?;
        queued.attempts += 1;
        self.counter += 1;
        self.in_flight.insert(self.counter, queued.clone());
        Some((self.counter, queued))
    }

    pub fn ack(&mut self, tag: u64) {
        let Some(queued) = self.in_flight.remove(&tag) else { return };
        if self.armed.strikes(Mishap::Redelivery) {
            self.requeue(queued);
        } else {
            self.acked.push((queued.topic, queued.message));
        }
    }

    pub fn nack(&mut self, tag: u64, requeue: bool) {
        let Some(queued) = self.in_flight.remove(&tag) else { return };
        self.nacked.push((queued.topic.clone(), queued.message.clone()));
        if requeue {
            self.requeue(queued);
        }
    }

    pub fn recover(&mut self) -> usize {
        let mut flying: Vec<_> = std::mem::take(&mut self.in_flight).into_values().collect();
        flying.sort_by_key(|queued| std::cmp::Reverse(queued.order));
        let count = flying.len();
        flying.into_iter().for_each(|queued| self.requeue(queued));
        count
    }
}
