//! How an adapter ends a run. A panic would be placed in the adapter, so that all its failures looked alike.

use std::fmt::Display;
use std::panic::Location;

use super::{Blame, Fault};

/// Fails the run that is under way on this thread. `what` and `place` head the report, and shrinking
/// keeps both the same.
pub fn fail(what: impl Display, place: impl Display, details: impl Display) -> ! {
    let fault = Fault::new(Blame::System, what.to_string(), Some(place.to_string()));
    fault.saying(details.to_string()).raise()
}

/// Ends the campaign that is under way on this thread, because the test cannot be played: a program is
/// not installed, say. The test fails, and nothing is shrunk or saved.
pub fn abandon(what: impl Display, at: &Location<'_>, why: impl Display) -> ! {
    Fault::misuse_at(super::place(at), &what.to_string(), &why.to_string()).raise()
}
