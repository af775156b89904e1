//! Keeps a body that gives most of its runs up from passing.

use super::conduct::Conductor;
use crate::fault::catch;
use crate::generate::Repair;
use crate::run::Script;

/// Fewer runs than this may be left by chance.
const FEW_RUNS: u64 = 5;
/// A search that checks this many steps a run has done its work, however its runs end.
const ENOUGH_STEPS: u64 = 10;

/// The runs of a search that the body left while the model could have gone on.
#[derive(Default)]
pub(super) struct Leavings {
    pub runs: u64,
    /// How many of them it left at each case, and then before the first.
    at: Vec<u64>,
}

impl Conductor<'_> {
    /// Hears of a run that the body left early.
    pub(super) fn note_leaving(&mut self, script: &Script) {
        let kit = self.runner.kit();
        let had_ended = catch(|| {
            let Ok((mut model, _)) = script.begin(kit, Repair::Nearest) else { return false };
            let mut marks = Vec::new();
            script.turns.iter().for_each(|turn| _ = turn.apply(&mut *model, &mut marks));
            model.view().core.done || kit.is_dead_end(&*model)
        });
        if !had_ended.unwrap_or(false) {
            let (cases, left) = (kit.schema.cases.len(), &mut self.leavings);
            left.runs += 1;
            left.at.resize(cases + 1, 0);
            left.at[script.turns.last().map_or(cases, |turn| turn.sent.case)] += 1;
        }
    }

    /// What is wrong with a search of this many runs and checked steps, if the body left too many.
    pub(super) fn left_too_soon(&self, runs: u64, checked: u64) -> Option<String> {
        let (Leavings { runs: left, at }, kit) = (&self.leavings, self.runner.books().0);
        if *left < FEW_RUNS || 2 * left <= runs || checked >= ENOUGH_STEPS * runs {
            return None;
        }
        let place = match (0..at.len()).max_by_key(|&case| at[case])? {
            case if case < kit.schema.cases.len() => format!("at `{}`", kit.case_name(case)),
            _ => "before the first step".into(),
        };
        Some(format!(
            "the body left {left} of {runs} runs early, most often {place}, and only {checked} steps were \
             checked.\nLoop until `run.next()` gives `None`. To do without an event, give it a `when` or \
             a `weight` of 0; for shorter runs, set `steps`"
        ))
    }
}
