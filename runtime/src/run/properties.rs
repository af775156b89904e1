//! Properties in a run: the chart's, and those that the body states.

use std::fmt::Display;
use std::panic::Location;

use super::Run;
use super::play::Play;
use crate::fault::{Blame, Fault, place};
use crate::generate::{Broken, Cause, Model, Value, cast, typed};
use crate::machine::{Chart, Mark, Storage};
use crate::temporal::{Breach, Instant, PropertyKind, Rule, Within};

/// What the chart's properties are told of the model's last event, besides what the script says.
#[derive(Default)]
pub(crate) struct Hindsight {
    /// The model before it, if a property reads that.
    pub before: Option<Box<dyn Model>>,
    /// The last event that the body fed, and how many effects it had.
    pub fed: Option<(Value, usize)>,
}

impl Play {
    /// Judges the chart's properties on the model as it stands. `midway`, before an event is fed, it
    /// judges only those that read the last event, which they would otherwise miss.
    pub(super) fn check_properties(
        &mut self,
        model: &dyn Model,
        midway: bool,
    ) -> Result<(), Fault> {
        if let properties @ [_, ..] = self.kit.schema.properties {
            let turns = self.script.turns.as_slice();
            let (event, effects) = match (&self.hindsight.fed, turns) {
                (Some((event, effects)), _) if self.fed => (Some(&**event), *effects),
                (_, [.., turn]) => (Some(turn.sent.event()), usize::MAX),
                _ => (None, usize::MAX),
            };
            let before = match (&self.hindsight.before, event) {
                (Some(before), Some(_)) => &**before,
                _ => model,
            };
            let cause = Cause { before, event, effects };
            let (book, mut next) = (&mut self.ledger.book, 0);
            each!(property in properties => {
                let index = next;
                next += 1;
                let seen = match property.kind {
                    _ if midway && !property.reads_step => continue,
                    PropertyKind::Always | PropertyKind::Never => {
                        let seen = model.conditions(index, if property.reads_step { Some(cause) } else { None });
                        // The book has heard of it at the start, and needs to again only if it breaks.
                        if seen.0 == matches!(property.kind, PropertyKind::Always) && matches!(turns, [_, ..]) {
                            continue;
                        }
                        seen
                    }
                    _ if book.is_closed(index) => continue,
                    PropertyKind::Reachable => (entered(self.marks.as_slice(), property.states), false),
                    _ => model.conditions(index, Some(cause)),
                };
                let rule = Rule { kind: property.kind, within: property.within };
                let now = Instant { step: turns.len(), nanos: model.view().core.now };
                book.midway = midway;
                let outcome = book.observe(index, rule, now, seen);
                book.midway = false;
                if let Err(breach) = outcome {
                    return Err(self.breach(index, breach));
                }
            });
        }
        if midway {
            return Ok(());
        } else if let [_, ..] = self.kit.schema.children
            && let Some(broken) = model.broken_child()
        {
            return Err(broken.into());
        } else if self.ledger.book.open > 0 && model.view().core.done {
            return self.expire(Breach::DONE);
        }
        Ok(())
    }

    /// Judges what is still owed when the run has no more events.
    pub(super) fn check_ending(&mut self, model: &dyn Model) -> Result<(), Fault> {
        if self.counted {
            let now = Instant { step: self.script.turns.len(), nanos: model.view().core.now };
            self.ledger.book.reach(now);
        }
        if self.ledger.book.open > 0 && self.kit.is_dead_end(model) {
            return self.expire(Breach::STUCK).map_err(|fault| Fault { at_end: true, ..fault });
        }
        Ok(())
    }

    /// Judges what the body still owes if it has returned at the model's end, and not asked for more.
    pub(super) fn check_parting(&mut self, model: &dyn Model) {
        let breach = match self.ledger.book.open {
            0 => return,
            _ if model.view().core.done => Breach::DONE,
            _ if self.kit.is_dead_end(model) => Breach::STUCK,
            _ => return,
        };
        if let Some(property) = self.ledger.book.expire_stated(self.script.turns.len()) {
            self.breach(property, breach).raise();
        }
    }

    fn expire(&mut self, breach: Breach) -> Result<(), Fault> {
        self.ledger.book.expire().map_or(Ok(()), |property| Err(self.breach(property, breach)))
    }

    fn breach(&self, property: usize, breach: Breach) -> Fault {
        let stats = self.ledger.book.property(property);
        let charts = property < self.kit.schema.properties.len();
        let blame = if charts { Blame::ChartProperty } else { Blame::System };
        Fault::new(blame, stats.title(), stats.location.clone()).saying(breach.explain(stats.kind))
    }
}

impl From<Broken> for Fault {
    fn from(Broken(table, property): Broken) -> Self {
        let oracle = format!("{} of the child {}", property.title(), table.name);
        Self::new(Blame::ChartProperty, oracle, Some(property.location(table)))
    }
}

/// Whether a step entered one of the states, even in passing.
fn entered(marks: &[Mark], states: &[usize]) -> bool {
    each!(mark in marks => {
        if let Mark::Entered(entered) = *mark {
            each!(state in states => { if *state == entered { return true } });
        }
    });
    false
}

/// A property is known by its kind and name. State it at every step, and before the first if it
/// should see the start.
impl<C: Chart> Run<C> {
    #[track_caller]
    fn observe(&self, kind: PropertyKind, name: &str, within: Option<Within>, seen: (bool, bool)) {
        let (rule, at) = (Rule { kind, within }, Location::caller());
        let place = || place(at);
        let play = &mut **self.play.borrow_mut();
        let nanos = self.model().machine().scope().core.now;
        let now = Instant { step: play.script.turns.len(), nanos };
        let property = play.ledger.book.find(rule, name, &place);
        if let Err(breach) = play.ledger.book.observe(property, rule, now, seen) {
            Fault { location: Some(place()), ..play.breach(property, breach) }.raise();
        }
    }

    /// Fails the run, under this name, unless `holds`.
    #[track_caller]
    pub fn always(&self, name: &str, holds: bool) {
        self.observe(PropertyKind::Always, name, None, (holds, false));
    }

    /// Fails the run, under this name, if `holds`.
    #[track_caller]
    pub fn never(&self, name: &str, holds: bool) {
        self.observe(PropertyKind::Never, name, None, (holds, false));
    }

    /// Fails the campaign unless `holds` is true at least once in some run.
    #[track_caller]
    pub fn sometimes(&self, name: &str, holds: bool) {
        self.observe(PropertyKind::Sometimes, name, None, (holds, false));
    }

    /// Fails the campaign unless some run is in this state, or has just passed through it.
    #[track_caller]
    pub fn reachable(&self, state: C::State) {
        self.reach_any(C::TABLE.states[C::index(state)].label, &[C::index(state)]);
    }

    /// The same for the states with a `#[tag(..)]`. The test stops with an error if there are none.
    #[track_caller]
    pub fn reachable_tag(&self, tag: &str) {
        let tagged = |state: &usize| C::TABLE.states[*state].tags.contains(&tag);
        let states: Vec<_> = (0..C::TABLE.states.len()).filter(tagged).collect();
        if states.is_empty() {
            let message = format!("no state of {} has the tag {tag:?}", C::TABLE.name);
            Fault::misuse_at(place(Location::caller()), "`reachable`", &message).raise();
        }
        self.reach_any(tag, &states);
    }

    #[track_caller]
    fn reach_any(&self, name: &str, states: &[usize]) {
        let scope = self.model().machine().scope();
        let there = states.iter().any(|&state| scope.is(state))
            || entered(&self.play.borrow().marks, states);
        self.observe(PropertyKind::Reachable, name, None, (there, false));
    }

    /// Fails the run if the model is done, or has nothing left to send, before `holds` has been true.
    #[track_caller]
    pub fn eventually(&self, name: &str, holds: bool) {
        self.observe(PropertyKind::Eventually, name, None, (holds, false));
    }

    /// As [`eventually`](Self::eventually), within a number of steps or a `Duration` of the start.
    #[track_caller]
    pub fn eventually_within(&self, name: &str, within: impl Into<Within>, holds: bool) {
        self.observe(PropertyKind::Eventually, name, Some(within.into()), (holds, false));
    }

    /// As [`eventually`](Self::eventually) for `goal`, and `hold` must be true at each step before.
    #[track_caller]
    pub fn until(&self, name: &str, hold: bool, goal: bool) {
        self.observe(PropertyKind::Until, name, None, (hold, goal));
    }

    /// As [`until`](Self::until), within a number of steps or a `Duration` of the start.
    #[track_caller]
    pub fn until_within(&self, name: &str, within: impl Into<Within>, hold: bool, goal: bool) {
        self.observe(PropertyKind::Until, name, Some(within.into()), (hold, goal));
    }

    /// Each step where `trigger` is true needs `response` to be true, then or later.
    #[track_caller]
    pub fn respond(&self, name: &str, trigger: bool, response: bool) {
        self.observe(PropertyKind::Respond, name, None, (trigger, response));
    }

    /// As [`respond`](Self::respond), within a number of steps or a `Duration` of the trigger.
    #[track_caller]
    pub fn respond_within(
        &self,
        name: &str,
        within: impl Into<Within>,
        trigger: bool,
        response: bool,
    ) {
        self.observe(PropertyKind::Respond, name, Some(within.into()), (trigger, response));
    }

    /// The model as the run began.
    pub fn initial(&self) -> &C {
        let model = self.initial.get_or_init(|| self.play.borrow_mut().opening());
        typed(model.chart())
    }

    /// The current event, or `None` before the first.
    pub fn event(&self) -> Option<&C::Event> {
        self.sent.as_ref().map(|sent| cast(sent.event()))
    }

    /// Counts this run under a label, in [`Report::statistics`](crate::Report::statistics).
    pub fn label(&self, label: impl Display) {
        let label = label.to_string();
        let play = &mut **self.play.borrow_mut();
        if play.counted {
            play.ledger.labels.add(label, 1, play.ledger.runs);
        }
    }

    /// Gives the [`label`](Self::label) if `holds`.
    pub fn classify(&self, label: impl Display, holds: bool) {
        if holds {
            self.label(label);
        }
    }

    /// Gives the [`label`](Self::label) `name: value`, so that the table shows how values are spread.
    pub fn collect(&self, name: &str, value: impl std::fmt::Debug) {
        self.label(format_args!("{name}: {value:?}"));
    }
}
