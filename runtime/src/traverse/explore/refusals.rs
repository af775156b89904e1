//! Refused events. A test sends them, and each is a step, so they are sent here wherever that can matter.

use std::hash::Hash;

use super::Explorer;
use super::position::Position;
use super::stepper::{Stepper, step_bound};
use crate::generate::Move;
use crate::machine::{Chart, Storage, View};

#[derive(Default)]
pub(super) struct Refusals {
    /// The cases to try, with outcomes last, since a late one is used up. Empty if none can matter.
    cases: Vec<usize>,
    /// How many cancelled starts of a service are remembered: enough to outlast any bound in steps.
    late: u32,
}

fn service<C: Chart>(case: usize) -> Option<usize> {
    C::TABLE.events[C::SCHEMA.cases[case].event].service
}

impl Refusals {
    pub fn new<C: Chart>(explorer: &Explorer<C>, counts_steps: bool) -> Self {
        // An `auto` that waits for a time is taken after the next event, even one that is refused.
        let wakes = C::TABLE.has_eventless && C::TABLE.reads_clock;
        if !explorer.refusals || !(counts_steps || wakes) {
            return Self::default();
        }
        let refusable = |&case: &usize| {
            let event = C::SCHEMA.cases[case].event;
            C::TABLE.events[event].refusable && C::TABLE.advance != Some(event)
        };
        let mut cases: Vec<_> = (0..C::SCHEMA.cases.len()).filter(refusable).collect();
        cases.sort_by_key(|&case| service::<C>(case));
        Self { cases, late: step_bound::<C>().unwrap_or(0).min(63) as u32 + 1 }
    }

    #[inline]
    pub fn matter(&self) -> bool {
        self.cases.len() > 0
    }

    /// Appends how many late outcomes each service can still have.
    #[inline]
    pub fn key(&self, view: View<'_>, key: &mut Vec<u64>) {
        if self.matter() {
            each!(service in view.services => { key.push(service.late().count_ones().into()) });
        }
    }

    #[inline]
    pub fn forget_oldest(&self, model: &mut impl Chart) {
        if self.matter() {
            for service in model.split().1.parts().services {
                while service.late().count_ones() > self.late {
                    service.unanswered ^= 1 << service.late().ilog2();
                }
            }
        }
    }
}

impl<C: Chart<Context: Eq + Hash>> Stepper<C> {
    /// The moves that the model refuses here. One stands for all, unless a property reads the step.
    pub fn refused(&mut self, here: &Position<C>) -> Vec<Move> {
        let Self { kit, domain, refusals, .. } = self;
        let (mut refused, sampled) = (Vec::new(), domain.sampled.len());
        for &case in &refusals.cases {
            let age = match service::<C>(case).map(|service| here.view().services[service].late()) {
                Some(0) => continue,
                Some(late) => late.trailing_zeros(),
                None => 0,
            };
            for sent in domain.moves_aged(kit, &here.live, (case, age), here.handles).iter() {
                if !kit.accepts(&here.live, sent) {
                    refused.push(sent.clone());
                    if !self.reads_step {
                        domain.sampled.truncate(sampled);
                        return refused;
                    }
                }
            }
        }
        refused
    }
}
