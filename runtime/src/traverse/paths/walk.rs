//! The source that plays a plan, and plans again when the system's own choice takes a run off its path.
//!
//! The run then goes on to the goals that are still unmet, as seen from where it is. Whatever it cannot
//! get to is tried again in a run of its own, since the system may choose otherwise then.

use std::collections::HashMap;

use super::choices::Choices;
use super::goals::Goal;
use super::planned::{Planned, Stage, leaves};
use super::{Plan, Strategy, Survey};
use crate::generate::{Choice, How, Kit, Model, Move, Repair};
use crate::run::{Progress, Skip, Source};
use crate::traverse::took;

/// A goal is given up when this many runs have been led away from it.
const TRIES: u8 = 12;
/// Planning again may take a part of `path_effort` each time, and a multiple of it in all.
const SHARE: u64 = 10;

pub(crate) struct Walk {
    plan: Plan,
    /// The path that this run comes from, and what it is to do now.
    path: usize,
    course: Planned,
    /// Whether the model may be elsewhere than the course has it.
    wary: bool,
    /// Courses that were left or put off, each with its path.
    pending: Vec<(usize, Planned)>,
    /// For each goal: how often it has been missed, or `None` once it is met.
    misses: HashMap<Goal, Option<u8>>,
    choices: Choices,
    /// How many times a run has left its course, and the effort of planning again.
    replans: usize,
    spent: u64,
}

impl Walk {
    pub fn new(plan: Plan) -> Self {
        let misses =
            plan.paths.iter().flat_map(Planned::goals).map(|&goal| (goal, Some(0))).collect();
        let (course, pending) = Default::default();
        let choices = Choices::new(TRIES);
        Self { plan, path: 0, course, wary: false, pending, misses, choices, replans: 0, spent: 0 }
    }

    /// Names the path that was played last.
    pub fn title(&self) -> String {
        let (name, paths) = (&self.plan.paths[self.path].name, self.plan.paths.len());
        format!("{} of {paths}, {name}", self.path + 1)
    }

    /// What the report should say, if any run left its path.
    pub fn note(&self) -> Option<String> {
        let missed = self.misses.values().flatten().filter(|&&misses| misses > 0).count();
        let missed = missed + self.choices.missed();
        let outcome = match missed {
            _ if self.is_spent() => "; planning again stopped at its `path_effort`".into(),
            0 => String::new(),
            _ => format!("; the system never let it reach {missed} of its aims"),
        };
        let times = self.replans;
        (times > 0).then(|| format!("fed events changed the plan {times} times{outcome}"))
    }

    fn is_spent(&self) -> bool {
        self.spent / SHARE >= self.plan.brief.options.effort()
    }

    fn is_wanted(&self, goal: &Goal) -> bool {
        match self.misses.get(goal) {
            Some(misses) => misses.is_some_and(|misses| misses < TRIES),
            // What only another test's paths meet is left to that test.
            None => !self.plan.goals.contains(goal),
        }
    }

    /// Paths that a user chose are played as they are, or not at all.
    fn may_replan(&self) -> bool {
        matches!(self.plan.brief.options.strategy, Some(Strategy::Built(_)))
    }

    /// The course's next move, or how the run has left it.
    fn follow(
        &mut self,
        kit: &mut Kit,
        model: &dyn Model,
        step: usize,
    ) -> Result<Option<Move>, String> {
        let Planned { moves, stages, .. } = &self.course;
        if let Some(stage) = stages.get(step) {
            self.misses.extend(stage.goals.iter().map(|&goal| (goal, None)));
            if self.wary && (step < moves.len() || self.may_replan()) {
                let (actual, planned) = (leaves(kit, model), &stage.place);
                if actual != *planned {
                    return Err(format!("a fed event put the model in {actual}, not in {planned}"));
                }
            }
        }
        let Some(planned) = moves.get(step) else { return Ok(None) };
        let sent = kit.again(model, planned, Repair::Reject, true);
        let sent =
            sent.map_err(|why| format!("{} cannot be sent: {why}", kit.case_name(planned.case)))?;
        if let Some(stage) = stages.get(step + 1).filter(|_| self.wary && self.may_replan()) {
            let mut marks = Vec::new();
            kit.trying(&sent, || model.fork().send(sent.event(), sent.age, &mut marks));
            if took(&marks) != stage.took {
                return Err(format!("{} takes other transitions", kit.case_name(sent.case)));
            }
        }
        Ok(Some(sent))
    }

    /// Counts a miss against what the course was making for, and keeps the course for another run.
    fn leave_course(&mut self) {
        self.replans += 1;
        let is_next = |stage: &&Stage| stage.goals.iter().any(|goal| self.is_wanted(goal));
        let Some(next) = self.course.stages.iter().find(is_next) else { return };
        for &goal in &next.goals {
            if let Some(misses) = self.misses.entry(goal).or_insert(Some(0)) {
                *misses = misses.saturating_add(1);
            }
        }
        self.pending.push((self.path, self.course.clone()));
    }

    /// Replaces the rest of the course with a way on from the model as it is. With `again`, what the last
    /// step met is wanted once more.
    fn replan(
        &mut self,
        kit: &mut Kit,
        model: &dyn Model,
        step: usize,
        again: bool,
    ) -> Result<(), String> {
        self.leave_course();
        if let Some(stage) = self.course.stages.get(step).filter(|_| again) {
            self.misses.extend(stage.goals.iter().map(|&goal| (goal, Some(0))));
            self.pending.push((self.path, self.course.clone()));
        }
        self.course.moves.truncate(step);
        self.course.stages.resize(step + 1, Stage::default());
        let mut brief = self.plan.brief.clone();
        brief.longest = brief.longest.saturating_sub(step);
        brief.options.effort = Some(brief.options.effort().div_ceil(SHARE));
        let survey = Survey::new(kit, &brief, Some(model));
        let mut routes = match survey.panic {
            Some(edge) => vec![survey.trail(survey.edges[edge].to)],
            None if self.is_spent() => Vec::new(),
            None => survey.tour(brief.longest, 1, &|goal| self.is_wanted(goal)),
        };
        self.spent += survey.spent;
        if routes.is_empty() {
            let ending = survey.route_to_end().filter(|route| route.len() - 1 <= brief.longest);
            routes.push(ending.ok_or("no way from there ends as `ending_in` asks")?);
        }
        let past = std::mem::take(&mut self.course);
        for route in routes.iter().rev() {
            let mut course = past.clone();
            course.extend(kit, &survey, route);
            self.pending.push((self.path, course));
        }
        self.course = self.pending.pop().expect("there is a route").1;
        Ok(())
    }
}

impl Source for Walk {
    fn has_run(&mut self, run: u64) -> bool {
        if let Some(path) = self.plan.paths.get(run as usize) {
            (self.path, self.course, self.wary) = (run as usize, path.clone(), false);
            return true;
        }
        while let Some((path, course)) = self.pending.pop().filter(|_| !self.is_spent()) {
            if course.goals().any(|goal| self.is_wanted(goal)) {
                (self.path, self.course, self.wary) = (path, course, true);
                return true;
            }
        }
        false
    }

    fn begin(&mut self, kit: &mut Kit) -> Result<(Box<dyn Model>, Vec<Choice>), String> {
        kit.begin(How::nearest(&self.course.inputs))
            .map_err(|why| format!("the chart cannot start: {why}"))
    }

    fn skipped(&mut self, _: &mut Kit, how: Skip, _: usize) -> Result<(), String> {
        how.forbid(&format!("a step of path {}", self.title()))
    }

    fn next(&mut self, kit: &mut Kit, run: &Progress<'_>) -> Result<Option<Move>, String> {
        let step = run.script.turns.len();
        self.wary |= run.fed;
        let again = run.fed && self.may_replan() && self.choices.hear(kit, run.marks);
        let followed = self.follow(kit, run.model, step);
        let followed = followed
            .and_then(|sent| if again { Err("the system made a choice".into()) } else { Ok(sent) });
        let sent = match followed {
            Err(how) if self.may_replan() => (self.replan(kit, run.model, step, again))
                .map_err(|why| format!("{how}, and {why}"))
                .and_then(|()| self.follow(kit, run.model, step)),
            sent => sent,
        };
        sent.map_err(|how| format!("the run left path {} after step {step}: {how}", self.title()))
    }
}
