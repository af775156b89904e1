//! The options that require labels.

use super::Campaign;
use crate::machine::Chart;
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
}
