//! The chart as a graph: paths through it for a test to play, and an exhaustive check of the chart
//! itself.
//!
//! [`Campaign::paths`](crate::Campaign::paths) plays paths against a system, and [`Explorer`] needs
//! no system. Both find their steps by running the real model.

mod explore;
pub(crate) mod paths;
mod structure;
mod timing;

pub use explore::{Counterexample, Exact, Explorable, Exploration, Explorer, Fairness, Verdict};
pub use paths::{Edge, Graph, Path, PathList, Paths};
pub use structure::{Arrow, arrows, structural_walks};

#[cfg(feature = "libtest-mimic")]
pub use {crate::campaign::trials, libtest_mimic};

use crate::machine::Mark;

/// The transitions of a step.
fn took(marks: &[Mark]) -> Vec<usize> {
    marks.iter().filter_map(|mark| if let Mark::Took(t) = mark { Some(*t) } else { None }).collect()
}
