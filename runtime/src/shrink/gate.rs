//! The one way by which a candidate becomes the best failure so far.

use std::collections::HashSet;
use std::ops::Range;
use std::rc::Rc;
use std::time::Instant;

use super::patience::{Patience, kind_of_cut};
use super::rehearsal::{Rehearsal, Survey};
use super::{Budget, Shrunk};
use crate::fault::{Blame, Fault};
use crate::generate::{Choice, Kit, Model, Repair};
use crate::run::{Replay, Runner, Script, Turn};
use crate::sort::sort_by_key;

pub(super) struct Gate<'r, 'b> {
    runner: &'r mut Runner<'b>,
    pub best: Script,
    /// Goes up whenever `best` changes.
    pub version: u64,
    /// Of `best`, once it has been asked for.
    survey: Option<Rc<Survey>>,
    /// By case: whether the failing run shows that it can change the model.
    pub changing: Vec<bool>,
    fault: Fault,
    refusals: bool,
    /// The keys of scripts that the system is known to get through.
    passed: HashSet<u64>,
    patience: Patience,
    others: Vec<(Fault, Script)>,
    budget: Budget,
    started: Instant,
    spent: u64,
    cut_short: bool,
    /// Whether the last run could not be played, as when a `run.draw` has no simpler value to give.
    pub misused: bool,
}

pub(super) fn key(script: &Script) -> u64 {
    script.turns.iter().fold(script.opening_key(), |key, turn| turn.key_after(key))
}

/// Smaller is simpler: fewer steps, then values nearer their origins.
pub(super) fn size(script: &Script) -> (usize, u128) {
    let extras = (0..=script.turns.len()).filter_map(|step| script.extra(step));
    let drawn = extras.flat_map(|extra| &extra.drawn).map(|drawn| &drawn.choice);
    let sent = script.turns.iter().flat_map(|turn| &turn.sent.choices);
    let distances = script.inputs.iter().chain(sent).chain(drawn).map(|choice| match *choice {
        Choice::Int { value, lo, hi } => value.abs_diff(Choice::origin(lo, hi)),
        Choice::Pick { index, .. } => index as u128,
        Choice::Handle(number) => number.into(),
        Choice::Grown(_) | Choice::Given(_) | Choice::Named(_) => 0,
    });
    (script.turns.len(), distances.fold(0, u128::saturating_add))
}

impl<'r, 'b> Gate<'r, 'b> {
    pub fn new(
        runner: &'r mut Runner<'b>,
        best: Script,
        fault: Fault,
        refusals: bool,
        budget: Budget,
    ) -> Self {
        let mut gate = Self {
            runner,
            best: Script::default(),
            version: 0,
            survey: None,
            changing: Vec::new(),
            fault,
            refusals,
            passed: HashSet::new(),
            patience: Patience::default(),
            others: Vec::new(),
            budget,
            started: Instant::now(),
            spent: 0,
            cut_short: false,
            misused: false,
        };
        gate.note_passed(&best, false);
        gate.best = best;
        gate.changing = vec![false; gate.kit().schema.cases.len()];
        let survey = gate.survey();
        for (at, turn) in survey.script.turns.iter().enumerate() {
            gate.changing[turn.sent.case] |= survey.changes(at);
        }
        gate
    }

    pub fn finish(self, from: usize) -> Shrunk {
        let Self { best: script, fault, spent: steps_spent, cut_short, others, .. } = self;
        Shrunk { script, fault, from, steps_spent, cut_short, flaky: None, others }
    }

    pub fn kit(&mut self) -> &mut Kit {
        self.runner.kit()
    }

    pub fn len(&self) -> usize {
        self.best.turns.len()
    }

    /// One past the last turn that may be taken out. The failing step stays.
    pub fn removable(&self) -> usize {
        self.len() - usize::from(!self.fault.at_end && self.len() > 0)
    }

    /// The turns that may be taken out.
    pub fn free(&self) -> Range<usize> {
        self.best.fixed..self.removable()
    }

    pub fn is_spent(&mut self) -> bool {
        self.cut_short |=
            self.spent >= self.budget.steps || self.started.elapsed() >= self.budget.time;
        self.cut_short
    }

    pub fn survey(&mut self) -> Rc<Survey> {
        Rc::clone(
            self.survey.get_or_insert_with(|| Rc::new(Survey::new(self.runner.kit(), &self.best))),
        )
    }

    /// The cases in the best script with their counts, the commonest first.
    pub fn case_counts(&mut self) -> Vec<(usize, usize)> {
        let mut counts: Vec<_> = (0..self.kit().schema.cases.len()).map(|case| (case, 0)).collect();
        self.best.turns.iter().for_each(|turn| counts[turn.sent.case].1 += 1);
        counts.retain(|&(_, count)| count > 0);
        sort_by_key(&mut counts, |&(_, count)| std::cmp::Reverse(count));
        counts
    }

    /// The model after the first `turns` of a script.
    pub fn model_after(&mut self, script: &Script, turns: usize) -> Option<Box<dyn Model>> {
        self.rehearse(&script.with_turns(script.turns[..turns].to_vec()), Repair::Nearest)?.model
    }

    /// Plays a candidate on the model alone. If the chart panics, it is of use only when that is the failure.
    pub fn rehearse(&mut self, candidate: &Script, repair: Repair) -> Option<Rehearsal> {
        if self.is_spent() {
            return None;
        }
        let rehearsal =
            self.survey().rehearse(self.runner.kit(), candidate, repair, self.refusals)?;
        (rehearsal.model.is_some() || self.fault.blame == Blame::ChartPanic).then_some(rehearsal)
    }

    /// Tries these turns after the same start. Turns that can no longer be sent are left out.
    pub fn try_turns(&mut self, turns: Vec<Turn>) -> bool {
        self.try_script(&self.best.with_turns(turns), Repair::Reject)
    }

    pub fn try_script(&mut self, candidate: &Script, repair: Repair) -> bool {
        self.rehearse(candidate, repair).is_some_and(|rehearsal| self.try_smaller(rehearsal.script))
    }

    /// Tries a candidate if it is shorter, and the model says that it is worth it.
    pub fn try_if(
        &mut self,
        candidate: &Script,
        promising: impl FnOnce(&Rehearsal) -> bool,
    ) -> bool {
        let len = self.len();
        self.try_recast(candidate, Repair::Nearest, |r| r.script.turns.len() < len && promising(r))
    }

    /// Tries a candidate that may be no smaller, but from which other passes can get further.
    pub fn try_recast(
        &mut self,
        candidate: &Script,
        repair: Repair,
        promising: impl FnOnce(&Rehearsal) -> bool,
    ) -> bool {
        let rehearsal = self.rehearse(candidate, repair).filter(promising);
        rehearsal.is_some_and(|rehearsal| self.try_rehearsed(rehearsal.script))
    }

    /// Tries a rehearsed script, if it is smaller than the best.
    pub fn try_smaller(&mut self, script: Script) -> bool {
        size(&script) < size(&self.best) && self.try_rehearsed(script)
    }

    /// Tries a rehearsed script that the caller knows to be simpler.
    pub fn try_rehearsed(&mut self, script: Script) -> bool {
        let wanted = key(&script);
        if wanted == key(&self.best) {
            // The same values, perhaps reached by another recipe.
            (self.best, self.survey) = (script, None);
            return true;
        }
        if self.passed.contains(&wanted) || self.is_spent() {
            return false;
        }
        let cut = kind_of_cut(&self.survey(), &script);
        if cut.is_some_and(|cut| !self.patience.allows(cut)) {
            return false;
        }
        let Some((script, fault)) = self.play(script) else {
            self.passed.insert(wanted);
            return false;
        };
        if let Some(cut) = cut {
            self.patience.worked(cut);
        }
        // Only playing shows what a draw in mid-step gives, which may be what it gave before.
        self.version += u64::from(key(&script) != key(&self.best));
        (self.best, self.fault, self.survey) = (script, fault, None);
        true
    }

    /// Runs a script of any size that the model can play, and gives it as far as the failure, if it fails.
    pub fn explore(&mut self, script: Script) -> Option<Script> {
        (!self.passed.contains(&key(&script)) && !self.is_spent())
            .then(|| self.play(script))?
            .map(|(script, _)| script)
    }

    /// Whether the best script fails once more. With no budget to ask, it is taken to.
    pub fn reproduces(&mut self) -> bool {
        self.is_spent() || self.play(self.best.clone()).is_some()
    }

    /// The run and its fault, if that is the failure being shrunk.
    fn play(&mut self, script: Script) -> Option<(Script, Fault)> {
        let played = self.runner.replay(Replay::new(script, self.refusals), false);
        self.spent += played.script.turns.len().max(1) as u64;
        self.note_passed(&played.script, played.fault.is_none());
        self.misused = played.fault.as_ref().is_some_and(|fault| fault.blame == Blame::Misuse);
        let fault = played.fault.filter(|_| !self.misused)?;
        if fault.same(&self.fault) {
            return Some((played.script, fault));
        }
        match self.others.iter_mut().find(|(known, _)| known.same(&fault)) {
            Some(known) if played.script.turns.len() < known.1.turns.len() => {
                *known = (fault, played.script)
            }
            Some(_) => {}
            None => self.others.push((fault, played.script)),
        }
        None
    }

    /// The system got through every proper prefix of a script, and through all of it if `whole`.
    fn note_passed(&mut self, script: &Script, whole: bool) {
        // A check made after the last step may fail for a prefix although it holds for the whole.
        if self.fault.at_end {
            return;
        }
        let mut key = script.opening_key();
        for turn in &script.turns {
            self.passed.insert(key);
            key = turn.key_after(key);
        }
        self.passed.extend(whole.then_some(key));
    }
}
