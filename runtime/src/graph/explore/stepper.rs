//! Single steps of a typed model, and what they do to its properties.

use std::borrow::Cow;
use std::hash::Hash;
use std::rc::Rc;
use std::time::Duration;

use super::super::timing::{Epoch, duration, hidden_state, running, staggers};
use super::cycles::Label;
use super::store::{Rest, Store, halves};
use super::{Explorer, Fairness};
use crate::generate::{
    Breadth, Choice, Domain, Kit, LastStep, Live, Move, Overrides, Property, Start, cast,
};
use crate::machine::{self, Chart, Mark, Storage, accepts};
use crate::run::{Blame, Fault};
use crate::temporal::{Breach, Gap, Monitor, PropertyKind, Rule, Within};

const MILLISECOND: Duration = Duration::from_millis(1);
/// A `clock` with no more values than this is listed whole.
const FEW_TIMES: i128 = 16;

/// How time passes.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Pace {
    /// From one deadline to the next, which loses nothing until timers overlap.
    Deadlines,
    Ticks(Duration),
}

/// A state, unpacked.
pub(super) struct Position<C: Chart> {
    pub live: Live<C>,
    /// By property, or empty if none of them remembers anything.
    pub monitors: Vec<Monitor>,
    pub handles: u32,
}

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
        self.sampled.sort_unstable();
        self.sampled.dedup();
        self.needs_ticks |= other.needs_ticks;
        self.ticked |= other.ticked;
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
    pace: Pace,
    epoch: Epoch,
    fairness: Fairness,
    reads_clock: bool,
    chart: std::marker::PhantomData<C>,
}

fn sees_steps(property: &Property) -> bool {
    property.reads_step || property.kind.obliges()
}

pub(super) fn broken<C: Chart>(property: usize, why: String) -> Box<Fault> {
    let Property { kind, name, line, .. } = C::SCHEMA.properties[property];
    let location = format!("{}:{line}", C::TABLE.file);
    Box::new(Fault::new(Blame::ChartProperty, kind.title(name), Some(location)).saying(why))
}

impl Pace {
    /// Half of what divides every delay and bound, so that a step can also fall between two deadlines.
    pub fn default_ticks<C: Chart>() -> Self {
        let delays = C::TABLE.timers.iter().map(|timer| match timer.delay {
            machine::Delay::Fixed(nanos) => duration(nanos),
            _ => Duration::from_secs(1),
        });
        fn gcd(a: u128, b: u128) -> u128 {
            if b == 0 { a } else { gcd(b, a % b) }
        }
        let millis = delays.chain(time_bounds::<C>()).map(|time| time.as_millis()).fold(0, gcd);
        let millis = if millis == 0 { 1_000 } else { millis.div_ceil(2) };
        Self::Ticks(duration(millis * MILLISECOND.as_nanos()))
    }

    pub fn first<C: Chart>(tick: Option<Duration>) -> Self {
        let timed =
            Epoch::of(C::TABLE, C::SCHEMA) == Epoch::Start || time_bounds::<C>().next().is_some();
        tick.map_or(if timed { Self::default_ticks::<C>() } else { Self::Deadlines }, Self::Ticks)
    }
}

fn time_bounds<C: Chart>() -> impl Iterator<Item = Duration> {
    C::SCHEMA.properties.iter().filter_map(|property| match property.within {
        Some(Within::Time(time)) => Some(time),
        _ => None,
    })
}

impl<C: Chart<Context: Eq + Hash>> Position<C> {
    #[inline]
    pub fn unpack(store: &Store<C>, state: &[u64]) -> Self {
        let (context, rest) = halves(state[Store::<C>::ACTIVE]);
        let rest = &store.rests.items[rest as usize];
        let mut machine = rest.machine.clone();
        let parts = machine.parts();
        parts.active.copy_from_slice(&state[..Store::<C>::ACTIVE]);
        let word = parts.active.iter().rposition(|&word| word != 0).unwrap_or(0);
        parts.core.leaf = 64 * word + (parts.active[word] | 1).ilog2() as usize;
        let model = C::assemble(store.contexts.items[context as usize].clone(), machine);
        Self { live: Live::new(model), monitors: rest.monitors.clone(), handles: rest.handles }
    }

    pub fn rest(&self, key: &[u64]) -> Rest<C::Machine> {
        let (monitors, machine) = (self.monitors.clone(), self.live.model.machine().clone());
        Rest { key: key.to_vec(), monitors, handles: self.handles, machine }
    }
}

impl<C: Chart<Context: Eq + Hash>> Stepper<C> {
    pub fn new(explorer: &Explorer<C>, pace: Pace) -> Self {
        let start = explorer.start.clone().map_or_else(Start::drawn::<C>, Start::given);
        let kit = Kit::new((C::TABLE, C::SCHEMA), Overrides::none(C::SCHEMA), start, 0);
        let breadth =
            Breadth { field: explorer.values, case: explorer.values, samples: 3, seed: 0 };
        Self {
            domain: Domain::new(&kit, breadth),
            reads_clock: kit.reads_clock(),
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
            fairness: explorer.fairness,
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
        hidden_state(position.live.model.machine().view(), self.epoch, key);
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

    /// Whether a case is the outcome of a running service. Even if the model refuses it, no other follows.
    #[inline]
    fn is_awaited(here: &Position<C>, case: usize) -> bool {
        let def = &C::TABLE.events[C::SCHEMA.cases[case].event];
        matches!(def.service, Some(service)
            if def.refusable && here.live.model.machine().view().services[service].awaits(0))
    }

    /// Whether the passing of time can change anything here.
    pub fn awaits_time(&self, here: &Position<C>) -> bool {
        self.reads_clock || here.live.model.next_timer().is_some()
    }

    fn advances(&mut self, here: &Position<C>, case: usize) -> Vec<Move> {
        let (model, elapsed) = (&here.live, |sent: &Move| C::elapsed(cast(sent.event())));
        if !self.stepwise && !self.awaits_time(here) {
            return Vec::new();
        }
        let Some(least) = self.kit.advance(model, case, MILLISECOND) else { return Vec::new() };
        let due = model.model.next_timer().map(|due| due.max(MILLISECOND));
        let to_deadline = due.and_then(|due| self.kit.advance(model, case, due));
        let shortest = elapsed(&least);
        let others = match (self.pace, &least.choices[..]) {
            (Pace::Deadlines, _) => {
                self.seen.needs_ticks |= to_deadline.as_ref().map(elapsed) != due;
                // A step that fires nothing still counts for a property.
                let idle = self.stepwise && due.is_none_or(|due| shortest < due);
                Vec::from_iter(idle.then_some(least))
            }
            (_, &[Choice::Int { lo, hi, .. }]) if hi - lo < FEW_TIMES => {
                return self.domain.moves(&mut self.kit, model, case, 0).to_vec();
            }
            (Pace::Ticks(tick), _) => {
                self.seen.ticked = true;
                // Any longer time is a sum of these.
                let first = u32::try_from(shortest.as_nanos().div_ceil(tick.as_nanos()))
                    .unwrap_or(u32::MAX)
                    .max(1);
                let times =
                    (first..first.saturating_mul(2)).map(|ticks| tick.saturating_mul(ticks));
                let mut moves: Vec<_> =
                    times.filter_map(|by| self.kit.advance(model, case, by)).collect();
                // A tick may span both a bound and the deadline that meets it too late.
                let late = Self::until_late(here).filter(|&late| due.is_some_and(|due| late < due));
                if let Some(late) = late {
                    moves.extend(
                        self.kit.advance(model, case, late).filter(|it| elapsed(it) == late),
                    );
                }
                moves
            }
        };
        let mut moves: Vec<_> = to_deadline.into_iter().chain(others).collect();
        moves.dedup_by_key(|sent| elapsed(sent));
        moves
    }

    /// The shortest time that takes an open obligation past its bound.
    fn until_late(here: &Position<C>) -> Option<Duration> {
        let left = |(monitor, property): (&Monitor, &Property)| match (*monitor, property.within) {
            (Monitor::Open(age), Some(Within::Time(bound))) => bound.checked_sub(duration(age)),
            _ => None,
        };
        let left = here.monitors.iter().zip(C::SCHEMA.properties).filter_map(left).min()?;
        Some(duration((left.as_millis() + 1) * MILLISECOND.as_nanos()))
    }

    /// The position after a move, unless the model refuses it and was not waiting for it.
    #[inline]
    pub fn take(
        &mut self,
        here: &Position<C>,
        sent: &Move,
    ) -> Result<Option<Position<C>>, Box<Fault>> {
        let (before, event) = (&here.live.model, cast::<C::Event>(sent.event()));
        // Asking first costs less than copying a context that is on the heap.
        if std::mem::needs_drop::<C::Context>()
            && !accepts(before, event, 0)
            && !Self::is_awaited(here, sent.case)
        {
            return Ok(None);
        }
        let mut model = before.clone();
        self.marks.clear();
        let step =
            machine::Stepper::new(&mut model, Some(&mut self.marks)).send(Cow::Borrowed(event), 0);
        if !step.accepted && !Self::is_awaited(here, sent.case) {
            return Ok(None);
        }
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
        let handles = Choice::handles_after(&sent.choices, here.handles);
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

    /// What the last step means to fairness.
    pub fn label(&self, here: &Position<C>, there: &Position<C>) -> Label {
        let (mut took, mut waited_for) = (super::super::took(&self.marks), Vec::new());
        let timers = C::TABLE.transitions.len();
        let passed = there.live.model.now() - here.live.model.now();
        if self.fairness == Fairness::Weak {
            // A timer that is set again and again need never fire, so each setting counts by itself.
            for timer in running(here.live.model.machine().view()) {
                if !running(there.live.model.machine().view()).any(|still| still == timer) {
                    took.push(timers + timer.0);
                }
                if !passed.is_zero() {
                    waited_for.push(timers + timer.0);
                }
            }
        } else if !passed.is_zero() && here.live.model.next_timer().is_some_and(|due| due <= passed)
        {
            took.push(timers);
        }
        Label { took, waited_for }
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
