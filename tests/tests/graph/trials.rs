//! Each path as a test of its own.

use chartcheck::graph::libtest_mimic::{Arguments, run};
use chartcheck::graph::trials;
use chartcheck::prelude::*;

use crate::idle;
use crate::paths::{Door, DoorState};

#[test]
fn each_path_passes_or_fails_by_itself() {
    let campaign = || Campaign::<Door>::new().paths(Paths::Simple).save_failures(false);
    let all = trials("door", campaign, |run| {
        while run.next().is_some() {
            assert!(!run.model().is(DoorState::Ajar));
        }
    });
    let names: Vec<_> = all.iter().map(|trial| trial.name()).collect();
    assert_eq!(
        names,
        ["door::saved_failures", "door::Shut-Ajar-Locked-Gone", "door::Shut-Locked-Gone"]
    );
    let log = tempfile::NamedTempFile::new().unwrap();
    let quiet =
        Arguments { logfile: log.path().to_str().map(String::from), ..Arguments::default() };
    let conclusion = run(&quiet, all);
    assert_eq!((conclusion.num_passed, conclusion.num_failed), (2, 1));

    let none = trials("door", || Campaign::<Door>::new().ending_in(|_| false), idle);
    assert_eq!(run(&quiet, none).num_failed, 1);
}
