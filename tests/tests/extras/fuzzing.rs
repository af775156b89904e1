//! Bytes as the source of a run. `.ci/steps/fuzz.sh` runs a real fuzzer.

use std::collections::BTreeSet;

use chartcheck::prelude::*;
use chartcheck::{Saved, Stop, range};
use chartcheck_tests::assert_says;
use chartcheck_tests::cart::{Cart, CartEvent, Store, play};

use crate::{campaign, runner};

statechart! {
    Safe {
        context { dials: u8 in 1..=200 }
        events { Enter(u32), Nudge(i16 in -300..300), Wait }
        on _;
    }
}
use SafeEvent::{Enter, Nudge, Wait};

fn events_in<C: Chart>(campaign: &Campaign<C>, input: &[u8]) -> Vec<C::Event> {
    let mut events = Vec::new();
    campaign.fuzz("safe/opens", input, |run| events.extend(std::iter::from_fn(|| run.next())));
    events
}

/// Five dials, and then `Wait`, `Nudge(-2)`, `Enter(0xC0FFEE)` and `Wait`.
const CRASH: &[u8] = &[5, 2, 1, 0xFE, 0xFF, 0, 0xEE, 0xFF, 0xC0, 0, 2];

fn opens(run: &mut Run<Safe>) {
    while let Some(event) = run.next() {
        assert!(event != Enter(0xC0FFEE), "it opened");
    }
}

#[test]
fn each_choice_reads_its_own_bytes() {
    let campaign = campaign::<Safe>(1);
    assert_eq!(events_in(&campaign, CRASH), [Wait, Nudge(-2), Enter(0xC0FFEE), Wait]);
    assert_eq!(events_in(&campaign, &[]), []);
    assert_eq!(events_in(&campaign.clone().steps(1), CRASH), [Wait]);
    assert!(!events_in(&campaign.clone().weight("Wait", 0), CRASH).contains(&Wait));
    campaign.fuzz("safe/opens", &[7, 42], |run| {
        assert_eq!((run.model().ctx.dials, run.draw(range(0..100))), (7, 42));
    });
}

#[test]
fn any_bytes_are_one_lawful_run() {
    let seen = std::cell::RefCell::new(BTreeSet::new());
    let test = |input: Vec<u8>| {
        let campaign = campaign::<Cart>(1);
        campaign.fuzz("cart/follows", &input, |run| play(run, Store::new));
        assert_eq!(events_in(&campaign, &input), events_in(&campaign.clone().seed(2), &input));
        campaign.fuzz("cart/follows", &input, |run| {
            while let Some(event) = run.next() {
                assert!(!matches!(event, CartEvent::Add { qty: 0 | 6.., .. }));
                assert!(!matches!(event, CartEvent::Note(_)) || !run.before().is_done());
                let name = format!("{event:?}")[..3].to_owned();
                seen.borrow_mut().insert((name, run.accepted()));
            }
        });
        campaign.refusals(false).fuzz("cart/follows", &input, |run| {
            while run.next().is_some() {
                assert!(run.accepted());
            }
        });
        Ok(())
    };
    runner(1).run(&prop::collection::vec(any::<u8>(), 0..200), test).unwrap();
    // All six are accepted at times, and all but `Note` and `Advance` are refused at times.
    assert_eq!(seen.borrow().len(), 10, "{seen:?}");
}

#[test]
fn a_crash_is_shrunk_and_saved_for_the_ordinary_test() {
    let folder = tempfile::tempdir().unwrap();
    let campaign = Campaign::<Safe>::new().failures_dir(folder.path());
    let failure = campaign.try_fuzz("extras/opens", CRASH, opens).unwrap_err();
    assert_eq!((failure.events(), failure.start().unwrap().ctx.dials), (&[Enter(0xC0FFEE)][..], 1));
    assert_says(&failure, &["opens: the system", "(shrunk from 3)", "rerun   cargo test opens"]);

    let replayed = campaign.clone().name("opens").saved(Saved::Only).check(opens).unwrap_err();
    assert_eq!(replayed.saved(), failure.saved());
    let elsewhere = campaign.try_fuzz("other/opens", CRASH, opens).unwrap_err();
    assert!(elsewhere.saved().unwrap().starts_with(folder.path().join("other/opens")));
    let fuzz = std::panic::AssertUnwindSafe(|| campaign.fuzz("other/opens", CRASH, opens));
    assert!(std::panic::catch_unwind(fuzz).is_err());
}

#[test]
fn a_corpus_is_played_whole() {
    let folder = tempfile::tempdir().unwrap();
    for index in 0..1100 {
        std::fs::write(folder.path().join(index.to_string()), [1, 2, 2]).unwrap();
    }
    let report = campaign(1).corpus(folder.path()).check(opens).unwrap();
    assert_eq!((report.runs(), report.steps(), report.stop()), (1100, 2200, Stop::Exhausted));

    std::fs::write(folder.path().join("crash"), CRASH).unwrap();
    let failure = campaign(1).corpus(folder.path()).check(opens).unwrap_err();
    assert_eq!(failure.events(), [Enter(0xC0FFEE)]);
}

#[test]
fn misuse_names_the_remedy() {
    let (campaign, folder) = (campaign::<Safe>(1), tempfile::tempdir().unwrap());
    let barren = (0..).find_map(|_| campaign.try_fuzz("safe/opens", CRASH, |_| {}).err());
    let failures = [
        (barren, "The body must loop on `run.next()`"),
        (campaign.try_fuzz("opens", CRASH, opens).err(), "\"TARGET/NAME\""),
        (campaign.clone().steps(0).try_fuzz("safe/opens", CRASH, opens).err(), "`steps` is 0"),
        (campaign.clone().expect_failure(true).try_fuzz("a/b", CRASH, opens).err(), "Leave it out"),
        (campaign.clone().corpus(folder.path()).check(opens).err(), "Run the fuzzer first"),
        (campaign.clone().corpus("no/such").check(opens).err(), "no/such has no inputs: "),
    ];
    for (failure, remedy) in failures {
        let failure = failure.expect(remedy);
        assert!(!failure.is_counterexample());
        assert_says(&failure, &[remedy]);
    }
}

#[test]
fn an_isolated_corpus_shrinks_an_input_that_ends_the_process() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("crash"), CRASH).unwrap();
    let failure = campaign(1).corpus(folder.path()).isolate(true).check(|run: &mut Run<Safe>| {
        while let Some(event) = run.next() {
            if event == Enter(0xC0FFEE) {
                std::process::exit(3);
            }
        }
    });
    assert_eq!(failure.unwrap_err().events(), [Enter(0xC0FFEE)]);
}
