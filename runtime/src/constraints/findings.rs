//! What an audit has to say.

use std::fmt;

use crate::report::count;

/// How one rule fared on the generated values. A rule over a change is tried on pairs of them.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct RuleCount {
    /// Its name.
    pub rule: String,
    /// How many times it held.
    pub held: u64,
    /// How many times it failed.
    pub failed: u64,
    /// How many of those times no other rule did.
    pub failed_alone: u64,
    /// Whether a counter-example or a mutant broke it.
    pub(super) provoked: bool,
}

/// The outcome of an [`Audit`](super::Audit). `Display` and `Debug` both give the whole report.
#[derive(Clone)]
pub struct Findings {
    pub(super) name: String,
    pub(super) counts: Vec<RuleCount>,
    pub(super) passed: Vec<String>,
    pub(super) problems: Vec<String>,
}

impl Findings {
    /// A count for each rule, in the order of the set.
    pub fn counts(&self) -> &[RuleCount] {
        &self.counts
    }

    /// The rules that nothing broke. They may be tautologies.
    pub fn unfalsified(&self) -> Vec<&str> {
        self.counts.iter().filter(|it| it.is_unfalsified()).map(|it| it.rule.as_str()).collect()
    }

    /// Each problem, as the report words it.
    pub fn problems(&self) -> &[String] {
        &self.problems
    }
}

impl RuleCount {
    fn is_unfalsified(&self) -> bool {
        self.held > 0 && self.failed == 0 && !self.provoked
    }
}

impl fmt::Display for Findings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let problems = count(self.problems.len() as u64, "problem");
        write!(f, "the constraints {:?}: {problems}\n\n    held  failed   alone", self.name)?;
        for it in &self.counts {
            let note = if it.is_unfalsified() { " (nothing broke it)" } else { "" };
            write!(f, "\n{:>8}{:>8}{:>8}  {}{note}", it.held, it.failed, it.failed_alone, it.rule)?;
        }
        if !self.passed.is_empty() {
            write!(f, "\n\nok      {}", self.passed.join("\nok      "))?;
        }
        let mut problems = self.problems.iter();
        problems.try_for_each(|it| write!(f, "\n\nproblem {}", it.replace('\n', "\n        ")))
    }
}

impl fmt::Debug for Findings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Findings {}
