//! Plays the runs that a campaign is given: its saved failures, and sequences written by hand.

use std::cell::RefCell;
use std::path::PathBuf;
use std::rc::Rc;

use super::conclude::{Failed, Origin, shown};
use super::neighbours;
use crate::fault::Blame;
use crate::generate::Value;
use crate::report::Stop;
use crate::search::Written;
use crate::shrink::{Shrunk, shrink};
use crate::store::{Fixture, SavedRun};

use super::conduct::Conductor;

impl Conductor<'_> {
    /// Unnamed campaigns of one test share its name and its folder.
    fn is_a_neighbours(&self, saved: &Fixture) -> bool {
        self.options.name.is_none() && saved.chart != self.runner.books().0.table.id
    }

    pub fn is_anothers(&self, saved: &Fixture) -> bool {
        let differs = |theirs: &str, ours: &str| !theirs.is_empty() && theirs != ours;
        differs(&saved.test, &self.identity.name)
            || differs(&saved.target, &self.identity.target)
            || self.is_a_neighbours(saved)
    }

    pub fn saved_runs(&mut self) -> Result<(), Failed> {
        let (store, target, test) =
            (self.store(), self.identity.target.clone(), self.identity.name.clone());
        let unlisted = |error| {
            format!(
                "cannot list the saved failures in {}: {error}",
                store.place(&target, &test).display()
            )
        };
        for path in store.list(&target, &test).map_err(|error| self.problem(unlisted(error)))? {
            match store.load(&path) {
                Ok(saved) if self.is_a_neighbours(&saved) => {
                    neighbours::pass_over(&self.identity, shown(&path), neighbours::owner(&saved));
                }
                fixture => self.saved_run(fixture, Some(path))?,
            }
        }
        Ok(())
    }

    pub fn saved_run(
        &mut self,
        fixture: Result<Fixture, String>,
        path: Option<PathBuf>,
    ) -> Result<(), Failed> {
        let path = path.map(|path| shown(&path));
        let what = path.as_ref().map_or("the saved failure".into(), |path| {
            format!("the saved failure {}", path.display())
        });
        let fixture = fixture.map_err(|why| {
            self.problem(format!("cannot read {what}: {why}. It has not been changed."))
        })?;
        let (owner, place) = (neighbours::owner(&fixture), self.options.place);
        let outcome = self.play_fixture(fixture, &what, path.clone());
        let Some(path) = path.filter(|_| self.options.name.is_none()) else { return outcome };
        // Campaigns may differ in what they can send, so a file's own has the last word.
        if !outcome.as_ref().is_err_and(|failed| failed.0.stale) {
            neighbours::note_replay(path, owner.1 == place);
        } else if owner.1 > place || neighbours::fits_its_own(&path) {
            neighbours::pass_over(&self.identity, path, owner);
            return Ok(());
        }
        outcome
    }

    /// `what` names the run in an error, and `path` is where it was saved.
    pub fn play_fixture(
        &mut self,
        fixture: Fixture,
        what: &str,
        path: Option<PathBuf>,
    ) -> Result<(), Failed> {
        let steps = fixture.steps.len();
        let source = SavedRun::new(fixture, self.options.refusable());
        let played = self.runner.run(Rc::new(RefCell::new(source)), u64::MAX, true);
        let why = match played.fault {
            Some(fault) if fault.blame == Blame::Misuse && fault.location.is_some() => {
                return Err(self.problem(format!("{}, in a replay of {what}", fault.message)));
            }
            Some(fault) if fault.blame == Blame::Misuse => fault.message,
            Some(fault) => {
                return Err(
                    self.conclude(Shrunk::untouched(played.script, fault), Origin::Saved(path))
                );
            }
            None if played.got_through(steps) => return Ok(()),
            None => format!("the body returned at step {} of {steps}", played.script.turns.len()),
        };
        let mut failed = self.problem(format!(
            "{what} is stale: {why}.\nIt has not been changed. Edit it to fit, or delete it if it no longer applies."
        ));
        failed.0.stale = true;
        Err(failed)
    }

    pub fn written(&mut self, events: Rc<[Value]>, shrinking: bool) -> Result<Stop, Failed> {
        let steps = events.len();
        let source = Written::new(events, "of the sequence".into());
        let played = self.runner.run(Rc::new(RefCell::new(source)), u64::MAX, true);
        let shrunk = match played.fault {
            None if played.got_through(steps) => return Ok(Stop::Replayed),
            None => {
                let at = played.script.turns.len();
                return Err(self.problem(format!(
                    "the body returned at step {at} of {steps}, before the run was over"
                )));
            }
            Some(fault) if fault.blame == Blame::Misuse => return Err(self.problem(fault.message)),
            Some(fault) if shrinking => shrink(
                &mut self.runner,
                played.script,
                fault,
                self.options.steering.refusals,
                self.options.shrinking,
            ),
            Some(fault) => Shrunk::untouched(played.script, fault),
        };
        Err(self.conclude(shrunk, Origin::Written))
    }
}
