//! Plays one run: hands the body its events, checks the oracles, counts coverage.

mod api;
mod attachment;
mod coverage;
mod fault;
mod ledger;
pub mod oracle;
mod panics;
mod play;
mod runner;
mod script;

pub use api::Run;
pub use attachment::{Attachment, Bar, attach};

pub(crate) use crate::coverage::Coverage;
pub(crate) use api::harness;
pub(crate) use coverage::Tally;
pub(crate) use fault::{Blame, Fault};
pub(crate) use ledger::Ledger;
pub(crate) use panics::catch;
pub(crate) use play::{Progress, Source};
pub(crate) use runner::{Body, Played, Runner};
pub(crate) use script::{Drawn, Extra, Replay, Script, Turn};
