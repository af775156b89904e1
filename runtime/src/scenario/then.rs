//! What a scenario can assert.

use std::fmt::{Debug, Display};

use super::names::path;
use super::{Last, Scenario, StateName};
use crate::fault::catch;
use crate::generate::canonical;
use crate::machine::{Chart, Mark, Storage};
use crate::report::{Trail, contrast};

/// What became of an event.
#[derive(PartialEq)]
enum Outcome {
    Accepted,
    Blocked,
    Unhandled,
}

impl Outcome {
    fn text(&self) -> &'static str {
        match self {
            Self::Accepted => "accepted",
            Self::Blocked => "refused by a guard",
            Self::Unhandled => "refused, with no transition for it",
        }
    }
}

impl<C: Chart> Scenario<C> {
    /// The state is active. It need not be a leaf.
    #[track_caller]
    pub fn then_in<M>(&mut self, state: impl StateName<C, M>) -> &mut Self {
        self.activity(&state, true)
    }

    /// The state is not active.
    #[track_caller]
    pub fn then_not_in<M>(&mut self, state: impl StateName<C, M>) -> &mut Self {
        self.activity(&state, false)
    }

    /// The chart has ended.
    #[track_caller]
    pub fn then_done(&mut self) -> &mut Self {
        let (done, actual) = (self.model().is_done(), self.whereabouts());
        self.expect(done, "the chart", "done", actual)
    }

    /// The chart has not ended.
    #[track_caller]
    pub fn then_not_done(&mut self) -> &mut Self {
        let (done, actual) = (self.model().is_done(), self.whereabouts());
        self.expect(!done, "the chart", "not done", format_args!("done, {actual}"))
    }

    /// What `read` takes from the context equals `expected`.
    #[track_caller]
    pub fn then_context<T: PartialEq<E> + Debug, E: Debug>(
        &mut self,
        read: impl FnOnce(&C::Context) -> T,
        expected: E,
    ) -> &mut Self {
        let actual = self.calling(|model| read(model.context()));
        self.expect(actual == expected, "the context", canonical(&expected), canonical(&actual))
    }

    /// The context's field with this name has this `Debug` text, with maps and sets in sorted order. For
    /// steps that come as text, as Gherkin's do.
    #[track_caller]
    pub fn then_field(&mut self, name: &str, expected: &str) -> &mut Self {
        let names = C::SCHEMA.context;
        let Some(field) = names.iter().position(|known| *known == name) else {
            self.misuse(format_args!("the context has no field `{name}`. Use one of {names:?}"))
        };
        let actual = Trail::fields::<C>(self.model().context()).swap_remove(field);
        self.expect(actual == expected, format_args!("the field `{name}`"), expected, actual)
    }

    /// Runs assertions of your own. If one panics, the failure has the scenario's steps.
    #[track_caller]
    pub fn then(&mut self, check: impl FnOnce(&C)) -> &mut Self {
        self.calling(check);
        self
    }

    /// The latest step emitted just these effects, in this order. Before the first step, the start did.
    #[track_caller]
    pub fn then_effects(&mut self, expected: impl IntoIterator<Item = C::Effect>) -> &mut Self
    where
        C::Effect: PartialEq,
    {
        let (expected, actual) = (Vec::from_iter(expected), self.step().effects.clone());
        self.expect(actual == expected, "the effects", canonical(&expected), canonical(&actual))
    }

    /// The latest event had this reply.
    #[track_caller]
    pub fn then_reply(&mut self, expected: C::Reply) -> &mut Self
    where
        C::Reply: PartialEq,
    {
        self.outcome();
        let actual = self.step().reply.clone();
        self.expect(actual == expected, "the reply", canonical(&expected), canonical(&actual))
    }

    /// A transition took the latest event.
    #[track_caller]
    pub fn then_accepted(&mut self) -> &mut Self {
        self.expect_outcome(&Outcome::Accepted)
    }

    /// No transition took the latest event, for whichever reason.
    #[track_caller]
    pub fn then_refused(&mut self) -> &mut Self {
        let actual = self.outcome();
        self.expect(actual != Outcome::Accepted, "the event", "refused", actual.text())
    }

    /// The latest event matched a transition, and was refused because its guard was false.
    #[track_caller]
    pub fn then_blocked(&mut self) -> &mut Self {
        self.expect_outcome(&Outcome::Blocked)
    }

    /// The latest event matched no transition of an active state.
    #[track_caller]
    pub fn then_unhandled(&mut self) -> &mut Self {
        self.expect_outcome(&Outcome::Unhandled)
    }

    /// The model would refuse this event, which is not sent. Allowed once the chart is done.
    #[track_caller]
    pub fn then_refuses(&mut self, event: C::Event) -> &mut Self {
        let accepts = self.calling(|model| model.can(&event));
        self.expect(!accepts, canonical(&event), "would be refused", "would be accepted")
    }

    /// The latest step changed the active states or the context.
    #[track_caller]
    pub fn then_changed(&mut self) -> &mut Self {
        let changed = self.changed();
        self.expect(changed, "the states and the context", "changed", "unchanged")
    }

    /// The latest step left the active states and the context as they were.
    #[track_caller]
    pub fn then_unchanged(&mut self) -> &mut Self {
        let changed = self.changed();
        self.expect(!changed, "the states and the context", "unchanged", "changed")
    }

    #[track_caller]
    pub(super) fn expect(
        &mut self,
        holds: bool,
        what: impl Display,
        expected: impl Display,
        actual: impl Display,
    ) -> &mut Self {
        if !holds {
            let sides =
                contrast(("expected", &expected.to_string()), ("actual", &actual.to_string()));
            self.fail(format_args!("{what}\n{sides}"));
        }
        self
    }

    /// Calls the user's code on the model.
    #[track_caller]
    fn calling<T>(&mut self, work: impl FnOnce(&C) -> T) -> T {
        let model = self.model();
        match catch(|| work(model)) {
            Ok(value) => value,
            Err(fault) => self.fail(format_args!("{}\n{}", fault.headline(), fault.message)),
        }
    }

    #[track_caller]
    pub(super) fn whereabouts(&mut self) -> String {
        let leaves = self.model().machine().scope().leaves(C::TABLE);
        let leaves: Vec<_> = leaves.map(path::<C>).collect();
        format!("in {}", if leaves.is_empty() { C::ID.into() } else { leaves.join(", ") })
    }

    #[track_caller]
    fn activity<M>(&mut self, state: &impl StateName<C, M>, wanted: bool) -> &mut Self {
        let (state, actual) = (self.find(state), self.whereabouts());
        let active = self.model().machine().scope().is(state);
        let expected = format!("{}in {}", if wanted { "" } else { "not " }, path::<C>(state));
        self.expect(active == wanted, "the states", expected, actual)
    }

    #[track_caller]
    fn changed(&mut self) -> bool {
        self.checking();
        if self.last == Last::Start {
            self.misuse("no step has been taken. Put a `when` or an `after` above this `then`");
        }
        self.trail.changed()
    }

    #[track_caller]
    fn outcome(&mut self) -> Outcome {
        self.checking();
        let Last::Event(signal) = self.last else {
            self.misuse("this `then` is about an event. Put it straight after a `when`")
        };
        // The guard of an eventless transition may have been tried as well.
        let handles = |transition: usize| {
            let handlers = C::TABLE.states[C::TABLE.transitions[transition].source].handlers;
            handlers
                .iter()
                .any(|it| it.transition == transition && (it.first..=it.last).contains(&signal))
        };
        let model = self.running();
        if model.live.step.accepted {
            Outcome::Accepted
        } else if model.marks.iter().any(|mark| matches!(*mark, Mark::Blocked(it) if handles(it))) {
            Outcome::Blocked
        } else {
            Outcome::Unhandled
        }
    }

    #[track_caller]
    fn expect_outcome(&mut self, expected: &Outcome) -> &mut Self {
        let actual = self.outcome();
        self.expect(actual == *expected, "the event", expected.text(), actual.text())
    }
}
