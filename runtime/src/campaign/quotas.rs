//! The options that require something of a whole campaign.

use std::rc::Rc;

use super::Campaign;
use super::conclude::Failed;
use super::conduct::Conductor;
use crate::machine::Chart;
use crate::report::{Report, Stop};
use crate::temporal::Quota;

impl<C: Chart> Campaign<C> {
    /// Fails the campaign unless this share (0 to 1) of its runs has the [`label`](crate::Run::label).
    pub fn require_share(self, label: &str, share: f64) -> Self {
        self.require((0.0..=1.0).contains(&share), "`require_share` takes a share from 0 to 1")
            .with(|options| options.quotas.push((label.to_owned(), Quota::Share(share))))
    }

    /// Fails the campaign unless the [`label`](crate::Run::label) is given this many times in all.
    pub fn require_count(self, label: &str, count: u64) -> Self {
        self.with(|options| options.quotas.push((label.to_owned(), Quota::Count(count))))
    }

    /// Fails the campaign, under this name, unless `holds` of its report: that its time was enough, say,
    /// or that few steps were skipped. A replay or a suite is not judged, and a shard is judged by itself.
    pub fn require_that(self, name: &str, holds: impl Fn(&Report) -> bool + 'static) -> Self {
        self.with(|options| options.conditions.push((name.to_owned(), Rc::new(holds))))
    }
}

impl Conductor<'_> {
    /// Judges a search, or paths, that found no failure.
    pub(super) fn meet_conditions(&self, stop: Stop) -> Result<Stop, Failed> {
        if self.options.conditions.is_empty() {
            return Ok(stop);
        }
        let (report, mut unmet) = (self.report(stop), String::new());
        for (name, _) in self.options.conditions.iter().filter(|(_, holds)| !holds(&report)) {
            unmet += &format!("{name:?} was required, and does not hold\n");
        }
        if unmet.is_empty() {
            return Ok(stop);
        }
        let rerun = self.identity.rerun(&self.variables(report.runs()));
        Err(self.problem(format!("{unmet}\n{report}\nrerun   {rerun}")))
    }
}
