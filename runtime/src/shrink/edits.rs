//! Simpler scripts one at a time, for a caller that runs the test itself, as proptest does.

use std::collections::HashSet;
use std::rc::Rc;

use super::gate::{key, size};
use super::values::{Slot, changed, moved, position};
use crate::generate::{Choice, Grown};
use crate::run::Script;

/// The most simplifications of a strategy's value that one edit asks for.
const LONGEST_STRIDE: usize = 8;

enum Edit {
    Remove(std::ops::Range<usize>),
    Set(Slot, Choice),
}

/// Goes round a script's edits, until a whole round has brought nothing.
#[derive(Default)]
pub(crate) struct Edits {
    /// Of the best script, unless it has changed.
    list: Option<Vec<Edit>>,
    at: usize,
    /// How many have been proposed since the last success.
    in_vain: usize,
    tried: HashSet<u64>,
}

fn simpler(choice: &Choice) -> Vec<Choice> {
    if let Choice::Grown(grown) = choice {
        let stride = |turns| {
            let turns = grown.turns.iter().copied().chain(std::iter::repeat_n(true, turns));
            Grown::new(grown.seed, turns.collect())
        };
        let bottom = Grown { to_bottom: true, ..stride(0) };
        let recipes = [bottom].into_iter().chain((1..=LONGEST_STRIDE).rev().map(stride));
        return recipes.map(|recipe| Choice::Grown(Rc::new(recipe))).collect();
    }
    let Some((value, origin)) = position(choice) else { return Vec::new() };
    // The origin, and then ever nearer to the value.
    let gaps = std::iter::successors(Some(value - origin), |gap| Some(gap / 2));
    gaps.take_while(|&gap| gap != 0).map(|gap| moved(choice, value - gap)).collect()
}

fn list(script: &Script) -> Vec<Edit> {
    let (len, mut edits) = (script.turns.len(), Vec::new());
    let mut stretch = len - script.fixed;
    while stretch > 0 {
        // Two steps that only work together may begin anywhere.
        let starts = (script.fixed..=len - stretch).step_by(if stretch > 3 { stretch } else { 1 });
        edits.extend(starts.map(|start| Edit::Remove(start..start + stretch)));
        stretch = if stretch > 4 { stretch.div_ceil(2) } else { stretch - 1 };
    }
    let fields = (script.fixed..len).flat_map(|turn| {
        (0..script.turns[turn].sent.choices.len()).map(move |nth| Slot::Field { turn, nth })
    });
    for slot in (0..script.inputs.len()).map(Slot::Input).chain(fields) {
        let choices = slot.get(script).map(simpler).unwrap_or_default();
        edits.extend(choices.into_iter().map(|choice| Edit::Set(slot, choice)));
    }
    edits
}

impl Edits {
    /// The next edit of the best script. It has yet to be drawn again on a model.
    pub fn next(&mut self, best: &Script) -> Option<Script> {
        let list = self.list.get_or_insert_with(|| list(best));
        if self.in_vain >= list.len() {
            return None;
        }
        let edit = &list[self.at % list.len()];
        (self.at, self.in_vain) = (self.at % list.len() + 1, self.in_vain + 1);
        Some(match edit {
            Edit::Set(slot, choice) => changed(best, &[*slot], |_| Some(choice.clone())),
            Edit::Remove(turns) => {
                let mut shorter = best.clone();
                shorter.turns.drain(turns.clone());
                shorter
            }
        })
    }

    /// Whether an edited script that has been drawn again is new, and no larger than the best.
    pub fn is_worth_trying(&mut self, trial: &Script, best: &Script) -> bool {
        self.tried.insert(key(best));
        size(trial) <= size(best) && self.tried.insert(key(trial))
    }

    /// The last script has become the best.
    pub fn succeeded(&mut self) {
        // After a removal the rest has moved up, and the cheap edits deserve another go.
        let removed = matches!(self.list.take().as_deref(), Some(list) if matches!(list[self.at - 1], Edit::Remove(_)));
        (self.at, self.in_vain) = (if removed { 0 } else { self.at - 1 }, 0);
    }
}
