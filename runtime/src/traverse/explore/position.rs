//! A state as a model that can take steps.

use std::hash::Hash;

use super::rows::halves;
use super::store::{Rest, Store};
use crate::generate::Live;
use crate::machine::{Chart, Storage, View};
use crate::temporal::Monitor;

/// A state, unpacked.
pub(super) struct Position<C: Chart> {
    pub live: Live<C>,
    /// By property, or empty if none of them remembers anything.
    pub monitors: Vec<Monitor>,
    pub handles: u32,
}

impl<C: Chart<Context: Eq + Hash>> Position<C> {
    #[inline]
    pub fn unpack(store: &Store<C>, state: &[u64]) -> Self {
        let (context, rest) = halves(state[Store::<C>::ACTIVE]);
        let rest = &store.rests.items[rest as usize];
        let mut machine = rest.machine.clone();
        let parts = machine.parts();
        parts.active.copy_from_slice(&state[..Store::<C>::ACTIVE]);
        let word = parts.active.iter().rposition(|&word| word != 0).unwrap_or(0);
        parts.core.leaf = 64 * word + (parts.active[word] | 1).ilog2() as usize;
        let model = C::assemble(store.contexts.items[context as usize].clone(), machine);
        Self { live: Live::new(model), monitors: rest.monitors.clone(), handles: rest.handles }
    }

    #[inline]
    pub fn view(&self) -> View<'_> {
        self.live.model.machine().view()
    }

    pub fn rest(&self, key: &[u64]) -> Rest<C::Machine> {
        let (monitors, machine) = (self.monitors.clone(), self.live.model.machine().clone());
        Rest { key: key.to_vec(), monitors, handles: self.handles, machine }
    }
}
