//! Plays new runs until one fails or a limit is met, and judges whether that checked anything.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Instant;

use super::conclude::{Failed, Origin};
use super::options::Limits;
use crate::fault::Blame;
use crate::report::Stop;
use crate::run::Source;
use crate::search::Searcher;
use crate::shrink::shrink;

use super::conduct::Conductor;

/// After this many runs with no step checked, there will be none.
const BARREN_RUNS: u64 = 200;
/// Fewer steps than this may all be refused by chance.
const BARREN_STEPS: u64 = 5;

/// What a campaign has done so far, so that its search can be judged apart from its saved failures.
#[derive(Clone, Copy)]
pub(super) struct Work {
    runs: u64,
    pub checked: u64,
    accepted: u64,
}

impl Conductor<'_> {
    pub fn work(&self) -> Work {
        let ledger = self.runner.books().1;
        let accepted = ledger.tally.cases.iter().map(|[_, accepted]| accepted).sum();
        Work { runs: ledger.runs, checked: ledger.checked, accepted }
    }

    pub fn search(&mut self, replayed: Work) -> Result<Stop, Failed> {
        let steering = self.options.steering.clone();
        let source: Rc<RefCell<dyn Source>> = match &self.options.source {
            Some(make) => make(steering.longest(), steering.refusals),
            None => Rc::new(RefCell::new(Searcher::new(self.runner.kit(), steering))),
        };
        self.play(source, self.options.limits.or_default(), replayed)
    }

    /// Plays the source's runs until one fails, or it or a limit ends them.
    pub fn play(
        &mut self,
        source: Rc<RefCell<dyn Source>>,
        limits: Limits,
        replayed: Work,
    ) -> Result<Stop, Failed> {
        let started = Instant::now();
        let (mut runs, mut steps, mut progress) = (0, 0, super::progress::Progress::new());
        loop {
            if !source.borrow_mut().has_run(runs) {
                return Ok(Stop::Exhausted);
            }
            let allowance = limits.steps.map_or(u64::MAX, |budget| budget - steps);
            let mut played = self.runner.run(Rc::clone(&source), allowance, true);
            runs += 1;
            steps += played.steps.max(1) as u64;
            match played.fault.take() {
                None => {
                    self.harvest(&played)?;
                    if !played.finished {
                        self.note_leaving(&played.script);
                    }
                    source.borrow_mut().passed(played);
                }
                Some(fault) if fault.blame == Blame::Misuse => {
                    return Err(self.problem(fault.message));
                }
                Some(fault) => {
                    let (refusals, budget) =
                        (self.options.steering.refusals, self.options.shrinking);
                    let shrunk = shrink(&mut self.runner, played.script, fault, refusals, budget);
                    return Err(self.conclude(shrunk, Origin::Search { runs }));
                }
            }
            let ledger = self.runner.books().1;
            let checked = ledger.checked - replayed.checked;
            progress.show(&self.identity.name, limits, ledger);
            if !self.options.goals.is_empty() && checked > 0 && ledger.unmet().is_empty() {
                let report = self.report(Stop::Goal);
                if self.options.goals.iter().any(|goal| goal(&report)) {
                    return Ok(Stop::Goal);
                }
            }
            if limits.steps.is_some_and(|budget| steps >= budget) {
                return Ok(Stop::Steps);
            } else if limits.runs.is_some_and(|most| runs >= most)
                || runs >= BARREN_RUNS && checked == 0
            {
                return Ok(Stop::Runs);
            } else if limits.time.is_some_and(|time| started.elapsed() >= time) {
                return Ok(Stop::Time);
            }
        }
    }

    /// What keeps a search that found no failure from passing.
    pub fn judge(&self, replayed: Work) -> Option<String> {
        let (kit, ledger) = self.runner.books();
        let (chart, unmet) = (kit.table.name, ledger.unmet());
        let work = self.work();
        let (checked, accepted) =
            (work.checked - replayed.checked, work.accepted - replayed.accepted);
        Some(if checked == 0 && ledger.left_early > 0 {
            "no step was checked. The body must loop on `run.next()`: a step counts once it asks for the next".into()
        } else if let Some(barren) = kit.barren_strategy() {
            barren
        } else if checked == 0 && kit.schema.has_rules() {
            "no rule ever ran. Look at each rule's `when`, its `assume!`s, its pools and its generators".into()
        } else if checked == 0 || accepted == 0 && checked >= BARREN_STEPS {
            format!(
                "no step was checked, because {chart} can send nothing that it accepts from its start. \
                 Look at its guards, its `when`s and its generators"
            )
        } else if let Some(left) = self.left_too_soon(work.runs - replayed.runs, checked) {
            left
        } else if !unmet.is_empty() && self.options.recording.shard.is_none() {
            let (runs, steps, seed) = (ledger.runs, ledger.steps, self.seed);
            let rerun = self.identity.rerun(&self.variables(runs - replayed.runs));
            format!(
                "never met in {runs} runs and {steps} steps with seed {seed}:\n  {}\n\nrerun   {rerun}",
                unmet.join("\n  ")
            )
        } else {
            return None;
        })
    }
}
