//! Goes through a chart's models: all of them in [`explore`], and along chosen routes in [`paths`].
//! Users meet it as [`graph`](crate::graph).

pub(crate) mod explore;
pub(crate) mod paths;
pub(crate) mod structure;
mod timing;

use crate::machine::Mark;

const NO_START: &str = "the chart cannot start: the generator of an input has nothing to offer";

/// The transitions of a step.
fn took(marks: &[Mark]) -> Vec<usize> {
    marks.iter().filter_map(|mark| if let Mark::Took(t) = mark { Some(*t) } else { None }).collect()
}

/// The edges of a way, from its `last` and a function that gives the one `before` each.
fn trace_back(last: Option<usize>, before: &dyn Fn(usize) -> Option<usize>) -> Vec<usize> {
    let mut way: Vec<_> = std::iter::successors(last, |&edge| before(edge)).collect();
    way.reverse();
    way
}
