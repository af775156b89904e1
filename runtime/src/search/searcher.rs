//! The source of a searching campaign: how long each run is, how it begins, and when to plan.

use std::collections::VecDeque;
use std::rc::Rc;

use super::dead_ends::DeadEnds;
use super::planner::{Planner, SEGMENT};
use super::walker::{Laps, Walker};
use super::{Prefixes, Search, Written};
use crate::generate::{Bias, Choice, How, Kit, Model, Move, Repair, is_cheap_to_copy, place};
use crate::machine::Mark;
use crate::run::{Played, Progress, Replay, Score, Script, Skip, Source, Turn};

/// The longest run, unless the test sets it.
pub(crate) const LONGEST_RUN: usize = 1_000;
/// A run this long tries to make collections and counters grow.
const DEEP_RUN: usize = 400;
/// How many steps in a row may take no transition before the run is given up.
const PATIENCE: usize = 24;
/// How many of those may follow the end of the chart.
const AFTER_DONE: usize = 3;
/// One run in this many stays in a dead end, for what the system counts there and the model does not.
const LINGERS: usize = 64;
/// After this many skipped steps in a row, the style is taken to favour what the system cannot do.
const SKIPS: usize = 6;
/// How many times the inputs are drawn before they are taken to be impossible.
const STARTS: usize = 200;
/// How many model steps planning may spend before it has earned them.
const OVERDRAFT: f64 = 200.0;

/// The options that bear on the search.
#[derive(Clone)]
pub(crate) struct Steering {
    pub search: Search,
    pub steps: Option<usize>,
    pub refusals: bool,
    pub swarm: Option<bool>,
    pub prefixes: Prefixes,
}

impl Steering {
    pub fn longest(&self) -> usize {
        self.steps.unwrap_or(LONGEST_RUN)
    }
}

/// How a run begins, before the search takes over.
enum Opening {
    None,
    Prefix(Written),
    /// The way to the best `target` score.
    Summit(Replay),
}

pub(crate) struct Searcher {
    steering: Steering,
    walker: Walker,
    planner: Option<Planner>,
    dead_ends: Option<DeadEnds>,
    /// The moves to play next.
    plan: VecDeque<Move>,
    /// How many unplanned moves to make before planning or restyling.
    stroll: usize,
    opening: Opening,
    fixed: usize,
    runs: usize,
    /// Steps played in the whole campaign.
    steps: usize,
    /// Those of them in runs that did not set out from the best score.
    roamed: usize,
    /// Whether this run did.
    climbing: bool,
    /// Model steps that planning has earned and not yet spent.
    credit: f64,
    /// How many steps the run should have.
    length: usize,
    idle: usize,
    best: Option<(f64, Script)>,
    /// The prefix whose turn it is, and the one whose turn it was in the best run.
    turn: Option<usize>,
    best_turn: Option<usize>,
    /// The turns of the last run, unless it was the best.
    last: Vec<Turn>,
}

/// A model with fresh inputs.
pub(crate) fn draw_start(kit: &mut Kit) -> Result<(Box<dyn Model>, Vec<Choice>), String> {
    let mut begin = || kit.begin(How::NEW);
    let begun = (1..STARTS).find_map(|_| begin().ok()).map_or_else(begin, Ok);
    begun.map_err(|why| format!("the chart cannot start: {why}"))
}

impl Searcher {
    pub fn new(kit: &mut Kit, steering: Steering) -> Self {
        let guided = steering.search == Search::Guided;
        kit.bias = if guided { Bias::Pointed } else { Bias::Even };
        Self {
            walker: Walker::new(kit, steering.refusals),
            planner: guided.then(|| Planner::new(kit)),
            dead_ends: if guided { DeadEnds::new(kit.table) } else { None },
            steering,
            plan: VecDeque::new(),
            stroll: 0,
            opening: Opening::None,
            fixed: 0,
            runs: 0,
            steps: 0,
            roamed: 0,
            climbing: false,
            credit: 100.0,
            length: 0,
            idle: 0,
            best: None,
            turn: None,
            best_turn: None,
            last: Vec::new(),
        }
    }

    /// Short runs come first, since they try many starts; then long ones mix in, for deep bugs.
    fn run_length(&self, kit: &mut Kit) -> usize {
        match (self.steering.steps, self.runs) {
            (Some(longest), runs) if runs % 2 == 0 => longest,
            (Some(longest), _) => longest.min(8 + kit.rng.below(longest)),
            (None, runs @ 0..4) => [60, 120, DEEP_RUN, 200][runs],
            (None, runs) if runs % 8 == 0 => LONGEST_RUN,
            (None, _) => 10 + kit.rng.skewed(400),
        }
    }

    fn swarm(&self) -> bool {
        self.steering.swarm.unwrap_or(self.planner.is_some())
    }

    /// Draws inputs until the prefix can be sent.
    fn begin_with_prefix(
        &mut self,
        kit: &mut Kit,
        index: usize,
    ) -> Result<(Box<dyn Model>, Vec<Choice>), String> {
        let prefix = Rc::clone(&self.steering.prefixes.list[index].events);
        let mut begun = draw_start(kit)?;
        for _ in 0..STARTS {
            if begun.1.is_empty() || Written::fits(kit, &*begun.0, &prefix) {
                break;
            }
            begun = draw_start(kit)?;
        }
        self.fixed = prefix.len();
        self.length += prefix.len();
        self.opening = Opening::Prefix(Written::new(prefix, format!("of prefix {}", index + 1)));
        Ok(begun)
    }

    fn opening_move(&mut self, kit: &mut Kit, run: &Progress<'_>) -> Result<Option<Move>, String> {
        let sent = match &mut self.opening {
            Opening::None => return Ok(None),
            Opening::Prefix(written) => written.next(kit, run)?,
            Opening::Summit(replay) => replay.next(kit, run)?,
        };
        if sent.is_none() {
            self.opening = Opening::None;
        }
        Ok(sent)
    }

    /// Whether the run has gone on doing nothing for long enough.
    fn is_stuck(&mut self, run: &Progress<'_>) -> bool {
        let mut moved = run.script.turns.len() == 0;
        each!(mark in run.marks => { moved |= matches!(mark, Mark::Took(_)) });
        if moved {
            self.idle = 0;
            return false;
        }
        let view = run.model.view();
        self.idle = if view.until_next_timer().is_some() { 0 } else { self.idle + 1 };
        self.idle >= if view.core.done { AFTER_DONE } else { PATIENCE }
    }

    /// Looking ahead pays most while little has been seen, so what each step earns for it dwindles.
    fn earn(&mut self) {
        self.credit += 1.0 + 15_000.0 / (500 + self.steps) as f64;
    }

    /// Decides how the next moves are made.
    fn prepare(&mut self, kit: &mut Kit, run: &Progress<'_>, room: usize) {
        let swarm = self.swarm();
        if let Some(planner) = &mut self.planner {
            self.plan = planner.pursue(kit, &mut self.walker, run.model, (room, self.steps)).into();
            if !self.plan.is_empty() {
                return;
            } else if self.credit >= -OVERDRAFT && is_cheap_to_copy(run.model) {
                let tries = (self.credit as usize / SEGMENT).clamp(4, 16);
                let (moves, spent) = planner.plan(kit, &mut self.walker, run, (tries, room, swarm));
                self.credit -= spent as f64;
                self.plan = moves.into();
                if !self.plan.is_empty() {
                    return;
                }
            }
            planner.lose_trail();
            self.credit = self.credit.min(-1.5 * OVERDRAFT);
        }
        self.walker.restyle(kit, swarm);
        self.stroll = 8 + kit.rng.skewed(128);
    }

    fn searched_move(&mut self, kit: &mut Kit, run: &Progress<'_>, here: u64) -> Option<Move> {
        let taken = run.script.turns.len();
        if taken >= self.length || self.is_stuck(run) {
            return None;
        }
        // The ninth run is the first of the longest.
        if let Some(dead_ends) = &mut self.dead_ends
            && self.runs % LINGERS != 9
            && dead_ends.is_going_round(run.model, taken)
        {
            return None;
        }
        if run.fed {
            self.plan.clear();
        }
        if self.stroll == 0 && self.plan.is_empty() {
            self.prepare(kit, run, self.length - taken);
        }
        if self.stroll > 0 {
            self.stroll -= 1;
            return self.walker.choose(kit, run.model, here);
        }
        let planned = self.plan.pop_front()?;
        if planned.event.is_some() {
            return Some(planned);
        }
        // Its generator panicked on a copy of the model, and will again.
        kit.again(run.model, &planned, Repair::Nearest, self.steering.refusals).ok()
    }
}

impl Source for Searcher {
    fn passed(&mut self, played: Played) {
        if let Some(Score { value: score, steps, .. }) = played.score
            && self.best.as_ref().is_none_or(|(best, script)| {
                score > *best || score == *best && steps <= script.turns.len()
            })
        {
            let mut script = played.script;
            script.turns.truncate(steps.max(script.fixed));
            (self.best, self.best_turn) = (Some((score, script)), self.turn);
        } else {
            self.last = played.script.turns;
        }
    }

    fn begin(&mut self, kit: &mut Kit) -> Result<(Box<dyn Model>, Vec<Choice>), String> {
        self.length = self.run_length(kit);
        self.runs += 1;
        kit.palette.seed = kit.rng.next();
        (self.stroll, self.idle, self.fixed, self.opening) = (0, 0, 0, Opening::None);
        self.plan.clear();
        self.walker.rewind(0);
        while let Some(turn) = self.last.pop() {
            kit.recycle(turn.sent);
        }
        self.walker.laps = Laps::default();
        if let Some(planner) = &mut self.planner {
            planner.begin(self.length >= DEEP_RUN);
        }
        if let Some(dead_ends) = &mut self.dead_ends {
            dead_ends.begin();
        }
        self.turn = self.steering.prefixes.turn();
        self.climbing = self.best.is_some() && self.roamed * 4 > self.steps
            // A prefix must have the runs that were counted out to it.
            && (self.turn == self.best_turn || self.steering.prefixes.round().is_none());
        if let Some((_, best)) = self.best.as_ref().filter(|_| self.climbing) {
            // Steps back now and then, in case the best is a dead end, and drops a stretch now and
            // then, in case the way there is too long to leave room.
            let mut turns = best.turns.clone();
            let free = turns.len() - best.fixed;
            turns
                .truncate(turns.len() - kit.rng.skewed(free + 1) * usize::from(kit.rng.chance(30)));
            if kit.rng.chance(30) {
                let from = best.fixed + kit.rng.below(turns.len() - best.fixed);
                turns.drain(from..from + kit.rng.skewed(turns.len() - from));
            }
            let longest = self.steering.longest() + best.fixed;
            self.length = longest.min(turns.len() + 2 + kit.rng.skewed(32));
            self.fixed = best.fixed;
            let mut replay = Replay::new(best.with_turns(turns), self.steering.refusals);
            let begun = replay.begin(kit);
            self.opening = Opening::Summit(replay);
            return begun;
        }
        match self.turn {
            Some(index) => self.begin_with_prefix(kit, index),
            None => draw_start(kit),
        }
    }

    fn next(&mut self, kit: &mut Kit, run: &Progress<'_>) -> Result<Option<Move>, String> {
        let mut here = 0;
        if let Some(planner) = &mut self.planner {
            planner.count(run.marks);
            here = place(run.model.view());
        }
        let sent = match self.opening_move(kit, run) {
            Ok(None) => self.searched_move(kit, run, here),
            Ok(opening) => opening,
            Err(why) => return Err(why),
        };
        if let Some(sent) = &sent {
            self.steps += 1;
            self.roamed += !self.climbing as usize;
            self.walker.count(sent.case);
            if self.planner.is_some() {
                self.earn();
                self.walker.record(here, Rc::clone(sent));
            }
        }
        Ok(sent)
    }

    fn skipped(&mut self, kit: &mut Kit, how: Skip, in_a_row: usize) -> Result<(), String> {
        self.idle = 0;
        match how {
            Skip::Dropped => self.length += 1,
            Skip::Unavailable => self.walker.rewind(self.walker.past.len().saturating_sub(1)),
        }
        if in_a_row >= SKIPS {
            self.walker.drop_style(kit);
            self.plan.clear();
            self.stroll = 1;
        }
        match &mut self.opening {
            Opening::Prefix(written) => written.skipped(kit, how, in_a_row),
            _ => Ok(()),
        }
    }

    fn recorded(&self, nth: usize) -> Option<(Option<Choice>, Repair)> {
        match &self.opening {
            Opening::Summit(replay) => replay.recorded(nth),
            _ => None,
        }
    }

    fn end_anywhere(&mut self, kit: &mut Kit) {
        // The first run stays whole, so that even a campaign of one takes a step.
        if self.runs > 1 && !self.climbing {
            self.length = self.fixed + kit.rng.skewed(self.length - self.fixed + 1);
        }
    }

    fn fixed(&self) -> usize {
        self.fixed
    }
}
