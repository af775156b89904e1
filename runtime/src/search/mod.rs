//! Decides what to send next, so that few steps of the system find a bug.
//!
//! A [`walker`] makes random moves in changing styles. The guided search has it try several
//! segments on copies of the model, some steered by the [`compass`], and plays only the one with the
//! most [`novelty`]. A [`pursuit`] goes after what that leaves starved. No decision reads a clock, so a seed
//! fixes the campaign.

mod compass;
mod custom;
mod dead_ends;
mod edges;
mod novelty;
mod planner;
mod prefixes;
mod pursuit;
mod searcher;
mod setbacks;
mod walker;

pub use custom::{Choices, EventSource};

pub(crate) use custom::{Custom, Written};
pub(crate) use prefixes::{Prefix, Prefixes};
pub(crate) use searcher::{LONGEST_RUN, Searcher, Steering, draw_start};

/// How a campaign chooses its events.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[non_exhaustive]
pub enum Search {
    /// Looks ahead on the model, and spends the system's steps on what it has not seen.
    #[default]
    Guided,
    /// A weighted random walk with evenly drawn values: the least work for each step.
    Random,
}
