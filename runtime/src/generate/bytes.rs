//! A fuzzer's bytes in place of randomness.
//!
//! Each choice reads its own few bytes, so that a small change to the input is a small change to the run.

use super::{Draw, Kept, Kit, Rng};

#[derive(Default)]
pub(crate) struct Bytes {
    input: Vec<u8>,
    pub read: usize,
}

impl Bytes {
    pub fn new(input: Vec<u8>) -> Self {
        Self { input, read: 0 }
    }

    /// A little-endian number of as many bytes as `most` has. `None` once the input is used up.
    fn take(&mut self, most: u128) -> Option<(u128, u32)> {
        let width = (128 - most.leading_zeros()).div_ceil(8);
        let rest = self.input.get(self.read..).filter(|rest| !rest.is_empty())?;
        self.read += width as usize;
        let bytes = rest.iter().take(width as usize).rev();
        Some((bytes.fold(0, |number, &byte| number << 8 | u128::from(byte)), width * 8))
    }

    /// A number in `lo..=hi`. Where it can, it is the bytes themselves, since a fuzzer copies the
    /// constants that the system compares with into its input.
    pub fn between(&mut self, lo: i128, hi: i128) -> Option<i128> {
        let span = hi.abs_diff(lo);
        let (raw, bits) = self.take(span.max(hi.max(0) as u128))?;
        let signed = (raw << (128 - bits.max(1))) as i128 >> (128 - bits.max(1));
        let literal = [raw as i128, signed].into_iter().find(|number| (lo..=hi).contains(number));
        let offset = span.checked_add(1).map_or(raw, |count| raw % count);
        Some(literal.unwrap_or(lo.wrapping_add_unsigned(offset)))
    }

    pub fn below(&mut self, bound: usize) -> Option<usize> {
        Some(self.between(0, bound as i128 - 1)? as usize)
    }
}

impl Draw<'_> {
    /// For a value that is made from randomness, and not read: a strategy's, or a time.
    pub(super) fn reseed_from_bytes(&mut self) {
        if let Some((seed, _)) = self.kit.bytes.take(u32::MAX.into()) {
            self.kit.rng = Rng::new(seed as u64);
        }
    }
}

impl Kit {
    /// Exchanges the generators that have been built, so that another kit need not build them again.
    pub fn swap_generators(&mut self, built: &mut Vec<Option<Kept>>) {
        built.resize(self.sites.len(), None);
        self.sites.iter_mut().zip(built).for_each(|(site, it)| std::mem::swap(&mut site.kept, it));
    }
}
