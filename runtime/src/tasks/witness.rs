//! How an adapter follows a run without borrowing it.

use std::rc::Rc;
use std::time::Duration;

use super::Host;

/// An adapter that has work to do around each step. [`Run::next`](crate::Run::next) calls it, and it may [`fail`](crate::fail).
pub trait Witness {
    /// The body is about to be handed this step's event.
    fn begin(self: Rc<Self>, cue: &Cue);

    /// The body has finished with a step, or with the start. A failure here belongs to that step.
    fn end(self: Rc<Self>);
}

/// What a [`Witness`] is told of a step.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Cue {
    /// The step's number, from 1.
    pub number: usize,
    /// The name of the event's variant.
    pub event: &'static str,
    /// As [`Run::case`](crate::Run::case).
    pub case: Option<&'static str>,
    /// The event's `Debug` text.
    pub text: String,
    /// How much time passes, if the event is `Advance`.
    pub advance: Option<Duration>,
}

/// Plays the final run, if the campaign has had a witness.
pub(crate) fn for_the_witness<T>(play: impl FnOnce() -> T) -> Option<T> {
    let host = Host::current();
    host.is_final.set(true);
    let played = host.witnessed.get().then(play);
    host.is_final.set(false);
    played
}
