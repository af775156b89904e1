//! The unnamed campaigns of one test, which share its saved failures. Each passes over those of the others,
//! and only the end of the test shows whether one has lost its campaign.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::PathBuf;

use super::identity::Identity;
use crate::fault::Bystanders;
use crate::store::Fixture;
use crate::survive::{Order, give_up};

thread_local! {
    static TEST: RefCell<Test> = RefCell::default();
}

/// The chart of a campaign, and how many on that chart came before it.
pub(super) type Owner = (String, usize);

#[derive(Default)]
struct Test {
    name: String,
    /// How many campaigns have begun on each chart.
    begun: BTreeMap<&'static str, usize>,
    /// The files that have been replayed, and whether by their own campaign.
    replayed: BTreeMap<PathBuf, bool>,
    passed_over: BTreeMap<PathBuf, Owner>,
    /// If so, it may never have come to its later campaigns.
    has_failed: bool,
}

pub(super) fn owner(saved: &Fixture) -> Owner {
    (saved.chart.clone(), saved.campaign)
}

/// Counts a campaign on this chart, and says how many the running test has counted before it.
pub(super) fn next_place(chart: &'static str) -> usize {
    TEST.with_borrow_mut(|test| {
        let begun = test.begun.entry(chart).or_default();
        std::mem::replace(begun, *begun + 1)
    })
}

pub(super) fn note_replay(path: PathBuf, by_its_own: bool) {
    TEST.with_borrow_mut(|test| *test.replayed.entry(path).or_default() |= by_its_own);
}

pub(super) fn fits_its_own(path: &PathBuf) -> bool {
    TEST.with_borrow(|test| test.replayed.get(path) == Some(&true))
}

pub(super) fn pass_over(identity: &Identity, path: PathBuf, owner: Owner) {
    // Threads that are not tests may share a name, and so a folder. A child process ends half way.
    let is_a_test = identity.test.as_ref().is_some_and(|name| !name.contains([' ', '-']));
    if is_a_test && Order::received().is_none() {
        TEST.with_borrow_mut(|test| {
            test.name.clone_from(&identity.name);
            test.passed_over.insert(path, owner);
        });
    } else {
        eprintln!("{} is not replayed here: another campaign saved it", path.display());
    }
}

pub(super) fn note_failure() {
    TEST.with_borrow_mut(|test| test.has_failed = true);
}

/// The harness has its verdict by now, and no panic can change that.
impl Drop for Test {
    fn drop(&mut self) {
        let mut lost = String::new();
        for (path, (chart, place)) in &self.passed_over {
            let came = self.begun.get(&**chart).is_some_and(|begun| begun > place);
            if !came && !self.replayed.contains_key(path) {
                lost += &format!(
                    "{}: the saved failure {} is stale: campaign {} on the chart `{chart}` saved it, and \
                     the test has ended without one.\n",
                    self.name,
                    path.display(),
                    place + 1,
                );
            }
        }
        if !lost.is_empty() && !self.has_failed && !Bystanders::test_has_panicked() {
            give_up(&format!(
                "{lost}It has not been changed. Edit it to fit, or delete it if it no longer applies."
            ));
        }
    }
}
