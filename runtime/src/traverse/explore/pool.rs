//! Values that are kept once, and numbered in the order they were first seen.

use std::hash::{BuildHasher, Hash, Hasher};

use foldhash::quality::FixedState;

use super::index::Index;

/// Stands for the number of a value that a pool does not have.
pub(super) const NEW: u32 = u32::MAX;

pub(super) struct Pool<T> {
    pub index: Index,
    pub items: Vec<T>,
    /// An estimate of what it holds.
    pub bytes: usize,
}

#[inline]
pub(super) fn hash_of(value: &impl Hash) -> u64 {
    FixedState::default().hash_one(value)
}

impl<T: Eq + Hash> Pool<T> {
    pub fn new() -> Self {
        Self { index: Index::new(), items: Vec::new(), bytes: 0 }
    }

    /// The number of the value that has this hash and `is` the one wanted.
    #[inline]
    pub fn find_by(&self, hash: u64, is: impl Fn(&T) -> bool) -> u32 {
        self.index.find(hash, |nth| is(&self.items[nth as usize])).unwrap_or(NEW)
    }

    #[inline]
    pub fn find(&self, wanted: &T) -> u32 {
        self.find_by(hash_of(wanted), |item| item == wanted)
    }

    /// The number of a value, which is added if it is new.
    #[inline]
    pub fn add(&mut self, item: T) -> u32 {
        let hash = hash_of(&item);
        let known = self.find_by(hash, |known| *known == item);
        if known != NEW {
            return known;
        }
        let (number, mut weight) = (self.items.len() as u32, Scales(size_of::<T>() + 8));
        item.hash(&mut weight);
        self.bytes += weight.0;
        self.index.push(number, hash, |nth| hash_of(&self.items[nth as usize]));
        self.items.push(item);
        number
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
