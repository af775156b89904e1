//! Brings what an exhaustive check has ruled out to the coverage of tests.

use std::panic::Location;

use super::Campaign;
use super::identity::Identity;
use super::recording::signed;
use crate::machine::Chart;
use crate::record::{Keeping, keep};
use crate::run::Tally;
use crate::traverse::explore::Exploration;

impl<C: Chart> Campaign<C> {
    /// Marks as unreachable, in the coverage, what an exhaustive check has shown to be. Gates then
    /// leave it out. A check that was incomplete, or began at a given model, shows nothing.
    pub fn explored(self, exploration: &Exploration<C>) -> Self {
        self.with(|options| options.unreachable = exploration.ruled_out())
    }
}

impl<C: Chart> Exploration<C> {
    /// Leaves a [record](crate::record), so that `cargo chartcheck report` marks as unreachable, for all
    /// the chart's tests, what [`Campaign::explored`] would. It covers nothing.
    ///
    /// # Panics
    ///
    /// If `CHARTCHECK_RECORDS` names a folder that cannot be written.
    #[track_caller]
    pub fn record(&self) -> &Self {
        let identity = Identity::find(None, Location::caller().file());
        let kept = keep(&Keeping::InTarget, false, || {
            let mut tally = Tally::of(C::TABLE, C::SCHEMA);
            if let Some((states, transitions)) = self.ruled_out() {
                tally.rule_out(states, transitions);
            }
            let mut record = signed(&identity, C::TABLE, &tally.coverage());
            record.stop = format!("it was an exhaustive check: {}", self.headline());
            record
        });
        kept.unwrap_or_else(|problem| panic!("{problem}"));
        self
    }
}
