//! How an adapter follows a run without borrowing it.

use std::rc::{Rc, Weak};
use std::time::Duration;

use super::Host;
use crate::machine::Chart;
use crate::run::Run;

/// An adapter that has work to do around each step. [`Run::next`] calls it, and it may [`fail`](crate::fail).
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
    /// As [`Run::case`].
    pub case: Option<&'static str>,
    /// The event's `Debug` text.
    pub text: String,
    /// How much time passes, if the event is `Advance`.
    pub advance: Option<Duration>,
}

impl<C: Chart> Run<C> {
    /// Tells `witness` of each step until it is dropped or the run ends. A campaign that has had a witness
    /// plays its shrunk failure once more, and reports what that run [attaches](crate::attach).
    pub fn witness(&self, witness: Weak<dyn Witness>) {
        self.host.attentive.set(true);
        self.host.witnessed.set(true);
        self.host.witnesses.borrow_mut().push(witness);
    }

    /// Whether this is that last run, and so the one that is worth costly evidence.
    pub fn is_final(&self) -> bool {
        self.host.is_final.get()
    }

    fn witnesses(&self) -> Vec<Rc<dyn Witness>> {
        self.host.witnesses.borrow().iter().filter_map(Weak::upgrade).collect()
    }

    pub(super) fn begin_step(&self, event: &C::Event, advance: Option<Duration>) {
        let mut cue = None;
        for witness in self.witnesses() {
            witness.begin(cue.get_or_insert_with(|| {
                let (case, _) = self.play.borrow().last.expect("a step has begun");
                Cue {
                    number: self.steps(),
                    event: C::SCHEMA.cases[case].variant,
                    case: self.case(),
                    text: format!("{event:?}"),
                    advance,
                }
            }));
        }
    }

    pub(crate) fn end_step(&self) {
        if !self.play.borrow().over {
            self.witnesses().into_iter().for_each(Witness::end);
        }
    }
}

/// Plays the final run, if the campaign has had a witness.
pub(crate) fn for_the_witness<T>(play: impl FnOnce() -> T) -> Option<T> {
    let host = Host::current();
    host.is_final.set(true);
    let played = host.witnessed.get().then(play);
    host.is_final.set(false);
    played
}
