//! Tries segments on copies of the model, and keeps the one that shows the most for its length.

use super::compass::Compass;
use super::edges::Edges;
use super::novelty::{Novelty, Taken, Trail};
use super::pursuit::Pursuit;
use super::walker::{Laps, Walker};
use crate::fault::catch;
use crate::generate::{Kit, Model, Move, is_cheap_to_copy, place};
use crate::machine::Mark;
use crate::run::Progress;

/// The usual length of a segment. A route or laps may run on past it.
pub(super) const SEGMENT: usize = 12;
/// The most steps that a route or laps may add.
const LONGEST: usize = 100;

pub(super) struct Planner {
    novelty: Novelty,
    compass: Compass,
    edges: Edges,
    pursuit: Pursuit,
    trail: Trail,
    marks: Vec<Mark>,
    /// How often the search has taken each transition. Coverage also counts saved failures, which
    /// must not change what a seed means.
    hits: Box<[u64]>,
}

/// The best part of a segment, and what is needed to go on from its end.
#[derive(Default)]
struct Plan {
    worth: f32,
    moves: Vec<Move>,
    counted: Vec<u16>,
    trail: Trail,
    laps: Laps,
    handles: u32,
}

impl Planner {
    pub fn new(kit: &Kit) -> Self {
        let (novelty, compass) = (Novelty::new(), Compass::new(kit));
        let hits = vec![0; kit.table.transitions.len()].into();
        Self {
            novelty,
            compass,
            edges: Edges::new(kit),
            pursuit: Pursuit::new(kit.table),
            trail: Trail::default(),
            marks: Vec::new(),
            hits,
        }
    }

    /// Counts what a played step did.
    pub fn count(&mut self, marks: &[Mark]) {
        each!(mark in marks => {
            if let Mark::Took(transition) = mark {
                self.hits[*transition] += 1;
            }
        });
    }

    /// Prepares for a run, which may be one that should go deep.
    pub fn begin(&mut self, deep: bool) {
        self.novelty.deep = deep;
        self.lose_trail();
    }

    /// Forgets the last steps, which a new run or an unplanned stretch has made stale.
    pub fn lose_trail(&mut self) {
        self.trail = Trail::default();
    }

    /// Moves that take a starved transition, or none. The campaign has played `steps`.
    pub fn pursue(
        &mut self,
        kit: &mut Kit,
        walker: &mut Walker,
        model: &dyn Model,
        (room, steps): (usize, usize),
    ) -> Vec<Move> {
        let (played, handles, limits) =
            (walker.past.len(), kit.handles, (room.min(LONGEST), steps));
        while walker.past.len() == played
            && self.pursuit.sight(&self.hits, steps)
            && is_cheap_to_copy(model)
        {
            walker.restyle(kit, false);
            walker.laps = Laps::default();
            match catch(|| self.pursuit.follow(kit, (walker, &mut self.compass), model, limits)) {
                Ok(true) => self.lose_trail(),
                Ok(false) => {
                    walker.rewind(played);
                    kit.handles = handles;
                }
                // The chart's own code panicked. Play these moves, so that it does for real.
                Err(_) => {
                    walker.past.extend(kit.interrupted());
                    break;
                }
            }
        }
        let moves = walker.past[played..].to_vec();
        walker.rewind(played);
        moves
    }

    /// The moves to play next, and how many steps of the model it took to find them.
    pub fn plan(
        &mut self,
        kit: &mut Kit,
        walker: &mut Walker,
        run: &Progress<'_>,
        (tries, room, swarm): (usize, usize, bool),
    ) -> (Vec<Move>, usize) {
        let (played, laps, handles) = (walker.past.len(), walker.laps, kit.handles);
        let (mut best, mut spent) = (Plan::default(), 0);
        self.novelty.locate(&mut self.trail, run.model);
        for nth in 0..tries {
            kit.handles = handles;
            walker.restyle(kit, swarm);
            walker.laps = if nth == 1 { laps } else { Laps::default() };
            let goal = if nth % 4 == 0 { self.goal(kit, run) } else { None };
            let tried = catch(|| self.try_segment(kit, walker, run.model, (goal, room), &mut best));
            if tried.is_err() {
                // The chart's own code panicked. Play these moves, so that it does for real.
                walker.past.extend(kit.interrupted());
                best = Plan { moves: walker.past[played..].to_vec(), handles: kit.handles, ..best };
            }
            spent += walker.past.len() - played + std::mem::take(&mut self.edges.spent);
            walker.rewind(played);
            self.novelty.forget();
            self.novelty.counted.clear();
            if tried.is_err() {
                break;
            }
        }
        self.novelty.commit(&best.counted);
        (self.trail, walker.laps, kit.handles) = (best.trail, best.laps, best.handles.max(handles));
        (best.moves, spent)
    }

    /// The nearest transition that no run has taken, or else one that few have.
    fn goal(&mut self, kit: &mut Kit, run: &Progress<'_>) -> Option<usize> {
        let hits = &self.hits;
        let at_hand = self.compass.at_hand(run.model.view());
        let mut best = None;
        let stride = hits.len().div_ceil(128).max(1);
        for goal in (kit.rng.below(stride)..hits.len()).step_by(stride) {
            // Left out at random, so that one that a guard bars does not hide the rest.
            if best.is_some_and(|(least, _, _)| least < hits[goal]) || kit.rng.chance(25) {
                continue;
            }
            if let Some((distance, _)) = self.compass.bearing(&at_hand, goal, &mut kit.rng) {
                let candidate = (hits[goal], distance, goal);
                best = Some(best.map_or(candidate, |best| candidate.min(best)));
            }
        }
        best.map(|(_, _, goal)| goal)
    }

    fn steer(
        &mut self,
        kit: &mut Kit,
        walker: &Walker,
        model: &dyn Model,
        goal: usize,
    ) -> Option<Move> {
        let (_, transition) =
            self.compass.bearing(&self.compass.at_hand(model.view()), goal, &mut kit.rng)?;
        let case = self.compass.trigger(transition, &mut kit.rng)?;
        let tries = if kit.schema.cases[case].fields.is_empty() { 1 } else { 6 };
        (kit.weight(model, case) > 0.0)
            .then(|| (0..tries).find_map(|_| walker.try_case(kit, model, case)))?
    }

    fn try_segment(
        &mut self,
        kit: &mut Kit,
        walker: &mut Walker,
        model: &dyn Model,
        (mut goal, room): (Option<usize>, usize),
        best: &mut Plan,
    ) {
        let (mut model, mut trail) = (model.fork(), self.trail.clone());
        let (played, mut total, mut left) = (walker.past.len(), 0.0, SEGMENT);
        let mut kept = None;
        for len in 1..=room.min(LONGEST) {
            let here = place(model.view());
            let steered = goal.and_then(|goal| self.steer(kit, walker, &*model, goal));
            left -= (steered.is_none() && walker.laps.left == 0) as usize;
            let Some(sent) = steered.or_else(|| walker.choose(kit, &*model, here)) else { break };
            let (sent, edge) = self.edges.sharpen(kit, &*model, sent, walker.refusals);
            walker.record(here, sent);
            let (sent, past) = walker.past.split_last().expect("a move was just recorded");
            self.marks.clear();
            model.send(sent.event(), sent.age, &mut self.marks);
            let (model, marks) = (&*model, self.marks.as_slice());
            let score = self.novelty.score(
                kit,
                &mut trail,
                &Taken { model, sent, marks, past, laps: walker.laps, edge },
            );
            total += score;
            if goal.is_some_and(|goal| marks.contains(&Mark::Took(goal))) {
                goal = None;
            }
            // Ending the run forfeits whatever depth it has gained.
            let worth = total / (len + if model.view().core.done { 5 } else { 3 }) as f32;
            if worth > best.worth {
                (best.worth, best.laps, best.handles) = (worth, walker.laps, kit.handles);
                best.trail.clone_from(&trail);
                kept = Some((len, self.novelty.counted.len()));
            }
            if left == 0 || len >= SEGMENT && goal.is_none() && score < worth / 2.0 {
                break;
            }
        }
        if let Some((len, counted)) = kept {
            best.moves = walker.past[played..played + len].to_vec();
            best.counted = self.novelty.counted[..counted].to_vec();
        }
    }
}
