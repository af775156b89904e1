//! Plans paths to what a search has left unmet, so that a gate or a demand does not depend on luck.

use std::cell::RefCell;
use std::rc::Rc;

use super::conclude::Failed;
use super::conduct::Conductor;
use super::options::Limits;
use super::searching::Work;
use crate::report::Stop;
use crate::search::Search;
use crate::temporal::explain;
use crate::traverse::paths::{Brief, PathOptions, Paths, Plan, Strategy, Walk};

impl Conductor<'_> {
    /// Whether the options leave it to the campaign what to play, and for how long.
    fn has_a_free_hand(&self) -> bool {
        let options = &self.options;
        matches!(options.limits, Limits { runs: None, steps: None, time: None })
            && options.steering.search == Search::Guided
            && options.steering.prefixes.list.is_empty()
            && options.source.is_none()
            && !self.runner.books().0.schema.has_rules()
            && options.recording.shard.is_none()
    }

    fn falls_short(&self) -> bool {
        self.runner.books().1.book.demands().filter_map(explain).next().is_some()
            || self.shortfall().is_some()
    }

    /// Follows a search that stopped for this reason.
    pub(super) fn mend(&mut self, stop: Stop, replayed: Work) -> Result<(), Failed> {
        let combinations = self.options.recording.gate.asks_for_combinations();
        let strategies = [Paths::Transitions, Paths::States, Paths::Pairs];
        for &paths in &strategies[..if combinations { 3 } else { 1 }] {
            if stop == Stop::Goal || !self.has_a_free_hand() || !self.falls_short() {
                break;
            }
            let options = PathOptions {
                strategy: Some(Strategy::Built(paths)),
                each_refusal: self.options.steering.refusals,
                each_outcome: true,
                ..PathOptions::default()
            };
            let longest = self.options.steering.longest();
            // With no paths, the verdict says what the search left unmet.
            if let Ok(plan) = Plan::new(self.runner.kit(), Brief { options, longest, seed: 0 }) {
                let note = format!(
                    "{} planned paths followed the search, which had left something unmet",
                    plan.paths.len()
                );
                self.runner.play().ledger.notes.push(note);
                self.play(Rc::new(RefCell::new(Walk::new(plan))), Limits::default(), replayed)?;
            }
        }
        Ok(())
    }
}
