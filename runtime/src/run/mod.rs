//! Plays one run: hands the body its events, checks the oracles, counts coverage.

mod api;
mod coverage;
mod hosted;
mod ledger;
pub mod oracle;
mod play;
mod properties;
mod pulse;
mod runner;
mod script;
mod skip;
mod witness;

pub use api::Run;

pub(crate) use api::harness;
pub(crate) use coverage::Tally;
pub(crate) use ledger::{Ledger, Score};
pub(crate) use play::{Play, Progress, Source};
pub(crate) use pulse::{Beat, Moment, Tap, Vitals, beats};
pub(crate) use runner::{Body, Played, Runner, without_a_system};
pub(crate) use script::{Drawn, Extra, Replay, Script, Turn};
pub(crate) use skip::{Skip, Skipped};
