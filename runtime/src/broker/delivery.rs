//! A message in a consumer's hands.

use std::fmt;

use super::Broker;
use super::state::Queued;

/// A received message. The first [`ack`](Self::ack) or [`nack`](Self::nack) settles it, and later
/// ones do nothing. If it is dropped unsettled it stays in flight, until [`Broker::recover`].
#[must_use = "a delivery stays in flight until it is acked or nacked"]
pub struct Delivery<M> {
    broker: Broker<M>,
    tag: u64,
    queued: Queued<M>,
}

impl<M: Clone> Delivery<M> {
    pub(super) fn new(broker: &Broker<M>, (tag, queued): (u64, Queued<M>)) -> Self {
        Self { broker: broker.clone(), tag, queued }
    }

    /// What was published.
    pub fn message(&self) -> &M {
        &self.queued.message
    }

    /// Where it was published.
    pub fn topic(&self) -> &str {
        &self.queued.topic
    }

    /// How many times the message has been received, this time included.
    pub fn attempt(&self) -> u32 {
        self.queued.attempts
    }

    /// Settles it as handled.
    pub fn ack(&self) {
        self.broker.queueing(|state| state.ack(self.tag));
    }

    /// Settles it as rejected. With `requeue` it goes back to the head of its topic.
    pub fn nack(&self, requeue: bool) {
        self.broker.queueing(|state| state.nack(self.tag, requeue));
    }
}

impl<M: fmt::Debug> fmt::Debug for Delivery<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Delivery")
            .field("topic", &self.queued.topic)
            .field("message", &self.queued.message)
            .field("attempt", &self.queued.attempts)
            .finish()
    }
}
