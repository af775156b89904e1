//! Campaigns and bodies that any area may need.

use chartcheck::prelude::*;

/// A campaign that is the same every time, and saves no failure.
pub fn campaign<C: Chart>(seed: u64) -> Campaign<C> {
    Campaign::new().seed(seed).save_failures(false)
}

/// A body with no system.
pub fn idle<C: Chart>(run: &mut Run<C>) {
    while run.next().is_some() {}
}

/// The events of each run.
pub fn runs_of<C: Chart>(campaign: Campaign<C>) -> Vec<Vec<C::Event>> {
    let mut runs = Vec::new();
    campaign.check(|run| runs.push(std::iter::from_fn(|| run.next()).collect())).unwrap();
    runs
}

/// Long enough for another thread to run, however busy the machine.
pub fn dawdle() {
    std::thread::sleep(std::time::Duration::from_micros(50));
}
