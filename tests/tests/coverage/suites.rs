//! Fixtures, suites and stores.

use std::cell::RefCell;
use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use chartcheck::prelude::*;
use chartcheck::{Class, Coverage, FailureStore, Fixture, NotReproduced, Suite};
use chartcheck_tests::assert_says;
use chartcheck_tests::cart::{Cart, Store, careless, play};

use crate::charts::*;

fn sound(run: &mut Run<Cart>) {
    play(run, Store::new);
}

fn covered(coverage: &Coverage) -> Vec<(&str, &str)> {
    let kept =
        coverage.dimensions().filter(|(name, _)| !matches!(*name, "pairs" | "configurations"));
    kept.flat_map(|(name, all)| all.of_class(Class::Covered).map(move |item| (name, &*item.name)))
        .collect()
}

#[test]
fn a_suite_is_small_and_keeps_the_coverage_of_its_campaign() {
    for seed in 0..4 {
        let campaign = quiet::<Cart>().seed(seed).step_budget(2_000);
        let (searched, suite) =
            (campaign.check(sound).unwrap(), campaign.record_suite(sound).unwrap());
        let replayed =
            quiet().replay_suite(&Suite::parse(&suite.to_json()).unwrap(), sound).unwrap();
        assert_eq!(covered(replayed.coverage()), covered(searched.coverage()));
        assert!(replayed.steps() < 80, "{replayed}");
    }
}

#[test]
fn a_suite_has_the_same_bytes_each_time_even_with_no_seed() {
    let record =
        || Campaign::<Player>::new().runs(30).record(false).record_suite(idle).unwrap().to_json();
    assert_eq!(record(), record());
}

#[test]
fn whole_runs_can_be_kept_and_played_one_at_a_time() {
    let suite = quiet::<Lift>().runs(40).steps(6).record_runs(5, idle).unwrap();
    let texts: std::collections::BTreeSet<_> = suite.runs().iter().map(Fixture::to_json).collect();
    assert_eq!(texts.len(), 5);
    texts.iter().for_each(|run| _ = quiet::<Lift>().replay_json(run, idle).unwrap());
}

#[test]
fn each_run_of_a_suite_can_have_its_own_result() {
    let suite = quiet::<Lift>().runs(40).steps(4).record_runs(20, idle).unwrap();
    let never_goes = |run: &mut Run<Lift>| {
        while let Some(event) = run.next() {
            assert_ne!(event, LiftEvent::Go);
        }
    };
    let (passed, failed): (Vec<_>, Vec<_>) = (suite.runs().iter().map(Fixture::to_json))
        .partition(|run| quiet().replay_json(run, never_goes).is_ok());
    assert!(!passed.is_empty() && passed.iter().all(|run| !run.contains("\"Go\"")));
    assert!(!failed.is_empty() && failed.iter().all(|run| run.contains("\"Go\"")));
}

#[test]
fn a_suite_catches_a_regression_and_says_when_it_is_stale() {
    let suite = quiet::<Lift>().runs(30).record_suite(idle).unwrap();
    let failure = quiet::<Lift>().replay_suite(&suite, |run| {
        while run.next().is_some() {
            assert!(run.model().ctx.load < 2);
        }
    });
    assert!(failure.unwrap_err().is_counterexample());
    let edited = Suite::parse(&suite.to_json().replace("\"Stop\"", "\"Halt\"")).unwrap();
    let stale = quiet::<Lift>().replay_suite(&edited, idle).unwrap_err();
    assert_says(&stale, &["of the suite is stale", "(Halt)"]);
    let gated = quiet::<Lift>().coverage(|gate| gate.states(1.0)).replay_suite(&suite, idle);
    assert_says(&gated.unwrap_err(), &["missed  Stuck"]);
}

#[test]
fn a_suite_keeps_pairs_and_configurations_for_a_gate_that_asks() {
    let campaign = quiet::<Player>().step_budget(2_000).coverage(|gate| gate.pairs(0.1));
    let suite = campaign.record_suite(idle).unwrap();
    let (searched, replayed) = (campaign.check(idle), campaign.replay_suite(&suite, idle));
    let counts =
        |coverage: &Coverage| (coverage.pairs().covered(), coverage.configurations().covered());
    assert_eq!(counts(replayed.unwrap().coverage()), counts(searched.unwrap().coverage()));
}

#[test]
fn a_failing_campaign_gives_no_suite() {
    assert_eq!(quiet::<Cart>().record_suite(careless).unwrap_err().events().len(), 4);
}

#[test]
fn shards_share_out_the_runs_of_a_suite() {
    let suite = quiet::<Cart>().step_budget(2_000).record_suite(sound).unwrap();
    let steps = |campaign: Campaign<Cart>| campaign.replay_suite(&suite, sound).unwrap().steps();
    let shared: u64 = (1..=3).map(|number| steps(quiet().shard(number, 3))).sum();
    assert_eq!(shared, steps(quiet()));
}

#[test]
fn a_suite_that_is_missing_empty_or_newer_fails() {
    let missing = quiet::<Lift>().suite("no/such.json").check(idle).unwrap_err();
    assert_says(
        &missing,
        &["cannot read the suite no/such.json", "CHARTCHECK_SUITE=record cargo test"],
    );
    assert_says(&Suite::parse(r#"{"chartcheck-suite":1,"runs":[]}"#).unwrap_err(), &["no runs"]);
    assert_says(&Suite::parse(r#"{"chartcheck-suite":2}"#).unwrap_err(), &["format 2"]);
}

#[test]
fn a_fixture_reproduces_or_says_how_it_did_not() {
    let failure = quiet::<Cart>().check(careless).unwrap_err();
    let (campaign, json) = (quiet::<Cart>(), failure.to_json().unwrap());
    assert_eq!(campaign.reproduce(json, careless).unwrap().events().len(), 4);
    let fixed = campaign.reproduce(json, sound).unwrap_err();
    assert!(matches!(fixed, NotReproduced::Passed(_)));
    assert_says(&fixed, &["did not reproduce"]);
    let early = campaign.reproduce(json, |run| assert!(run.next().is_none()));
    assert!(matches!(early, Err(NotReproduced::FailedOtherwise(_))));
    let stale = campaign.reproduce(&json.replace("Checkout", "Leave"), careless);
    assert!(matches!(stale, Err(NotReproduced::Unplayable(_))));
    assert_says(
        &Fixture::parse(json).unwrap(),
        &["start  limit: 1", "2  Checkout", "failed  panicked"],
    );
}

#[derive(Clone, Default)]
struct Memory(Rc<RefCell<Vec<String>>>);

impl FailureStore for Memory {
    fn list(&self, _: &str, _: &str) -> io::Result<Vec<PathBuf>> {
        Ok((0..self.0.borrow().len()).map(|row| format!("row/{row}").into()).collect())
    }

    fn load(&self, name: &Path) -> Result<Fixture, String> {
        let row: usize = name.file_name().unwrap().to_str().unwrap().parse().unwrap();
        Fixture::parse(&self.0.borrow()[row])
    }

    fn save(&self, failure: &Fixture) -> io::Result<PathBuf> {
        self.0.borrow_mut().push(failure.to_json());
        Ok(format!("row/{}", self.0.borrow().len() - 1).into())
    }
}

#[test]
fn a_store_of_ones_own_saves_and_replays() {
    let campaign = quiet::<Cart>().save_failures(true).store(Memory::default());
    assert_says(&campaign.check(careless).unwrap_err(), &["saved   row/0"]);
    let again = campaign.check(careless).unwrap_err();
    assert_says(&again, &["from    row/0", "CHARTCHECK_REPLAY=only"]);
    assert_eq!(again.report().runs(), 1);
}

#[test]
fn a_suite_with_no_runs_does_not_pass() {
    let empty = quiet::<Lift>().runs(1).record_runs(0, idle).unwrap();
    assert_says(&quiet::<Lift>().replay_suite(&empty, idle).unwrap_err(), &["has no runs"]);
}
