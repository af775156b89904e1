//! The paths that a campaign will play, each one tried on the real model.

use std::collections::HashMap;

use super::super::took;
use super::routes::drop_prefixes;
use super::survey::{Act, domain};
use super::{PathOptions, Paths, Route, Strategy, Survey};
use crate::generate::{Choice, How, Kit, Model, Move, Repair, Value};
use crate::run::catch;

/// A name shows no more than this many of the configurations that its path visits.
const NAMED: usize = 8;

#[derive(Clone, Default)]
pub(crate) struct Planned {
    pub name: String,
    pub inputs: Vec<Choice>,
    pub moves: Vec<Move>,
    /// The active leaves at the start and after each move.
    pub places: Vec<String>,
    /// Whether the model refuses one of the moves.
    pub refuses: bool,
}

#[derive(Clone, Default)]
pub(crate) struct Plan {
    pub paths: Vec<Planned>,
    /// What was left out.
    pub notes: Vec<String>,
}

/// The active leaves, joined by `+`.
pub(super) fn leaves(kit: &Kit, model: &dyn Model) -> String {
    let labels = model.view().scope().leaves(kit.table).map(|state| kit.table.states[state].label);
    labels.collect::<Vec<_>>().join("+")
}

impl Planned {
    /// The model at the start.
    pub fn start(&self, kit: &mut Kit) -> Option<Box<dyn Model>> {
        kit.handles = 0;
        let how = How::Again { choices: &self.inputs, repair: Repair::Nearest };
        let (mut model, _) = kit.begin(how).ok()?;
        model.start(&mut Vec::new());
        Some(model)
    }

    /// Returns the transitions that the move took.
    fn push(&mut self, kit: &Kit, model: &mut dyn Model, sent: Move) -> Vec<usize> {
        let mut marks = Vec::new();
        self.moves.push(sent.clone());
        self.refuses |= !model.send(sent.event(), sent.age, &mut marks);
        self.places.push(leaves(kit, model));
        took(&marks)
    }

    fn title(&self, kit: &Kit) -> String {
        let mut places = self.places.clone();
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

impl Plan {
    /// `longest` bounds the steps of a path, and `seed` fixes the samples.
    pub fn new(
        kit: &mut Kit,
        options: &PathOptions,
        longest: usize,
        seed: u64,
    ) -> Result<Self, String> {
        let mut plan = match &options.strategy {
            Some(Strategy::Planned(plan)) => return Ok(Self::clone(plan)),
            Some(Strategy::Given(paths)) => {
                let given = |(nth, events): (usize, &std::rc::Rc<[Value]>)| {
                    given(kit, options, seed, events)
                        .map_err(|why| format!("given path {}: {why}", nth + 1))
                };
                let paths = paths.iter().enumerate().map(given).collect::<Result<_, _>>()?;
                Self { paths, notes: Vec::new() }
            }
            _ => Self::surveyed(kit, options, longest, seed)?,
        };
        if plan.paths.is_empty() {
            let why = match options.ending {
                Some(_) => "no path that was found ends as `ending_in` asks",
                None => "there are no paths, so nothing would be checked",
            };
            return Err([vec![why.to_owned()], plan.notes].concat().join("\n  "));
        }
        let mut uses = HashMap::new();
        for path in &mut plan.paths {
            let title = path.title(kit);
            let nth = *uses.entry(title.clone()).and_modify(|uses| *uses += 1).or_insert(1);
            path.name = if nth == 1 { title } else { format!("{title}#{nth}") };
        }
        Ok(plan)
    }

    fn surveyed(
        kit: &mut Kit,
        options: &PathOptions,
        longest: usize,
        seed: u64,
    ) -> Result<Self, String> {
        let mut survey = Survey::new(kit, options, longest, seed);
        let mut plan = Self { paths: Vec::new(), notes: std::mem::take(&mut survey.notes) };
        if let Some(edge) = survey.panic {
            // Playing this path makes it panic again, to be shrunk and reported.
            let mut path = Planned::default();
            for edge in survey.trail(survey.edges[edge].to) {
                match &survey.edges[edge].act {
                    Act::Begin(inputs) => path.inputs.clone_from(inputs),
                    Act::Send(sent) => path.moves.push(sent.clone()),
                }
            }
            plan.paths.push(path);
            plan.notes.push("planning stopped where the chart's own code panicked".into());
            return Ok(plan);
        } else if survey.edges.is_empty() {
            return Err(
                "the chart cannot start: the generator of an input has nothing to offer".into()
            );
        }
        let routes = match &options.strategy {
            Some(Strategy::Custom(router)) => router(&survey)?,
            Some(Strategy::Built(Paths::States)) => {
                let mut routes = survey.shortest_routes();
                if !options.keep_prefixes {
                    drop_prefixes(&mut routes);
                }
                routes
            }
            Some(Strategy::Built(Paths::Simple)) => survey.simple_routes(
                (options.most, longest),
                options.keep_prefixes,
                &mut plan.notes,
            ),
            _ => survey.tour(longest),
        };
        for route in routes {
            plan.realise(kit, &survey, route)?;
        }
        Ok(plan)
    }

    /// Runs a route on the model. Where nodes were merged, an edge may not be there for the model that
    /// the route arrives with. The rest of the route then follows the way that the edge was found.
    fn realise(&mut self, kit: &mut Kit, survey: &Survey, mut route: Route) -> Result<(), String> {
        let mut sure = 0;
        loop {
            let Act::Begin(inputs) = &survey.edges[route[0]].act else { return Ok(()) };
            let mut path = Planned { inputs: inputs.clone(), ..Planned::default() };
            let followed = catch(|| {
                let mut model = path.start(kit)?;
                path.places.push(leaves(kit, &*model));
                route.iter().enumerate().skip(1).find_map(|(at, &edge)| {
                    let link = &survey.edges[edge];
                    let Act::Send(sent) = &link.act else { return Some(at) };
                    let Ok(sent) = kit.again(&*model, sent, Repair::Reject, link.refused) else {
                        return Some(at);
                    };
                    (path.push(kit, &mut *model, sent) != link.took).then_some(at)
                })
            });
            path.moves.extend(kit.interrupted());
            self.paths.push(path);
            let Ok(Some(at)) = followed else { return Ok(()) };
            if at < sure {
                return Err(
                    "the chart does not do the same twice: its code must depend on the model alone"
                        .into(),
                );
            }
            let trail = survey.trail(survey.edges[route[at]].from);
            sure = trail.len() + 1;
            route.splice(..at, trail);
        }
    }
}

/// A path that was written by hand, from the first start that accepts all of it, or else that can be
/// sent all of it.
fn given(
    kit: &mut Kit,
    options: &PathOptions,
    seed: u64,
    events: &[Value],
) -> Result<Planned, String> {
    let starts = catch(|| domain(kit, options, seed).starts(kit)).map_err(|fault| fault.message)?;
    let mut best = Err("the chart cannot start".to_owned());
    for (mut model, inputs) in starts {
        let mut path = Planned { inputs, ..Planned::default() };
        let followed = catch(|| {
            model.start(&mut Vec::new());
            path.places.push(leaves(kit, &*model));
            events.iter().enumerate().try_for_each(|(step, event)| {
                let sent = kit.admit(&*model, &**event);
                let sent = sent.map_err(|why| {
                    format!("step {}, {event:?}, cannot be sent: {why}", step + 1)
                })?;
                path.push(kit, &mut *model, sent);
                Ok(())
            })
        });
        path.moves.extend(kit.interrupted());
        match followed {
            Ok(Err(why)) => best = best.or(Err(why)),
            Ok(Ok(())) if path.refuses => best = best.or(Ok(path)),
            _ => return Ok(path),
        }
    }
    best
}
