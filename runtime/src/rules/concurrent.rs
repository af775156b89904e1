//! Runs rules side by side. With no chart to say what the replies should be, the system does: it is
//! given the same calls one at a time.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fmt;
use std::panic::Location;
use std::sync::{Arc, PoisonError, RwLock};

use crate::campaign::Campaign;
use crate::concurrent::{Attempt, Cores, Driver, Record, explain, threads};
use crate::fault::{Blame, Fault, Lane, catch, place};
use crate::generate::canonical;
use crate::machine::Chart;
use crate::report::{Failure, Report};

/// A rule's reply, as its `Debug` text. Empty if it has none.
#[derive(Clone, PartialEq)]
pub struct Answer(String);

impl Answer {
    pub const NONE: Self = Self(String::new());

    pub fn of(reply: &dyn fmt::Debug) -> Self {
        Self(canonical(reply))
    }

    pub fn skipped() -> Self {
        Self("skipped".into())
    }
}

impl fmt::Debug for Answer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// Takes the place of `run` in the invariants.
pub struct Referee;

#[track_caller]
fn demand(met: bool, kind: &str, name: &str) {
    if !met {
        Fault::new(Blame::System, format!("{kind} {name:?}"), Some(place(Location::caller())))
            .raise();
    }
}

impl Referee {
    #[track_caller]
    pub fn always(&self, name: &str, holds: bool) {
        demand(holds, "always", name);
    }

    #[track_caller]
    pub fn never(&self, name: &str, holds: bool) {
        demand(!holds, "never", name);
    }
}

/// When the invariants are checked. No call is under way at either.
#[derive(PartialEq)]
pub enum Moment {
    Start,
    End,
}

/// A system that has been set up, as its rules see it.
pub struct Shared<'a, C: Chart> {
    pub apply: &'a (dyn Fn(C::Event) -> C::Reply + Sync),
    pub check: &'a dyn Fn(Moment),
    /// The rules whose `when` reads the system, and so must still hold when their body runs.
    pub exclusive: &'static [usize],
}

/// Sets a system up, lends it out, and tears it down.
pub type Stage<C> = fn(&mut dyn FnMut(Shared<'_, C>));

/// The threads borrow the system, so each attempt has its own.
struct Staged<C: Chart> {
    stage: Stage<C>,
    cores: Cores,
}

impl<C: Chart<Event: Send, Reply: Send + PartialEq>> Driver<C> for Staged<C> {
    fn controls_order(&self) -> bool {
        false
    }

    fn drive(&mut self, start: &C, attempt: &Arc<Attempt<C::Event, C::Reply>>) {
        (self.stage)(&mut |Shared { apply, check, exclusive }| {
            let gate = RwLock::new(());
            let apply = |(): &(), event| {
                let alone = exclusive.contains(&C::signal(&event));
                let _alone = alone.then(|| gate.write().unwrap_or_else(PoisonError::into_inner));
                let _beside = (!alone && !exclusive.is_empty())
                    .then(|| gate.read().unwrap_or_else(PoisonError::into_inner));
                apply(event)
            };
            check(Moment::Start);
            let drive = |driver: &mut dyn Driver<C>| driver.drive(start, attempt);
            threads::with_driver(attempt.branches.len(), &mut self.cores, |_| (), apply, drive);
            check(Moment::End);
        });
    }

    fn judge(
        &mut self,
        _: &C,
        calls: &[(Lane, C::Event)],
        records: &[Record<C::Reply>],
    ) -> Result<(), Fault> {
        let mut likeliest: Vec<usize> = (0..calls.len()).collect();
        likeliest.sort_by_key(|&call| records[call].1.as_ref().map(|(returned, _)| *returned));
        // The last reply of each order. A system that is set up goes on to the end of the likeliest
        // order, which is usually the next thing to be asked.
        let known = RefCell::new(HashMap::<Vec<usize>, C::Reply>::new());
        let step = |before: &Vec<usize>, call: usize| {
            let (order, mut known) = ([&before[..], &[call]].concat(), known.borrow_mut());
            if !known.contains_key(&order) {
                let rest = likeliest.iter().filter(|call| !order.contains(call));
                let whole: Vec<usize> = order.iter().chain(rest).copied().collect();
                (self.stage)(&mut |system| {
                    for (at, &call) in whole.iter().enumerate() {
                        known.insert(whole[..=at].to_vec(), (system.apply)(calls[call].1.clone()));
                    }
                });
            }
            let reply = known[&order].clone();
            (order, reply)
        };
        catch(|| explain::<C, _>((Vec::new(), &step), "the system alone", calls, records))
            .unwrap_or_else(|fault| {
                let message = format!("with these calls made one at a time: {}", fault.message);
                Err(Fault { blame: Blame::System, ..fault }.saying(message))
            })
    }
}

impl<C: Chart<Event: Send, Reply: Send + PartialEq>> Campaign<C> {
    /// Runs a block of rules on several threads. A block with the option `concurrent` leaves
    /// `NAME_shared` behind, to be passed here.
    ///
    /// # Errors
    ///
    /// As [`check_concurrent`](Self::check_concurrent).
    #[track_caller]
    pub fn check_concurrent_rules(&self, rules: Stage<C>) -> Result<Report, Failure<C>> {
        self.concurrently(
            &mut Staged { stage: rules, cores: Cores::new() },
            Location::caller().file(),
        )
    }

    #[doc(hidden)]
    #[track_caller]
    pub fn __test_concurrent(self, rules: Stage<C>) {
        Self::announce(self.without_sequences().check_concurrent_rules(rules));
    }
}
