//! The states that have been found, stored exactly and small.
//!
//! Far fewer contexts occur than states, as a rule. So each context is kept once, and so is each
//! [`Rest`]; a state is the bits of its active states and one word that numbers those two.

use std::hash::{Hash, Hasher};
use std::ops::Range;

use super::fairness::Label;
use super::index::Index;
use super::lineage::Lineage;
use super::pool::Pool;
use super::rows::{Rows, halves};
use crate::generate::mix;
use crate::machine::Chart;
use crate::temporal::Monitor;

/// All that a state is besides its active states and its context. Only the key is compared.
pub(super) struct Rest<M> {
    pub key: Vec<u64>,
    pub monitors: Vec<Monitor>,
    pub handles: u32,
    /// The first machine that had this key. Its active states mean nothing.
    pub machine: M,
}

impl<M> PartialEq for Rest<M> {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key
    }
}

impl<M> Eq for Rest<M> {}

impl<M> Hash for Rest<M> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.key.hash(hasher);
    }
}

/// Steps between states, each with the transitions that it took, grouped by the state that they leave.
#[derive(Default)]
pub(super) struct Edges {
    /// By state: its first edge.
    firsts: Vec<usize>,
    /// Where each leads, and its label.
    pub ends: Vec<(u32, u32)>,
}

impl Edges {
    pub fn of(&self, state: u32) -> Range<usize> {
        let first = |state: usize| self.firsts.get(state).copied().unwrap_or(self.ends.len());
        first(state as usize)..first(state as usize + 1)
    }
}

/// States are numbered in the order they were found.
pub(super) struct Store<C: Chart> {
    pub rows: Rows<C>,
    pub lineage: Lineage,
    index: Index,
    pub contexts: Pool<C::Context>,
    pub rests: Pool<Rest<C::Machine>>,
    /// Only for a chart whose properties need cycles.
    pub edges: Edges,
    pub labels: Pool<Label>,
}

#[inline]
fn hash(state: &[u64]) -> u64 {
    let mut hash = 0;
    each!(word in state => { hash = mix(hash, *word) });
    mix(hash, 0)
}

impl<C: Chart<Context: Eq + Hash>> Store<C> {
    /// How many words the active states take. One more makes a state.
    pub const ACTIVE: usize = C::TABLE.states.len().div_ceil(64);
    pub const WIDTH: usize = Self::ACTIVE + 1;

    pub fn new() -> Self {
        Self {
            rows: Rows::new(0, 0),
            lineage: Lineage::default(),
            index: Index::new(),
            contexts: Pool::new(),
            rests: Pool::new(),
            edges: Edges::default(),
            labels: Pool::new(),
        }
    }

    pub fn len(&self) -> usize {
        self.lineage.len
    }

    pub fn bytes(&self) -> usize {
        let edges = self.edges.firsts.len() + self.edges.ends.len();
        let pooled = self.contexts.bytes + self.rests.bytes;
        self.rows.bytes() + 8 * edges + self.len() / 4 + self.index.bytes() + pooled
    }

    /// Whether the average context and rest have this many states.
    #[inline]
    pub fn shares(&self, states: usize) -> bool {
        self.len() >= states * self.contexts.items.len().max(self.rests.items.len())
    }

    /// Whether looking for a context is likely to miss the cache, and copying it costs less. The
    /// contexts of a whole batch are then looked for together.
    #[inline]
    pub fn defers_contexts(&self) -> bool {
        !std::mem::needs_drop::<C::Context>() && self.contexts.index.is_large() && !self.shares(2)
    }

    pub fn state(&self, number: u32) -> Vec<u64> {
        let mut state = vec![0; Self::WIDTH];
        self.rows.read(number, &mut state);
        state
    }

    pub fn rest(&self, state: u32) -> &Rest<C::Machine> {
        &self.rests.items[halves(self.state(state)[Self::ACTIVE]).1 as usize]
    }

    #[inline]
    pub fn find(&self, state: &[u64]) -> Option<u32> {
        let state = &state[..Self::WIDTH];
        self.index.find(hash(state), |known| self.rows.is(known, state))
    }

    /// Prepares to look for all these states.
    #[inline]
    pub fn warm(&self, states: &[u64]) {
        self.index.warm(states.chunks_exact(Self::WIDTH).map(hash));
    }

    /// The number of a state, which is added if it is new.
    #[inline]
    pub fn add(&mut self, state: &[u64], parent: u32) -> u32 {
        if let Some(known) = self.find(state) {
            return known;
        }
        let (number, state) = (self.len() as u32, &state[..Self::WIDTH]);
        let mut row = Vec::new();
        self.index.push(number, hash(state), |earlier| {
            row.resize(Self::WIDTH, 0);
            self.rows.read(earlier, &mut row);
            hash(&row[..Self::WIDTH])
        });
        self.rows.push(state);
        self.lineage.push(parent);
        number
    }

    /// Edges must come in the order of the states that they leave.
    pub fn add_edge(&mut self, from: u32, to: u32, label: Label) {
        let label = self.labels.add(label);
        self.edges.firsts.resize(from as usize + 1, self.edges.ends.len());
        self.edges.ends.push((to, label));
    }
}
