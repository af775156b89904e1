//! Single steps of a typed model, and what they do to its properties.

use std::borrow::Cow;
use std::hash::Hash;
use std::rc::Rc;

use super::Explorer;
use super::pace::Pace;
use super::position::Position;
use super::refusals::Refusals;
use crate::fault::{Blame, Fault};
use crate::generate::{
    Breadth, Choice, Domain, Kit, LastStep, Live, Move, Overrides, Property, Start, cast,
};
use crate::machine::{self, Chart, Mark, Storage, accepts};
use crate::sort::sort;
use crate::temporal::{Breach, Gap, Monitor, PropertyKind, Rule, Within};
use crate::traverse::timing::{Epoch, hidden_state, staggers};

/// What has been met so far.
#[derive(Clone, Default)]
pub(super) struct Seen {
    pub states: Vec<bool>,
    pub transitions: Vec<bool>,
    /// By property: whether its first condition has held.
    pub properties: Vec<bool>,
    pub observed: Vec<bool>,
    pub sampled: Vec<String>,
    /// Whether [`Pace::Deadlines`] will not do.
    pub needs_ticks: bool,
    /// Whether some lengths of `Advance` were left out.
    pub ticked: bool,
    /// If an `Advance` could have crossed more deadlines than were tried, how many were.
    pub crossed: Option<usize>,
}

impl Seen {
    pub fn add(&mut self, other: &Self) {
        let or = |ours: &mut [bool], theirs: &[bool]| {
            ours.iter_mut().zip(theirs).for_each(|(a, b)| *a |= b)
        };
        or(&mut self.states, &other.states);
        or(&mut self.transitions, &other.transitions);
        or(&mut self.properties, &other.properties);
        or(&mut self.observed, &other.observed);
        self.sampled.extend_from_slice(&other.sampled);
        sort(&mut self.sampled);
        self.sampled.dedup();
        self.needs_ticks |= other.needs_ticks;
        self.ticked |= other.ticked;
        self.crossed = self.crossed.or(other.crossed);
    }
}

pub(super) struct Stepper<C: Chart> {
    pub kit: Kit,
    pub domain: Domain,
    pub seen: Seen,
    /// What the last step did.
    pub marks: Vec<Mark>,
    /// Whether some property has to see every step, and not just every state.
    pub stepwise: bool,
    /// Whether some property reads the last event, its effects or the model before it.
    pub reads_step: bool,
    /// Whether a step that changes nothing can break some property.
    pub counts_steps: bool,
    pub reads_clock: bool,
    pub refusals: Refusals,
    pub pace: Pace,
    /// The case of `Advance`.
    pub advance: Option<usize>,
    pub max_values: usize,
    epoch: Epoch,
    chart: std::marker::PhantomData<C>,
}

fn sees_steps(property: &Property) -> bool {
    property.reads_step || property.kind.obliges()
}

/// The longest bound in steps.
pub(super) fn step_bound<C: Chart>() -> Option<usize> {
    let steps = |property: &Property| match property.within {
        Some(Within::Steps(steps)) => Some(steps),
        _ => None,
    };
    C::SCHEMA.properties.iter().filter_map(steps).max()
}

pub(super) fn broken<C: Chart>(property: usize, why: String) -> Box<Fault> {
    let property = &C::SCHEMA.properties[property];
    let location = Some(property.location(C::TABLE));
    Box::new(Fault::new(Blame::ChartProperty, property.title(), location).saying(why))
}

impl<C: Chart<Context: Eq + Hash>> Stepper<C> {
    pub fn new(explorer: &Explorer<C>, pace: Pace) -> Self {
        let start = explorer.start.clone().map_or_else(Start::drawn::<C>, Start::given);
        let kit = Kit::new((C::TABLE, C::SCHEMA), Overrides::none(C::SCHEMA), start, 0);
        let breadth =
            Breadth { field: explorer.values, case: explorer.values, samples: 3, seed: 0 };
        let reads_step = C::SCHEMA.properties.iter().any(|property| property.reads_step);
        let counts_steps = reads_step || step_bound::<C>().is_some();
        Self {
            domain: Domain::new(&kit, breadth),
            reads_clock: kit.reads_clock(),
            refusals: Refusals::new(explorer, counts_steps),
            advance: (0..C::SCHEMA.cases.len()).find(|&case| kit.is_advance(case)),
            kit,
            seen: Seen {
                states: vec![false; C::TABLE.states.len()],
                transitions: vec![false; C::TABLE.transitions.len()],
                properties: vec![false; C::SCHEMA.properties.len()],
                observed: vec![false; C::TABLE.events.len()],
                ..Seen::default()
            },
            marks: Vec::new(),
            stepwise: C::SCHEMA.properties.iter().any(sees_steps),
            pace,
            reads_step,
            counts_steps,
            max_values: explorer.values,
            epoch: match pace {
                Pace::Deadlines => Epoch::NextTimer,
                Pace::Ticks(_) => Epoch::of(C::TABLE, C::SCHEMA),
            },
            chart: std::marker::PhantomData,
        }
    }

    /// Writes the key of a position's [`Rest`].
    #[inline]
    pub fn key(&self, position: &Position<C>, key: &mut Vec<u64>) {
        key.clear();
        key.push(position.handles as u64);
        each!(monitor in position.monitors.as_slice() => {
            key.extend(match *monitor {
                Monitor::Idle => [0, 0],
                Monitor::Closed => [1, 0],
                Monitor::Open(age) => [2 + (age >> 64) as u64, age as u64],
            });
        });
        let view = position.view();
        self.refusals.key(view, key);
        // Once the model is done, only code that reads the clock can tell one time from another.
        let timeless = view.core.done && !C::SCHEMA.reading.clock;
        hidden_state(view, if timeless { Epoch::Now } else { self.epoch }, key);
    }

    /// Starts a model.
    pub fn begin(
        &mut self,
        mut model: Box<dyn crate::generate::Model>,
        inputs: &[Choice],
    ) -> Result<Position<C>, Box<Fault>> {
        self.marks.clear();
        model.start(&mut self.marks);
        self.note_marks();
        let live = (model as Box<dyn std::any::Any>).downcast::<Live<C>>();
        let live = *live.expect("the engine hands back this chart's model");
        let obliges = C::SCHEMA.properties.iter().any(|property| property.kind.obliges());
        let mut monitors =
            vec![Monitor::Idle; if obliges { C::SCHEMA.properties.len() } else { 0 }];
        self.judge(
            &live.model,
            Some(((&live.model, None, &live.step.effects), Gap::NONE)),
            &mut monitors,
        )?;
        Ok(Position { live, monitors, handles: Choice::handles_after(inputs, 0) })
    }

    /// What a case can be here. The model may refuse it.
    pub fn moves(&mut self, here: &Position<C>, case: usize) -> Rc<[Move]> {
        let event = C::SCHEMA.cases[case].event;
        if self.kit.is_advance(case) {
            self.advances(here, case).into()
        } else if self.kit.handles_event(&here.live, event) || Self::is_awaited(here, case) {
            self.domain.moves(&mut self.kit, &here.live, case, here.handles)
        } else {
            Rc::default()
        }
    }

    /// Whether the chart has any [`asides`](Self::asides).
    pub fn has_asides(&self) -> bool {
        self.refusals.matter() || self.advance.is_some() && (self.stepwise || self.reads_clock)
    }

    /// The further steps that a test can take here, and that a property can tell from none: refusals,
    /// leaps over deadlines, and time after the end. None of them saves a model from deadlock.
    pub fn asides(&mut self, here: &Position<C>) -> Vec<Move> {
        let done = here.live.model.is_done();
        let sees_time = C::SCHEMA.reading.clock && !C::SCHEMA.properties.is_empty();
        let mut moves = if self.reads_step || !done { self.refused(here) } else { Vec::new() };
        match self.advance {
            Some(case) if !done => self.leaps(here, case, &mut moves),
            Some(case) if self.reads_step || sees_time => moves.extend(self.advances(here, case)),
            _ => {}
        }
        moves
    }

    /// Whether a case is the outcome of a running service. Even if the model refuses it, no other follows.
    #[inline]
    fn is_awaited(here: &Position<C>, case: usize) -> bool {
        let def = &C::TABLE.events[C::SCHEMA.cases[case].event];
        matches!(def.service, Some(service)
            if def.refusable && here.view().services[service].awaits(0))
    }

    /// The position after a move. A refused one counts only if it was awaited, or is an `aside`.
    #[inline]
    pub fn take(
        &mut self,
        here: &Position<C>,
        sent: &Move,
        aside: bool,
    ) -> Result<Option<Position<C>>, Box<Fault>> {
        let (before, event) = (&here.live.model, cast::<C::Event>(sent.event()));
        let counts = aside || Self::is_awaited(here, sent.case);
        // Asking first costs less than copying a context that is on the heap.
        if std::mem::needs_drop::<C::Context>() && !counts && !accepts(before, event, 0) {
            return Ok(None);
        }
        let mut model = before.clone();
        self.marks.clear();
        let step = machine::Stepper::new(&mut model, Some(&mut self.marks))
            .send(Cow::Borrowed(event), sent.age);
        if !step.accepted && !counts {
            return Ok(None);
        }
        self.refusals.forget_oldest(&mut model);
        self.note_marks();
        let (old, new) = (before.machine().view(), model.machine().view());
        let nanos = new.core.now - old.core.now;
        if let (Pace::Deadlines, 0) = (self.pace, nanos) {
            self.seen.needs_ticks |= staggers(old, new);
        }
        let mut monitors = here.monitors.clone();
        if self.stepwise {
            let gap = Gap::step(nanos);
            self.judge(&model, Some(((before, Some(event), &step.effects), gap)), &mut monitors)?;
        }
        // The model keeps no handle from an event that it refuses.
        let handles =
            if aside { here.handles } else { Choice::handles_after(&sent.choices, here.handles) };
        Ok(Some(Position { live: Live { model, step }, monitors, handles }))
    }

    #[inline]
    fn note_marks(&mut self) {
        each!(mark in self.marks.as_slice() => {
            match *mark {
                Mark::Entered(state) => self.seen.states[state] = true,
                Mark::Took(transition) => self.seen.transitions[transition] = true,
                _ => {}
            }
        });
    }

    /// Judges the properties that see steps if given one, and otherwise those that see only states.
    #[inline]
    pub fn judge(
        &mut self,
        model: &C,
        step: Option<(LastStep<'_, C>, Gap)>,
        monitors: &mut [Monitor],
    ) -> Result<(), Box<Fault>> {
        let still = ((model, None, &[][..]), Gap::NONE);
        let (last, gap) = step.unwrap_or(still);
        for (index, property) in C::SCHEMA.properties.iter().enumerate() {
            let Property { kind, within, .. } = *property;
            let mut forgetful = Monitor::Idle;
            let monitor = match kind {
                _ if sees_steps(property) != step.is_some() => continue,
                PropertyKind::Reachable => continue,
                PropertyKind::Sometimes if self.seen.properties[index] => continue,
                _ if kind.obliges() => &mut monitors[index],
                _ => &mut forgetful,
            };
            if let Monitor::Closed = monitor {
                continue;
            }
            let seen = C::conditions(index, model.context(), model.machine().scope(), last);
            self.seen.properties[index] |= seen.0;
            if let Err(breach) = monitor.observe(Rule { kind, within }, gap, seen) {
                return Err(broken::<C>(index, breach.explain(kind)));
            }
        }
        if step.is_none()
            && let Some(broken) = C::broken_child(model.context())
        {
            return Err(Box::new(broken.into()));
        }
        Ok(())
    }

    /// What is wrong with a position that has no next step.
    pub fn judge_end(here: &Position<C>, allow_deadlock: bool) -> Result<(), Box<Fault>> {
        let done = here.live.model.is_done();
        if let Some(open) = here.monitors.iter().position(|monitor| monitor.is_open()) {
            let breach = if done { Breach::DONE } else { Breach::STUCK };
            return Err(broken::<C>(open, breach.explain(C::SCHEMA.properties[open].kind)));
        } else if done || allow_deadlock {
            return Ok(());
        }
        let why =
            "the model is not done, and accepts nothing. If that is meant, use `allow_deadlock`";
        Err(Box::new(Fault::new(Blame::ChartProperty, "deadlock", None).saying(why)))
    }
}
