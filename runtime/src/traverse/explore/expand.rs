//! Lists the successors of stored states. It only reads the store, so threads can share the work.

use std::hash::Hash;
use std::ops::Range;
use std::rc::Rc;

use super::batch::{Batch, Finding, Novel};
use super::fairness::Label;
use super::lineage::ROOT;
use super::memo::{Memos, Unknown, WORTHWHILE};
use super::pace::Pace;
use super::pool::{NEW, hash_of};
use super::position::Position;
use super::rows::{data, halves};
use super::stepper::{Seen, Stepper};
use super::store::Store;
use super::{Explorer, Fairness};
use crate::fault::{Blame, Fault, catch};
use crate::generate::{Move, Property};
use crate::machine::Chart;

/// Whether only a cycle, or an end, can break the property.
pub(super) fn is_endless(property: &Property) -> bool {
    property.kind.obliges() && property.within.is_none()
}

pub(super) struct Expander<C: Chart> {
    pub stepper: Stepper<C>,
    memos: Memos<C>,
    remembers: bool,
    keeps_edges: bool,
    has_asides: bool,
    fairness: Fairness,
    allow_deadlock: bool,
    key: Vec<u64>,
    /// The state being expanded, and whether its own properties have passed.
    at: (u32, bool),
}

impl<C: Chart<Context: Eq + Hash>> Expander<C> {
    const ACTIVE: usize = Store::<C>::ACTIVE;

    pub fn new(explorer: &Explorer<C>, pace: Pace) -> Self {
        let stepper = Stepper::new(explorer, pace);
        Self {
            // Without regions, few states share a context.
            remembers: C::TABLE.has_parallel && C::BROODS == 0 && !stepper.stepwise,
            has_asides: stepper.has_asides(),
            fairness: explorer.fairness,
            stepper,
            memos: Memos::new(explorer.threads.map_or(1, |(threads, _)| threads)),
            keeps_edges: C::SCHEMA.properties.iter().any(is_endless),
            allow_deadlock: explorer.deadlock,
            key: Vec::new(),
            at: (ROOT, true),
        }
    }

    pub fn seen(&self) -> Seen {
        Seen { sampled: self.stepper.domain.sampled.clone(), ..self.stepper.seen.clone() }
    }

    pub fn starts(&mut self, store: &Store<C>, batch: &mut Batch<C>) {
        self.guarded(batch, |this, batch| {
            for (model, inputs) in this.stepper.domain.starts(&mut this.stepper.kit) {
                let start = this.stepper.begin(model, &inputs)?;
                this.emit(store, None, start, batch);
            }
            Ok(())
        });
    }

    /// Goes on after a step that is at fault, since a later state may be so itself, one step sooner.
    pub fn expand(&mut self, store: &Store<C>, mut states: Range<u32>, batch: &mut Batch<C>) {
        let mut state = vec![0; Store::<C>::WIDTH];
        while !states.is_empty() && batch.finding.as_ref().is_none_or(|found| found.in_step) {
            self.guarded(batch, |this, batch| {
                states.try_for_each(|number| {
                    store.rows.read(number, &mut state);
                    this.at = (number, false);
                    this.state(store, &state, batch)
                })
            });
        }
    }

    fn guarded(
        &mut self,
        batch: &mut Batch<C>,
        work: impl FnOnce(&mut Self, &mut Batch<C>) -> Result<(), Box<Fault>>,
    ) {
        let fault = match catch(|| work(self, batch)) {
            Ok(Ok(())) => return,
            Ok(Err(fault)) => fault,
            Err(fault) => Box::new(Fault { blame: Blame::ChartPanic, ..fault }),
        };
        self.stepper.kit.interrupted();
        let (state, in_step) = self.at;
        if batch.finding.is_none() || !in_step {
            batch.finding = Some(Finding { state, in_step, fault });
        }
    }

    fn state(
        &mut self,
        store: &Store<C>,
        state: &[u64],
        batch: &mut Batch<C>,
    ) -> Result<(), Box<Fault>> {
        let here = Position::unpack(store, state);
        self.stepper.judge(&here.live.model, None, &mut [])?;
        if here.live.model.is_done() {
            Stepper::judge_end(&here, true)?;
        } else {
            self.moves(store, (state, &here), batch)?;
        }
        if self.has_asides {
            self.at.1 = true;
            for sent in self.stepper.asides(&here) {
                self.step(store, (&here, state[Self::ACTIVE]), (&sent, true), batch)?;
            }
        }
        Ok(())
    }

    /// Takes the moves of a model that is not done, and judges it if it has none.
    #[inline]
    fn moves(
        &mut self,
        store: &Store<C>,
        (state, here): (&[u64], &Position<C>),
        batch: &mut Batch<C>,
    ) -> Result<(), Box<Fault>> {
        self.at.1 = true;
        let (first, from) = (batch.parents.len(), (here, state[Self::ACTIVE]));
        let (mut idle, mut loops) = (0, 0);
        let remembered =
            self.remembers && self.remembered(store, (state, here), batch, &mut loops)?;
        for nth in 0..if remembered { self.memos.loose.len() } else { C::SCHEMA.cases.len() } {
            let (case, before) =
                (if remembered { self.memos.loose[nth] } else { nth }, batch.parents.len());
            for sent in self.stepper.moves(here, case).iter() {
                self.step(store, from, (sent, false), batch)?;
            }
            if self.stepper.kit.is_advance(case) && !self.stepper.awaits_time(here) {
                idle = batch.parents.len() - before;
            }
        }
        let steps = batch.parents.len() - first + loops;
        batch.steps += steps as u64;
        let Stepper { kit, seen, domain, .. } = &mut self.stepper;
        let mut waits = false;
        each!(observed in C::SCHEMA.observed => {
            let handled = kit.handles_event(&here.live, observed.event);
            seen.observed[observed.event] |= handled;
            waits |= handled;
        });
        if steps == idle && !waits && (domain.sampled.is_empty() || kit.is_dead_end(&here.live)) {
            self.at.1 = false;
            return Stepper::judge_end(here, self.allow_deadlock);
        }
        Ok(())
    }

    /// Takes the moves of the state's memo, if it has one. Those that change nothing are counted in `loops`.
    #[inline]
    fn remembered(
        &mut self,
        store: &Store<C>,
        (state, here): (&[u64], &Position<C>),
        batch: &mut Batch<C>,
        loops: &mut usize,
    ) -> Result<bool, Box<Fault>> {
        let (active, data, width) =
            (&state[..Self::ACTIVE], state[Self::ACTIVE], Store::<C>::WIDTH);
        let eager = store.shares(WORTHWHILE);
        let Some(slot) = self.memos.visit(&mut self.stepper, here, data, eager) else {
            return Ok(false);
        };
        let (mut next, mut listed) = (0, None::<(usize, Rc<[Move]>)>);
        loop {
            let unknown = self.memos.apply((slot, next), state, &mut batch.words, loops);
            batch.parents.resize(batch.words.len() / width, self.at.0);
            let Some(Unknown { offer, case, nth }) = unknown else { return Ok(true) };
            next = offer + 1;
            let Stepper { kit, domain, .. } = &mut self.stepper;
            listed.take_if(|listed| listed.0 != case);
            let (_, moves) = listed
                .get_or_insert_with(|| (case, domain.moves(kit, &here.live, case, here.handles)));
            if let Some(sent) = moves.get(nth)
                && self.step(store, (here, data), (sent, false), batch)?
            {
                let after = &batch.words[batch.words.len() - width..];
                self.memos.learn((slot, offer), &self.stepper.marks, active, after);
            }
        }
    }

    /// Whether the move was a step.
    fn step(
        &mut self,
        store: &Store<C>,
        from: (&Position<C>, u64),
        (sent, aside): (&Move, bool),
        batch: &mut Batch<C>,
    ) -> Result<bool, Box<Fault>> {
        let Some(there) = self.stepper.take(from.0, sent, aside)? else { return Ok(false) };
        if self.keeps_edges {
            // A fair run does not depend on asides to go round.
            let counts = !aside || self.fairness == Fairness::None;
            batch.labels.push(counts.then(|| self.label(from.0, sent, &there)));
        }
        self.emit(store, Some(from), there, batch);
        Ok(true)
    }

    /// The label of the last step.
    pub fn label(&self, here: &Position<C>, sent: &Move, there: &Position<C>) -> Label {
        self.fairness.label(here, (sent.case, &self.stepper.marks), there)
    }

    /// A position's data word. A part that the store lacks, or that is left for later, is [`NEW`].
    pub fn data(
        &mut self,
        store: &Store<C>,
        from: Option<(&Position<C>, u64)>,
        there: &Position<C>,
    ) -> u64 {
        let context = there.live.model.context();
        self.stepper.key(there, &mut self.key);
        let context = match from {
            Some((here, data)) if here.live.model.context() == context => halves(data).0,
            Some(_) if store.defers_contexts() => NEW,
            _ => store.contexts.find(context),
        };
        let rest = match from.map(|(_, data)| halves(data).1) {
            Some(rest) if store.rests.items[rest as usize].key == self.key => rest,
            _ => store.rests.find_by(hash_of(&self.key), |rest| rest.key == self.key),
        };
        data(context, rest)
    }

    fn emit(
        &mut self,
        store: &Store<C>,
        from: Option<(&Position<C>, u64)>,
        there: Position<C>,
        batch: &mut Batch<C>,
    ) {
        let data = self.data(store, from, &there);
        let (context, rest) = halves(data);
        if context == NEW || rest == NEW {
            batch.novel.push(Novel {
                successor: batch.parents.len(),
                context: (context == NEW).then(|| there.live.model.context().clone()),
                rest: (rest == NEW).then(|| Box::new(there.rest(&self.key))),
            });
        }
        batch.words.extend_from_slice(there.view().active);
        batch.words.push(data);
        batch.parents.push(self.at.0);
    }
}
