//! Remembers what each event does to one context, so that most steps need no model.
//!
//! In a chart with regions, many states share a context and differ only in regions that an event does
//! not touch. Unless its code calls `is!`, a step depends on the active states only through those with
//! a transition that would take the event, and those that it leaves. So it is taken once, and from then
//! on applied to the bits.

use std::hash::Hash;

use super::stepper::{Position, Stepper};
use super::store::Store;
use crate::generate::{Move, Reads, cast, mix};
use crate::machine::{Chart, Mark, StateKind, Storage};
use crate::run::catch;

/// How many contexts are remembered at once.
pub(super) const SLOTS: usize = 4_096;
/// A context is not worth remembering until this many states have had it.
const WORTHWHILE: u32 = 4;
/// The most steps kept for one move.
const MOST_STEPS: usize = 8;
/// A context with more moves than this is not remembered.
const MOST_MOVES: usize = 1_024;

/// The moves of one context and rest, of the cases that are the same whatever is active.
#[derive(Default)]
pub(super) struct Memo {
    data: u64,
    visits: u32,
    pub ready: bool,
    pub moves: Vec<Move>,
    /// For each move: the states that may take it.
    pub takers: Vec<u64>,
    /// For each move, step after step: the states that the step depends on, which of those were
    /// active, the states that it flips, and the data word that it leads to.
    steps: Vec<Vec<u64>>,
}

pub(super) fn slot(data: u64) -> usize {
    mix(data, 0) as usize % SLOTS
}

/// Whether the moves of a case are the same whatever is active.
pub(super) fn covers<C: Chart>(case: usize) -> bool {
    let event = C::SCHEMA.cases[case].event;
    C::SCHEMA.reading.cases[case] != Reads::States
        && C::TABLE.advance != Some(event)
        && !C::TABLE.is_rejection(event)
}

fn set(bits: &mut [u64], bit: usize) {
    bits[bit / 64] |= 1 << (bit % 64);
}

impl Memo {
    /// Counts a visit, and returns whether it is time to [`fill`](Self::fill).
    #[inline]
    pub fn visit(&mut self, data: u64) -> bool {
        if self.data != data {
            *self = Self { data, ..Self::default() };
        }
        self.visits = self.visits.saturating_add(1);
        self.visits == WORTHWHILE
    }

    /// This runs generators and guards where the chart would not, so a panic in one means nothing.
    pub fn fill<C: Chart<Context: Eq + Hash>>(
        &mut self,
        stepper: &mut Stepper<C>,
        here: &Position<C>,
    ) {
        let (model, sampled) = (&here.live.model, stepper.domain.sampled.len());
        let drawn = catch(|| {
            for case in (0..C::SCHEMA.cases.len()).filter(|&case| covers::<C>(case)) {
                let moves = stepper.domain.moves(&mut stepper.kit, &here.live, case, here.handles);
                self.moves.extend_from_slice(&moves);
            }
        });
        if drawn.is_err() || self.moves.len() > MOST_MOVES || stepper.domain.sampled.len() > sampled
        {
            stepper.kit.interrupted();
            stepper.domain.sampled.truncate(sampled);
            self.moves = Vec::new();
            return;
        }
        let mut takers = vec![0; Store::<C>::ACTIVE];
        self.moves.retain(|sent| {
            let (event, signal) = (cast(sent.event()), C::SCHEMA.cases[sent.case].event);
            let may_take = |transition: usize| {
                let guard =
                    || C::guard(transition, model.context(), model.machine().scope(), Some(event));
                !C::TABLE.transitions[transition].conditional
                    || C::SCHEMA.reading.transitions.contains(&transition)
                    || !matches!(catch(guard), Ok(None | Some(false)))
            };
            takers.fill(0);
            for (state, def) in C::TABLE.states.iter().enumerate() {
                let mut handlers =
                    def.handlers.iter().filter(|on| (on.first..=on.last).contains(&signal));
                if handlers.any(|on| may_take(on.transition)) {
                    set(&mut takers, state);
                }
            }
            let taken = takers.iter().any(|&word| word != 0);
            self.takers.extend(takers.iter().filter(|_| taken));
            taken
        });
        self.steps.resize(self.moves.len(), Vec::new());
        self.ready = true;
    }

    /// Appends the state that a move leads to, if its step is known.
    #[inline]
    pub fn apply<C: Chart<Context: Eq + Hash>>(
        &self,
        nth: usize,
        active: &[u64],
        out: &mut Vec<u64>,
    ) -> bool {
        let words = Store::<C>::ACTIVE;
        let mut steps = self.steps[nth].as_slice();
        while let Some((step, rest)) = steps.split_at_checked(3 * words + 1) {
            let mut word = 0;
            while word < words && active[word] & step[word] == step[words + word] {
                word += 1;
            }
            if word == words {
                (0..words).for_each(|word| out.push(active[word] ^ step[2 * words + word]));
                out.push(step[3 * words]);
                return true;
            }
            steps = rest;
        }
        false
    }

    /// Keeps a step from the states `active` to the state `after`, unless it may have read others.
    pub fn learn<C: Chart<Context: Eq + Hash>>(
        &mut self,
        nth: usize,
        marks: &[Mark],
        active: &[u64],
        after: &[u64],
    ) {
        let words = Store::<C>::ACTIVE;
        let reads_others = |mark: &Mark| match *mark {
            Mark::Took(t) | Mark::Blocked(t) => C::SCHEMA.reading.transitions.contains(&t),
            Mark::Entered(state) => C::TABLE.states[state].kind == StateKind::Final,
            Mark::Raised(_) | Mark::Child(..) => true,
        };
        if C::TABLE.has_eventless
            || C::TABLE.has_deadlines
            || self.steps[nth].len() >= MOST_STEPS * (3 * words + 1)
            || marks.iter().any(reads_others)
        {
            return;
        }
        let mut depends = self.takers[nth * words..][..words].to_vec();
        for mark in marks {
            match *mark {
                Mark::Entered(state) => set(&mut depends, state),
                Mark::Took(transition) => {
                    let (from, end) = C::TABLE.transitions[transition].exits;
                    (from..end).for_each(|state| set(&mut depends, state));
                }
                _ => {}
            }
        }
        let step = &mut self.steps[nth];
        step.extend_from_slice(&depends);
        step.extend((0..words).map(|word| active[word] & depends[word]));
        step.extend((0..words).map(|word| active[word] ^ after[word]));
        step.push(after[words]);
    }
}
