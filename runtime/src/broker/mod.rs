//! A message broker in memory, to stand behind a system's own broker trait in tests.
//!
//! ```
//! use chartcheck::broker::Broker;
//!
//! let broker = Broker::new();
//! broker.publish("orders", 7)?;
//!
//! let delivery = broker.try_receive("orders").unwrap();
//! delivery.nack(true);
//! assert_eq!(broker.try_receive("orders").unwrap().attempt(), 2);
//! # std::io::Result::Ok(())
//! ```

mod delivery;
mod handlers;
mod mishap;
mod state;

use crate::lock::lock;
use std::collections::BTreeSet;
use std::future::poll_fn;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::task::{Poll, Waker};
use std::time::Duration;
use std::{fmt, io};

pub use delivery::Delivery;
pub use handlers::HandlerError;
pub use mishap::Mishap;
use state::State;

/// Topics of messages, each first in, first out, with explicit acknowledgement.
///
/// Clones share one broker, on any thread and any executor. Only receiving ever waits.
pub struct Broker<M>(Arc<Shared<M>>);

struct Shared<M> {
    state: Mutex<State<M>>,
    arrival: Condvar,
}

impl<M> Clone for Broker<M> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl<M: Clone> Default for Broker<M> {
    fn default() -> Self {
        Self::new()
    }
}

impl<M> fmt::Debug for Broker<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Broker").finish_non_exhaustive()
    }
}

fn on_topic<M: Clone>(log: &[(String, M)], topic: &str) -> Vec<M> {
    log.iter().filter(|(name, _)| name == topic).map(|(_, message)| message.clone()).collect()
}

impl<M: Clone> Broker<M> {
    /// A broker with no topics. Each comes to be when it is first given a message.
    pub fn new() -> Self {
        Self(Arc::new(Shared { state: Mutex::new(State::new()), arrival: Condvar::new() }))
    }

    fn state(&self) -> MutexGuard<'_, State<M>> {
        lock(&self.0.state)
    }

    /// Makes a change that may queue messages, and wakes whoever waits for one.
    fn queueing<T>(&self, change: impl FnOnce(&mut State<M>) -> T) -> T {
        let mut state = self.state();
        let (result, wakers) = (change(&mut state), std::mem::take(&mut state.wakers));
        drop(state);
        self.0.arrival.notify_all();
        wakers.into_iter().for_each(Waker::wake);
        result
    }

    /// Records the message as published, and queues it.
    ///
    /// # Errors
    ///
    /// Only as [`fail_publishes`](Self::fail_publishes) or a [`Mishap`] has arranged.
    pub fn publish(&self, topic: &str, message: M) -> io::Result<()> {
        let failure = self.state().next_failure();
        match failure {
            Some(error) => Err(error()),
            None => self.queueing(|state| state.publish(topic, message)),
        }
    }

    /// Queues a message from elsewhere. It cannot fail, and is not recorded as published.
    pub fn deliver(&self, topic: &str, message: M) {
        self.queueing(|state| state.enqueue(topic, message));
    }

    /// Makes the next `count` publishes fail with `ConnectionRefused`, recording and queueing nothing.
    pub fn fail_publishes(&self, count: usize) {
        self.fail_publishes_with(count, state::refusal);
    }

    /// The same, with an error of your choice. Each call replaces the last.
    pub fn fail_publishes_with(
        &self,
        count: usize,
        error: impl Fn() -> io::Error + Send + Sync + 'static,
    ) {
        self.state().failing = (count, Arc::new(error));
    }

    /// The oldest message of the topic, if there is one. It is in flight until it is settled.
    pub fn try_receive(&self, topic: &str) -> Option<Delivery<M>> {
        self.receive(topic, Some(Duration::ZERO))
    }

    /// The same, but blocks until there is one, or for at most `timeout`.
    pub fn receive(&self, topic: &str, timeout: Option<Duration>) -> Option<Delivery<M>> {
        let (arrival, empty) = (&self.0.arrival, |state: &mut State<M>| !state.has_pending(topic));
        let mut state = match timeout {
            Some(timeout) => {
                let waited = arrival.wait_timeout_while(self.state(), timeout, empty);
                waited.unwrap_or_else(PoisonError::into_inner).0
            }
            None => arrival.wait_while(self.state(), empty).unwrap_or_else(PoisonError::into_inner),
        };
        state.take(topic).map(|taken| Delivery::new(self, taken))
    }

    /// Awaits the oldest message of the topic. Dropping the future loses nothing, so any timeout may
    /// be put around it.
    pub async fn receive_async(&self, topic: &str) -> Delivery<M> {
        poll_fn(|context| {
            let mut state = self.state();
            if let Some(taken) = state.take(topic) {
                return Poll::Ready(Delivery::new(self, taken));
            }
            if !state.wakers.iter().any(|waker| waker.will_wake(context.waker())) {
                state.wakers.push(context.waker().clone());
            }
            Poll::Pending
        })
        .await
    }

    /// Receives again and again, until one wait times out.
    pub fn subscribe(
        &self,
        topic: &str,
        timeout: Option<Duration>,
    ) -> impl Iterator<Item = Delivery<M>> + use<M> {
        let (broker, topic) = (self.clone(), topic.to_owned());
        std::iter::from_fn(move || broker.receive(&topic, timeout))
    }

    /// Puts all that is in flight back at the head of its topic, as when the consumers crash. Their
    /// deliveries can no longer be settled. Returns how many there were.
    pub fn recover(&self) -> usize {
        self.queueing(State::recover)
    }

    /// Every message that was published, in order, with its topic.
    pub fn all_published(&self) -> Vec<(String, M)> {
        self.state().published.clone()
    }

    /// The messages that were published to a topic, in order.
    pub fn published(&self, topic: &str) -> Vec<M> {
        on_topic(&self.state().published, topic)
    }

    /// The messages of a topic that were acknowledged, in order.
    pub fn acked(&self, topic: &str) -> Vec<M> {
        on_topic(&self.state().acked, topic)
    }

    /// Those that were rejected, whether or not they were requeued.
    pub fn nacked(&self, topic: &str) -> Vec<M> {
        on_topic(&self.state().nacked, topic)
    }

    /// Those that have been received and not yet settled.
    pub fn in_flight(&self, topic: &str) -> Vec<M> {
        let state = self.state();
        let flying = state.in_flight.values().filter(|queued| queued.topic == topic);
        flying.map(|queued| queued.message.clone()).collect()
    }

    /// Those that wait to be received, the next first.
    pub fn pending(&self, topic: &str) -> Vec<M> {
        let state = self.state();
        state.queues.get(topic).into_iter().flatten().map(|it| it.message.clone()).collect()
    }

    /// The topics that have had a message or have a handler, sorted.
    pub fn topics(&self) -> Vec<String> {
        let state = self.state();
        let topics: BTreeSet<_> = state.queues.keys().chain(state.handlers.keys()).collect();
        topics.into_iter().cloned().collect()
    }
}
