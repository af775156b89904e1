//! Stores model states and numbers them, so that the search handles only numbers.

use foldhash::fast::{FixedState, FoldHasher};
use hashbrown::HashTable;
use std::hash::{BuildHasher, Hash, Hasher};
use std::rc::Rc;

pub(super) type StateId = u32;

type Equal<'a, S> = Box<dyn Fn(&S, &S) -> bool + 'a>;

/// How to recognise a state that was met before.
pub(super) struct Identity<'a, S> {
    digest: Box<dyn Fn(&S) -> Digest + 'a>,
    equal: Equal<'a, S>,
}

impl<'a, S> Identity<'a, S> {
    pub fn of_state() -> Self
    where
        S: Eq + Hash,
    {
        Self { digest: Box::new(|state| Digest::of(state)), equal: Box::new(|a, b| a == b) }
    }

    pub fn of_key<K: Eq + Hash>(key: impl Fn(&S) -> K + 'a) -> Self {
        let key = Rc::new(key);
        let hashed = Rc::clone(&key);
        Self {
            digest: Box::new(move |state| Digest::of(&hashed(state))),
            equal: Box::new(move |a, b| key(a) == key(b)),
        }
    }
}

/// A value's hash, and how many bytes went into it: the one measure of its size that needs no help from its type.
struct Digest {
    hash: u64,
    bytes: usize,
}

impl Digest {
    fn of(value: &impl Hash) -> Self {
        let seed = FixedState::default();
        let mut hasher = Measuring { inner: seed.build_hasher(), bytes: 0 };
        value.hash(&mut hasher);
        Self { hash: hasher.finish(), bytes: hasher.bytes }
    }
}

struct Measuring<'a> {
    inner: FoldHasher<'a>,
    bytes: usize,
}

impl Hasher for Measuring<'_> {
    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        self.bytes += bytes.len();
        self.inner.write(bytes);
    }

    #[inline]
    fn finish(&self) -> u64 {
        self.inner.finish()
    }
}

struct Stored<S> {
    state: S,
    hash: u64,
    /// The heap bytes of this state and of all before it.
    heap_so_far: usize,
}

/// With an identity, each distinct state once. Without, a stack of the states that the search can return to.
pub(super) struct States<'a, S> {
    identity: Option<&'a Identity<'a, S>>,
    stored: Vec<Stored<S>>,
    by_hash: HashTable<StateId>,
}

impl<'a, S> States<'a, S> {
    pub fn new(identity: Option<&'a Identity<'a, S>>) -> Self {
        Self { identity, stored: Vec::new(), by_hash: HashTable::new() }
    }

    pub fn get(&self, id: StateId) -> &S {
        &self.stored[id as usize].state
    }

    pub fn next_id(&self) -> StateId {
        StateId::try_from(self.stored.len()).expect("a search holds fewer than 2^32 states")
    }

    /// Whether `state` is known to equal the state `id`. This is cheaper than [`Self::add`].
    pub fn is(&self, id: StateId, state: &S) -> bool {
        self.identity.is_some_and(|identity| (identity.equal)(self.get(id), state))
    }

    pub fn add(&mut self, state: S, heap_bytes: impl FnOnce(&S) -> usize) -> StateId {
        let id = self.next_id();
        let mut digest = Digest { hash: 0, bytes: 0 };
        if let Some(identity) = self.identity {
            digest = (identity.digest)(&state);
            if let Some(&known) = self.by_hash.find(digest.hash, |&known| self.is(known, &state)) {
                return known;
            }
            self.by_hash.insert_unique(digest.hash, id, |&known| self.stored[known as usize].hash);
        }
        let heap_so_far = self.heap().saturating_add(heap_bytes(&state).max(digest.bytes));
        self.stored.push(Stored { state, hash: digest.hash, heap_so_far });
        id
    }

    /// Drops the states from `first` on, unless they are kept to be recognised later.
    pub fn release(&mut self, first: StateId) {
        if self.identity.is_none() {
            self.stored.truncate(first as usize);
        }
    }

    pub fn heap(&self) -> usize {
        self.stored.last().map_or(0, |last| last.heap_so_far)
    }

    pub fn bytes(&self) -> usize {
        self.heap().saturating_add(
            self.stored.capacity() * size_of::<Stored<S>>() + self.by_hash.allocation_size(),
        )
    }
}
