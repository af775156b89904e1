//! Which state found which, at two bits a state.
//!
//! States are expanded in the order they were found, so the parent never falls from one state to the
//! next. Each state is a one, after a zero for each step that its parent has risen.

/// The parent of a start.
pub(super) const ROOT: u32 = u32::MAX;

#[derive(Default)]
pub(super) struct Lineage {
    bits: Vec<u64>,
    /// How many states there are.
    pub len: usize,
}

impl Lineage {
    #[inline]
    pub fn push(&mut self, parent: u32) {
        let bit = self.len + parent.wrapping_add(1) as usize;
        if bit / 64 >= self.bits.len() {
            self.bits.resize(bit / 64 + 1, 0);
        }
        self.bits[bit / 64] |= 1 << (bit % 64);
        self.len += 1;
    }

    /// The states from a start to this one.
    pub fn trail(&self, mut wanted: u32) -> Vec<u32> {
        let ones = (0..64 * self.bits.len())
            .rev()
            .filter(|bit| self.bits[bit / 64] >> (bit % 64) & 1 == 1);
        let mut trail = Vec::new();
        for (state, bit) in (0..self.len).rev().zip(ones) {
            if state as u32 == wanted {
                trail.push(wanted);
                wanted = ((bit - state) as u32).wrapping_sub(1);
            }
        }
        trail.reverse();
        trail
    }
}
