//! The source that plays a plan.

use std::rc::Rc;

use super::Plan;
use super::plan::leaves;
use crate::generate::{Choice, How, Kit, Model, Move, Repair};
use crate::run::{Progress, Skip, Source};

pub(crate) struct Walk {
    plan: Rc<Plan>,
    path: usize,
    /// Whether a run that leaves its path just ends.
    yields: bool,
}

impl Walk {
    pub fn new(plan: Rc<Plan>) -> Self {
        Self { plan, path: 0, yields: false }
    }

    pub fn yielding(self) -> Self {
        Self { yields: true, ..self }
    }

    fn step(&self, kit: &mut Kit, run: &Progress<'_>) -> Result<Option<Move>, String> {
        let (path, step) = (&self.plan.paths[self.path], run.script.turns.len());
        let Some(sent) = path.moves.get(step) else { return Ok(None) };
        let departure =
            |how| format!("the run left path {} after step {step}: {how}", self.title());
        if let Some(planned) = path.places.get(step).filter(|_| run.fed) {
            let actual = leaves(kit, run.model);
            if actual != *planned {
                return Err(departure(format!(
                    "a fed event put the model in {actual}, not in {planned}"
                )));
            }
        }
        let again = kit.again(run.model, sent, Repair::Reject, true);
        again
            .map(Some)
            .map_err(|why| departure(format!("{} cannot be sent: {why}", kit.case_name(sent.case))))
    }

    /// Names the path that was played last.
    pub fn title(&self) -> String {
        let (name, paths) = (&self.plan.paths[self.path].name, self.plan.paths.len());
        format!("{} of {paths}, {name}", self.path + 1)
    }
}

impl Source for Walk {
    fn has_run(&mut self, run: u64) -> bool {
        let more = run < self.plan.paths.len() as u64;
        if more {
            self.path = run as usize;
        }
        more
    }

    fn begin(&mut self, kit: &mut Kit) -> Result<(Box<dyn Model>, Vec<Choice>), String> {
        let choices = &self.plan.paths[self.path].inputs;
        kit.begin(How::Again { choices, repair: Repair::Nearest })
            .map_err(|why| format!("the chart cannot start: {why}"))
    }

    fn skipped(&mut self, _: &mut Kit, how: Skip, _: usize) -> Result<(), String> {
        how.forbid(&format!("a step of path {}", self.title()))
    }

    fn next(&mut self, kit: &mut Kit, run: &Progress<'_>) -> Result<Option<Move>, String> {
        self.step(kit, run).or_else(|why| if self.yields { Ok(None) } else { Err(why) })
    }
}
