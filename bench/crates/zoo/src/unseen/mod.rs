//! Four more systems, with bugs of kinds that the first six lack. They were
//! written apart from the search, to show how well it carries over.

pub mod files;
pub mod journal;
pub mod notes;
pub mod wizard;
