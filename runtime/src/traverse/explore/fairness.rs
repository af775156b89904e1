//! What is assumed of endless runs, and what each step means to that.

use std::hash::Hash;

use super::position::Position;
use crate::machine::{Chart, Mark, View};
use crate::traverse::timing::running;

/// Which endless runs count against an `eventually`, `until` or `respond` that has no bound.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum Fairness {
    /// All of them.
    None,
    /// Not one that for ever ignores a transition, a timer or a service that is enabled at every step.
    /// A timer or a service that is started again is a new one, and a service may fail every time.
    #[default]
    Weak,
    /// Not one that for ever ignores a transition or a timer that is enabled again and again. So a
    /// service that is retried for ever has each of its outcomes.
    Strong,
}

/// What a step means to fairness. The chart's transitions are numbered first, then its services, then
/// its timers.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Label {
    /// The transitions that it took, and the waits that it ended.
    pub took: Vec<usize>,
    /// What it shows to be enabled in the state that it leaves.
    pub enables: Vec<usize>,
}

impl Fairness {
    /// `how` is the case that was sent, and what it did.
    pub(super) fn label<C: Chart<Context: Eq + Hash>>(
        self,
        here: &Position<C>,
        (case, marks): (usize, &[Mark]),
        there: &Position<C>,
    ) -> Label {
        let mut took = crate::traverse::took(marks);
        let services = C::TABLE.transitions.len();
        let timers = services + here.view().services.len();
        let passed = there.live.model.now() - here.live.model.now();
        if self != Self::Weak {
            let due = here.live.model.next_timer();
            took.extend(
                (!passed.is_zero() && due.is_some_and(|due| due <= passed)).then_some(timers),
            );
            return Label { enables: took.clone(), took };
        }
        // What is started again and again need never end, so each start counts by itself.
        let waits = |view: View<'_>| -> Vec<_> {
            let awaited = view.services.iter().zip(services..).filter(|(it, _)| it.awaits(0));
            let awaited = awaited.map(|(service, nth)| (nth, service.starts as u128));
            awaited.chain(running(view).map(|(nth, setting)| (timers + nth, setting))).collect()
        };
        let (before, after) = (waits(here.view()), waits(there.view()));
        let enables = match C::TABLE.events[C::SCHEMA.cases[case].event].service {
            // A service must answer in the end, but how is its own choice.
            Some(service) => vec![services + service],
            None if passed.is_zero() => took.clone(),
            None => before.iter().map(|wait| wait.0).filter(|&nth| nth >= timers).collect(),
        };
        took.extend(before.iter().filter(|wait| !after.contains(wait)).map(|wait| wait.0));
        Label { took, enables }
    }

    /// The line in a report.
    pub(super) fn assumption(self) -> &'static str {
        match self {
            Self::None => "no fairness: any cycle may go on for ever",
            Self::Weak => "weak fairness: a transition that stays enabled is taken in the end",
            Self::Strong => {
                "strong fairness: a transition that is enabled again and again is taken in the end"
            }
        }
    }
}
