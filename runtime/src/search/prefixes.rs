//! The sequences that runs begin with, and whose turn it is.

use std::rc::Rc;

use crate::generate::Value;

#[derive(Clone)]
pub(crate) struct Prefix {
    pub events: Rc<[Value]>,
    /// How many runs it begins in each round, if the test says. Otherwise it begins one.
    pub runs: Option<u64>,
}

#[derive(Clone, Default)]
pub(crate) struct Prefixes {
    pub list: Vec<Prefix>,
    /// The one whose turn comes next, unless it has had its runs.
    next: usize,
    /// How many times the turn has gone through the list in this round.
    laps: u64,
}

impl Prefixes {
    /// How many runs make a round, if the test has counted any.
    pub fn round(&self) -> Option<u64> {
        let runs = self.list.iter().map(|prefix| prefix.runs.unwrap_or(1));
        self.list
            .iter()
            .any(|prefix| prefix.runs.is_some())
            .then(|| runs.fold(0, u64::saturating_add))
    }

    /// The place of the prefix for the next run. They alternate, so a round that is cut short has
    /// still tried each.
    pub fn turn(&mut self) -> Option<usize> {
        // The rest of this lap, the next one, and the first of a new round.
        for (from, laps) in [(self.next, self.laps), (0, self.laps + 1), (0, 0)] {
            let is_owed = |&at: &usize| self.list[at].runs.unwrap_or(1) > laps;
            if let Some(at) = (from..self.list.len()).find(is_owed) {
                (self.next, self.laps) = (at + 1, laps);
                return Some(at);
            }
        }
        None
    }
}
