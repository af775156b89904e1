//! Consumers that the broker calls, on the thread that drains it.

use std::future::ready;
use std::pin::Pin;
use std::sync::Arc;

use super::{Broker, Delivery};
use crate::tasks::{Executor, Minimal};

/// Why a handler did not take its message.
pub type HandlerError = Box<dyn std::error::Error + Send + Sync>;

type Handling = Pin<Box<dyn Future<Output = Result<(), HandlerError>> + Send>>;
pub(super) type Handler<M> = Arc<dyn Fn(M) -> Handling + Send + Sync>;

/// Rejects a delivery that its handler has not seen through, even by a panic.
struct Unsettled<M: Clone>(Delivery<M>);

impl<M: Clone> Drop for Unsettled<M> {
    fn drop(&mut self) {
        // A drain that is merely cancelled must not lose the message.
        self.0.nack(!std::thread::panicking());
    }
}

impl<M: Clone> Broker<M> {
    /// Gives a topic its one handler, in place of any other. [`drain`](Self::drain) calls it.
    ///
    /// A handler that holds a clone of the broker keeps it alive, until [`off`](Self::off).
    pub fn on(
        &self,
        topic: &str,
        handler: impl Fn(M) -> Result<(), HandlerError> + Send + Sync + 'static,
    ) {
        self.on_async(topic, move |message| ready(handler(message)));
    }

    /// The same, for a handler that awaits.
    pub fn on_async<F: Future<Output = Result<(), HandlerError>> + Send + 'static>(
        &self,
        topic: &str,
        handler: impl Fn(M) -> F + Send + Sync + 'static,
    ) {
        let handler: Handler<M> = Arc::new(move |message| Box::pin(handler(message)));
        // Dropped after the lock is released, since what it holds may use the broker.
        let _replaced = self.state().handlers.insert(topic.to_owned(), handler);
    }

    /// Takes away a topic's handler.
    pub fn off(&self, topic: &str) {
        let _removed = self.state().handlers.remove(topic);
    }

    /// Hands out messages on this thread, one for each topic in turn, until no topic with a handler has
    /// any. Those that the handlers publish are included. Returns how many were handled.
    ///
    /// # Errors
    ///
    /// With the first error of a handler. `Ok` acks a message; an error or a panic nacks it without
    /// requeueing it, and ends the drain.
    pub fn drain(&self) -> Result<usize, HandlerError> {
        let mut handled = Ok(0);
        Minimal.block_on(Box::pin(async { handled = self.drain_async().await }));
        handled
    }

    /// As [`drain`](Self::drain), on the caller's executor. If it is dropped in the middle of a message,
    /// that is requeued.
    ///
    /// # Errors
    ///
    /// As `drain`.
    pub async fn drain_async(&self) -> Result<usize, HandlerError> {
        let (mut handled, mut last) = (0, None);
        while let Some((handler, delivery)) = self.next_to_handle(last.as_deref()) {
            let delivery = Unsettled(delivery);
            let handling = handler(delivery.0.message().clone());
            handling.await.inspect_err(|_| delivery.0.nack(false))?;
            delivery.0.ack();
            (handled, last) = (handled + 1, Some(delivery.0.topic().to_owned()));
        }
        Ok(handled)
    }

    /// From the first topic after `last` that has both, or else from the first of all.
    fn next_to_handle(&self, last: Option<&str>) -> Option<(Handler<M>, Delivery<M>)> {
        let mut state = self.state();
        let ready = state.handlers.iter().filter(|(topic, _)| state.has_pending(topic));
        let (topic, handler) = ready.min_by_key(|(topic, _)| Some(topic.as_str()) <= last)?;
        let (topic, handler) = (topic.clone(), Arc::clone(handler));
        Some((handler, Delivery::new(self, state.take(&topic)?)))
    }
}
