//! What a campaign has to say.

mod diff;
mod failure;
mod mix;
mod passed;
mod render;
mod rust;
mod trace;
mod trail;

pub use failure::Failure;
pub use mix::EventStats;
pub use passed::{Report, Stop};

pub(crate) use diff::contrast;
pub(crate) use failure::{Account, Counterexample, Kept};
pub(crate) use render::count;
pub(crate) use render::steps_and_cause;
pub(crate) use rust::as_rust;
pub(crate) use trace::Trace;
pub(crate) use trail::Trail;
