//! Remembers what each event does, so that most steps need no model.
//!
//! In a chart with regions, many states share a context and differ only in regions that an event does
//! not touch. Unless its code calls `is!`, a step depends on the active states only through those with
//! a transition that would take the event, and those that it leaves. So it is taken once, and from then
//! on applied to the bits. A step that runs no action depends on the context only through its guards,
//! so it serves every context in which the same guards hold.

use std::hash::Hash;
use std::marker::PhantomData;

use super::pool::{NEW, Pool};
use super::position::Position;
use super::rows::{data, halves};
use super::stepper::Stepper;
use super::store::Store;
use crate::fault::catch;
use crate::generate::{Choice, Reads, cast};
use crate::machine::{Chart, Mark, StateKind, Storage};

/// How many contexts are remembered at once: by all threads together, and at least by each.
const SLOTS: [usize; 2] = [8_192, 2_048];
/// A context is worth remembering once this many states have had it, or have the average context.
pub(super) const WORTHWHILE: usize = 4;
/// The most steps in one chain.
const MOST_STEPS: usize = 8;
/// A context with more moves than this is not remembered.
const MOST_MOVES: usize = 1_024;
/// With more ways than this, everything is forgotten.
const MOST_WAYS: usize = 1 << 16;
/// The end of a chain of steps.
const END: u32 = 0;

/// Chains of steps, numbered from 1. A step is: the next of its chain; the states that it depends on, which
/// of those were active, and the states that it flips; and the data word that it leads to.
#[derive(Default)]
struct Steps(Vec<u64>);

/// A move that some state may take.
#[derive(Clone, Copy)]
struct Offer {
    way: u32,
    /// Its place among the moves of its case.
    nth: u16,
    /// The chain of its steps that hold only for this context.
    own: u16,
}

/// An offer whose step needs the model.
pub(super) struct Unknown {
    pub offer: usize,
    pub case: usize,
    pub nth: usize,
}

/// The moves of one context and rest, of the cases that are the same whatever is active.
#[derive(Default)]
struct Memo {
    data: u64,
    visits: usize,
    offers: Option<Box<[Offer]>>,
    steps: Steps,
}

pub(super) struct Memos<C> {
    slots: Vec<Memo>,
    /// How many slots there may be.
    room: usize,
    /// The cases that are remembered, each with the transitions that wait for its event.
    cases: Vec<(usize, Vec<usize>)>,
    /// The other cases.
    pub loose: Vec<usize>,
    /// A way is a rest, or [`NEW`] if its steps cannot be shared; a case; and the transitions that
    /// may take a move of that case.
    ways: Pool<Vec<u32>>,
    /// By way: the sources of its transitions.
    takers: Vec<u64>,
    /// By way: the chain of its steps that hold for any context.
    chains: Vec<u32>,
    shared: Steps,
    chart: PhantomData<C>,
}

fn set(bits: &mut [u64], bit: usize) {
    bits[bit / 64] |= 1 << (bit % 64);
}

impl Steps {
    /// `words` is how many the active states take.
    #[inline]
    fn nth(&self, step: u32, words: usize) -> &[u64] {
        let len = 3 * words + 2;
        &self.0[(step as usize - 1) * len..][..len]
    }

    /// The flips and the data word of the step in a chain that fits these active states.
    #[inline]
    fn find(&self, mut at: u32, active: &[u64]) -> Option<&[u64]> {
        let words = active.len();
        while at != END {
            let (step, mut word) = (self.nth(at, words), 0);
            while word < words && active[word] & step[1 + word] == step[1 + words + word] {
                word += 1;
            }
            if word == words {
                return Some(&step[1 + 2 * words..]);
            }
            at = step[0] as u32;
        }
        None
    }

    /// Returns where the chain now begins.
    fn add(
        &mut self,
        chain: u32,
        depends: &[u64],
        (active, after, data): (&[u64], &[u64], u64),
    ) -> u32 {
        let next = |&at: &u32| (at != END).then(|| self.nth(at, active.len())[0] as u32);
        if std::iter::successors(Some(chain), next).count() > MOST_STEPS {
            return chain;
        }
        self.0.push(chain.into());
        self.0.extend_from_slice(depends);
        self.0.extend(active.iter().zip(depends).map(|(active, depends)| active & depends));
        self.0.extend(active.iter().zip(after).map(|(active, after)| active ^ after));
        self.0.push(data);
        (self.0.len() / (3 * active.len() + 2)) as u32
    }
}

impl<C: Chart<Context: Eq + Hash>> Memos<C> {
    const ACTIVE: usize = Store::<C>::ACTIVE;

    pub fn new(threads: usize) -> Self {
        let is_loose = |&case: &usize| {
            let event = C::SCHEMA.cases[case].event;
            C::SCHEMA.reading.cases[case] == Reads::States
                || C::TABLE.advance == Some(event)
                || C::TABLE.events[event].service.is_some()
                || C::TABLE.is_rejection(event)
        };
        let waiting = |case: usize| {
            let handlers = C::TABLE.states.iter().flat_map(|state| state.handlers);
            let handlers =
                handlers.filter(|on| (on.first..=on.last).contains(&C::SCHEMA.cases[case].event));
            (case, handlers.map(|on| on.transition).collect())
        };
        let (loose, cases): (Vec<_>, _) = (0..C::SCHEMA.cases.len()).partition(is_loose);
        Self {
            slots: Vec::new(),
            room: (SLOTS[0] / threads).max(SLOTS[1]).next_power_of_two(),
            cases: cases.into_iter().map(waiting).collect(),
            loose,
            ways: Pool::new(),
            takers: Vec::new(),
            chains: Vec::new(),
            shared: Steps::default(),
            chart: PhantomData,
        }
    }

    /// The slot of a position's memo, if it has one. `eager` makes one on the first visit.
    #[inline]
    pub fn visit(
        &mut self,
        stepper: &mut Stepper<C>,
        here: &Position<C>,
        data: u64,
        eager: bool,
    ) -> Option<usize> {
        if self.chains.len() > MOST_WAYS {
            *self = Self { room: self.room, ..Self::new(1) };
        }
        // Contexts are numbered as they are found, so those in use at one time have numbers that are close.
        let (context, rest) = halves(data);
        let slot = context.wrapping_add(rest.wrapping_mul(0x9e37_79b9)) as usize & (self.room - 1);
        if slot >= self.slots.len() {
            self.slots.resize_with(slot + 1, Memo::default);
        }
        let memo = &mut self.slots[slot];
        if memo.data != data || memo.visits == 0 {
            *memo =
                Memo { data, visits: if eager { WORTHWHILE - 1 } else { 0 }, ..Memo::default() };
        }
        memo.visits += 1;
        if memo.visits == WORTHWHILE {
            self.slots[slot].offers = self.offers(stepper, here, rest);
        }
        self.slots[slot].offers.as_ref().map(|_| slot)
    }

    /// This runs generators and guards where the chart would not, so a panic in one means nothing.
    fn offers(
        &mut self,
        stepper: &mut Stepper<C>,
        here: &Position<C>,
        rest: u32,
    ) -> Option<Box<[Offer]>> {
        let (Stepper { kit, domain, .. }, model) = (stepper, &here.live.model);
        let (sampled, mut offers, mut way) = (domain.sampled.len(), Vec::new(), Vec::new());
        for nth in 0..self.cases.len() {
            let case = self.cases[nth].0;
            let moves = catch(|| domain.moves(kit, &here.live, case, here.handles)).ok();
            let Some(moves) = moves.filter(|moves| {
                domain.sampled.len() == sampled && offers.len().max(moves.len()) <= MOST_MOVES
            }) else {
                kit.interrupted();
                domain.sampled.truncate(sampled);
                return None;
            };
            for (place, sent) in moves.iter().enumerate() {
                way.clear();
                way.extend([
                    if Choice::handles_after(&sent.choices, 0) > 0 { NEW } else { rest },
                    case as u32,
                ]);
                let (scope, event) = (model.machine().scope(), Some(cast(sent.event())));
                each!(transition in self.cases[nth].1.as_slice() => {
                    let holds = match C::TABLE.transitions[*transition].conditional {
                        false => Some(true),
                        true if C::SCHEMA.reading.transitions.contains(transition) => None,
                        true => catch(|| C::guard(*transition, model.context(), scope, event) == Some(true)).ok(),
                    };
                    match holds {
                        Some(false) => continue,
                        Some(true) => {}
                        None => way[0] = NEW,
                    }
                    way.push(*transition as u32);
                });
                if way.len() > 2 {
                    offers.push(Offer {
                        way: self.number(&way),
                        nth: place as u16,
                        own: END as u16,
                    });
                }
            }
        }
        // Not `into`, which would leave the rest of the vector as a hole in the heap.
        Some(offers.as_slice().into())
    }

    fn number(&mut self, way: &Vec<u32>) -> u32 {
        let known = self.ways.find(way);
        if known != NEW {
            return known;
        }
        let first = self.takers.len();
        self.takers.resize(first + Self::ACTIVE, 0);
        for &transition in &way[2..] {
            set(&mut self.takers[first..], C::TABLE.transitions[transition as usize].source);
        }
        self.chains.push(END);
        self.ways.add(way.clone())
    }

    /// Appends to `out` the states that a memo's moves lead to from `state`, from the move numbered `nth`
    /// up to one that needs the model, which it returns. A step back to `state` is only counted in `loops`.
    #[inline]
    pub fn apply(
        &self,
        (slot, mut nth): (usize, usize),
        state: &[u64],
        out: &mut Vec<u64>,
        loops: &mut usize,
    ) -> Option<Unknown> {
        let (memo, active, here) = (&self.slots[slot], &state[..Self::ACTIVE], state[Self::ACTIVE]);
        each!(offer in &memo.offers.as_deref()?[nth..] => {
            nth += 1;
            let (takers, mut common, mut word) = (&self.takers[offer.way as usize * Self::ACTIVE..], 0, 0);
            while word < Self::ACTIVE {
                common |= takers[word] & active[word];
                word += 1;
            }
            if common == 0 {
                continue;
            }
            let (flips, there) = match self.shared.find(self.chains[offer.way as usize], active) {
                Some(step) => (step, data(halves(here).0, step[Self::ACTIVE] as u32)),
                None => match memo.steps.find(offer.own as u32, active) {
                    Some(step) => (step, step[Self::ACTIVE]),
                    None => {
                        let case = self.ways.items[offer.way as usize][1] as usize;
                        return Some(Unknown { offer: nth - 1, case, nth: offer.nth as usize });
                    }
                },
            };
            let flips = &flips[..Self::ACTIVE];
            if there == here && flips.iter().all(|&flip| flip == 0) {
                *loops += 1;
            } else {
                out.extend(active.iter().zip(flips).map(|(active, flip)| active ^ flip));
                out.push(there);
            }
        });
        None
    }

    /// Keeps a step from the states `active` to the state `after`, unless it may have read others.
    pub fn learn(
        &mut self,
        (slot, nth): (usize, usize),
        marks: &[Mark],
        active: &[u64],
        after: &[u64],
    ) {
        let (memo, there) = (&mut self.slots[slot], after[Self::ACTIVE]);
        let Some(offer) = memo.offers.as_mut().map(|offers| &mut offers[nth]) else { return };
        if C::TABLE.has_eventless
            || C::TABLE.has_deadlines
            || matches!(halves(there), (NEW, _) | (_, NEW))
        {
            return;
        }
        let way = offer.way as usize;
        let mut depends = self.takers[way * Self::ACTIVE..][..Self::ACTIVE].to_vec();
        let mut shared = self.ways.items[way][0] != NEW;
        for mark in marks {
            match *mark {
                Mark::Took(t) | Mark::Blocked(t) if C::SCHEMA.reading.transitions.contains(&t) => {
                    return;
                }
                Mark::Raised(_) | Mark::Child(..) => return,
                Mark::Blocked(_) => {}
                Mark::Entered(state) => {
                    let def = &C::TABLE.states[state];
                    if def.kind == StateKind::Final {
                        return;
                    }
                    shared &= def.entry.is_none() && def.timers.is_empty();
                    set(&mut depends, state);
                }
                Mark::Took(transition) => {
                    let def = &C::TABLE.transitions[transition];
                    shared &= def.action.is_none();
                    for state in def.exits.0..def.exits.1 {
                        shared &= C::TABLE.states[state].exit.is_none();
                        set(&mut depends, state);
                    }
                }
            }
        }
        match shared {
            true => {
                self.chains[way] =
                    self.shared.add(self.chains[way], &depends, (active, after, there))
            }
            false => {
                memo.steps.0.reserve_exact(3 * Self::ACTIVE + 2);
                offer.own =
                    memo.steps.add(offer.own.into(), &depends, (active, after, there)) as u16;
            }
        }
    }
}
