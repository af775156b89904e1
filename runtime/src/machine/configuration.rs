//! Sets of states that can be active together, and starting a model in one.

use alloc::string::String;
use alloc::vec::Vec;
use alloc::{format, vec};
use core::fmt;

use super::step::Stepper;
use super::{Chart, StateKind, Table};

/// Why a model cannot be in the states that were asked for. States are given by their paths.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum StateError {
    /// No state has this name.
    Unknown(String),
    /// The name fits each of these states.
    Ambiguous(String, Vec<String>),
    /// It is a history state, which is never active.
    History(String),
    /// These two are never active together.
    Conflict(String, String),
}

impl fmt::Display for StateError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unknown(name) => write!(f, "no state is named `{name}`"),
            Self::Ambiguous(name, paths) => {
                write!(f, "`{name}` could be `{}`; give more of its path", paths.join("` or `"))
            }
            Self::History(path) => write!(
                f,
                "`{path}` is a history state, which is never active; name a state that it restores"
            ),
            Self::Conflict(a, b) => write!(
                f,
                "`{a}` and `{b}` are never active together: they are not in different regions of \
                 a parallel state"
            ),
        }
    }
}

impl core::error::Error for StateError {}

impl Table {
    /// The state with this whole path, perhaps after `#id.`, or else the one whose path ends in it.
    pub(super) fn named(&self, name: &str) -> Result<usize, StateError> {
        let paths: Vec<_> = (1..self.states.len()).map(|state| (state, self.path(state))).collect();
        let whole = name.strip_prefix(&format!("#{}.", self.id)).unwrap_or(name);
        if let Some((state, _)) = paths.iter().find(|(_, path)| path == whole) {
            return Ok(*state);
        }
        let tail = format!(".{name}");
        let (states, paths): (Vec<_>, _) =
            paths.into_iter().filter(|(_, path)| path.ends_with(&tail)).unzip();
        match states[..] {
            [] => Err(StateError::Unknown(name.into())),
            [state] => Ok(state),
            _ => Err(StateError::Ambiguous(name.into(), paths)),
        }
    }

    /// History states included.
    pub(crate) fn substates(&self, state: usize) -> impl Iterator<Item = usize> + Clone {
        let within = move |child: usize| (child < self.states[state].end).then_some(child);
        core::iter::successors(within(state + 1), move |&child| within(self.states[child].end))
    }

    /// The one that is marked as initial, or else the first that can be active.
    pub(crate) fn initial_substate(&self, state: usize) -> Option<usize> {
        let marked = self.substates(state).find(|&child| self.states[child].initial);
        marked.or_else(|| self.substates(state).find(|&child| self.history_of(child).is_none()))
    }

    /// `top` and the states below it that are active when `wanted` are, in document order. Where
    /// `wanted` leaves a choice, it is the initial state.
    pub(super) fn configuration(
        &self,
        top: usize,
        wanted: &[usize],
    ) -> Result<Vec<usize>, StateError> {
        // For each active state, a wanted state that makes it so.
        let mut causes = vec![None; self.states.len()];
        causes[top] = Some(top);
        for &cause in wanted {
            if self.history_of(cause).is_some() {
                return Err(StateError::History(self.path(cause)));
            }
            let mut state = cause;
            while causes[state].is_none() {
                let parent = self.states[state].parent;
                if self.states[parent].kind != StateKind::Parallel
                    && let Some(other) = self.substates(parent).find_map(|child| causes[child])
                {
                    return Err(StateError::Conflict(self.path(other), self.path(cause)));
                }
                (causes[state], state) = (Some(cause), parent);
            }
        }
        let mut active: Vec<bool> = causes.iter().map(Option::is_some).collect();
        let below = top..self.states[top].end;
        for state in below.clone() {
            if active[state] {
                self.choose_substates(state, &mut active);
            }
        }
        Ok(below.filter(|&state| active[state] && self.history_of(state).is_none()).collect())
    }

    fn choose_substates(&self, state: usize, active: &mut [bool]) {
        if self.states[state].kind == StateKind::Parallel {
            let regions = self.substates(state).filter(|&child| self.history_of(child).is_none());
            regions.for_each(|region| active[region] = true);
        } else if !self.substates(state).any(|child| active[child])
            && let Some(initial) = self.initial_substate(state)
        {
            active[initial] = true;
        }
        // A history state that remembers nothing stands for its default.
        for child in self.substates(state) {
            if let Some(slot) = self.history_of(child).filter(|_| active[child]) {
                self.histories[slot].default.iter().for_each(|&state| active[state] = true);
            }
        }
    }

    pub(super) fn history_of(&self, state: usize) -> Option<usize> {
        match self.states[state].kind {
            StateKind::History(slot) => Some(slot),
            _ => None,
        }
    }
}

impl<C: Chart> Stepper<'_, C> {
    /// Makes a configuration active, and runs none of the chart's code.
    pub(super) fn occupy(&mut self, configuration: &[usize]) {
        configuration.iter().for_each(|&state| self.activate(state));
        self.machine.core.done = self.is_complete(0);
    }

    /// Starts in a configuration as though its entry actions had just run.
    pub(super) fn start_in(mut self, configuration: &[usize]) {
        self.occupy(configuration);
        if !self.machine.core.done {
            configuration.iter().for_each(|&state| self.begin(state, 0));
            self.settle();
            self.fire_past_deadlines();
        }
    }
}
