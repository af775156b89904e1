//! Path tests: the [`surveyor`] finds the models, a [`plan`] has routes through them, and a [`walk`] plays
//! those.

mod choices;
mod goals;
mod listing;
mod plan;
mod planned;
mod routes;
mod survey;
mod surveyor;
mod tour;
mod walk;

use std::any::Any;
use std::rc::Rc;

pub use listing::{Edge, Graph, Path, PathList};

pub(crate) use plan::Plan;
pub(crate) use survey::Survey;
pub(crate) use walk::Walk;

use crate::generate::{Breadth, Datum, Domain, Kit, Move, Value, mix_text};

/// The default of `path_effort`.
const EFFORT: u64 = 50_000;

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
pub(crate) type EventKey = Rc<dyn Fn(&dyn Datum) -> String>;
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
    pub event_key: Option<EventKey>,
}

/// All that planning is told.
#[derive(Clone, Default)]
pub(crate) struct Brief {
    pub options: PathOptions,
    /// The most steps of a path.
    pub longest: usize,
    /// Fixes the samples.
    pub seed: u64,
}

impl Brief {
    fn domain(&self, kit: &Kit) -> Domain {
        let samples = self.options.samples.unwrap_or(3);
        Domain::new(kit, Breadth { field: 32, case: 256, samples, seed: self.seed })
    }
}

impl PathOptions {
    fn effort(&self) -> u64 {
        self.effort.unwrap_or(EFFORT)
    }

    fn kind_of(&self, sent: &Move, accepted: bool) -> goals::Kind {
        match &self.event_key {
            Some(key) => (0, mix_text(&key(sent.event()))),
            None => (sent.case, if self.each_value && accepted { sent.key() } else { 0 }),
        }
    }

    fn is(&self, paths: Paths) -> bool {
        matches!(self.strategy, Some(Strategy::Built(built)) if built == paths)
    }
}
