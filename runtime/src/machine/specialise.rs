//! Lets the optimiser turn the stepper into a plain `match` for a small chart.
//!
//! There are no semantics here. The active leaf and the chosen transition are matched against
//! constants, and each arm calls the same inlined code as any other chart runs, which then folds over
//! the constant tables. Only builds without debug assertions have this module.

use alloc::borrow::Cow;

use super::{Chart, Stepper, Table};

/// How many states, and how many transitions, have an arm.
const ARMS: usize = 48;
/// The most copies of a microstep that one chart gets: one for each transition at each leaf.
const COPIES: usize = 128;

/// Runs `$body` with `$name` a constant equal to `$value`, of which `$possible` must hold.
macro_rules! as_constant {
    ($value:expr, $name:ident if $possible:expr => $body:expr) => {
        as_constant!($value, $name, $possible, $body;
            0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23
            24 25 26 27 28 29 30 31 32 33 34 35 36 37 38 39 40 41 42 43 44 45 46 47)
    };
    ($value:expr, $name:ident, $possible:expr, $body:expr; $($number:literal)*) => {
        match $value {
            $($number => {
                const $name: usize = $number;
                if const { $possible } { $body } else { false }
            })*
            _ => false,
        }
    };
}

impl Table {
    const fn is_leaf(&self, state: usize) -> bool {
        state < self.states.len() && self.states[state].kind.is_leaf()
    }

    const fn applies(&self, transition: usize, leaf: usize) -> bool {
        transition < self.transitions.len() && {
            let source = self.transitions[transition].source;
            source <= leaf && leaf < self.states[source].end
        }
    }

    pub(super) const fn is_small(&self) -> bool {
        if self.has_parallel || self.states.len() > ARMS || self.transitions.len() > ARMS {
            return false;
        }
        let (mut copies, mut pair) = (0, 0);
        while pair < self.states.len() * self.transitions.len() {
            let (leaf, transition) = (pair % self.states.len(), pair / self.states.len());
            copies += (self.is_leaf(leaf) && self.applies(transition, leaf)) as usize;
            pair += 1;
        }
        // An imported state may hold only a history state, and be active with no leaf below it.
        copies <= COPIES && (self.import.is_none() || self.histories.is_empty())
    }
}

impl<C: Chart> Stepper<'_, C> {
    /// [`Self::react`], for a small chart.
    #[inline(always)]
    pub(super) fn react_specialised(
        &mut self,
        signal: usize,
        event: &mut Option<Cow<'_, C::Event>>,
    ) -> bool {
        as_constant!(self.machine.core.leaf, LEAF if C::TABLE.is_leaf(LEAF) => {
            self.react_at::<LEAF>(signal, event)
        })
    }

    #[inline(always)]
    fn react_at<const LEAF: usize>(
        &mut self,
        signal: usize,
        event: &mut Option<Cow<'_, C::Event>>,
    ) -> bool {
        let Some(chosen) = self.selector(Some(signal), event).upwards(LEAF) else { return false };
        as_constant!(chosen, CHOSEN if C::TABLE.applies(CHOSEN, LEAF) => {
            self.take(&[CHOSEN], LEAF, event);
            true
        })
    }
}
