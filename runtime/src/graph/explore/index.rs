//! Finds the number of a value that is kept elsewhere, at four bytes a slot.
//!
//! A slot holds one more than a number in its low bits, and part of the value's hash in the rest, so
//! that a look-up seldom reads a value that it does not want.

/// The most values: well within the slots that a `u32` can number.
pub(super) const CAPACITY: usize = 3_000_000_000;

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
        std::hint::black_box(
            hashes.fold(0, |all, hash| all | self.slots[(hash >> 32) as usize & mask]),
        );
    }

    /// Adds the next number, counting from 0. `hash_of` gives the hash of any earlier one.
    #[inline]
    pub fn push(&mut self, number: u32, hash: u64, hash_of: impl Fn(u32) -> u64) {
        if number as usize >= self.slots.len() / 8 * 7 {
            let len = 2 * self.slots.len();
            // The old slots are freed first, and the values are read in order.
            self.slots = Vec::new();
            self.slots = vec![0; len];
            (0..number).for_each(|earlier| self.place(earlier, hash_of(earlier)));
        }
        self.place(number, hash);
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
