//! The paths that a campaign will play, each one tried on the real model.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::goals::Goal;
use super::planned::{Planned, Stage};
use super::routes::drop_prefixes;
use super::survey::Act;
use super::tour::TRIES;
use super::{Brief, Paths, Route, Strategy, Survey};
use crate::fault::catch;
use crate::generate::{Kit, Repair, Value};
use crate::traverse::NO_START;

#[derive(Clone, Default)]
pub(crate) struct Plan {
    pub paths: Vec<Planned>,
    /// What was left out.
    pub notes: Vec<String>,
    pub(super) brief: Brief,
    /// What the paths meet, with those that other tests play.
    pub(super) goals: Rc<HashSet<Goal>>,
}

impl Plan {
    pub fn new(kit: &mut Kit, brief: Brief) -> Result<Self, String> {
        let options = &brief.options;
        let mut plan = match &options.strategy {
            Some(Strategy::Planned(plan)) => return Ok(Self::clone(plan)),
            Some(Strategy::Given(paths)) => {
                let given = |(nth, events): (usize, &Rc<[Value]>)| {
                    given(kit, &brief, events)
                        .map_err(|why| format!("given path {}: {why}", nth + 1))
                };
                let paths = paths.iter().enumerate().map(given).collect::<Result<_, _>>()?;
                Self { paths, ..Self::default() }
            }
            _ => Self::surveyed(kit, &brief)?,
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
        let goals = Rc::new(plan.paths.iter().flat_map(Planned::goals).copied().collect());
        Ok(Self { brief, goals, ..plan })
    }

    /// The paths with these numbers. The others are left to other tests.
    pub fn share(&self, owns: &dyn Fn(usize) -> bool) -> Self {
        let paths =
            (0..self.paths.len()).filter(|&nth| owns(nth)).map(|nth| self.paths[nth].clone());
        let (notes, brief, goals) =
            (self.notes.clone(), self.brief.clone(), Rc::clone(&self.goals));
        Self { paths: paths.collect(), notes, brief, goals }
    }

    fn surveyed(kit: &mut Kit, brief: &Brief) -> Result<Self, String> {
        let Brief { options, longest, .. } = brief;
        let mut survey = Survey::new(kit, brief, None);
        let mut plan = Self { notes: std::mem::take(&mut survey.notes), ..Self::default() };
        if let Some(edge) = survey.panic {
            // Playing this path makes it panic again, to be shrunk and reported.
            let mut path = Planned::default();
            path.extend(kit, &survey, &survey.trail(survey.edges[edge].to));
            plan.paths.push(path);
            plan.notes.push("planning stopped where the chart's own code panicked".into());
            return Ok(plan);
        } else if survey.edges.is_empty() {
            return Err(NO_START.into());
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
                (options.most, *longest),
                options.keep_prefixes,
                &mut plan.notes,
            ),
            _ => survey.tour(*longest, TRIES, &|_| true),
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
            let mut path = Planned::default();
            path.extend(kit, survey, &route[..1]);
            let followed = catch(|| {
                let mut model = path.start(kit)?;
                route.iter().enumerate().skip(1).find_map(|(at, &edge)| {
                    let link = &survey.edges[edge];
                    let Act::Send(sent) = &link.act else { return Some(at) };
                    let Ok(sent) = kit.again(&*model, sent, Repair::Reject, link.refused) else {
                        return Some(at);
                    };
                    let stage = path.push(kit, &mut *model, sent);
                    if *stage.took != *link.took {
                        return Some(at);
                    }
                    stage.goals.extend(survey.goals_of(link));
                    None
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
fn given(kit: &mut Kit, brief: &Brief, events: &[Value]) -> Result<Planned, String> {
    let starts = catch(|| brief.domain(kit).starts(kit)).map_err(|fault| fault.message)?;
    let mut best = Err("the chart cannot start".to_owned());
    for (mut model, inputs) in starts {
        let mut path = Planned { inputs, ..Planned::default() };
        let followed = catch(|| {
            model.start(&mut Vec::new());
            path.stages.push(Stage::at(kit, &*model));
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
