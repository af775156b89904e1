//! The types that a field of `children` may have.

use alloc::collections::{BTreeMap, VecDeque};
use alloc::vec::Vec;

use super::Link;
use crate::machine::{Chart, Storage};

/// Some models of one chart, each with a key.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot hold child charts",
    note = "a field of `children` is a model, or an `Option`, array, `Vec`, `VecDeque`, `BTreeMap` or \
            `HashMap` of models, and a map's keys need `Ord`"
)]
pub trait Brood {
    type Key: Clone + Ord;
    type Child: Chart;

    fn each<'a>(&'a self, visit: impl FnMut(&Self::Key, &'a Self::Child));
    fn each_mut(&mut self, visit: impl FnMut(&Self::Key, &mut Self::Child));

    /// The least key of a child that is wanted, whatever order the collection keeps.
    fn first(&self, wanted: impl Fn(&Self::Child) -> bool) -> Option<Self::Key> {
        let mut least = None;
        self.each(|key, child| {
            if wanted(child) && least.as_ref().is_none_or(|least| key < least) {
                least = Some(key.clone());
            }
        });
        least
    }

    /// Visits the child that [`Self::first`] finds. False if there is none.
    fn with_first(
        &mut self,
        wanted: impl Fn(&Self::Child) -> bool,
        mut visit: impl FnMut(&mut Self::Child),
    ) -> bool {
        let Some(first) = Brood::first(self, wanted) else { return false };
        self.each_mut(|key, child| {
            if *key == first {
                visit(child);
            }
        });
        true
    }
}

/// The key of the child whose completion the parent is taking.
pub fn finished<B: Brood>(brood: &B) -> Option<B::Key> {
    brood.first(|child| child.machine().scope().core.link == Link::Telling)
}

impl<C: Chart> Brood for C {
    type Key = ();
    type Child = C;

    fn each<'a>(&'a self, mut visit: impl FnMut(&(), &'a C)) {
        visit(&(), self);
    }

    fn each_mut(&mut self, mut visit: impl FnMut(&(), &mut C)) {
        visit(&(), self);
    }
}

/// `$entry` binds what the type's iterators yield after `$adapt`, and `$key` borrows its key.
macro_rules! brood {
    ([$($generics:tt)*] $ty:ty, $key_ty:ty, [$($adapt:tt)*] |$entry:pat_param| $key:expr, $child:ident) => {
        impl<C: Chart, $($generics)*> Brood for $ty {
            type Key = $key_ty;
            type Child = C;

            fn each<'a>(&'a self, mut visit: impl FnMut(&$key_ty, &'a C)) {
                self.iter()$($adapt)*.for_each(|$entry| visit($key, $child));
            }

            fn each_mut(&mut self, mut visit: impl FnMut(&$key_ty, &mut C)) {
                self.iter_mut()$($adapt)*.for_each(|$entry| visit($key, $child));
            }
        }
    };
}

brood!([] Option<C>, (), [] |child| &(), child);
brood!([const N: usize] [C; N], usize, [.enumerate()] |(at, child)| &at, child);
brood!([] Vec<C>, usize, [.enumerate()] |(at, child)| &at, child);
brood!([] VecDeque<C>, usize, [.enumerate()] |(at, child)| &at, child);
brood!([K: Clone + Ord] BTreeMap<K, C>, K, [] |(key, child)| key, child);
#[cfg(feature = "testing")]
brood!([K: Clone + Ord, S] std::collections::HashMap<K, C, S>, K, [] |(key, child)| key, child);
