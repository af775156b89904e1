//! States in a row, with no room to spare.
//!
//! Elsewhere a state is the words of its active states and one data word. Here the two numbers in that
//! word go into the unused bits of the one before it, for as long as they fit.

use std::marker::PhantomData;

use crate::machine::Chart;

/// The numbers of a context and a [`Rest`](super::store::Rest).
#[inline]
pub(super) fn data(context: u32, rest: u32) -> u64 {
    (context as u64) << 32 | rest as u64
}

#[inline]
pub(super) fn halves(data: u64) -> (u32, u32) {
    ((data >> 32) as u32, data as u32)
}

pub(super) struct Rows<C> {
    words: Vec<u64>,
    /// While the numbers fit: how many bits that of a rest takes.
    folded: Option<u32>,
    chart: PhantomData<fn(C)>,
}

impl<C: Chart> Rows<C> {
    /// The last word of the active states, and how many of its bits they use.
    const LAST: usize = (C::TABLE.states.len() - 1) / 64;
    const USED: u32 = (C::TABLE.states.len() - 64 * Self::LAST) as u32;

    /// No rows, and room for this many contexts and rests.
    pub fn new(contexts: usize, rests: usize) -> Self {
        let bits = |count: usize| usize::BITS - count.saturating_sub(1).leading_zeros();
        let folded = (Self::USED + bits(contexts) + bits(rests) < 64).then(|| bits(rests));
        Self { words: Vec::new(), folded, chart: PhantomData }
    }

    /// Packs the rows anew if there is no room for this many.
    pub fn make_room(&mut self, contexts: usize, rests: usize) {
        let mut roomy = Self::new(contexts, rests);
        if roomy.folded != self.folded {
            let mut state = vec![0; Self::LAST + 2];
            for nth in 0..self.words.len() / self.width() {
                self.read(nth as u32, &mut state);
                roomy.push(&state);
            }
            *self = roomy;
        }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(self.words.as_slice())
    }

    #[inline]
    fn width(&self) -> usize {
        Self::LAST + if let Some(_) = self.folded { 1 } else { 2 }
    }

    #[inline]
    fn row(&self, nth: u32) -> &[u64] {
        &self.words[nth as usize * self.width()..]
    }

    #[inline]
    fn fold(state: &[u64], bits: u32) -> u64 {
        let (context, rest) = halves(state[Self::LAST + 1]);
        state[Self::LAST] | ((context as u64) << bits | rest as u64).wrapping_shl(Self::USED)
    }

    #[inline]
    pub fn push(&mut self, state: &[u64]) {
        self.words.extend_from_slice(&state[..Self::LAST]);
        match self.folded {
            Some(bits) => self.words.push(Self::fold(state, bits)),
            None => self.words.extend_from_slice(&state[Self::LAST..][..2]),
        }
    }

    #[inline]
    pub fn is(&self, nth: u32, state: &[u64]) -> bool {
        let row = self.row(nth);
        let ends_alike = match self.folded {
            Some(bits) => row[Self::LAST] == Self::fold(state, bits),
            None => row[Self::LAST..][..2] == state[Self::LAST..][..2],
        };
        ends_alike && (Self::LAST == 0 || row[..Self::LAST] == state[..Self::LAST])
    }

    #[inline]
    pub fn read(&self, nth: u32, state: &mut [u64]) {
        let row = self.row(nth);
        state[..=Self::LAST].copy_from_slice(&row[..=Self::LAST]);
        state[Self::LAST + 1] = match self.folded {
            Some(bits) => {
                let numbers = row[Self::LAST].wrapping_shr(Self::USED);
                state[Self::LAST] ^= numbers.wrapping_shl(Self::USED);
                data((numbers >> bits) as u32, (numbers & ((1 << bits) - 1)) as u32)
            }
            None => row[Self::LAST + 1],
        };
    }
}
