//! Steps that the body hands back, and that so count for nothing.

use serde::{Deserialize, Serialize};

use super::{Beat, Play};
use crate::fault::Fault;

/// After this many in a row, the run is taken to have nothing left to do.
const MOST_IN_A_ROW: usize = 500;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) enum Skip {
    /// It could not be taken. The system has seen nothing of it, so it leaves the script.
    Unavailable,
    /// It was given up. It may have changed the system, so it stays in the script.
    Dropped,
}

impl Skip {
    /// For a source whose every step must be played.
    pub fn forbid(self, step: &str) -> Result<(), String> {
        match self {
            Self::Dropped => Ok(()),
            Self::Unavailable => Err(format!(
                "{step} cannot be taken: its rule's `when` is false there, or an \
                 argument is not to be had"
            )),
        }
    }
}

/// A run's skipped steps.
#[derive(Default)]
pub(crate) struct Skipped {
    pub dropped: usize,
    in_a_row: usize,
    /// How many steps had been taken in earnest at the last skip.
    after: usize,
}

impl Play {
    /// Takes back the current step. Its event must not have mattered to the model.
    pub fn skip(&mut self, how: Skip) {
        match how {
            Skip::Unavailable => drop(self.script.turns.pop()),
            Skip::Dropped => {
                self.script.extra_mut(self.script.turns.len()).dropped = true;
                self.skipped.dropped += 1;
            }
        }
        let (taken, skipped) = (self.script.turns.len() - self.skipped.dropped, &mut self.skipped);
        skipped.in_a_row = if skipped.after == taken { skipped.in_a_row + 1 } else { 1 };
        skipped.after = taken;
        self.allowance =
            if skipped.in_a_row < MOST_IN_A_ROW { self.allowance.saturating_add(1) } else { 0 };
        self.ledger.skipped += u64::from(self.counted);
        self.last = None;
        self.marks.clear();
        let allowed = self.source.borrow_mut().skipped(&mut self.kit, how, self.skipped.in_a_row);
        self.beat(Beat::Skip(how));
        allowed.unwrap_or_else(|why| Fault::misuse(why).raise());
    }

    /// Whether the current step is being made up, and is not one of a run that is played again.
    pub fn is_new(&self) -> bool {
        self.source.borrow().recorded(0).is_none()
    }
}
