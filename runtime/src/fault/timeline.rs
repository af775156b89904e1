//! The calls of a concurrent run, as they happened.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Attachment, Bar};
use crate::sort::sort;

/// Where a step of a concurrent run is made. Lanes sort in the order that they start.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Lane {
    /// Alone, before the branches start.
    Before,
    /// In this branch, counting from 1.
    Branch(usize),
    /// Alone, after every branch has ended.
    After,
}

impl Lane {
    /// The simplest comes first.
    pub(crate) fn all(branches: usize) -> impl Iterator<Item = Self> {
        [Self::Before, Self::After].into_iter().chain((1..=branches).map(Self::Branch))
    }
}

impl fmt::Display for Lane {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Before => f.pad("before"),
            Self::Branch(number) => f.pad(&format!("branch {number}")),
            Self::After => f.pad("after"),
        }
    }
}

/// One call of a [`Timeline`]. Times count the calls and returns that have been made.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Call {
    /// Where it was made.
    pub lane: Lane,
    /// The event's `Debug` text.
    pub event: String,
    /// The text of the system's reply, if it gave one and the event has one.
    pub reply: Option<String>,
    /// When it was made, unless the run failed first.
    pub called: Option<u64>,
    /// When it returned, if it did.
    pub returned: Option<u64>,
}

/// What a concurrent run that failed was seen to do. `Display` draws it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Timeline {
    /// Sorted by lane.
    pub calls: Vec<Call>,
    /// The index of the call whose reply no order explains, unless the run failed in another way.
    pub unexplained: Option<usize>,
}

impl Call {
    /// The event and how it ended.
    fn caption(&self) -> String {
        match (self.called, self.returned, &self.reply) {
            (None, ..) => format!("{} was not called", self.event),
            (_, None, _) => format!("{} did not return", self.event),
            (.., Some(reply)) => format!("{} -> {reply}", self.event),
            (.., None) => self.event.clone(),
        }
    }
}

impl Timeline {
    /// For the HTML report.
    pub(crate) fn attachment(&self) -> Attachment {
        let bars = self.calls.iter().enumerate().filter_map(|(index, call)| {
            Some(Bar {
                lane: call.lane.to_string(),
                label: call.caption(),
                start: call.called?,
                end: call.returned,
                marked: self.unexplained == Some(index),
            })
        });
        Attachment::timeline("The calls, as they happened", bars)
    }

    /// How many columns there are, and the first and last of each call that was made. The calls before the
    /// branches share theirs, as do those after, so a long prefix is no wider than a short one.
    fn columns(&self) -> (usize, Vec<Option<(usize, usize)>>) {
        let moment = |lane, time| match lane {
            Lane::Before => (0, 0),
            Lane::Branch(_) => (1, time),
            Lane::After => (2, 0),
        };
        let ends = |call: &Call| {
            let end = call.returned.map_or((3, 0), |time| moment(call.lane, time));
            Some([(moment(call.lane, call.called?), false), (end, true)])
        };
        let mut moments: Vec<_> = self.calls.iter().filter_map(ends).flatten().collect();
        sort(&mut moments);
        moments.dedup();
        let column = |moment| moments.partition_point(|other| *other < moment);
        let spans = self.calls.iter().map(|call| ends(call).map(|ends| ends.map(column).into()));
        (moments.len(), spans.collect())
    }
}

impl fmt::Display for Timeline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ((columns, spans), digits) = (self.columns(), self.calls.len().to_string().len() + 2);
        for (index, (call, span)) in self.calls.iter().zip(spans).enumerate() {
            let bar = span.map_or(String::new(), |(from, to)| {
                let end = if call.returned.is_some() { '┤' } else { '…' };
                format!("{}├{}{end}", "  ".repeat(from), "─".repeat(2 * (to - from) - 1))
            });
            let (number, width) = (index + 1, 2 * columns);
            write!(f, "{number:>digits$}  {:<8}  {bar:<width$} {}", call.lane, call.caption())?;
            let mark = self.unexplained == Some(index);
            writeln!(f, "{}", if mark { "   ← no order explains this" } else { "" })?;
        }
        Ok(())
    }
}
