//! Finds the number of a value that is kept elsewhere, at four bytes a slot.
//!
//! A slot holds one more than a number in its low bits, and part of the value's hash in the rest, so
//! that a look-up seldom reads a value that it does not want.

use std::hint::black_box;

/// The most values: well within the slots that a `u32` can number.
pub(super) const CAPACITY: usize = 3_000_000_000;

/// An index of more bytes than this does not stay in a core's own cache.
const CACHED: usize = 1 << 18;
/// How many values are moved at a time when it grows.
const MOVED: usize = 256;

pub(super) struct Index {
    /// Open addressing. The length is a power of two, and 0 is an empty slot.
    slots: Vec<u32>,
}

impl Index {
    pub fn new() -> Self {
        Self { slots: vec![0; 16] }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(self.slots.as_slice())
    }

    #[inline]
    pub fn is_large(&self) -> bool {
        self.bytes() > CACHED
    }

    #[inline]
    pub fn find(&self, hash: u64, is: impl Fn(u32) -> bool) -> Option<u32> {
        let (slots, mask) = (self.slots.as_slice(), self.slots.len() - 1);
        let (mut at, tag) = ((hash >> 32) as usize & mask, hash as u32 & !(mask as u32));
        while slots[at] != 0 {
            let number = (slots[at] ^ tag).wrapping_sub(1);
            if (number as usize) < mask && is(number) {
                return Some(number);
            }
            at = (at + 1) & mask;
        }
        None
    }

    /// Reads where these hashes would be. The reads do not wait for each other as look-ups would, and
    /// leave the slots in the cache.
    #[inline]
    pub fn warm(&self, hashes: impl Iterator<Item = u64>) {
        let mask = self.slots.len() - 1;
        if self.is_large() {
            black_box(hashes.fold(0, |all, hash| all | self.slots[(hash >> 32) as usize & mask]));
        }
    }

    /// Adds the next number, counting from 0. `hash_of` gives the hash of any earlier one.
    #[inline]
    pub fn push(&mut self, number: u32, hash: u64, mut hash_of: impl FnMut(u32) -> u64) {
        if number as usize >= self.slots.len() / 8 * 7 {
            self.grow(number, &mut hash_of);
        }
        self.place(number, hash);
    }

    /// The old slots are freed first, and the values are read in order.
    #[cold]
    fn grow(&mut self, values: u32, hash_of: &mut dyn FnMut(u32) -> u64) {
        let (len, mut hashes) = (2 * self.slots.len(), Vec::new());
        self.slots = Vec::new();
        // A page that comes zeroed, and is read before it is written, costs two faults.
        self.slots.resize(len, black_box(0));
        for first in (0..values).step_by(MOVED) {
            hashes.clear();
            hashes.extend((first..values).take(MOVED).map(&mut *hash_of));
            self.warm(hashes.iter().copied());
            hashes.iter().zip(first..).for_each(|(&hash, number)| self.place(number, hash));
        }
    }

    #[inline]
    fn place(&mut self, number: u32, hash: u64) {
        let (mask, slots) = (self.slots.len() - 1, self.slots.as_mut_slice());
        let mut at = (hash >> 32) as usize & mask;
        while slots[at] != 0 {
            at = (at + 1) & mask;
        }
        slots[at] = hash as u32 & !(mask as u32) | (number + 1);
    }
}
