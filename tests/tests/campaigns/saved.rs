//! Failures are saved, replayed first, and kept.

use std::fs;
use std::path::{Path, PathBuf};

use chartcheck::prelude::*;
use chartcheck::{Saved, Stop};
use chartcheck_tests::assert_says;
use chartcheck_tests::cart::Cart;
use tempfile::{TempDir, tempdir};

use crate::{Counter, CounterEvent, campaign, careless, child, idle, one_digit, sound};

pub fn saving<C: Chart>(folder: &TempDir) -> Campaign<C> {
    campaign().name("tests::example").save_failures(true).failures_dir(folder.path())
}

fn files(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] }).collect()
}

#[test]
fn a_failure_is_saved_under_its_target_and_test_and_replayed_first_in_one_run() {
    let folder = tempdir().unwrap();
    let found = saving(&folder).check(careless).unwrap_err();
    let path = found.saved().unwrap();
    assert_eq!(path.parent().unwrap(), folder.path().join("campaigns/tests.example"));
    assert_eq!(fs::read_to_string(path).unwrap(), found.to_json().unwrap());

    let mut runs = 0;
    let counting = |run: &mut Run<Cart>| {
        runs += 1;
        careless(run);
    };
    let again = saving(&folder).seed(2).check(counting).unwrap_err();
    assert_eq!((runs, again.events()), (1, found.events()));
    assert_says(&again, &["(a saved failure)", "CHARTCHECK_REPLAY="]);
    assert_eq!(files(folder.path()), [path]);
}

#[test]
fn it_is_kept_and_replayed_after_the_bug_is_mended_as_each_mode_says() {
    let folder = tempdir().unwrap();
    saving(&folder).check(one_digit).unwrap_err();
    let mended = |mode| saving::<Counter>(&folder).runs(5).saved(mode).check(idle).unwrap();
    assert_eq!([Saved::First, Saved::Only, Saved::Off].map(|mode| mended(mode).runs()), [6, 1, 5]);
    assert_eq!(mended(Saved::Only).stop(), Stop::Replayed);
    assert_eq!(files(folder.path()).len(), 1);
}

#[test]
fn a_kept_failure_does_not_change_what_a_seed_finds() {
    let folder = tempdir().unwrap();
    let deep = |run: &mut Run<Cart>| {
        while run.next().is_some() {
            assert!(run.model().ctx.declined < 4);
        }
    };
    let steps = || saving(&folder).save_failures(false).check(deep).unwrap_err().report().steps();
    let before = steps();
    saving(&folder).check(careless).unwrap_err();
    assert_eq!(steps(), before + 4);
}

#[test]
fn saved_runs_cannot_stand_in_for_a_search_that_checked_nothing() {
    let folder = tempdir().unwrap();
    saving(&folder).check(one_digit).unwrap_err();
    let silenced = saving::<Counter>(&folder).weight("Add", 0).weight("Reset", 0).weight("Read", 0);
    assert_says(&silenced.check(idle).unwrap_err(), &["can send nothing"]);
}

#[test]
fn nothing_is_written_when_saving_is_off_or_the_failure_is_expected_or_there_is_none() {
    let folder = tempdir().unwrap();
    assert!(saving(&folder).save_failures(false).check(careless).unwrap_err().saved().is_none());
    saving(&folder).expect_failure(true).check(careless).unwrap();
    saving(&folder).step_budget(2_000).check(sound).unwrap();
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
}

#[test]
fn tests_in_parallel_leave_one_whole_file_for_each_distinct_failure() {
    let folder = tempdir().unwrap();
    std::thread::scope(|scope| {
        for limit in (0..12).map(|thread| 2 + thread % 3) {
            let body = move |run: &mut Run<Counter>| {
                while run.next().is_some() {
                    assert!(run.model().ctx.total < limit);
                }
            };
            let folder = &folder;
            scope.spawn(move || {
                let failure = saving(folder).check(body).unwrap_err();
                assert!(failure.is_counterexample() && failure.saved().is_some(), "{failure}");
                saving(folder).saved(Saved::Off).check(body).unwrap_err();
            });
        }
    });
    assert_eq!(files(folder.path()).len(), 3);
    assert_eq!(saving::<Counter>(&folder).saved(Saved::Only).check(idle).unwrap().runs(), 3);
}

#[test]
fn a_file_that_was_edited_is_never_overwritten() {
    let folder = tempdir().unwrap();
    let find = || saving(&folder).saved(Saved::Off).check(one_digit).unwrap_err();
    let first = find().saved().unwrap().to_owned();
    fs::write(&first, "my notes").unwrap();
    assert_ne!(find().saved().unwrap(), first);
    assert_eq!(fs::read_to_string(first).unwrap(), "my notes");
}

#[test]
fn any_name_gets_a_folder_of_its_own_inside_the_root() {
    let folder = tempdir().unwrap();
    let long = "a_very_long_module_name::".repeat(20);
    let names = ["a::b", "a.b", "a/b", "..", "../../x", "", "é ü", &long, &format!("{long}x")];
    for name in names {
        let failure = saving(&folder).name(name).check(one_digit).unwrap_err();
        assert!(failure.saved().is_some() && !failure.to_string().contains("a saved"), "{failure}");
    }
    assert_eq!(fs::read_dir(folder.path().join("campaigns")).unwrap().count(), names.len());
}

#[test]
fn unnamed_campaigns_of_one_test_on_two_charts_do_not_trip_each_other() {
    let folder = tempdir().unwrap();
    Campaign::new().failures_dir(folder.path()).check(one_digit).unwrap_err();
    Campaign::new().failures_dir(folder.path()).seed(1).step_budget(2_000).check(sound).unwrap();
}

#[test]
fn of_unnamed_campaigns_on_one_chart_only_its_own_finds_a_file_stale() {
    let folder = tempdir().unwrap();
    let campaign = |most: u32| {
        let campaign = Campaign::<Counter>::new().failures_dir(folder.path()).runs(20).seed(1);
        campaign.generator("Add.0", chartcheck::range(0..=most))
    };
    let no_nine = |run: &mut Run<Counter>| {
        while let Some(event) = run.next() {
            assert_ne!(event, CounterEvent::Add(9));
        }
    };
    // Each `cargo test` gives the test a new thread.
    let test = |most| {
        let both = || {
            campaign(3).check(no_nine).unwrap();
            campaign(most).check(no_nine).unwrap_err().to_string()
        };
        std::thread::scope(|scope| scope.spawn(both).join().unwrap())
    };
    assert_says(&test(9), &["Add(9)", "saved   "]);
    assert_says(&test(9), &["Add(9)", "(a saved failure)"]);
    assert_says(&test(8), &["is stale"]);

    for (most, body) in [(3, no_nine as fn(&mut Run<Counter>)), (9, crate::idle), (3, no_nine)] {
        campaign(most).check(body).unwrap();
    }
}

#[test]
fn a_folder_that_cannot_be_written_still_gives_the_whole_failure() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let failure = campaign().save_failures(true).failures_dir(file.path()).check(careless);
    let said = ["after 4 steps", "Pay(Ok(1))", "unsaved cannot write to", "rerun", "#[test]"];
    assert_says(&failure.unwrap_err(), &said);
}

#[test]
fn a_body_that_stops_when_the_model_is_done_passes_its_kept_failure() {
    let body = |mended: bool| {
        move |run: &mut Run<Cart>| {
            while !run.model().is_done() && run.next().is_some() {
                assert!(mended || !run.model().is_done());
            }
        }
    };
    let folder = tempdir().unwrap();
    saving(&folder).check(body(false)).unwrap_err();
    assert_eq!(saving(&folder).saved(Saved::Only).check(body(true)).unwrap().steps(), 3);
}

/// `SECOND` names the campaign that follows the first, if any, and `FOLDER` holds their failures.
#[test]
#[ignore = "run in a child process"]
fn two_campaigns() {
    fn unnamed<C: Chart>() -> Option<Campaign<C>> {
        Some(campaign().runs(50).save_failures(true).failures_dir(std::env::var_os("FOLDER")?))
    }
    let Some(counter) = unnamed::<Counter>() else { return };
    counter
        .clone()
        .weight("Add", 0)
        .generator("Add.0", chartcheck::range(0..=1_u32))
        .check(idle)
        .unwrap();
    match &*std::env::var("SECOND").unwrap() {
        "counter" => _ = counter.check(one_digit),
        "mended counter" => _ = counter.check(idle).unwrap(),
        "cart" => _ = unnamed().unwrap().runs(1_000).check(careless),
        "mended cart" => _ = unnamed().unwrap().check(sound),
        "panic" => panic!("a failure of the test's own"),
        _ => {}
    }
}

#[test]
fn a_file_whose_campaign_has_gone_fails_the_test() {
    for second in ["counter", "cart"] {
        let folder = tempdir().unwrap();
        let run = |second: &str| {
            let variables = [("FOLDER", folder.path().to_str().unwrap()), ("SECOND", second)];
            child::run("saved::two_campaigns", &variables)
        };
        run(second).passed();
        run(&format!("mended {second}")).passed();
        assert!(!run("panic").failed().stderr.contains("is stale"));
        assert_says(&run("none").failed().stderr, &["is stale", "the test has ended without one"]);
        assert_eq!(files(folder.path()).len(), 1);
    }
}

#[test]
fn a_file_of_the_same_name_is_not_taken_for_the_failure_unless_it_holds_the_same_run() {
    let folder = tempdir().unwrap();
    let save = || {
        let failure = saving(&folder).saved(Saved::Off).check(one_digit).unwrap_err();
        failure.saved().unwrap().to_owned()
    };
    let first = save();
    assert_eq!(save(), first);
    let text = fs::read_to_string(&first).unwrap();
    fs::write(&first, text.replace("\"Add\"", "\"Reset\"")).unwrap();
    let second = save();
    assert!(second != first && fs::read_to_string(second).unwrap() == text);
}

#[test]
fn a_saved_step_keeps_its_case_although_another_could_draw_it() {
    statechart! {
        Sizes {
            events { Put { n: u8 } cases { any { n in 0..9 }, small { n in 0..2 } } }
            on _;
        }
    }
    let body = |run: &mut Run<Sizes>| {
        while run.next().is_some() {
            assert_ne!(run.case(), Some("small"));
        }
    };
    let found = campaign().check(body).unwrap_err();
    assert!(
        campaign().replay_json(found.to_json().unwrap(), body).unwrap_err().is_counterexample()
    );
}

#[test]
fn a_value_that_json_would_change_is_saved_by_its_recipe() {
    statechart! {
        Settings {
            events { Set(Option<Option<u8>> in pick([None, Some(None)])) }
            on _;
        }
    }
    let body = |run: &mut Run<Settings>| {
        while let Some(SettingsEvent::Set(value)) = run.next() {
            assert_eq!(value, None);
        }
    };
    let found = campaign().check(body).unwrap_err();
    assert!(
        campaign().replay_json(found.to_json().unwrap(), body).unwrap_err().is_counterexample()
    );
}

#[test]
#[cfg(unix)]
fn a_folder_that_cannot_be_listed_is_not_taken_for_an_empty_one() {
    let folder = tempdir().unwrap();
    std::os::unix::fs::symlink("campaigns", folder.path().join("campaigns")).unwrap();
    assert_says(&saving(&folder).check(sound).unwrap_err(), &["campaigns/tests.example"]);
}
