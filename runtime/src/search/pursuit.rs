//! Works towards a change of state that its guard has kept rare. The guard may wait for several steps in one
//! state, as a circuit breaker's does for its failures, and other events leave that state too often for
//! chance to string them together. So a pursuit takes back each move that would lose ground.

use super::compass::Compass;
use super::walker::Walker;
use crate::generate::{Kit, Model, Move, place};
use crate::machine::{Mark, Table};

/// A transition is starved if it has been taken this many times less than the average one.
const STARVED: u64 = 4;
/// How many transitions are looked at each time, so that a large chart costs no more.
const GLANCE: usize = 16;
/// How many moves may be tried on the way from one state to the next.
const PATIENCE: usize = 48;
/// What each step of the campaign earns for pursuits, in steps of the model.
const EARNED: usize = 3;
/// What a move that is played costs besides, which keeps pursuits to under half of the system's steps.
const PLAYED: usize = 2 * EARNED;

struct Quarry {
    transition: usize,
    /// How many pursuits in a row have failed.
    failures: u32,
    /// It is left alone until the campaign has played this many steps.
    rests_until: usize,
}

pub(super) struct Pursuit {
    quarries: Vec<Quarry>,
    /// The one that was looked at last.
    at: usize,
    /// How much of what has been earned is used up.
    spent: usize,
    marks: Vec<Mark>,
}

impl Pursuit {
    pub fn new(table: &Table) -> Self {
        let mut quarries = Vec::new();
        for (transition, def) in table.transitions.iter().enumerate() {
            if def.guard.is_some() && !def.enters.is_empty() {
                quarries.push(Quarry { transition, failures: 0, rests_until: 0 });
            }
        }
        Self { quarries, at: 0, spent: 0, marks: Vec::new() }
    }

    /// Chooses a starved transition, if there is one and the campaign's `steps` can pay for a try.
    pub fn sight(&mut self, hits: &[u64], steps: usize) -> bool {
        let average = steps as u64 / hits.len().max(1) as u64;
        self.spent <= EARNED * steps
            && (0..self.quarries.len().min(GLANCE)).any(|_| {
                self.at = (self.at + 1) % self.quarries.len();
                let quarry = &self.quarries[self.at];
                quarry.rests_until <= steps && (hits[quarry.transition] + 1) * STARVED < average
            })
    }

    /// Adds to the walker's past at most `room` moves, and says whether they take the chosen transition.
    pub fn follow(
        &mut self,
        kit: &mut Kit,
        (walker, compass): (&mut Walker, &mut Compass),
        model: &dyn Model,
        (room, steps): (usize, usize),
    ) -> bool {
        let (goal, played) = (self.quarries[self.at].transition, walker.past.len());
        let (mut model, mut tries) = (model.fork(), 0);
        while tries < PATIENCE && walker.past.len() - played < room {
            let Some(next) = compass.next_towards(model.view(), goal, &mut kit.rng) else { break };
            let trigger =
                compass.trigger(next, &mut kit.rng).filter(|&case| kit.weight(&*model, case) > 0.0);
            let sent = trigger.and_then(|case| walker.try_case(kit, &*model, case));
            let mut after = sent.and_then(|sent| self.attempt(walker, &*model, sent, next, None));
            if after.is_none() {
                let Some(sent) = walker.choose(kit, &*model, place(model.view())) else { break };
                after = self.attempt(
                    walker,
                    &*model,
                    sent,
                    next,
                    Some(kit.table.transitions[next].source),
                );
            }
            tries += 1;
            let Some(after) = after else { continue };
            model = after;
            if self.marks.contains(&Mark::Took(goal)) {
                let quarry = &mut self.quarries[self.at];
                // With no way back, each further pursuit would cost a whole run.
                let is_last = model.view().core.done
                    || compass.next_towards(model.view(), goal, &mut kit.rng).is_none();
                (quarry.failures, quarry.rests_until) = (0, if is_last { usize::MAX } else { 0 });
                self.spent += PLAYED * (walker.past.len() - played);
                return true;
            } else if self.marks.contains(&Mark::Took(next)) {
                tries = 0;
            }
        }
        let quarry = &mut self.quarries[self.at];
        quarry.failures += 1;
        quarry.rests_until = steps + (1 << quarry.failures.min(20));
        false
    }

    /// The model after the move, if that takes the transition `next` or stays in the state `within`.
    fn attempt(
        &mut self,
        walker: &mut Walker,
        model: &dyn Model,
        sent: Move,
        next: usize,
        within: Option<usize>,
    ) -> Option<Box<dyn Model>> {
        let mut after = model.fork();
        self.spent += 1;
        self.marks.clear();
        // Recorded first, so that a panic in the chart can be made to happen again.
        walker.record(place(model.view()), Move::clone(&sent));
        after.send(sent.event(), sent.age, &mut self.marks);
        let view = after.view();
        let stays = |state| {
            !view.core.done && view.scope().is(state) && !self.marks.contains(&Mark::Entered(state))
        };
        if self.marks.contains(&Mark::Took(next)) || within.is_some_and(stays) {
            return Some(after);
        }
        walker.rewind(walker.past.len() - 1);
        None
    }
}
