//! Finds the states that nothing leads to.

use super::Checker;
use crate::chart::Lint;

impl Checker<'_> {
    pub(super) fn unreachable_states(&mut self) {
        let (chart, live) = (self.chart, self.live_states());
        // What an excused or a reported state leads to is no further mistake.
        let mut reached = live.clone();
        let outermost = |state| chart.lineage(state).take_while(|&s| !live[s]).last();
        for (index, state) in chart.states.iter().enumerate() {
            if state.allowed.contains(&Lint::UnreachableState) {
                self.excuse(index, &mut reached);
            } else if let Some(top) = outermost(index)
                && self.errors.may_be_used(&state.name)
            {
                self.excuse(top, &mut reached);
            }
        }
        let mut led_to = vec![false; live.len()];
        for (index, transition) in chart.transitions.iter().enumerate() {
            for &to in &self.layout.routes[index].enters {
                led_to[to] |= !chart.contains(to, transition.source);
            }
        }
        // A state that no other leads to is blamed first, since it may be why the rest are cut off.
        for is_led_to in [false, true] {
            for (index, state) in chart.states.iter().enumerate() {
                if led_to[index] == is_led_to && !reached[index] && outermost(index) == Some(index)
                {
                    let message = format!(
                        "nothing can reach `{}`; add a transition to it, remove it",
                        state.name
                    );
                    self.lint(Lint::UnreachableState, (&[], index), state.span, &message);
                    self.excuse(index, &mut reached);
                }
            }
        }
    }

    /// By state: whether it can be entered, if every guard may hold.
    fn live_states(&self) -> Vec<bool> {
        let layout = self.layout;
        let (mut live, mut open) = (vec![false; self.chart.states.len()], layout.initial.clone());
        while let Some(state) = self.advance(&mut open, &mut live) {
            let Some(slot) = layout.history(state) else { continue };
            open.extend(&layout.histories[slot].default);
            // It may restore a child that was only ever entered on the way to a descendant.
            for enters in &layout.histories[slot].children {
                open.extend(&enters[1..]);
            }
        }
        live
    }

    /// Counts a state as reached, with all that is inside it and all that those lead to.
    fn excuse(&self, state: usize, reached: &mut [bool]) {
        let mut open: Vec<_> = (state..self.chart.states[state].end).collect();
        while self.advance(&mut open, reached).is_some() {}
    }

    /// Reaches one more of the open states, and opens what its transitions enter.
    fn advance(&self, open: &mut Vec<usize>, reached: &mut [bool]) -> Option<usize> {
        let mut state = open.pop()?;
        while std::mem::replace(&mut reached[state], true) {
            state = open.pop()?;
        }
        for &transition in &self.layout.leaving[state] {
            open.extend(&self.layout.routes[transition].enters);
        }
        Some(state)
    }
}
