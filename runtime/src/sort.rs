//! Stable sorts that share one copy of the standard library's.
//!
//! That is compiled anew for each element and each comparison, which at every call would be a tenth of this
//! crate's build. These sort indices through a `dyn Fn`, so they are not for a hot loop.

use alloc::vec::Vec;
use core::cmp::Ordering;

#[cfg(feature = "testing")]
pub(crate) fn sort<T: Ord>(items: &mut [T]) {
    sort_by(items, T::cmp);
}

pub(crate) fn sort_by_key<T, K: Ord>(items: &mut [T], key: impl Fn(&T) -> K) {
    sort_by(items, |a, b| key(a).cmp(&key(b)));
}

pub(crate) fn sort_by<T>(items: &mut [T], order: impl Fn(&T, &T) -> Ordering) {
    let sources = ranking(items.len(), &|a, b| order(&items[a], &items[b]));
    arrange(sources, &mut |a, b| items.swap(a, b));
}

/// The indices below `len`, in order.
pub(crate) fn ranking(len: usize, order: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut indices: Vec<usize> = (0..len).collect();
    indices.sort_by(|&a, &b| order(a, b));
    indices
}

/// Brings to each place the item that is now at its source, one cycle of places at a time.
fn arrange(mut sources: Vec<usize>, swap: &mut dyn FnMut(usize, usize)) {
    for first in 0..sources.len() {
        let mut place = first;
        loop {
            let source = core::mem::replace(&mut sources[place], place);
            if source == first {
                break;
            }
            swap(place, source);
            place = source;
        }
    }
}
