//! Notices a run that is going round in a state that nothing leaves, such as a closed connection. Only
//! a new run can try the rest of the chart again.

use crate::generate::{Model, Sketch, is_cheap_to_copy};
use crate::machine::{StateKind, Table};

/// The model is read after every this many steps.
const STRIDE: usize = 3;
/// How many readings in a row must find it where it has been.
const REPEATS: usize = 6;
/// With this many different readings the state is no dead end, but where the work is done.
const ROOMY: usize = 16;

/// The leaves that are not final, that the chart does not start in, and that no transition leaves.
fn sinks(table: &Table) -> Vec<usize> {
    let mut can_leave = vec![false; table.states.len()];
    for def in table.transitions {
        // It may be taken from any state within its source, or in a region beside it that it leaves.
        let (mut scope, mut state) = (def.source, def.source);
        while state != 0 && state >= def.exits.0 {
            state = table.states[state].parent;
            if table.states[state].kind == StateKind::Parallel {
                scope = state;
            }
        }
        let left = scope.max(def.exits.0)..table.states[scope].end.min(def.exits.1);
        can_leave.get_mut(left).unwrap_or_default().fill(true);
    }
    let is_sink = |&state: &usize| {
        table.states[state].kind == StateKind::Leaf
            && !can_leave[state]
            && !table.initial.contains(&state)
    };
    (1..table.states.len()).filter(is_sink).collect()
}

pub(super) struct DeadEnds {
    sinks: Vec<usize>,
    sketch: Sketch,
    /// This run's readings in a sink.
    seen: Vec<u64>,
    repeats: usize,
}

impl DeadEnds {
    /// `None` if the chart has none.
    pub fn new(table: &Table) -> Option<Self> {
        let (sinks, sketch) = (sinks(table), Sketch::default());
        (!sinks.is_empty()).then_some(Self { sinks, sketch, seen: Vec::new(), repeats: 0 })
    }

    pub fn begin(&mut self) {
        self.seen.clear();
        self.repeats = 0;
    }

    pub fn is_going_round(&mut self, model: &dyn Model, taken: usize) -> bool {
        if !taken.is_multiple_of(STRIDE) || self.seen.len() >= ROOMY {
            return false;
        }
        let (active, mut is_in_one) = (model.view().active, false);
        each!(sink in self.sinks.as_slice() => { is_in_one |= active[*sink / 64] >> (*sink % 64) & 1 == 1 });
        if !is_in_one || !is_cheap_to_copy(model) {
            return false;
        }
        let reading = self.sketch.read(model).exact;
        if self.seen.contains(&reading) {
            self.repeats += 1;
        } else {
            self.seen.push(reading);
            self.repeats = 0;
        }
        self.repeats >= REPEATS
    }
}
