//! Checks that `when`, `in` and `clock` hold for every step in every order that the branches allow.

use crate::fault::Lane;
use crate::generate::{Choice, Kit, Model, Move, Rejection, Repair, canonical};
use crate::machine::Mark;
use crate::sort::sort_by_key;

struct Walk<'a> {
    kit: &'a mut Kit,
    refusals: bool,
    marks: Vec<Mark>,
}

/// An error says which step could be sent where it must not.
pub(super) fn check(
    kit: &mut Kit,
    start: &dyn Model,
    steps: &[(Lane, Move)],
    refusals: bool,
) -> Result<(), String> {
    let mut steps = steps.to_vec();
    sort_by_key(&mut steps, |(lane, _)| *lane);
    let mut lanes: Vec<_> = steps.chunk_by(|a, b| a.0 == b.0).collect();
    let after = lanes.pop_if(|lane| lane[0].0 == Lane::After).unwrap_or_default();
    let (mut walk, mut model) = (Walk { kit, refusals, marks: Vec::new() }, start.fork());
    if lanes.first().is_some_and(|lane| lane[0].0 == Lane::Before) {
        lanes.remove(0).iter().try_for_each(|step| walk.send(&mut *model, step))?;
    }
    walk.every_order(model, &mut lanes, after)
}

impl Walk<'_> {
    fn every_order(
        &mut self,
        mut model: Box<dyn Model>,
        branches: &mut [&[(Lane, Move)]],
        after: &[(Lane, Move)],
    ) -> Result<(), String> {
        if branches.iter().filter(|branch| !branch.is_empty()).count() < 2 {
            let mut rest = branches.iter().copied().flatten().chain(after);
            return rest.try_for_each(|step| self.send(&mut *model, step));
        }
        for at in 0..branches.len() {
            let whole = branches[at];
            let [step, rest @ ..] = whole else { continue };
            let mut next = model.fork();
            self.send(&mut *next, step)?;
            branches[at] = rest;
            self.every_order(next, branches, after)?;
            branches[at] = whole;
        }
        Ok(())
    }

    fn send(&mut self, model: &mut dyn Model, (lane, sent): &(Lane, Move)) -> Result<(), String> {
        let why = match self.kit.again(model, sent, Repair::Reject, self.refusals) {
            // The system is given only the event, and so cannot tell which start it answers.
            Ok(_) if sent.age > 0 => Rejection::NoStart,
            // A strategy that reads the model may make something else of the same recipe.
            Ok(again)
                if sent.choices.iter().any(|choice| matches!(choice, Choice::Grown(_)))
                    && canonical(again.event()) != canonical(sent.event()) =>
            {
                Rejection::Exhausted
            }
            Ok(_) => {
                self.marks.clear();
                model.send(sent.event(), 0, &mut self.marks);
                return Ok(());
            }
            Err(why) => why,
        };
        Err(format!(
            "in some order of the branches, {:?} ({lane}) cannot be sent: {why}",
            sent.event()
        ))
    }
}
