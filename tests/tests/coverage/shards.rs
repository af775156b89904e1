//! One campaign as several tests.

use std::collections::BTreeSet;
use std::process::Command;

use chartcheck::prelude::*;
use chartcheck::record::judge_shards;
use chartcheck_tests::assert_says;
use chartcheck_tests::scratch::{Output, without_settings};
use tempfile::TempDir;

use crate::charts::*;

#[model_test(shards = 2, runs = 30, seed = 1, coverage(transitions = 1.0))]
fn an_option_writes_a_test_for_each(run: &mut Run<Player>) {
    idle(run);
}

const _: [fn(); 2] =
    [an_option_writes_a_test_for_each_shard_1_of_2, an_option_writes_a_test_for_each_shard_2_of_2];

#[test]
fn shards_of_one_seed_make_different_runs_and_each_can_be_repeated() {
    let sent = |number| {
        let mut sent = String::new();
        let campaign = quiet::<Player>().step_budget(60).shard(number, 9);
        let body = |run: &mut Run<Player>| {
            while let Some(event) = run.next() {
                sent += &format!("{event:?}");
            }
        };
        assert_eq!(campaign.check(body).unwrap().seed(), 1);
        sent
    };
    assert_eq!((1..=8).map(sent).collect::<BTreeSet<_>>().len(), 8);
    assert_eq!(sent(3), sent(3));
}

#[test]
fn a_demand_is_met_by_any_shard() {
    let folder = TempDir::new().unwrap();
    for number in 1..=3 {
        let campaign = quiet::<Lift>().name("any").runs(2).shard(number, 3);
        let body = |run: &mut Run<Lift>| {
            run.sometimes("the second shard", number == 2);
            idle(run);
        };
        campaign.records_dir(folder.path()).check(body).unwrap();
    }
    judge_shards(&records(folder.path()).iter().collect::<Vec<_>>()).unwrap();
}

#[test]
fn what_no_shard_met_fails_the_last_and_is_not_judged_before() {
    let folder = TempDir::new().unwrap();
    let shard = |number| {
        let campaign = quiet::<Lift>().name("none").runs(20).shard(number, 2);
        campaign.coverage(|gate| gate.states(1.0)).records_dir(folder.path()).check(|run| {
            run.sometimes("pigs fly", false);
            idle(run);
        })
    };
    shard(2).unwrap();
    let early = judge_shards(&[&records(folder.path())[0]]).unwrap_err();
    assert_says(&early, &["cannot be judged", "only 1 of its 2 shards"]);
    assert_says(&shard(1).unwrap_err(), &["never met: sometimes \"pigs fly\"", "missed  Stuck"]);
}

#[test]
fn a_shard_outside_its_range_is_refused() {
    assert_says(&quiet::<Lift>().shard(0, 2).check(idle).unwrap_err(), &["from 1 to"]);
}

#[test]
fn a_labels_requirement_is_judged_on_the_runs_of_all_shards() {
    let both = |name: &str, campaign: Campaign<Lift>, labelled: [bool; 2]| {
        let shard = |number: u32| {
            campaign.clone().name(name).runs(10).shard(number, 2).check(|run| {
                run.classify("seen", labelled[number as usize - 1]);
                idle(run);
            })
        };
        shard(1).and_then(|_| shard(2))
    };
    both("sum", quiet().require_count("seen", 20), [true; 2]).unwrap();
    both("half", quiet().require_share("seen", 0.5), [true, false]).unwrap();
    let short = both("short", quiet().require_count("seen", 21), [true; 2]);
    assert_says(&short.unwrap_err(), &["never met: label \"seen\" 21 times"]);
    let diluted = both("diluted", quiet().require_share("seen", 0.6), [true, false]);
    assert_says(&diluted.unwrap_err(), &["never met: label \"seen\" in 60.0%"]);
}

#[model_test(shards = 2, runs = 5, record = false)]
#[ignore = "run in a child process"]
fn apart(run: &mut Run<Lift>) {
    run.sometimes("it is asked for", std::env::var_os("MEET").is_some());
    idle(run);
}

#[test]
fn shards_that_nextest_runs_in_processes_of_their_own_are_judged_by_the_last() {
    let shard = |id: &str, number: u32, meets: bool| {
        let mut child = Command::new(std::env::current_exe().unwrap());
        without_settings(&mut child).env("NEXTEST_RUN_ID", format!("{id}{}", std::process::id()));
        child.args(["--ignored", &format!("apart_shard_{number}")]);
        Output::of(child.envs(meets.then_some(("MEET", "1"))))
    };
    shard("a", 1, true).passed();
    shard("a", 2, false).passed();
    // What an earlier run met does not count.
    shard("b", 2, false).passed();
    assert_says(&shard("b", 1, false).failed().stdout, &["never met: sometimes", "its 2 shards"]);
}

#[test]
fn a_failure_that_is_expected_of_paths_need_not_be_in_every_share() {
    let paths = [[LiftEvent::Board], [LiftEvent::Go]];
    for number in 1..=2 {
        let campaign = quiet::<Lift>().given_paths(paths.clone()).shard(number, 2);
        let body = |run: &mut Run<Lift>| {
            while run.next().is_some() {
                assert_eq!(run.model().ctx.load, 0);
            }
        };
        campaign.expect_failure(true).check(body).unwrap();
    }
}
