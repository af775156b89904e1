//! A state as a scenario may name it: by its variant, or in text.

use super::Scenario;
use crate::machine::{Chart, StateError, StateKind};
use crate::xstate::find_state;

/// A state of `C`: its variant, or text that [`Chart::state_named`] understands. The text may also be the
/// chart's id, for the root, or the `#id` of an imported state.
///
/// `M` only tells the two kinds apart, and is inferred.
pub trait StateName<C: Chart, M> {
    #[doc(hidden)]
    fn index(&self) -> Result<usize, StateError>;
}

pub struct Variant;
pub struct Text;

impl<C: Chart> StateName<C, Variant> for C::State {
    fn index(&self) -> Result<usize, StateError> {
        Ok(C::index(*self))
    }
}

impl<C: Chart, S: AsRef<str>> StateName<C, Text> for S {
    fn index(&self) -> Result<usize, StateError> {
        let name = self.as_ref();
        C::state_named(name).map(C::index).or_else(|error| match error {
            StateError::Unknown(_) if name.strip_prefix('#').unwrap_or(name) == C::ID => Ok(0),
            StateError::Unknown(_) if C::TABLE.import.is_some() => {
                find_state(C::TABLE, name).map_err(|_| error)
            }
            error => Err(error),
        })
    }
}

pub(super) fn path<C: Chart>(state: usize) -> String {
    if state == 0 { C::ID.into() } else { C::TABLE.path(state) }
}

fn is_history<C: Chart>(state: usize) -> bool {
    matches!(C::TABLE.states[state].kind, StateKind::History(_))
}

impl<C: Chart> Scenario<C> {
    /// The number of a state that can be active.
    #[track_caller]
    pub(super) fn find<M>(&mut self, state: &impl StateName<C, M>) -> usize {
        match state.index() {
            Ok(state) if is_history::<C>(state) => {
                self.misuse(StateError::History(path::<C>(state)))
            }
            Ok(state) => state,
            Err(error @ StateError::Unknown(_)) => {
                let states = (1..C::TABLE.states.len()).filter(|&state| !is_history::<C>(state));
                let known: Vec<_> = states.map(path::<C>).collect();
                self.misuse(format_args!("{error}. Use one of {known:?}"))
            }
            Err(error) => self.misuse(error),
        }
    }
}
