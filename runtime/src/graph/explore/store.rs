//! The states that have been found, stored exactly and small.
//!
//! Far fewer contexts occur than states, as a rule. So each context is kept once, and so is each
//! [`Rest`]; a state is the bits of its active states and one word that numbers those two.

use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::Range;

use foldhash::quality::FixedState;

use super::cycles::Label;
use super::index::Index;
use super::lineage::Lineage;
use crate::generate::mix;
use crate::machine::Chart;
use crate::temporal::Monitor;

/// Either half of a data word, for a part that has no number yet.
pub(super) const NEW: u32 = u32::MAX;

/// The numbers of a context and a [`Rest`].
pub(super) fn data(context: u32, rest: u32) -> u64 {
    (context as u64) << 32 | rest as u64
}

pub(super) fn halves(data: u64) -> (u32, u32) {
    ((data >> 32) as u32, data as u32)
}

/// All that a state is besides its active states and its context.
pub(super) struct Rest<M> {
    pub key: Vec<u64>,
    pub monitors: Vec<Monitor>,
    pub handles: u32,
    /// The first machine that had this key. Its active states mean nothing.
    pub machine: M,
}

/// Values, numbered in the order they were first seen.
pub(super) struct Pool<T> {
    index: Index,
    pub items: Vec<T>,
}

impl<T> Pool<T> {
    pub fn new() -> Self {
        Self { index: Index::new(), items: Vec::new() }
    }

    /// `key` gives the part of a value that counts.
    pub fn find<K: Eq + Hash + ?Sized>(&self, wanted: &K, key: fn(&T) -> &K) -> u32 {
        let hash = FixedState::default().hash_one(wanted);
        self.index.find(hash, |n| key(&self.items[n as usize]) == wanted).unwrap_or(NEW)
    }

    /// The number of the value, and the bytes that it has added.
    pub fn add<K: Eq + Hash + ?Sized>(&mut self, item: T, key: fn(&T) -> &K) -> (u32, usize) {
        let (items, hash_of) =
            (&mut self.items, |item: &T| FixedState::default().hash_one(key(item)));
        let hash = hash_of(&item);
        if let Some(known) = self.index.find(hash, |n| key(&items[n as usize]) == key(&item)) {
            return (known, 0);
        }
        let (number, mut weight) = (items.len() as u32, Scales(size_of::<T>() + 8));
        key(&item).hash(&mut weight);
        self.index.push(number, hash, |n| hash_of(&items[n as usize]));
        items.push(item);
        (number, weight.0)
    }
}

/// Takes what a value hashes for half of what it holds on the heap.
struct Scales(usize);

impl Hasher for Scales {
    fn write(&mut self, bytes: &[u8]) {
        self.0 += 2 * bytes.len();
    }

    fn finish(&self) -> u64 {
        self.0 as u64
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
    words: Vec<u64>,
    pub lineage: Lineage,
    index: Index,
    pub contexts: Pool<C::Context>,
    pub rests: Pool<Rest<C::Machine>>,
    /// Only for a chart whose properties need cycles.
    pub edges: Edges,
    pub labels: Pool<Label>,
    pooled: usize,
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
            words: Vec::new(),
            lineage: Lineage::default(),
            index: Index::new(),
            contexts: Pool::new(),
            rests: Pool::new(),
            edges: Edges::default(),
            labels: Pool::new(),
            pooled: 0,
        }
    }

    pub fn len(&self) -> usize {
        self.lineage.len
    }

    pub fn bytes(&self) -> usize {
        let edges = self.edges.firsts.len() + self.edges.ends.len();
        8 * (self.words.len() + edges) + self.len() / 4 + self.index.bytes() + self.pooled
    }

    #[inline]
    fn nth(words: &[u64], state: u32) -> &[u64] {
        &words[state as usize * Self::WIDTH..][..Self::WIDTH]
    }

    #[inline]
    pub fn state(&self, state: u32) -> &[u64] {
        Self::nth(&self.words, state)
    }

    pub fn rest(&self, state: u32) -> &Rest<C::Machine> {
        &self.rests.items[halves(self.state(state)[Self::ACTIVE]).1 as usize]
    }

    #[inline]
    pub fn find(&self, state: &[u64]) -> Option<u32> {
        let state = &state[..Self::WIDTH];
        self.index.find(hash(state), |known| self.state(known) == state)
    }

    /// Prepares to look for all these states.
    #[inline]
    pub fn warm(&self, states: &[u64]) {
        // While the index fits the cache, there is nothing to gain.
        if self.index.bytes() > 1 << 18 {
            self.index.warm(states.chunks_exact(Self::WIDTH).map(hash));
        }
    }

    /// The number of a state, which is added if it is new.
    #[inline]
    pub fn add(&mut self, state: &[u64], parent: u32) -> u32 {
        if let Some(known) = self.find(state) {
            return known;
        }
        let (number, state) = (self.len() as u32, &state[..Self::WIDTH]);
        self.index.push(number, hash(state), |earlier| hash(Self::nth(&self.words, earlier)));
        self.words.extend_from_slice(state);
        self.lineage.push(parent);
        number
    }

    pub fn add_context(&mut self, context: C::Context) -> u32 {
        let (number, bytes) = self.contexts.add(context, |context| context);
        self.pooled += bytes;
        number
    }

    pub fn add_rest(&mut self, rest: Rest<C::Machine>) -> u32 {
        let (number, bytes) = self.rests.add(rest, |rest| &rest.key);
        self.pooled += bytes;
        number
    }

    /// Edges must come in the order of the states that they leave.
    pub fn add_edge(&mut self, from: u32, to: u32, label: Label) {
        let (label, _) = self.labels.add(label, |label| label);
        self.edges.firsts.resize(from as usize + 1, self.edges.ends.len());
        self.edges.ends.push((to, label));
    }
}
