//! One path, and what is expected along it.

use super::goals::Goal;
use super::survey::{Act, Link, Survey};
use crate::generate::{Choice, How, Kit, Model, Move};
use crate::traverse::took;

/// A name shows no more than this many of the configurations that its path visits.
const NAMED: usize = 8;

/// What is expected of the start, or of one move.
#[derive(Clone, Default)]
pub(super) struct Stage {
    /// The active leaves after it.
    pub place: String,
    pub took: Vec<usize>,
    pub goals: Vec<Goal>,
}

#[derive(Clone, Default)]
pub(crate) struct Planned {
    pub name: String,
    pub inputs: Vec<Choice>,
    pub moves: Vec<Move>,
    /// One more than the moves, unless the chart's code panics on the way.
    pub(super) stages: Vec<Stage>,
    /// Whether the model refuses one of the moves.
    pub refuses: bool,
}

/// The active leaves, joined by `+`.
pub(super) fn leaves(kit: &Kit, model: &dyn Model) -> String {
    let labels = model.view().scope().leaves(kit.table).map(|state| kit.table.states[state].label);
    labels.collect::<Vec<_>>().join("+")
}

impl Stage {
    pub fn at(kit: &Kit, model: &dyn Model) -> Self {
        Self { place: leaves(kit, model), ..Self::default() }
    }
}

impl Survey {
    pub(super) fn goals_of<'a>(&'a self, link: &'a Link) -> impl Iterator<Item = Goal> + 'a {
        link.goals.iter().map(|&goal| self.goals[goal])
    }
}

impl Planned {
    /// The model at the start.
    pub fn start(&self, kit: &mut Kit) -> Option<Box<dyn Model>> {
        kit.handles = 0;
        let how = How::nearest(&self.inputs);
        let (mut model, _) = kit.begin(how).ok()?;
        model.start(&mut Vec::new());
        Some(model)
    }

    /// Sends a move to the model, and adds it with what it did.
    pub(super) fn push(&mut self, kit: &Kit, model: &mut dyn Model, sent: Move) -> &mut Stage {
        let mut marks = Vec::new();
        self.moves.push(sent.clone());
        self.refuses |= !model.send(sent.event(), sent.age, &mut marks);
        self.stages.push(Stage { took: took(&marks), ..Stage::at(kit, model) });
        self.stages.last_mut().expect("one was just added")
    }

    /// Adds a route without trying it. Its start is the last stage, if there is one.
    pub(super) fn extend(&mut self, kit: &Kit, survey: &Survey, route: &[usize]) {
        for link in route.iter().map(|&edge| &survey.edges[edge]) {
            let mut took = link.took.to_vec();
            match &link.act {
                Act::Send(sent) => self.moves.push(sent.clone()),
                Act::Begin(inputs) => match self.stages.pop() {
                    Some(last) => took = last.took,
                    None => self.inputs.clone_from(inputs),
                },
            }
            if let Some(model) = &survey.nodes[link.to].model {
                let goals = survey.goals_of(link).collect();
                self.stages.push(Stage { took, goals, ..Stage::at(kit, &**model) });
            }
        }
    }

    pub(super) fn goals(&self) -> impl Iterator<Item = &Goal> {
        self.stages.iter().flat_map(|stage| &stage.goals)
    }

    pub(super) fn title(&self, kit: &Kit) -> String {
        let mut places: Vec<_> = self.stages.iter().map(|stage| stage.place.clone()).collect();
        places.dedup();
        if places.len() < 2 {
            places.retain(|place| !place.is_empty());
            places.extend(self.moves.iter().map(|sent| kit.case_name(sent.case)));
        }
        if places.len() > NAMED {
            places.splice(NAMED - 1..places.len() - 1, ["..".into()]);
        }
        if places.is_empty() { "start".into() } else { places.join("-") }
    }
}
