//! What tests need of child charts: their events, their tables and their properties.

use std::any::TypeId;
use std::cell::RefCell;
use std::fmt;
use std::rc::Rc;

use proptest::prelude::RngExt;
use proptest::strategy::{NewTree, Strategy, ValueTree};
use proptest::test_runner::TestRunner;

use super::{
    Choice, Draw, Generator, Grown, How, Kept, Kit, LastStep, Live, Move, MoveData, Property,
    Repair, Rng, Schema, Value, cast, mix,
};
use crate::machine::{Brood, Chart, Storage, Table};
use crate::temporal::PropertyKind;

/// How often, in a hundred, an event that the child refuses will do.
const REFUSALS: usize = 10;
/// How many times each case is drawn in search of an event that the child accepts.
const TRIES: usize = 4;

/// A chart that another holds.
#[derive(Debug, Clone, Copy)]
pub struct Kin {
    pub(crate) id: TypeId,
    pub(crate) table: &'static Table,
    pub(crate) schema: &'static Schema,
}

pub fn kin<B: Brood>() -> Kin {
    Kin { id: TypeId::of::<B::Child>(), table: B::Child::TABLE, schema: B::Child::SCHEMA }
}

impl Schema {
    /// The charts of its children, theirs, and so on, each once.
    pub(crate) fn descendants(&self) -> Vec<Kin> {
        let (mut found, mut children) = (Vec::<Kin>::new(), self.children);
        for next in 0.. {
            for kin in children.iter().map(|kin| kin()) {
                if found.iter().all(|known| known.id != kin.id) {
                    found.push(kin);
                }
            }
            let Some(kin) = found.get(next) else { break };
            children = kin.schema.children;
        }
        found
    }
}

/// A child's `always` or `never` that does not hold.
pub struct Broken(pub(crate) &'static Table, pub(crate) &'static Property);

/// The first `always` or `never` that a model breaks. Those that read a step are judged only if there is one.
pub(crate) fn broken_invariant<C: Chart>(
    model: &C,
    step: Option<LastStep<'_, C>>,
) -> Option<&'static Property> {
    let holds = |nth| {
        C::conditions(
            nth,
            model.context(),
            model.machine().scope(),
            step.unwrap_or((model, None, &[])),
        )
        .0
    };
    let broken =
        C::SCHEMA.properties.iter().enumerate().find(|(nth, property)| match property.kind {
            _ if property.reads_step && step.is_none() => false,
            PropertyKind::Always => !holds(*nth),
            PropertyKind::Never => holds(*nth),
            _ => false,
        });
    broken.map(|(_, property)| property)
}

pub fn broken<B: Brood>(brood: &B) -> Option<Broken> {
    let judge = |child: &B::Child| {
        broken_invariant(child, None)
            .map(|property| Broken(B::Child::TABLE, property))
            .or_else(|| B::Child::broken_child(child.context()))
    };
    let (first, mut found) = (brood.first(|child| judge(child).is_some())?, None);
    brood.each(|key, child| {
        if *key == first {
            found = judge(child);
        }
    });
    found
}

/// The generator that [`events_of`] returns.
#[derive(Debug)]
pub struct EventsOf<C>(Option<C>);

/// Generates an event for a child, by the child's own generators, weights and `when`.
///
/// `child` is a model or an `Option` of one. Nine events in ten are ones that it accepts, where it
/// accepts any. `Advance` is never among them, since a child keeps its parent's time. With no child,
/// or nothing to send it, the parent's event is unavailable.
pub fn events_of<B: Brood<Key = ()>>(child: &B) -> EventsOf<B::Child> {
    let mut only = None;
    child.each(|(), child| only = Some(child.clone()));
    EventsOf(only)
}

impl<C: Chart> EventsOf<C> {
    fn draw(&self, draw: &mut Draw<'_>) -> Option<Value> {
        let Some(child) = &self.0 else { return draw.empty() };
        let (model, handles) = (Live::new(child.clone()), draw.kit.handles);
        let kit = Kit::plain::<C>();
        let nest = Nest(Rc::new((RefCell::new(kit), model, handles)));
        if let Some((Some(Choice::Given(event)), _)) = draw.wanted()
            && nest.0.0.borrow_mut().admit(&nest.0.1, &**event).is_err()
        {
            return draw.outside();
        }
        let event = draw.grow(&nest);
        draw.kit.handles = handles.max(nest.0.0.borrow().handles);
        event
    }
}

impl<C: Chart> Generator<C::Event> for EventsOf<C> {
    fn once(self, draw: &mut Draw<'_>) -> Option<Value> {
        self.draw(draw)
    }

    fn keep(self) -> Kept {
        Rc::new(move |draw| self.draw(draw))
    }
}

/// The child's own engine, its model and the next fresh handle, as a strategy. So the parent's run
/// holds a recipe, which gives only what the child could be sent wherever it is followed.
#[derive(Clone)]
struct Nest<C: Chart>(Rc<(RefCell<Kit>, Live<C>, u32)>);

impl<C: Chart> fmt::Debug for Nest<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.1.model.fmt(f)
    }
}

impl<C: Chart> Strategy for Nest<C> {
    type Tree = Simplifier<C>;
    type Value = C::Event;

    fn new_tree(&self, runner: &mut TestRunner) -> NewTree<Self> {
        let ((kit, model, handles), seed) = (&*self.0, runner.rng().random());
        let (kit, mut rng) = (&mut *kit.borrow_mut(), Rng::new(seed));
        let lenient = rng.chance(REFUSALS);
        // A weighted shuffle, with a stream for each case, so that a seed tends to give the same
        // event after shrinking has changed the child.
        let cases = C::SCHEMA.cases.iter().enumerate();
        let mut order: Vec<_> = (cases.filter(|(_, case)| Some(case.event) != C::TABLE.advance))
            .map(|(case, _)| (-(1.0 - rng.unit()).ln() / kit.weight(model, case), case))
            .filter(|(wait, _)| wait.is_finite())
            .collect();
        order.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (mut chosen, mut refused) = (None, None);
        for (case, nth) in order.iter().flat_map(|&(_, case)| (0..TRIES).map(move |n| (case, n))) {
            (kit.rng, kit.handles) = (Rng::new(mix(seed, (case * TRIES + nth) as u64)), *handles);
            let Ok(drawn) = kit.draw(model, case, 0, How::NEW) else {
                continue;
            };
            let refusable = C::TABLE.events[C::SCHEMA.cases[case].event].refusable;
            if lenient && refusable || kit.accepts(model, &drawn) {
                chosen = Some(drawn);
                break;
            }
            refused = refused.or(refusable.then_some(drawn));
        }
        let best = chosen.or(refused).ok_or("the child has no event to take")?;
        let bounds = 0..best.choices.first().map_or(0, distance);
        Ok(Simplifier { nest: self.clone(), best, trial: None, field: 0, bounds })
    }
}

/// How far a choice is from the simplest.
fn distance(choice: &Choice) -> u128 {
    match *choice {
        Choice::Int { value, lo, hi } => value.abs_diff(Choice::origin(lo, hi)),
        Choice::Pick { index, .. } => index as u128,
        Choice::Grown(_) => 1,
        _ => 0,
    }
}

/// The choice on the way from the simplest to `choice`, at this distance.
fn nearer(choice: &Choice, distance: u128) -> Choice {
    match choice {
        &Choice::Int { value, lo, hi } => Choice::int(match Choice::origin(lo, hi) {
            origin if value < origin => origin.wrapping_sub_unsigned(distance),
            origin => origin.wrapping_add_unsigned(distance),
        }),
        Choice::Grown(grown) => Choice::Grown(Rc::new(Grown::simplest(grown.seed))),
        _ => Choice::nth(distance as usize),
    }
}

/// Bisects each field of an event in turn.
struct Simplifier<C: Chart> {
    nest: Nest<C>,
    best: Move,
    /// What is being tried in place of `best`, and its field's distance.
    trial: Option<(Move, u128)>,
    field: usize,
    /// The distances that remain to be tried for that field.
    bounds: std::ops::Range<u128>,
}

impl<C: Chart> Simplifier<C> {
    fn propose(&mut self) -> bool {
        let (kit, model, _) = &*self.nest.0;
        while self.field < self.best.choices.len() {
            let std::ops::Range { start, end } = self.bounds;
            if start >= end {
                self.field += 1;
                self.bounds = 0..self.best.choices.get(self.field).map_or(0, distance);
                continue;
            }
            let middle = if start == 0 { 0 } else { start + (end - start) / 2 };
            let mut choices = self.best.choices.clone();
            choices[self.field] = nearer(&choices[self.field], middle);
            let wanted = MoveData::request(self.best.case, 0, choices);
            if let Ok(drawn) = kit.borrow_mut().again(model, &wanted, Repair::Nearest, true) {
                self.trial = Some((drawn, middle));
                return true;
            }
            self.bounds.start = middle + 1;
        }
        false
    }
}

impl<C: Chart> ValueTree for Simplifier<C> {
    type Value = C::Event;

    fn current(&self) -> C::Event {
        cast::<C::Event>(self.trial.as_ref().map_or(&self.best, |(trial, _)| trial).event()).clone()
    }

    fn simplify(&mut self) -> bool {
        if let Some(trial) = self.trial.take() {
            (self.best, self.bounds.end) = trial;
        }
        self.propose()
    }

    fn complicate(&mut self) -> bool {
        let Some((_, distance)) = self.trial.take() else { return false };
        self.bounds.start = distance + 1;
        self.propose();
        true
    }
}
