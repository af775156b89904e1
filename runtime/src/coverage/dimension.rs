//! One kind of thing to cover, and its items.

use std::fmt;

use serde::Serialize;

/// What is known of an [`Item`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Class {
    /// A checked step reached it.
    Covered,
    /// The chart declares it, and nothing reached it.
    Missed,
    /// An exhaustive check showed that nothing can reach it. It is left out of the ratio.
    Unreachable,
    /// Nothing reached it, and the chart's guards may not allow it: a pair, a configuration of several
    /// regions, or a refusal. It counts against the ratio.
    Unknown,
}

impl fmt::Display for Class {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Covered => "covered",
            Self::Missed => "missed",
            Self::Unreachable => "unreachable",
            Self::Unknown => "unknown",
        })
    }
}

/// One thing to cover.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Item {
    /// As its author wrote it.
    pub name: String,
    /// Whether it was reached, or could be.
    pub class: Class,
    /// How often it was reached.
    pub hits: u64,
    /// The file that declares it.
    pub file: String,
    /// The line that declares it.
    pub line: u32,
    /// For a requirement: the states and transitions that carry it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub carriers: Vec<Item>,
}

impl fmt::Display for Item {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, at {}:{}", self.name, self.file, self.line)
    }
}

/// One kind of thing to cover, in the chart's order.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Dimension {
    pub(super) items: Vec<Item>,
    pub(super) unlisted: usize,
}

impl FromIterator<Item> for Dimension {
    fn from_iter<I: IntoIterator<Item = Item>>(items: I) -> Self {
        Self { items: items.into_iter().collect(), unlisted: 0 }
    }
}

impl Dimension {
    /// Everything, covered or not, but for the [`unlisted`](Self::unlisted).
    pub fn items(&self) -> &[Item] {
        &self.items
    }

    /// How many unknown pairs or configurations are left out of the items, because the chart has over 2,000.
    pub fn unlisted(&self) -> usize {
        self.unlisted
    }

    /// The items of one class.
    pub fn of_class(&self, class: Class) -> impl Iterator<Item = &Item> {
        self.items.iter().filter(move |item| item.class == class)
    }

    /// What was never reached, and is not known to be unreachable.
    pub fn missed(&self) -> impl Iterator<Item = &Item> {
        self.items.iter().filter(|item| matches!(item.class, Class::Missed | Class::Unknown))
    }

    /// The item with this name.
    pub fn get(&self, name: &str) -> Option<&Item> {
        self.items.iter().find(|item| item.name == name)
    }

    /// The hits of the item with this name, if there is one.
    pub fn hits(&self, name: &str) -> Option<u64> {
        self.get(name).map(|item| item.hits)
    }

    /// How many items were reached.
    pub fn covered(&self) -> usize {
        self.of_class(Class::Covered).count()
    }

    /// How many items there are, leaving out the unreachable.
    pub fn total(&self) -> usize {
        (self.covered() + self.missed().count()).saturating_add(self.unlisted)
    }

    /// The share that was reached, from 0 to 1. With nothing to cover it is 1.
    pub fn ratio(&self) -> f64 {
        match self.total() {
            0 => 1.0,
            total => self.covered() as f64 / total as f64,
        }
    }
}
