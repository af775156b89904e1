//! Successors on their way into the store.

use std::hash::Hash;

use super::fairness::Label;
use super::pool::{NEW, hash_of};
use super::rows::{data, halves};
use super::stepper::Seen;
use super::store::{Rest, Store};
use crate::fault::Fault;
use crate::machine::Chart;

/// Something wrong in a state, or in a step from it.
pub(super) struct Finding {
    pub state: u32,
    pub in_step: bool,
    pub fault: Box<Fault>,
}

/// The parts of a successor that are not known to be in the store.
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
    /// For each successor, if the chart's properties need cycles: its label, if a cycle may use it.
    pub labels: Vec<Option<Label>>,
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

impl<C: Chart<Context: Eq + Hash>> Batch<C> {
    fn warm_contexts(&self, store: &Store<C>) {
        store.contexts.index.warm(self.novel.iter().flat_map(|it| &it.context).map(hash_of));
    }

    /// Adds the successors to the store, and leaves the batch empty of them.
    pub fn merge(&mut self, store: &mut Store<C>) {
        let width = Store::<C>::WIDTH;
        self.warm_contexts(store);
        for Novel { successor, context, rest } in self.novel.drain(..) {
            let word = &mut self.words[(successor + 1) * width - 1];
            let known = halves(*word);
            let context = context.map_or(known.0, |context| store.contexts.add(context));
            *word = data(context, rest.map_or(known.1, |rest| store.rests.add(*rest)));
        }
        store.rows.make_room(store.contexts.items.len(), store.rests.items.len());
        store.warm(&self.words);
        let mut labels = self.labels.drain(..);
        for (state, &parent) in self.words.chunks_exact(width).zip(&self.parents) {
            let to = store.add(state, parent);
            // A step that changes nothing and takes nothing is no way to go on for ever.
            if let Some(Some(label)) = labels.next()
                && (to != parent || !label.took.is_empty())
            {
                store.add_edge(parent, to, label);
            }
        }
        self.words.clear();
        self.parents.clear();
    }

    /// Drops the contexts and the successors that the store has, which is work that threads can share.
    pub fn sift(&mut self, store: &Store<C>) {
        let (width, mut kept) = (Store::<C>::WIDTH, 0);
        if store.defers_contexts() {
            self.warm_contexts(store);
            self.novel.retain_mut(|novel| {
                let known = novel.context.as_ref().map_or(NEW, |it| store.contexts.find(it));
                if known != NEW {
                    let word = &mut self.words[(novel.successor + 1) * width - 1];
                    (*word, novel.context) = (data(known, halves(*word).1), None);
                }
                novel.context.is_some() || novel.rest.is_some()
            });
        }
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
