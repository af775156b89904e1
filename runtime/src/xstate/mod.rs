//! Charts that come from XState JSON, and go back to it.

#[cfg(feature = "testing")]
mod export;
mod imported;
mod stubs;

#[cfg(feature = "testing")]
pub use export::export;
pub use imported::{Imported, UnknownName};
pub use stubs::StubGuards;

#[cfg(feature = "testing")]
pub(crate) use imported::{find_guard, find_state};
