//! Plays one run: hands the body its events, checks the oracles, counts coverage.

mod api;
mod attachment;
mod bystanders;
mod coverage;
mod fault;
mod leave;
mod ledger;
pub mod oracle;
mod panics;
mod play;
mod properties;
mod pulse;
mod runner;
mod script;
mod skip;
mod timeline;

pub use api::Run;
pub use attachment::{Attachment, Bar, attach};
pub use leave::{abandon, fail};
pub use timeline::{Call, Lane, Timeline};

pub(crate) use crate::coverage::Coverage;
pub(crate) use api::{harness, place};
pub(crate) use bystanders::Bystanders;
pub(crate) use coverage::Tally;
pub(crate) use fault::{Blame, Fault};
pub(crate) use ledger::{Ledger, Score};
#[cfg(feature = "shuttle")]
pub(crate) use panics::install_hook;
pub(crate) use panics::{catch, on_abort};
pub(crate) use play::{Play, Progress, Source};
pub(crate) use pulse::{Beat, Moment, Tap, Vitals, beats};
pub(crate) use runner::{Body, Played, Runner};
pub(crate) use script::{Drawn, Extra, Replay, Script, Turn};
pub(crate) use skip::{Skip, Skipped};
