//! Path tests: [`survey`] the models, choose routes through them, and [`walk`] those.

mod goals;
mod listing;
mod plan;
mod routes;
mod survey;
mod tour;
mod walk;

use std::any::Any;
use std::rc::Rc;

pub use listing::{Edge, Graph, Path, PathList};

pub(crate) use plan::Plan;
pub(crate) use survey::Survey;
pub(crate) use walk::Walk;

use crate::generate::Value;

/// Which paths a test plays. In a test's options, write `paths = transitions` and so on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[non_exhaustive]
pub enum Paths {
    /// A shortest path to each combination of active states.
    States,
    /// A tour with few steps that takes every transition, by each event and case that can take it.
    #[default]
    Transitions,
    /// A tour that also takes every two transitions that can follow each other in successive steps.
    Pairs,
    /// Every path that does not come to the same model twice.
    Simple,
}

/// Edges of a [`Survey`]. The first is a start.
pub(crate) type Route = Vec<usize>;
pub(crate) type OnModel<R> = Option<Rc<dyn Fn(&dyn Any) -> R>>;
pub(crate) type Router = Rc<dyn Fn(&Survey) -> Result<Vec<Route>, String>>;

#[derive(Clone)]
pub(crate) enum Strategy {
    Built(Paths),
    Given(Vec<Rc<[Value]>>),
    Custom(Router),
    /// One path of a plan, as a test of its own.
    #[cfg_attr(not(feature = "libtest-mimic"), expect(dead_code))]
    Planned(Rc<Plan>),
}

#[derive(Clone, Default)]
pub(crate) struct PathOptions {
    /// `None` for a campaign that searches.
    pub strategy: Option<Strategy>,
    pub effort: Option<u64>,
    pub most: Option<usize>,
    pub samples: Option<usize>,
    pub each_value: bool,
    pub each_refusal: bool,
    /// Whether a tour also sees each guard fail, and each of the chart's demands and triggers hold.
    pub each_outcome: bool,
    pub keep_prefixes: bool,
    pub stop: OnModel<bool>,
    pub ending: OnModel<bool>,
    pub key: OnModel<String>,
}

impl PathOptions {
    fn is(&self, paths: Paths) -> bool {
        matches!(self.strategy, Some(Strategy::Built(built)) if built == paths)
    }
}
