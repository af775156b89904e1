//! Lists the successors of stored states. It only reads the store, so threads can share the work.

use std::hash::Hash;
use std::ops::Range;

use super::Explorer;
use super::cycles::Label;
use super::lineage::ROOT;
use super::memo::{Memos, WORTHWHILE};
use super::stepper::{Pace, Position, Seen, Stepper};
use super::store::{NEW, Rest, Store, data, halves};
use crate::generate::{Move, Property};
use crate::machine::{Chart, Storage};
use crate::run::{Blame, Fault, catch};

/// Something wrong in a state, or in a step from it.
pub(super) struct Finding {
    pub state: u32,
    pub in_step: bool,
    pub fault: Box<Fault>,
}

/// The parts of a successor that the store does not have.
pub(super) struct Novel<C: Chart> {
    pub successor: usize,
    pub context: Option<C::Context>,
    pub rest: Option<Box<Rest<C::Machine>>>,
}

/// The successors of some states.
pub(super) struct Batch<C: Chart> {
    pub words: Vec<u64>,
    pub parents: Vec<u32>,
    pub novel: Vec<Novel<C>>,
    /// For each successor, if the chart's properties need cycles.
    pub labels: Vec<Label>,
    pub steps: u64,
    pub finding: Option<Finding>,
    pub seen: Option<Seen>,
}

impl<C: Chart> Default for Batch<C> {
    fn default() -> Self {
        let (words, parents, novel, labels) = Default::default();
        Self { words, parents, novel, labels, steps: 0, finding: None, seen: None }
    }
}

/// Whether only a cycle, or an end, can break the property.
pub(super) fn is_endless(property: &Property) -> bool {
    property.kind.obliges() && property.within.is_none()
}

pub(super) struct Expander<C: Chart> {
    pub stepper: Stepper<C>,
    memos: Memos<C>,
    remembers: bool,
    keeps_edges: bool,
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
        while !states.is_empty() && batch.finding.as_ref().is_none_or(|found| found.in_step) {
            self.guarded(batch, |this, batch| {
                states.try_for_each(|state| this.state(store, state, batch))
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
        number: u32,
        batch: &mut Batch<C>,
    ) -> Result<(), Box<Fault>> {
        let state = store.state(number);
        let here = Position::unpack(store, state);
        self.at = (number, false);
        self.stepper.judge(&here.live.model, None, &mut [])?;
        if here.live.model.is_done() {
            return Stepper::judge_end(&here, true);
        }
        self.at.1 = true;
        let (first, from) = (batch.parents.len(), (&here, state[Self::ACTIVE]));
        let (mut idle, mut loops) = (0, 0);
        let remembered =
            self.remembers && self.remembered(store, (state, &here), batch, &mut loops)?;
        for nth in 0..if remembered { self.memos.loose.len() } else { C::SCHEMA.cases.len() } {
            let (case, before) =
                (if remembered { self.memos.loose[nth] } else { nth }, batch.parents.len());
            for sent in self.stepper.moves(&here, case).iter() {
                self.step(store, from, sent, batch)?;
            }
            if self.stepper.kit.is_advance(case) && !self.stepper.awaits_time(&here) {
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
            return Stepper::judge_end(&here, self.allow_deadlock);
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
        let eager =
            store.len() >= WORTHWHILE * store.contexts.items.len().max(store.rests.items.len());
        let Some(slot) = self.memos.visit(&mut self.stepper, here, data, eager) else {
            return Ok(false);
        };
        let mut next = 0;
        loop {
            let unknown = self.memos.apply((slot, next), state, &mut batch.words, loops);
            batch.parents.resize(batch.words.len() / width, self.at.0);
            let Some((nth, sent)) = unknown else { return Ok(true) };
            next = nth + 1;
            if self.step(store, (here, data), &sent, batch)? {
                let after = &batch.words[batch.words.len() - width..];
                self.memos.learn((slot, nth), &self.stepper.marks, active, after);
            }
        }
    }

    /// Whether the move was a step.
    fn step(
        &mut self,
        store: &Store<C>,
        from: (&Position<C>, u64),
        sent: &Move,
        batch: &mut Batch<C>,
    ) -> Result<bool, Box<Fault>> {
        let Some(there) = self.stepper.take(from.0, sent)? else { return Ok(false) };
        if self.keeps_edges {
            batch.labels.push(self.stepper.label(from.0, &there));
        }
        self.emit(store, Some(from), there, batch);
        Ok(true)
    }

    /// A position's data word. A part that the store lacks is [`NEW`].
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
            _ => store.contexts.find(context, |context| context),
        };
        let rest = match from.map(|(_, data)| halves(data).1) {
            Some(rest) if store.rests.items[rest as usize].key == self.key => rest,
            _ => store.rests.find(&self.key, |rest| &rest.key),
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
        batch.words.extend_from_slice(there.live.model.machine().view().active);
        batch.words.push(data);
        batch.parents.push(self.at.0);
    }
}

impl<C: Chart<Context: Eq + Hash>> Batch<C> {
    /// Adds the successors to the store, and leaves the batch empty of them.
    pub fn merge(&mut self, store: &mut Store<C>) {
        let width = Store::<C>::WIDTH;
        for Novel { successor, context, rest } in self.novel.drain(..) {
            let word = &mut self.words[(successor + 1) * width - 1];
            let known = halves(*word);
            let context = context.map_or(known.0, |context| store.add_context(context));
            *word = data(context, rest.map_or(known.1, |rest| store.add_rest(*rest)));
        }
        store.warm(&self.words);
        let mut labels = self.labels.drain(..);
        for (state, &parent) in self.words.chunks_exact(width).zip(&self.parents) {
            let to = store.add(state, parent);
            // Time that passes and changes nothing is no way to go on for ever.
            if let Some(label) = labels.next().filter(|it| to != parent || !it.took.is_empty()) {
                store.add_edge(parent, to, label);
            }
        }
        self.words.clear();
        self.parents.clear();
    }

    /// Drops the successors that the store has, which is work that threads can share.
    pub fn sift(&mut self, store: &Store<C>) {
        let (width, mut kept) = (Store::<C>::WIDTH, 0);
        if !self.labels.is_empty() {
            return;
        }
        store.warm(&self.words);
        let mut novel = self.novel.iter_mut().peekable();
        for successor in 0..self.parents.len() {
            let words = successor * width..(successor + 1) * width;
            if let Some(novel) = novel.next_if(|novel| novel.successor == successor) {
                novel.successor = kept;
            } else if store.find(&self.words[words.clone()]).is_some() {
                continue;
            }
            self.words.copy_within(words, kept * width);
            self.parents[kept] = self.parents[successor];
            kept += 1;
        }
        self.words.truncate(kept * width);
        self.parents.truncate(kept);
    }
}
