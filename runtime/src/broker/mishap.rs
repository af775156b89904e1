//! What goes wrong with a real broker, at moments that a run draws.

use std::fmt;
use std::panic::Location;

use super::Broker;
use crate::fault::{Fault, place};
use crate::run::Run;
use crate::{Chart, pick};

/// A drawn mishap strikes one of the first so many operations that it can.
const REACH: usize = 4;

/// Something that an at-least-once broker may do to its clients.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mishap {
    /// A publish fails with `ConnectionRefused`, and nothing is recorded or queued.
    FailedPublish,
    /// A publish takes effect, and yet fails with `TimedOut`.
    LostConfirmation,
    /// A publish succeeds, and its message is queued twice.
    Duplicate,
    /// An ack is lost, and its message goes back to the head of its topic.
    Redelivery,
}

impl Mishap {
    /// Every kind.
    pub const ALL: &[Self] =
        &[Self::FailedPublish, Self::LostConfirmation, Self::Duplicate, Self::Redelivery];
}

/// The mishap to come, and how many operations it spares first.
#[derive(Clone, Copy)]
pub(super) struct Armed(Option<(Mishap, usize)>);

impl Armed {
    pub const CALM: Self = Self(None);

    /// Counts an operation that this kind of mishap could strike.
    pub fn strikes(&mut self, kind: Mishap) -> bool {
        let Some((_, spared)) = self.0.filter(|&(armed, _)| armed == kind) else { return false };
        self.0 = spared.checked_sub(1).map(|spared| (kind, spared));
        spared == 0
    }
}

/// Reports show this, and saved failures name the draw by it.
impl fmt::Debug for Armed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            None => f.write_str("no mishap"),
            Some((Mishap::Redelivery, spared)) => write!(f, "Redelivery at ack {}", spared + 1),
            Some((kind, spared)) => write!(f, "{kind:?} at publish {}", spared + 1),
        }
    }
}

impl<M: Clone> Broker<M> {
    /// Lets the run decide whether one of these mishaps strikes, and at which of the next four publishes
    /// or acks. That is shrunk towards none, saved and replayed. It replaces any that has yet to strike.
    ///
    /// The test stops with an error if `kinds` is empty.
    #[track_caller]
    pub fn draw_mishap<C: Chart>(&self, run: &Run<C>, kinds: &[Mishap]) {
        if kinds.is_empty() {
            let (at, remedy) =
                (Location::caller(), "it has no kinds to draw. Give it `Mishap::ALL`");
            Fault::misuse_at(place(at), "draw_mishap", remedy).raise();
        }
        let mut choices = vec![Armed::CALM; kinds.len() * REACH / 2];
        for &kind in kinds {
            choices.extend((0..REACH).map(|spared| Armed(Some((kind, spared)))));
        }
        let drawn = run.draw(pick(choices.iter().copied()));
        self.state().armed = drawn;
    }

    /// Arranges one mishap by hand, after `spared` operations that it could have struck.
    pub fn arm(&self, mishap: Mishap, spared: usize) {
        self.state().armed = Armed(Some((mishap, spared)));
    }

    /// Calls off every mishap and failing publish that is still to come.
    pub fn calm(&self) {
        let mut state = self.state();
        (state.armed, state.failing.0) = (Armed::CALM, 0);
    }
}
