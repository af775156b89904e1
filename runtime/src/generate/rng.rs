//! The source of randomness, and the hash that search and shrinking key their tables by.
//!
//! Both are defined here so that a seed means the same campaign in every build, whatever versions
//! of other crates it resolves to, and so that they are cheap without optimisation.

#[derive(Clone)]
pub(crate) struct Rng(pub u64);

/// Folds `value` into a hash.
#[inline]
pub(crate) fn mix(hash: u64, value: u64) -> u64 {
    let product = (hash ^ 0x2d35_8dcc_aa6c_78a5) as u128 * (value ^ 0x8bb8_4b93_962e_acc9) as u128;
    (product >> 64) as u64 ^ product as u64
}

pub(crate) fn mix_text(text: &str) -> u64 {
    let mut hash = 0;
    each!(byte in text.as_bytes() => { hash = mix(hash, *byte as u64) });
    hash
}

impl Rng {
    pub fn new(seed: u64) -> Self {
        Self(mix(seed, 0))
    }

    #[inline]
    pub fn next(&mut self) -> u64 {
        self.0 = (self.0 as u128 + 0x9e37_79b9_7f4a_7c15) as u64;
        let product = self.0 as u128 * (self.0 ^ 0x8bb8_4b93_962e_acc9) as u128;
        (product >> 64) as u64 ^ product as u64
    }

    /// A number in `0..bound`, or 0 if that is empty.
    #[inline]
    pub fn below(&mut self, bound: usize) -> usize {
        ((self.next() as u128 * bound as u128) >> 64) as usize
    }

    /// A number in `0..bound` that is as likely to have few digits as many.
    pub fn skewed(&mut self, bound: usize) -> usize {
        let bits = self.below((usize::BITS - bound.leading_zeros()) as usize + 1);
        self.below(if bits < 63 && 1 << bits < bound { 1 << bits } else { bound })
    }

    /// True `percent` times in a hundred.
    #[inline]
    pub fn chance(&mut self, percent: usize) -> bool {
        self.below(100) < percent
    }

    /// A number in `0.0..1.0`.
    #[inline]
    pub fn unit(&mut self) -> f64 {
        (self.next() >> 11) as f64 / (1_u64 << 53) as f64
    }

    /// A number in `lo..=hi`.
    pub fn between(&mut self, lo: i128, hi: i128) -> i128 {
        let width = hi.wrapping_sub(lo) as u128;
        if width < u64::MAX as u128 {
            return lo + ((self.next() as u128 * (width + 1)) >> 64) as i128;
        }
        let bits = (self.next() as u128) << 64 | self.next() as u128;
        lo.wrapping_add(width.checked_add(1).map_or(bits, |count| bits % count) as i128)
    }
}
