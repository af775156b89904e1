//! Which of the system's own choices a path test has seen. No plan can make them, so it can only ask again.

use crate::generate::Kit;
use crate::machine::{Handler, Mark};
use crate::sort::sort;

pub(super) struct Choices {
    /// By transition: how often the system has chosen another in its place, or `None` once it is taken.
    passed_over: Vec<Option<u8>>,
    most_tries: u8,
}

impl Choices {
    pub fn new(most_tries: u8) -> Self {
        Self { passed_over: Vec::new(), most_tries }
    }

    /// Hears what a step with a fed event did. Whether a choice that it passed over is worth another try.
    pub fn hear(&mut self, kit: &Kit, marks: &[Mark]) -> bool {
        let (table, mut rivals) = (kit.table, Vec::new());
        let is_chosen = |handler: &&Handler| {
            kit.schema.observed.iter().any(|it| (handler.first..=handler.last).contains(&it.event))
        };
        let chosen_in = |state: usize| {
            table.states[state].handlers.iter().filter(is_chosen).map(|it| it.transition)
        };
        self.passed_over.resize(table.transitions.len(), Some(0));
        for mark in marks {
            let Mark::Took(taken) = *mark else { continue };
            self.passed_over[taken] = None;
            let mut state = table.transitions[taken].source;
            if chosen_in(state).any(|transition| transition == taken) {
                rivals.extend(chosen_in(state));
                while state != 0 {
                    state = table.states[state].parent;
                    rivals.extend(chosen_in(state));
                }
            }
        }
        sort(&mut rivals);
        rivals.dedup();
        let mut again = false;
        for rival in rivals {
            if let Some(tries) = &mut self.passed_over[rival] {
                *tries = tries.saturating_add(1);
                again |= *tries < self.most_tries;
            }
        }
        again
    }

    /// How many the system could have made, and never did.
    pub fn missed(&self) -> usize {
        self.passed_over.iter().flatten().filter(|&&tries| tries > 0).count()
    }
}
