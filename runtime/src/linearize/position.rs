//! Which operations of a partition are already in the order, and which may come next.
//!
//! The completed operation that returns first among those not yet taken is *due*. All that returned
//! before it are taken, and none that was called after its return can be. So the taken set is the due
//! operation plus one bit for each that overlaps its return. Operations that never overlap share a bit,
//! which makes the set as small as the history is wide, however long it is.

use super::Operation;

/// An operation of the partition. The completed ones come first, in order of call, then the timed-out ones.
pub(super) type OpId = usize;

struct Entry {
    /// Its index in the history.
    index: usize,
    called: u64,
    bit: usize,
}

/// A node of the circular list of completed operations that are not taken, in order of call.
/// A removed node keeps its links, which is all that putting it back needs.
struct Link {
    before: OpId,
    after: OpId,
}

pub(super) struct Position {
    entries: Vec<Entry>,
    /// The completed operations with their times of return, in order of that.
    returns: Vec<(u64, OpId)>,
    /// One for each completed operation, then the head.
    links: Vec<Link>,
    /// How many of `returns` come before the due operation.
    pub settled: usize,
    /// How many completed operations are taken.
    pub taken: usize,
    /// The bits of completed operations, then from `completed_words` on those of timed-out ones.
    pub bits: Vec<u64>,
    pub completed_words: usize,
}

impl Position {
    pub fn new<O, R>(history: &[Operation<O, R>], members: &[usize]) -> Self {
        let mut entries: Vec<_> = members
            .iter()
            .map(|&index| Entry { index, called: history[index].called, bit: 0 })
            .collect();
        entries.sort_by_key(|entry| (history[entry.index].returned.is_none(), entry.called));
        let mut returns: Vec<_> =
            entries.iter().map_while(|entry| history[entry.index].return_time()).zip(0..).collect();
        returns.sort_unstable();
        let completed = returns.len();

        // Each call reuses the bit of the earliest return that precedes it and has not been reused yet.
        let (mut width, mut reused) = (0_usize, 0);
        for op in 0..completed {
            let (returned, earlier) = returns[reused];
            if returned < entries[op].called {
                entries[op].bit = entries[earlier].bit;
                reused += 1;
            } else {
                entries[op].bit = width;
                width += 1;
            }
        }
        let completed_words = width.div_ceil(64);
        for (entry, bit) in entries[completed..].iter_mut().zip(completed_words * 64..) {
            entry.bit = bit;
        }

        let nodes = completed + 1;
        let links = (0..nodes)
            .map(|op| Link { before: (op + completed) % nodes, after: (op + 1) % nodes })
            .collect();
        let bits = vec![0; completed_words + (entries.len() - completed).div_ceil(64)];
        Self { entries, returns, links, settled: 0, taken: 0, bits, completed_words }
    }

    #[inline]
    pub fn index(&self, op: OpId) -> usize {
        self.entries[op].index
    }

    /// How many of the partition's operations completed.
    pub fn completed(&self) -> usize {
        self.returns.len()
    }

    #[inline]
    pub fn is_timed_out(&self, op: OpId) -> bool {
        op >= self.returns.len()
    }

    #[inline]
    pub fn is_finished(&self) -> bool {
        self.settled == self.returns.len()
    }

    /// The operation that was due when `settled` had this value.
    #[inline]
    pub fn due_at(&self, settled: usize) -> OpId {
        self.returns[settled].1
    }

    /// The operation to try after `previous`, among those that may come next: the completed ones in order
    /// of call, then the timed-out ones.
    #[inline(always)]
    pub fn candidate(&self, previous: Option<OpId>) -> Option<OpId> {
        let completed = self.returns.len();
        let Some(previous) = previous else { return Some(self.links[completed].after) };
        let (deadline, _) = self.returns[self.settled];
        let mut op = previous + 1;
        if previous < completed {
            op = self.links[previous].after;
            if op < completed && self.entries[op].called <= deadline {
                return Some(op);
            }
            op = completed;
        }
        while op < self.entries.len() && self.entries[op].called <= deadline {
            if !self.is_set(op) {
                return Some(op);
            }
            op += 1;
        }
        None
    }

    #[inline(always)]
    pub fn take(&mut self, op: OpId) {
        self.flip(op);
        if self.is_timed_out(op) {
            return;
        }
        self.taken += 1;
        let Link { before, after } = self.links[op];
        self.links[before].after = after;
        self.links[after].before = before;
        while !self.is_finished() && self.is_set(self.due_at(self.settled)) {
            self.flip(self.due_at(self.settled));
            self.settled += 1;
        }
    }

    /// Undoes the latest [`Self::take`], before which `settled` had the given value.
    #[inline(always)]
    pub fn put_back(&mut self, op: OpId, settled: usize) {
        while self.settled > settled {
            self.settled -= 1;
            self.flip(self.due_at(self.settled));
        }
        self.flip(op);
        if self.is_timed_out(op) {
            return;
        }
        self.taken -= 1;
        let Link { before, after } = self.links[op];
        self.links[before].after = op;
        self.links[after].before = op;
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.entries)
            + size_of_val(&*self.returns)
            + size_of_val(&*self.links)
            + size_of_val(&*self.bits)
    }

    #[inline]
    fn is_set(&self, op: OpId) -> bool {
        let bit = self.entries[op].bit;
        self.bits[bit / 64] >> (bit % 64) & 1 == 1
    }

    #[inline]
    fn flip(&mut self, op: OpId) {
        let bit = self.entries[op].bit;
        self.bits[bit / 64] ^= 1 << (bit % 64);
    }
}
