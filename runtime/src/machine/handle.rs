/// A symbolic name for something that the system creates, made by `fresh()`.
///
/// It keeps its identity when other steps are shrunk away. The test maps it to the system's real id.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Handle(pub(crate) u32);

impl Handle {
    /// A handle for a sequence written by hand.
    pub const fn new(number: u32) -> Self {
        Self(number)
    }

    /// Handles made later in a run have greater numbers.
    pub const fn number(self) -> u32 {
        self.0
    }
}
