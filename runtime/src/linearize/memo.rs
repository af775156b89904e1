//! Remembers each pair of position and state that the search has reached.

use super::position::Position;
use super::states::StateId;
use foldhash::fast::FixedState;
use hashbrown::HashTable;
use std::hash::{BuildHasher, Hasher};

/// How many words of rows can be compared for about the cost of one step of a model.
const WORDS_PER_STEP: usize = 16;

/// Rows of equal length, packed in one vector: a word for the due operation and the state, then the position's bits.
pub(super) struct Memo {
    rows: Vec<u64>,
    row_words: usize,
    /// The words of a row that come before the bits of timed-out operations. Only these are hashed.
    exact_words: usize,
    by_hash: HashTable<u32>,
}

impl Memo {
    pub fn new(position: &Position) -> Self {
        let (row_words, exact_words) = (1 + position.bits.len(), 1 + position.completed_words);
        // A search that succeeds makes at least one visit for each completed operation.
        Self {
            rows: Vec::new(),
            row_words,
            exact_words,
            by_hash: HashTable::with_capacity(position.completed()),
        }
    }

    /// Records a visit and says whether it can lead anywhere new, adding the cost of a long look-up to `work`.
    ///
    /// A timed-out operation need never be taken. So a visit is covered by an earlier one that differs only
    /// in having used up a subset of its timed-out operations.
    #[inline]
    pub fn visit(&mut self, position: &Position, state: StateId, work: &mut u64) -> bool {
        let Self { rows, row_words, exact_words, by_hash } = self;
        let (row_words, exact_words) = (*row_words, *exact_words);
        let head = (position.settled as u64) << 32 | u64::from(state);
        let (completed, timed_out) = position.bits.split_at(exact_words - 1);
        let hash = hash_of(head, completed);

        let (mut compared, mut outdone) = (row_words, None);
        let covering = by_hash.find(hash, |&number| {
            let start = number as usize * row_words;
            let (exact, used) = rows[start..start + row_words].split_at(exact_words);
            compared += row_words;
            if exact[0] != head || exact[1..].iter().ne(completed) {
                return false;
            }
            if is_subset(timed_out, used) {
                outdone = Some(start);
            }
            is_subset(used, timed_out)
        });
        *work += (compared / WORDS_PER_STEP) as u64;
        if covering.is_some() {
            return false;
        }
        if let Some(start) = outdone {
            rows[start + exact_words..start + row_words].copy_from_slice(timed_out);
            return true;
        }
        let number = u32::try_from(by_hash.len()).expect("a search holds fewer than 2^32 visits");
        rows.push(head);
        rows.extend(position.bits.iter().copied());
        by_hash.insert_unique(hash, number, |&number| {
            let start = number as usize * row_words;
            hash_of(rows[start], &rows[start + 1..start + exact_words])
        });
        true
    }

    pub fn bytes(&self) -> usize {
        self.rows.capacity() * size_of::<u64>() + self.by_hash.allocation_size()
    }
}

#[inline]
fn hash_of(head: u64, bits: &[u64]) -> u64 {
    let seed = FixedState::default();
    let mut hasher = seed.build_hasher();
    hasher.write_u64(head);
    for &word in bits {
        hasher.write_u64(word);
    }
    hasher.finish()
}

#[inline]
fn is_subset(small: &[u64], large: &[u64]) -> bool {
    small.iter().zip(large).all(|(small, large)| small & !large == 0)
}
