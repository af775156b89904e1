//! What a step did, for coverage and search.

use core::any::TypeId;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mark {
    Entered(usize),
    Took(usize),
    /// The transition's pattern matched and its guard was false.
    Blocked(usize),
    Raised(usize),
    /// What a model of this chart did, somewhere among the children.
    Child(TypeId, ChildMark),
}

/// A [`Mark`] in the numbers of a child's tables.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ChildMark {
    Entered(u32),
    Took(u32),
    Blocked(u32),
    Raised(u32),
}

impl Mark {
    /// A model's own mark, as its parent sees it.
    pub(super) fn in_child(self, chart: TypeId) -> Self {
        let mark = match self {
            Self::Entered(state) => ChildMark::Entered(state as u32),
            Self::Took(transition) => ChildMark::Took(transition as u32),
            Self::Blocked(transition) => ChildMark::Blocked(transition as u32),
            Self::Raised(signal) => ChildMark::Raised(signal as u32),
            Self::Child(..) => return self,
        };
        Self::Child(chart, mark)
    }
}
