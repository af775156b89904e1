//! Metamorphic tests: two sequences that must leave two systems alike.

use std::fmt::Debug;
use std::panic::Location;

use crate::fault::{Blame, Fault, place};
use crate::generate::{Live, Model, canonical, cast};
use crate::machine::Chart;
use crate::run::Run;

const COMPARED: &str = "the twins' `agree` is called";

/// Makes pairs of fresh systems in one reachable state. It comes from [`Run::twins`].
#[must_use = "twins check nothing until `agree` is called"]
pub struct Twins<'a, C: Chart, S, O> {
    start: C,
    prefix: Vec<C::Event>,
    make: Box<dyn FnMut(&C) -> S + 'a>,
    apply: Apply<'a, S, C::Event>,
    observe: Box<dyn FnMut(&S) -> O + 'a>,
}

type Apply<'a, S, E> = Box<dyn FnMut(&mut S, E) + 'a>;

impl<C: Chart> Run<C> {
    /// Takes the whole run as the way to a state, from which [`Twins::agree`] compares sequences.
    ///
    /// `make` builds a system from the model at the start, `apply` gives it one event, and `observe`
    /// reads what must be equal. Afterwards [`model`](Self::model) is in the state that was reached.
    ///
    /// The test stops with an error if the run has already handed out an event.
    #[track_caller]
    pub fn twins<'a, S, O>(
        &mut self,
        make: impl FnMut(&C) -> S + 'a,
        apply: impl FnMut(&mut S, C::Event) + 'a,
        observe: impl FnMut(&S) -> O + 'a,
    ) -> Twins<'a, C, S, O> {
        if self.steps() > 0 {
            let remedy = "the run has begun. Call it once, in place of the loop on `run.next()`";
            Fault::misuse_at(place(Location::caller()), "run.twins()", remedy).raise();
        }
        self.insist(COMPARED, false);
        let (start, play) = (self.model().clone(), self.play.get_mut());
        play.source.borrow_mut().end_anywhere(&mut play.kit);
        play.pulse.vitals.steered.store(true, std::sync::atomic::Ordering::Relaxed);
        while self.next().is_some() {}

        let play = self.play.get_mut();
        if let Some(fault) = &play.fault {
            fault.clone().raise();
        }
        // `apply` cannot be told which start an outcome answers, and the model refuses a late one.
        let timely = play.script.turns.iter().filter(|turn| turn.sent.age == 0);
        Twins {
            start,
            prefix: timely.map(|turn| cast::<C::Event>(turn.sent.event()).clone()).collect(),
            make: Box::new(make),
            apply: Box::new(apply),
            observe: Box::new(observe),
        }
    }

    /// A `sometimes` without which the test has checked nothing.
    #[track_caller]
    fn insist(&self, name: &str, holds: bool) {
        self.sometimes(name, holds);
        self.play.borrow_mut().ledger.book.insist();
    }

    /// How many of the events the model would accept from here, unless one may not be sent at all.
    fn would_accept(&self, events: &[C::Event]) -> Option<usize> {
        let (mut model, kit) = (Live::new(self.model().clone()), &mut self.play.borrow_mut().kit);
        events.iter().try_fold(0, |accepted, event| {
            kit.admit(&model, event).ok()?;
            Some(accepted + usize::from(model.send(event, 0, &mut Vec::new())))
        })
    }
}

impl<C: Chart, S, O: PartialEq + Debug> Twins<'_, C, S, O> {
    /// Brings two fresh systems to the run's state, gives each one sequence, and fails the run unless
    /// they are then observed to be equal.
    ///
    /// Nothing is sent if either sequence breaks a `when`, a range, a `pick` or the `clock`. A search
    /// or a path test fails unless, in some run, both were sent and the model accepted one of their events.
    #[track_caller]
    pub fn agree(
        &mut self,
        run: &Run<C>,
        relation: &str,
        left: impl IntoIterator<Item = C::Event>,
        right: impl IntoIterator<Item = C::Event>,
    ) {
        let (left, right) = (Vec::from_iter(left), Vec::from_iter(right));
        let accepted = run.would_accept(&left).zip(run.would_accept(&right));
        run.insist(COMPARED, true);
        run.insist(
            &format!("`{relation}` of line {} is sent and accepted", Location::caller().line()),
            accepted.is_some_and(|(left, right)| left + right > 0),
        );
        if accepted.is_none() {
            return;
        }
        let (seen_left, seen_right) = (self.after(run, &left), self.after(run, &right));
        if seen_left != seen_right {
            let at = Some(place(Location::caller()));
            let said = format!(
                "assertion `left == right` failed\nleft then takes  {}\nright then takes {}\n  \
                 left: {}\n right: {}",
                canonical(&left),
                canonical(&right),
                canonical(&seen_left),
                canonical(&seen_right),
            );
            Fault::new(Blame::System, format!("{} {relation:?}", Fault::RELATION), at)
                .saying(said)
                .raise();
        }
    }

    fn after(&mut self, run: &Run<C>, events: &[C::Event]) -> O {
        let mut system = (self.make)(&self.start);
        for event in self.prefix.iter().chain(events) {
            run.play.borrow_mut().stir();
            (self.apply)(&mut system, event.clone());
        }
        (self.observe)(&system)
    }
}

impl<C: Chart, S, O> Debug for Twins<'_, C, S, O> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Twins").field("prefix", &self.prefix).finish_non_exhaustive()
    }
}
