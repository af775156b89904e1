//! Coverage from a test that drives a model by hand.

use std::ops::Deref;
use std::panic::Location;

use super::identity::Identity;
use super::recording::{keep_children, signed};
use crate::coverage::Coverage;
use crate::fault::place;
use crate::generate::{Live, Model};
use crate::machine::{Chart, Mark, Step};
use crate::record::{Keeping, keep};
use crate::run::Tally;

/// A model that counts what it is sent, and leaves a [record](crate::record) when it is dropped. It
/// reads like the model itself.
///
/// ```
/// # use chartcheck::prelude::*;
/// # statechart! { Door { events { Open } state Shut { on Open => Ajar; } state Ajar; } }
/// let mut door = chartcheck::Tracked::new(Door::new());
/// door.send(DoorEvent::Open);
/// assert!(door.is(DoorState::Ajar));
/// assert_eq!(door.coverage().transitions().ratio(), 1.0);
/// ```
pub struct Tracked<C: Chart> {
    pub(crate) live: Live<C>,
    tally: Tally,
    /// Those of the last step.
    pub(crate) marks: Vec<Mark>,
    steps: u64,
    /// Whether a log or a scenario disagreed with it, so that what it reached has not been shown to work.
    pub(crate) diverged: bool,
    identity: Identity,
}

impl<C: Chart> Tracked<C> {
    /// Counts the states that the model is in, and all that it does from here on.
    #[track_caller]
    pub fn new(model: C) -> Self {
        Self::written_in(model, Location::caller())
    }

    /// A model that has yet to start starts here.
    pub(crate) fn written_in(model: C, at: &Location<'_>) -> Self {
        let (mut live, mut tally) = (Live::new(model), Tally::of(C::TABLE, C::SCHEMA));
        let mut marks = Vec::new();
        live.start(&mut marks);
        tally.count(&marks);
        // A thread that a test has spawned has no name to keep its record apart from another test's.
        let name = std::thread::current().name().is_none().then(|| place(at));
        let identity = Identity::find(name.as_deref(), at.file());
        Self { live, tally, marks, steps: 0, diverged: false, identity }
    }

    /// As [`Chart::send`]. An event that declares cases counts as none of them.
    pub fn send(&mut self, event: C::Event) -> Step<C> {
        self.answer(&event, 0);
        self.live.step.clone()
    }

    /// Whether the model accepts the event, as the outcome of the start that was `age` before the latest.
    pub(crate) fn answer(&mut self, event: &C::Event, age: u32) -> bool {
        let (signal, marks) = (C::signal(event), &mut self.marks);
        marks.clear();
        let accepted = self.live.send(event, age, marks);
        match C::SCHEMA.cases.iter().position(|case| case.event == signal && case.name.is_none()) {
            Some(case) => self.tally.cases[case][usize::from(accepted)] += 1,
            None => marks.push(Mark::Raised(signal)),
        }
        self.tally.count(marks);
        self.steps += 1;
        accepted
    }

    /// What it has reached.
    pub fn coverage(&self) -> Coverage {
        self.tally.coverage()
    }
}

impl<C: Chart> Deref for Tracked<C> {
    type Target = C;

    fn deref(&self) -> &C {
        &self.live.model
    }
}

impl<C: Chart> std::fmt::Debug for Tracked<C> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.live.model.fmt(f)
    }
}

impl<C: Chart> Drop for Tracked<C> {
    fn drop(&mut self) {
        // What a failing test reached has not been shown to work.
        if self.diverged || std::thread::panicking() {
            return;
        }
        let coverage = self.coverage();
        let kept = keep(&Keeping::InTarget, false, || {
            let mut record = signed(&self.identity, C::TABLE, &coverage);
            (record.runs, record.steps) = (1, self.steps);
            record.stop = "it was written by hand".into();
            record
        });
        let children =
            keep_children(&Keeping::InTarget, &self.identity, (C::SCHEMA, &coverage), None, false);
        kept.and(children).unwrap_or_else(|problem| panic!("{problem}"));
    }
}
