//! What an exhaustive check found.

use std::fmt;

use crate::machine::{Chart, StateKind};

/// The result of an exhaustive check.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    /// Every state was checked, and nothing is wrong.
    Holds,
    /// A property is broken or cannot be met, or the chart deadlocks or panics.
    Fails,
    /// Nothing is wrong in the states that were checked, but there may be others.
    Incomplete,
}

/// A shortest run that shows a fault, or a lasso: a shortest way into a cycle, and then the cycle.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Counterexample<C: Chart> {
    /// The property as it is written, as in `always "name"`; or `deadlock`, or `panicked`.
    pub cause: String,
    /// The model before the first event, unless starting it panics.
    pub start: Option<C>,
    /// The steps.
    pub events: Vec<C::Event>,
    /// For a lasso: the index of the first of the events that repeat for ever.
    pub cycle: Option<usize>,
    pub(super) text: String,
}

/// What [`Explorer::check`](super::Explorer::check) found. `Display` and `Debug` give the report.
#[must_use = "call `assert_holds`, or look at the verdict"]
#[derive(Clone)]
pub struct Exploration<C: Chart> {
    pub(super) states: usize,
    pub(super) steps: u64,
    pub(super) depth: usize,
    pub(super) counterexample: Option<Counterexample<C>>,
    pub(super) unmet: Vec<String>,
    pub(super) gaps: Vec<String>,
    pub(super) assumptions: Vec<String>,
    /// States, then transitions, if the search was complete.
    pub(super) unreachable: Option<(Vec<usize>, Vec<usize>)>,
    /// Whether it began at every start of the chart.
    pub(super) whole: bool,
}

impl<C: Chart> Exploration<C> {
    /// Whether the chart is proved.
    pub fn verdict(&self) -> Verdict {
        if self.counterexample.is_some() || !self.unmet.is_empty() {
            Verdict::Fails
        } else if self.gaps.is_empty() {
            Verdict::Holds
        } else {
            Verdict::Incomplete
        }
    }

    /// Passes only on a proof.
    ///
    /// # Panics
    ///
    /// With the report, if the verdict is [`Verdict::Fails`] or [`Verdict::Incomplete`].
    #[track_caller]
    pub fn assert_holds(&self) {
        assert!(self.verdict() == Verdict::Holds, "{self}");
    }

    /// How many distinct states were found. An open obligation is part of a state.
    pub fn states(&self) -> usize {
        self.states
    }

    /// How many accepted events lead between them.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// How many steps from a start the furthest state that was checked lies.
    pub fn depth(&self) -> usize {
        self.depth
    }

    /// The run that is at fault. There is none for a `sometimes` or `reachable` that cannot be met.
    pub fn counterexample(&self) -> Option<&Counterexample<C>> {
        self.counterexample.as_ref()
    }

    /// Each limit that was hit, and each generator that was only sampled.
    pub fn gaps(&self) -> &[String] {
        &self.gaps
    }

    /// What the verdict rests on: the fairness, and how time passes.
    pub fn assumptions(&self) -> &[String] {
        &self.assumptions
    }

    /// The states that no run enters, if the search was complete.
    pub fn unreachable_states(&self) -> Option<Vec<C::State>> {
        let states = self.unreachable.as_ref()?.0.iter().filter(|&&state| {
            state > 0 && !matches!(C::TABLE.states[state].kind, StateKind::History(_))
        });
        Some(states.map(|state| C::STATES[state - 1]).collect())
    }

    /// The transitions that no run takes, as they are written, if the search was complete.
    pub fn unreachable_transitions(&self) -> Option<Vec<String>> {
        Some(self.unreachable.as_ref()?.1.iter().map(|&t| C::TABLE.describe(t)).collect())
    }

    /// The states and the transitions that no run of the chart reaches, from any start.
    pub(crate) fn ruled_out(&self) -> Option<(Vec<usize>, Vec<usize>)> {
        self.unreachable.clone().filter(|_| self.whole)
    }

    pub(crate) fn headline(&self) -> String {
        let Self { states, steps, depth, .. } = self;
        let verdict = match self.verdict() {
            Verdict::Holds => "holds",
            Verdict::Fails => "fails",
            Verdict::Incomplete => "is not proved: the search is incomplete",
        };
        format!("{} {verdict} ({states} states, {steps} steps, depth {depth})", C::TABLE.name)
    }
}

impl<C: Chart> fmt::Display for Exploration<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.headline())?;
        if let Some(found) = &self.counterexample {
            writeln!(f, "\n{}", found.text)?;
        }
        let states =
            self.unreachable_states().into_iter().flatten().map(|state| format!("{state:?}"));
        let unreachable: Vec<_> =
            states.chain(self.unreachable_transitions().into_iter().flatten()).collect();
        let gaps = if self.counterexample.is_none() { &self.gaps[..] } else { &[] };
        for (title, lines) in [
            ("unmet", &self.unmet[..]),
            ("incomplete", gaps),
            ("unreachable", &unreachable),
            ("assuming", &self.assumptions),
        ] {
            lines.iter().try_for_each(|line| writeln!(f, "  {title:<13}{line}"))?;
        }
        Ok(())
    }
}

impl<C: Chart> fmt::Debug for Exploration<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
