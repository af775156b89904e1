//! Plays a saved failure, and says where it no longer fits the chart.

use super::{Fixture, SavedStep};
use crate::generate::{Choice, How, Kit, Model, Move, MoveData, Rejection, Repair};
use crate::run::{Progress, Script, Skip, Source};
use crate::sort::sort_by_key;

pub(crate) struct SavedRun {
    fixture: Fixture,
    /// How many of its first steps the model may refuse.
    refusable: usize,
    next: usize,
    /// For the current step's `run.draw`s.
    draws: Vec<Choice>,
}

impl SavedRun {
    pub fn new(fixture: Fixture, refusable: usize) -> Self {
        Self { fixture, refusable, next: 0, draws: Vec::new() }
    }

    /// Checks what the body drew in the step that has just ended.
    fn confirm_draws(&self, script: &Script) -> Result<(), String> {
        let step = self.next.checked_sub(1).map_or(&self.fixture.start, |n| &self.fixture.steps[n]);
        let drawn = script.extra(self.next).into_iter().flat_map(|extra| &extra.drawn);
        let values = drawn.flat_map(|drawn| &drawn.value);
        step.draws.iter().zip(values).try_for_each(|(recipe, value)| recipe.confirm(&**value))
    }

    fn send(&self, kit: &mut Kit, model: &dyn Model, step: &SavedStep) -> Result<Move, String> {
        let event = kit.table.events.iter().position(|def| def.name == step.event);
        let event = event.ok_or("the chart has no such event")?;
        let age = match (kit.table.events[event].service, step.invocation) {
            (Some(service), Some(invocation)) => model.view().services[service]
                .age_of(invocation)
                .ok_or(Rejection::NoStart.to_string())?,
            _ => 0,
        };
        // Its own case is asked first, but any other that could draw it will do.
        let cases = kit.schema.cases;
        let mut candidates: Vec<usize> = kit.schema.cases_of(event).collect();
        sort_by_key(&mut candidates, |&case| cases[case].name != step.case.as_deref());
        let mut first_error = None;
        for case in candidates {
            let request = MoveData::request(case, age, step.choices(cases[case].fields)?);
            match kit.again(model, &request, Repair::Reject, self.next <= self.refusable) {
                Ok(sent) => {
                    let mut fields = cases[case].fields.iter().zip(model.open(sent.event()).1);
                    fields.try_for_each(|(field, value)| step.confirm(field.name, &*value))?;
                    return Ok(sent);
                }
                Err(why) => _ = first_error.get_or_insert(why),
            }
        }
        Err(first_error.unwrap_or(Rejection::NotGenerated).to_string())
    }
}

fn draws(step: &SavedStep) -> Result<Vec<Choice>, String> {
    step.draws.iter().map(|recipe| recipe.choice()).collect()
}

impl Source for SavedRun {
    fn begin(&mut self, kit: &mut Kit) -> Result<(Box<dyn Model>, Vec<Choice>), String> {
        let (saved, table) = (&self.fixture, kit.table);
        if saved.chart != table.id {
            return Err(format!(
                "it was saved for the chart `{}`, not `{}`",
                saved.chart, table.id
            ));
        }
        if saved.version.is_some() && saved.version.as_deref() != table.version {
            let (then, now) =
                (saved.version.as_deref().unwrap_or_default(), table.version.unwrap_or("none"));
            return Err(format!(
                "it was saved for version {then} of the chart, whose version is now {now}"
            ));
        }
        let mut begin = || {
            self.draws = draws(&saved.start)?;
            let choices = saved.start.choices(kit.inputs())?;
            let begun = kit.begin(How::exactly(&choices));
            let (model, choices) = begun.map_err(|why| why.to_string())?;
            let (mut names, mut confirmed) = (kit.schema.context.iter(), Vec::new());
            model.context_fields(&mut |value| {
                confirmed.extend(names.next().map(|name| saved.start.confirm(name, value)));
            });
            confirmed.into_iter().collect::<Result<(), String>>().map(|()| (model, choices))
        };
        self.next = 0;
        begin().map_err(|why| format!("its start is not possible: {why}"))
    }

    fn next(&mut self, kit: &mut Kit, run: &Progress<'_>) -> Result<Option<Move>, String> {
        self.confirm_draws(run.script)
            .map_err(|why| format!("step {} cannot draw its value: {why}", self.next))?;
        let Some(step) = self.fixture.steps.get(self.next) else { return Ok(None) };
        self.next += 1;
        let stale = |why| format!("step {} ({}) cannot be sent: {why}", self.next, step.event);
        let (sent, draws) =
            (self.send(kit, run.model, step).map_err(stale)?, draws(step).map_err(stale)?);
        self.draws = draws;
        Ok(Some(sent))
    }

    fn skipped(&mut self, _: &mut Kit, how: Skip, _: usize) -> Result<(), String> {
        how.forbid(&format!("step {} ({})", self.next, self.fixture.steps[self.next - 1].event))
    }

    fn recorded(&self, nth: usize) -> Option<(Option<Choice>, Repair)> {
        Some((self.draws.get(nth).cloned(), Repair::Reject))
    }
}
