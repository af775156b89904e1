//! What actions produce: raised events, effects and the reply.

use alloc::vec::Vec;
use core::time::Duration;

use smallvec::SmallVec;

use super::{Chart, Mark};

/// A signal that waits its turn within one step, with the event if it is one.
pub(crate) type Raised<E> = (usize, Option<E>);

pub struct Outbox<C: Chart> {
    pub(crate) queue: Option<Queue<C::Event>>,
    pub(crate) delayed: Option<Vec<(usize, Duration)>>,
    pub(crate) effects: Vec<C::Effect>,
    pub(crate) reply: Option<C::Reply>,
    /// What the children have done, if the step is being recorded.
    pub(crate) child_marks: Option<Vec<Mark>>,
    /// Which child's completion is being taken.
    pub(crate) keys: Option<C::Keys>,
}

impl<C: Chart> Outbox<C> {
    pub(crate) const EMPTY: Self = Self {
        queue: None,
        delayed: None,
        effects: Vec::new(),
        reply: None,
        child_marks: None,
        keys: None,
    };

    pub fn raise(&mut self, event: C::Event) {
        self.push((C::signal(&event), Some(event)));
    }

    /// Raises a signal that carries no event, now or after a delay.
    pub fn signal(&mut self, signal: usize, delay: Option<Duration>) {
        match delay {
            Some(delay) => self.delayed.get_or_insert_default().push((signal, delay)),
            None => self.push((signal, None)),
        }
    }

    #[inline]
    pub fn emit(&mut self, effect: C::Effect) {
        self.effects.push(effect);
    }

    /// When several regions answer one event, the first in document order is heard.
    #[inline]
    pub fn reply(&mut self, reply: C::Reply) {
        if self.reply.is_none() {
            self.reply = Some(reply);
        }
    }

    fn push(&mut self, raised: Raised<C::Event>) {
        let queue = self.queue.get_or_insert_with(|| Queue { items: SmallVec::new(), head: 0 });
        queue.items.push(raised);
    }

    /// A position in the queue, for [`Self::raised_since`].
    #[inline]
    pub(crate) fn position(&self) -> usize {
        match &self.queue {
            Some(queue) => queue.items.len(),
            None => 0,
        }
    }

    pub(crate) fn raised_since(&self, position: usize, signal: usize) -> bool {
        self.queue
            .as_ref()
            .is_some_and(|queue| queue.items[position..].iter().any(|r| r.0 == signal))
    }

    #[inline]
    pub(crate) fn pop(&mut self) -> Option<Raised<C::Event>> {
        let Some(queue) = &mut self.queue else { return None };
        let (signal, event) = queue.items.get_mut(queue.head)?;
        let raised = (*signal, event.take());
        queue.head += 1;
        if queue.head == queue.items.len() {
            queue.items.clear();
            queue.head = 0;
        }
        Some(raised)
    }
}

/// First in, first out, and on the stack while it is short.
pub(crate) struct Queue<E> {
    items: SmallVec<[Raised<E>; 16]>,
    head: usize,
}
