//! The least coverage that passes.

use std::collections::BTreeMap;
use std::fmt::Write;

use serde::{Deserialize, Serialize};

use super::Coverage;

/// How many missed items of one dimension a verdict lists.
const MOST_NAMED: usize = 50;

/// The least share, from 0 to 1, that must be covered of some dimensions of a [`Coverage`].
///
/// A test sets one with [`Campaign::coverage`](crate::Campaign::coverage).
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[must_use]
pub struct Gate(BTreeMap<String, f64>);

macro_rules! dimensions {
    ($($name:ident)*) => {$(
        #[doc = concat!("Asks for this share of [`Coverage::", stringify!($name), "`].")]
        pub fn $name(mut self, share: impl Into<f64>) -> Self {
            self.0.insert(stringify!($name).into(), share.into());
            self
        }
    )*};
}

impl Gate {
    /// A gate that asks for nothing.
    pub fn new() -> Self {
        Self::default()
    }

    dimensions!(states transitions guards events cases requirements refusals pairs configurations);

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether it asks for pairs or configurations.
    pub(crate) fn asks_for_combinations(&self) -> bool {
        self.0.contains_key("pairs") || self.0.contains_key("configurations")
    }

    /// What is wrong with the gate itself, on the chart of this coverage. A chart needs no states or
    /// transitions, but a share of anything else that it lacks would be met by any test.
    pub(crate) fn mistake(&self, coverage: &Coverage) -> Option<String> {
        self.0.iter().find_map(|(name, &share)| {
            let is_void = || coverage.dimension(name).is_some_and(|it| it.items().is_empty());
            if !(0.0..=1.0).contains(&share) {
                Some(format!("the coverage of `{name}` must be a share from 0 to 1, not {share}"))
            } else if share > 0.0 && !matches!(&**name, "states" | "transitions") && is_void() {
                let chart = &coverage.outline().name;
                Some(format!("{chart} has no {name}, so a gate on them would check nothing"))
            } else {
                None
            }
        })
    }

    /// Judges a coverage.
    ///
    /// # Errors
    ///
    /// With each dimension that falls short and what it missed. Also if a share is not from 0 to 1, or
    /// is asked of something that the chart has none of, other than states and transitions.
    pub fn check(&self, coverage: &Coverage) -> Result<(), String> {
        let mut out = self.mistake(coverage).map(|mistake| mistake + "\n").unwrap_or_default();
        for (name, &share) in &self.0 {
            let Some(dimension) = coverage.dimension(name) else {
                _ = writeln!(out, "there is no dimension of coverage called `{name}`");
                continue;
            };
            // A share such as 57.0 / 100.0 is met by 57 of 100, whichever way each was rounded.
            if dimension.ratio() + 1e-12 >= share {
                continue;
            }
            let (covered, total) = (dimension.covered(), dimension.total());
            let wanted = (share * 1e6).round() / 1e4;
            _ = writeln!(out, "{covered} of {total} {name} were covered, and {wanted}% must be:");
            let named = dimension.missed().take(MOST_NAMED);
            let count = named.map(|item| writeln!(out, "  missed  {item}")).count();
            if total - covered > count {
                _ = writeln!(out, "  and {} more", total - covered - count);
            }
        }
        if out.is_empty() { Ok(()) } else { Err(out.trim_end().to_owned()) }
    }
}
