//! What the `search` and `speed` drivers share: the list of systems, the options that narrow a
//! run, and the building and starting of workers.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod catalog;
mod selection;
mod workers;

pub use catalog::{Bug, Set, System};
pub use selection::Selection;
pub use workers::{Profile, Workers};

/// The steps after which a search has missed its bug.
pub const BUDGET: u64 = 200_000;

/// The result of anything that a driver does.
pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// A driver's exit status, after printing its error if it has one.
pub fn exit_status(result: Result<()>) -> std::process::ExitCode {
    result.inspect_err(|error| eprintln!("error: {error}")).map_or(1, |()| 0).into()
}
