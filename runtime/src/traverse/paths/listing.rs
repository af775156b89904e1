//! Paths and the graph of models, as data.

use std::fmt;

use super::survey::{Act, ROOT};
use super::{Plan, Route, Survey};
use crate::fault::catch;
use crate::generate::{Kit, Model, Repair, cast, typed};
use crate::machine::Chart;

fn copy<C: Chart>(model: &dyn Model) -> C {
    typed::<C>(model.chart()).clone()
}

/// One path. [`Campaign::replay`](crate::Campaign::replay) plays its start and events, and `Display`
/// gives the events on one line.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Path<C: Chart> {
    /// The states that it visits, with parallel ones joined by `+`. No other path of its list has it.
    pub name: String,
    /// The model before the first event.
    pub start: C,
    /// Its steps.
    pub events: Vec<C::Event>,
    /// The model after the last event.
    pub end: C,
}

impl<C: Chart> fmt::Display for Path<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let events: Vec<_> = self.events.iter().map(|event| format!("{event:?}")).collect();
        f.write_str(&events.join(" → "))
    }
}

/// What [`Campaign::list_paths`](crate::Campaign::list_paths) returns.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct PathList<C: Chart> {
    /// The paths, in the order they are played.
    pub paths: Vec<Path<C>>,
    /// Each limit that may have left something out.
    pub notes: Vec<String>,
}

impl<C: Chart> PathList<C> {
    pub(crate) fn new(kit: &mut Kit, plan: Plan) -> Result<Self, String> {
        let paths = plan.paths.iter().map(|path| {
            let mut model = path.start(kit)?;
            let (start, mut events) = (copy(&*model), Vec::new());
            for sent in &path.moves {
                let sent = kit.again(&*model, sent, Repair::Reject, true).ok()?;
                model.send(sent.event(), sent.age, &mut Vec::new());
                events.push(cast::<C::Event>(sent.event()).clone());
            }
            Some(Path { name: path.name.clone(), start, events, end: copy(&*model) })
        });
        match catch(|| paths.collect()) {
            Ok(Some(paths)) => Ok(Self { paths, notes: plan.notes }),
            Ok(None) => Err("the chart does not do the same twice".into()),
            Err(fault) => {
                Err(format!("the chart's own code {}: {}", fault.headline(), fault.message))
            }
        }
    }

    /// How many events the paths have between them.
    pub fn steps(&self) -> usize {
        self.paths.iter().map(|path| path.events.len()).sum()
    }
}

/// The models that planning found, for [`Campaign::custom_paths`](crate::Campaign::custom_paths).
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Graph<C: Chart> {
    /// The nodes.
    pub models: Vec<C>,
    /// The nodes that a path may begin at.
    pub starts: Vec<usize>,
    /// The accepted events between them.
    pub edges: Vec<Edge<C>>,
}

/// An event that leads from one of a [`Graph`]'s models to another.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Edge<C: Chart> {
    /// The model that accepts it.
    pub from: usize,
    /// The event.
    pub event: C::Event,
    /// The model that it gives.
    pub to: usize,
}

impl Survey {
    /// The root and its edges are left out, so every number is less by as many.
    pub fn graph<C: Chart>(&self) -> Graph<C> {
        let models = self.nodes.iter().filter_map(|node| node.model.as_deref().map(copy));
        let mut graph = Graph { models: models.collect(), starts: Vec::new(), edges: Vec::new() };
        for link in &self.edges {
            match &link.act {
                Act::Begin(_) => graph.starts.push(link.to - 1),
                Act::Send(sent) => {
                    let event = cast::<C::Event>(sent.event()).clone();
                    graph.edges.push(Edge { from: link.from - 1, event, to: link.to - 1 });
                }
            }
        }
        graph
    }

    /// The route for edges of the [`graph`](Self::graph).
    pub fn route(&self, edges: &[usize]) -> Result<Route, String> {
        let starts = self.nodes[ROOT].edges.clone();
        let mut route = Route::new();
        for &number in edges {
            let edge = number.saturating_add(starts.end);
            let link = self.edges.get(edge).ok_or(format!("there is no edge {number}"))?;
            let leads_here = |&earlier: &usize| self.edges[earlier].to == link.from;
            if route.is_empty() {
                let start = starts.clone().find(leads_here);
                route.push(start.ok_or(format!("edge {number} does not leave a start"))?);
            } else if !route.last().is_some_and(leads_here) {
                return Err(format!("edge {number} does not begin where the one before it ends"));
            }
            route.push(edge);
        }
        Ok(if route.is_empty() { vec![starts.start] } else { route })
    }
}
