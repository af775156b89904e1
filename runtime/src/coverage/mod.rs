//! What was reached, by name: a chart's outline and its hits, read as dimensions and judged by gates.

mod combinations;
mod dimension;
mod gate;
mod hits;
mod measure;
mod outline;

pub use dimension::{Class, Dimension, Item};
pub use gate::Gate;
pub use measure::Coverage;
pub use outline::{Outline, OutlineState, OutlineTransition, Shape};

pub(crate) use combinations::Pairs;
pub(crate) use hits::{Hits, MOST_CONFIGURATIONS, Unreachable};
