//! A panic in the chart's own code is the chart's fault.

use chartcheck::prelude::*;
use chartcheck::{Failure, Saved, Search};
use chartcheck_tests::assert_says;

use crate::{campaign, idle};

#[derive(Debug, Clone, Copy, PartialEq)]
enum Site {
    Initialiser,
    Input,
    Entry,
    Guard,
    Action,
    Generator,
    Strategy,
    When,
    Weight,
    Else,
    Delay,
    Property,
}

/// Panics if the run has chosen this site, and the count has come far enough.
fn trip(chosen: Site, here: Site, count: u32) -> bool {
    assert!(chosen != here || count < 3, "tripped at {here:?}");
    true
}

impl MinedContext {
    fn trip(&self, here: Site) -> bool {
        trip(self.site, here, self.count)
    }
}

statechart! {
    Mined {
        context {
            site: Site in pick([Site::Action]),
            size: u32 in 0..9,
            spare: bool in pick([trip(site, Site::Input, size)]),
            made: bool = trip(site, Site::Initialiser, size),
            count: u32,
        }
        events {
            Count,
            Guarded,
            Act,
            Drawn(bool in pick([ctx.trip(Site::Generator)])),
            Grown(bool in { let ctx = ctx.clone(); Just(()).prop_map(move |()| ctx.trip(Site::Strategy)) }),
            Held when ctx.trip(Site::When),
            #[weight(u8::from(ctx.trip(Site::Weight)))]
            Weighed,
            Ask -> bool else ctx.trip(Site::Else),
        }
        entry { trip(ctx.site, Site::Entry, ctx.size); }
        state Counting {
            #[reenter]
            on Count => Counting do { ctx.count += 1; }
            after (std::time::Duration::from_secs(ctx.trip(Site::Delay).into()));
        }
        on Guarded if ctx.trip(Site::Guard);
        on Act do { ctx.trip(Site::Action); }
        on Ask if !ctx.made do { true }
        on Drawn(_) | Grown(_) | Held | Weighed;
        always "sound": ctx.trip(Site::Property);
    }
}

const STEPS: [(Site, usize); 12] = [
    (Site::Initialiser, 0),
    (Site::Input, 0),
    (Site::Entry, 0),
    (Site::Guard, 4),
    (Site::Action, 4),
    (Site::Generator, 4),
    (Site::Strategy, 4),
    (Site::When, 4),
    (Site::Weight, 4),
    (Site::Else, 4),
    (Site::Delay, 3),
    (Site::Property, 3),
];

fn mined(site: Site) -> Campaign<Mined> {
    campaign().generator("site", pick([site]))
}

#[track_caller]
fn assert_blames_the_chart(failure: &Failure<Mined>, site: Site) {
    let at_fault = "the chart Mined is at fault, not the system: its own code panicked";
    assert_says(failure, &[at_fault, &format!("tripped at {site:?}"), "blame.rs:"]);
    assert!(!failure.is_flaky(), "{failure}");
}

#[test]
fn wherever_it_is_met_in_look_ahead_or_in_a_step_it_is_shrunk_and_blamed_on_the_chart() {
    for (site, steps) in STEPS {
        for (seed, search) in (0..4).zip([Search::Guided, Search::Random].into_iter().cycle()) {
            let failure = mined(site).seed(seed).search(search).check(idle).unwrap_err();
            assert_blames_the_chart(&failure, site);
            assert_says(&failure, &[&format!("after {steps} steps")]);
        }
    }
}

#[test]
fn what_is_saved_of_it_fails_again_and_is_not_stale() {
    for (site, _) in STEPS {
        let folder = tempfile::tempdir().unwrap();
        let saving = mined(site).save_failures(true).failures_dir(folder.path());
        let failure = saving.check(idle).unwrap_err();
        let replay = saving.saved(Saved::Only).check(idle);
        if failure.saved().is_some() {
            assert_blames_the_chart(&replay.expect_err(&failure.to_string()), site);
        } else {
            assert_says(&failure, &["unsaved", "rerun"]);
            assert!(failure.to_rust().is_none() && replay.is_ok(), "{failure}");
        }
    }
}

#[test]
fn a_panic_under_feed_is_the_charts_and_one_beside_it_the_systems() {
    let start = || {
        let mut start = Mined::new(Site::Action, 0, true);
        start.ctx.count = 3;
        campaign().start_from(start).weight("Act", 0)
    };
    let fed = start().check(|run| _ = run.feed(MinedEvent::Act)).unwrap_err();
    assert_blames_the_chart(&fed, Site::Action);
    let beside = start().check(|run| panic!("{:?}", run.feed(MinedEvent::Count))).unwrap_err();
    assert_says(&beside, &["the system and Mined disagree"]);
}

#[test]
fn it_is_an_expected_failure_only_if_the_text_asks_for_it() {
    let broken = mined(Site::Action);
    assert!(broken.clone().expect_failure(true).check(idle).is_err());
    broken.expect_failure("tripped at Action").check(idle).unwrap();
}

#[test]
fn another_that_shrinking_meets_half_way_does_not_lose_it() {
    statechart! {
        Stairs {
            context { up: u32 }
            events { Up, Look }
            on Up do { ctx.up += 1; }
            on Look do {
                assert_ne!(ctx.up, 4);
                assert_ne!(ctx.up, 8);
            }
        }
    }
    let events = [vec![StairsEvent::Up; 8], vec![StairsEvent::Look]].concat();
    let failure = campaign().shrink(Stairs::new(), events.clone(), idle).unwrap_err();
    assert_eq!(failure.events(), events);
}
