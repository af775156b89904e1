//! Tells a run's witnesses of each step.

use std::rc::{Rc, Weak};
use std::time::Duration;

use super::Run;
use crate::machine::Chart;
use crate::tasks::{Cue, Witness};

impl<C: Chart> Run<C> {
    /// Tells `witness` of each step until it is dropped or the run ends. A campaign that has had a witness
    /// plays its shrunk failure once more, and reports what that run [attaches](crate::attach).
    pub fn witness(&self, witness: Weak<dyn Witness>) {
        self.host.attentive.set(true);
        self.host.witnessed.set(true);
        self.host.witnesses.borrow_mut().push(witness);
    }

    /// Whether this is that last run, and so the one that is worth costly evidence.
    pub fn is_final(&self) -> bool {
        self.host.is_final.get()
    }

    fn witnesses(&self) -> Vec<Rc<dyn Witness>> {
        self.host.witnesses.borrow().iter().filter_map(Weak::upgrade).collect()
    }

    pub(super) fn begin_step(&self, event: &C::Event, advance: Option<Duration>) {
        let mut cue = None;
        for witness in self.witnesses() {
            witness.begin(cue.get_or_insert_with(|| {
                let (case, _) = self.play.borrow().last.expect("a step has begun");
                Cue {
                    number: self.steps(),
                    event: C::SCHEMA.cases[case].variant,
                    case: self.case(),
                    text: format!("{event:?}"),
                    advance,
                }
            }));
        }
    }

    pub(crate) fn end_step(&self) {
        if !self.play.borrow().over {
            self.witnesses().into_iter().for_each(Witness::end);
        }
    }
}
