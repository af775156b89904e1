//! The chart as a graph: paths through it for a test to play, and an exhaustive check of the chart
//! itself.
//!
//! [`Campaign::paths`](crate::Campaign::paths) plays paths against a system, and [`Explorer`] needs
//! no system. Both find their steps by running the real model.

pub use crate::traverse::explore::{
    Counterexample, Exact, Explorable, Exploration, Explorer, Fairness, Verdict,
};
pub use crate::traverse::paths::{Edge, Graph, Path, PathList, Paths};
pub use crate::traverse::structure::{Arrow, arrows, structural_walks};

#[cfg(feature = "libtest-mimic")]
pub use {crate::campaign::trials, libtest_mimic};
