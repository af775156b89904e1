//! Why a run failed, how that is caught or raised, and the evidence that goes with it.

mod attachment;
mod bystanders;
mod exits;
mod leave;
mod panics;
mod timeline;

pub use attachment::{Attachment, Bar, attach};
pub use leave::{abandon, fail};
pub use timeline::{Call, Lane, Timeline};

pub(crate) use bystanders::Bystanders;
pub(crate) use exits::{forbid_exit, on_abort, shout};
pub(crate) use panics::catch;
#[cfg(feature = "shuttle")]
pub(crate) use panics::install_hook;

use std::panic::Location;

pub(crate) fn place(location: &Location<'_>) -> String {
    format!("{}:{}", location.file(), location.line())
}

/// Whose fault it is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(crate) enum Blame {
    /// The body panicked, returned an error or broke an oracle.
    System,
    /// The chart's own code panicked.
    ChartPanic,
    /// The model broke one of the chart's properties.
    ChartProperty,
    /// The test could not be played as asked. There is nothing to shrink.
    Misuse,
}

#[derive(Debug, Clone)]
pub(crate) struct Fault {
    pub blame: Blame,
    /// The oracle that failed, as written, or what happened if it has no name.
    pub oracle: String,
    pub location: Option<String>,
    pub message: String,
    /// `Debug` texts: the model's, then the system's.
    pub sides: Option<(String, String)>,
    /// Whether it came after the last step had passed.
    pub at_end: bool,
    pub timeline: Option<Box<Timeline>>,
    pub attachments: Vec<Attachment>,
}

impl Fault {
    /// The oracles of a system that was lost.
    pub const HUNG: &str = "hung";
    pub const CRASHED: &str = "crashed";
    /// How the oracle of a metamorphic test begins.
    pub const RELATION: &str = "the relation";

    pub fn new(blame: Blame, oracle: impl Into<String>, location: Option<String>) -> Self {
        let (oracle, message, attachments) = (oracle.into(), String::new(), Vec::new());
        Self {
            blame,
            oracle,
            location,
            message,
            sides: None,
            at_end: false,
            timeline: None,
            attachments,
        }
    }

    pub fn misuse(message: impl Into<String>) -> Self {
        Self::new(Blame::Misuse, "", None).saying(message)
    }

    /// A mistake in the test's own code, which no other sequence of events would mend.
    pub fn misuse_at(location: String, what: &str, message: &str) -> Self {
        let message = format!("{what} at {location}: {message}");
        Self::new(Blame::Misuse, "", Some(location)).saying(message)
    }

    /// The body returned an error.
    pub fn returned(error: String) -> Self {
        Self::new(Blame::System, "the test returned an error", None).saying(error)
    }

    pub fn saying(self, message: impl Into<String>) -> Self {
        Self { message: message.into(), ..self }
    }

    /// Whether it took the system's process or thread with it.
    pub fn is_loss(&self) -> bool {
        self.oracle == Self::HUNG || self.oracle == Self::CRASHED
    }

    /// Whether two faults are the same failure, whatever the values in them.
    pub fn same(&self, other: &Self) -> bool {
        // One panic is one failure, whichever line of the test led to it.
        let panics = self.oracle.ends_with("panicked") && other.oracle.ends_with("panicked");
        (self.blame, &self.location) == (other.blame, &other.location)
            && (panics || self.oracle == other.oracle)
            && (self.location.is_some() || self.opening_words() == other.opening_words())
    }

    /// With no place to go by, the words before the first value tell one error from another.
    fn opening_words(&self) -> &str {
        let end = self.message.find(|c: char| !c.is_alphabetic() && c != ' ');
        &self.message[..end.unwrap_or(self.message.len())]
    }

    /// One line.
    pub fn headline(&self) -> String {
        match &self.location {
            Some(location) => format!("{}, at {location}", self.oracle),
            None => self.oracle.clone(),
        }
    }

    /// Leaves the body, without a word from the panic hook.
    pub fn raise(self) -> ! {
        std::panic::resume_unwind(Box::new(self))
    }
}
