//! Ways to shape a search that are a few lines over its options.

use std::collections::BTreeSet;
use std::time::Duration;

use chartcheck::prelude::*;
use chartcheck::{Search, Stop};
use proptest::strategy::ValueTree;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

use crate::{campaign, idle, runs_of, until};

statechart! {
    Kettle {
        context { heat: u8 in 1..=3, cups: u32 }
        events { Boil, Pour(u8 in 0..10) }
        state Cold { on Boil => Heating; }
        state Heating { after (Duration::from_secs(20) / ctx.heat.into()) => Hot; }
        state Hot { #[requirement("POUR")] on Pour(_) => Cold do { ctx.cups += 1; } }
    }
}

#[test]
fn time_passes_never_or_by_given_steps_or_only_for_a_timer() {
    let waits = |campaign: Campaign<Kettle>| {
        let mut waits = Vec::new();
        let body = |run: &mut Run<Kettle>| {
            while let Some(event) = run.next() {
                if let KettleEvent::Advance(by) = event {
                    waits.push((by.as_secs_f64(), run.before().next_timer().is_some()));
                }
            }
        };
        campaign.step_budget(500).check(body).unwrap();
        waits
    };
    assert_eq!(waits(campaign(0).weight("Advance", 0)), []);
    let sevens = waits(campaign(0).generator("Advance.0", pick([Duration::from_secs(7)])));
    assert!(sevens.iter().all(|(by, _)| *by == 7.0) && sevens.contains(&(7.0, false)));
    let armed = waits(campaign::<Kettle>(0).when("Advance", |it, _| it.next_timer().is_some()));
    assert!(armed.len() > 50 && armed.iter().all(|(_, armed)| *armed));
}

#[test]
fn a_check_sees_the_model_as_the_run_began() {
    let body = |run: &mut Run<Kettle>| {
        let start = format!("{:?}", run.model());
        while run.next().is_some() {
            if run.model().ctx.cups > 0 {
                run.sometimes("poured", true);
                assert_eq!(format!("{:?}", run.initial()), start);
            }
        }
    };
    let report = campaign(0).step_budget(500).check(body).unwrap();
    assert!(report.statistics().property("poured").is_some());
}

#[test]
fn a_goal_may_ask_for_several_things_and_any_goal_is_enough() {
    let met = |report: &chartcheck::Report| {
        let coverage = report.coverage();
        let dimensions = [coverage.pairs(), coverage.requirements(), coverage.events()];
        report.runs() >= 3 && dimensions.iter().all(|dimension| dimension.ratio() == 1.0)
    };
    let report = campaign::<Kettle>(0).stop_when(|_| false).stop_when(met).check(idle).unwrap();
    assert_eq!((report.stop(), report.runs()), (Stop::Goal, 3));
}

#[test]
fn chosen_paths_are_the_prefixes_of_a_search() {
    let from_one = || campaign(0).start_from(Kettle::new(2));
    let list = from_one().paths(Paths::States).keep_prefixes(true).list_paths().unwrap();
    let hot = list.paths.into_iter().filter(|path| path.end.is(KettleState::Hot));
    let onward = from_one().prefixes(hot.map(|path| (path.events, 20)));

    let way = [KettleEvent::Boil, KettleEvent::Advance(Duration::from_secs(10))];
    let runs = runs_of(onward.clone().steps(5));
    assert!(runs.len() == 20 && runs.iter().all(|run| run.starts_with(&way) && run.len() > 2));
    let failure = onward.check(until(|kettle: &Kettle| kettle.ctx.cups == 1)).unwrap_err();
    assert_eq!(failure.events(), [&way[..], &[KettleEvent::Pour(0)]].concat());
}

#[test]
fn a_random_search_draws_evenly_and_a_guided_one_favours_the_ends() {
    statechart! { Wheel { events { Spin(usize in 0..1_000) } on _; } }
    let tenths = |search| {
        let mut tenths = [0; 10];
        let sent = runs_of(campaign::<Wheel>(0).search(search).step_budget(10_000)).concat();
        sent.into_iter().for_each(|WheelEvent::Spin(at)| tenths[at / 100] += 1);
        tenths
    };
    let (even, pointed) = (tenths(Search::Random), tenths(Search::Guided));
    assert!(even.iter().all(|count| (900..1_100).contains(count)), "{even:?}");
    assert!(pointed[0] > 1_500, "{pointed:?}");
}

#[test]
fn sequences_from_any_of_proptests_generators_are_each_played_once() {
    statechart! { Coin { events { Heads, Tails } on _; } }
    for algorithm in [RngAlgorithm::ChaCha, RngAlgorithm::XorShift] {
        let rng = TestRng::deterministic_rng(algorithm);
        let mut runner = TestRunner::new_with_rng(Config::default(), rng);
        let sequences = campaign::<Coin>(0).steps(2).sequences();
        let drawn = (0..200).map(|_| sequences.new_tree(&mut runner).unwrap().current().events);
        let distinct: std::collections::HashSet<_> = drawn.collect();
        let runs = runs_of(campaign::<Coin>(0).given_paths(distinct));
        assert_eq!(runs.len(), 1 + 2 + 4);
    }
}

#[test]
fn an_input_turns_events_off_for_a_whole_run_and_is_saved_with_it() {
    statechart! {
        Stack {
            context { pops: bool in any::<bool>(), clears: bool in any::<bool>(), len: u32 }
            events { Push, Pop when ctx.pops, Clear when ctx.clears }
            on Push do { ctx.len += 1; }
            on Pop do { ctx.len = ctx.len.saturating_sub(1); }
            on Clear do { ctx.len = 0; }
        }
    }
    let runs = runs_of(campaign::<Stack>(0).search(Search::Random).steps(50).runs(40));
    let has = |run: &Vec<_>| [StackEvent::Pop, StackEvent::Clear].map(|it| run.contains(&it));
    assert_eq!(runs.iter().map(has).collect::<BTreeSet<_>>().len(), 4);

    let popped = |run: &mut Run<Stack>| {
        while let Some(event) = run.next() {
            assert_ne!(event, StackEvent::Pop);
        }
    };
    let failure = campaign(0).check(popped).unwrap_err();
    let again = campaign(0).reproduce(failure.to_json().unwrap(), popped).unwrap();
    let start = &again.start().unwrap().ctx;
    assert_eq!((start.pops, start.clears), (true, false));
}
