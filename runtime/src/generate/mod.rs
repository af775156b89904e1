//! What can be sent: draws events from a chart's generators, and draws them again to check them.
//!
//! One generated function serves every purpose. Given fresh randomness it makes a new event; given
//! the [`Choice`]s of an earlier one it makes that event again, or says why this model could not.
//! From here on the engine sees models and events only as [`Model`] and [`Value`], so it is compiled
//! once and not for each chart.

mod bias;
mod bytes;
mod children;
mod choice;
mod domain;
mod draw;
mod generator;
mod kit;
mod model;
mod pick;
pub mod probe;
mod rng;
mod schema;
mod sketch;
mod span;
mod strategy;
mod text;
mod value;

pub use children::{Broken, Kin, broken, events_of, kin};
pub use draw::Draw;
pub use generator::{Generator, range};
pub use schema::*;
pub use sketch::Sketch;
pub use span::Ranged;
pub use strategy::regex;
pub use value::{Codec, Datum};

pub(crate) use bias::Bias;
pub(crate) use bytes::Bytes;
pub(crate) use children::broken_invariant;
pub(crate) use choice::{Choice, Grown, Move, MoveData};
pub(crate) use domain::{Breadth, Domain};
pub(crate) use draw::{How, Kept, Rejection, Repair};
pub(crate) use kit::{Kit, Overrides, Start};
pub(crate) use model::{Cause, Live, Model, typed};
pub(crate) use rng::{Rng, mix, mix_text};
pub(crate) use sketch::{FieldSketch, Summary, act, behaviour, is_cheap_to_copy, place};
pub(crate) use text::{canonical, inside, renamed, size, spread};
pub(crate) use value::{Value, cast};
