//! Small stateful systems with planted bugs: a yardstick for
//! model-based testing tools.
//!
//! Each workload module has the same items. A tool draws an `Op` that
//! `Model::allows`, applies it to both `Model` and `Sut`, and passes the two
//! `Obs` to [`agree`]. The [`meter`] then says what search and shrinking cost.
//! Time passes only through `Op::Advance`.
//!
//! Each bug comes with a shortest failing sequence. A minimum is *proven* when
//! breadth-first search over every kind of `Op`, with reduced payload domains,
//! finds nothing shorter; the proof holds for those domains only. Where they
//! were cut to one value, or cannot express the recorded sequence, the minimum
//! is only the best known and the bug is listed in [`Workload::UNPROVEN`].
//! Those searches visit millions of states: run the tests with `--release`.

#![forbid(unsafe_code)]
#![warn(missing_docs)]
#![allow(clippy::new_without_default)]

pub mod checkout;
pub mod connection;
pub mod kv;
pub mod lru;
pub mod player;
pub mod ring;
pub mod unseen;

pub mod meter;
#[cfg(test)]
mod verify;
mod workload;

pub use workload::{Workload, agree, replay};
