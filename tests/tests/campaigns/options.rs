//! The builder's options.

use std::time::Duration;

use chartcheck::prelude::*;
use chartcheck::{Stop, range};
use chartcheck_tests::cart::{Cart, CartEvent};
use chartcheck_tests::{assert_says, runs_of};

use crate::CounterEvent::{Add, Read, Reset};
use crate::{Counter, CounterEvent, campaign, idle, one_digit, sound};

#[track_caller]
fn assert_just_ten(events: &[CounterEvent]) {
    assert!(matches!(events, [Add(a), Add(b)] if a + b == 10), "{events:?}");
}

fn short() -> Campaign<Counter> {
    campaign().runs(20).steps(10)
}

#[test]
fn a_seed_fixes_the_campaign_and_without_one_each_differs() {
    assert_eq!(runs_of(short().seed(7)), runs_of(short().seed(7)));
    assert_ne!(runs_of(short().seed(7)), runs_of(short().seed(8)));
    let seed = || Campaign::<Counter>::new().runs(1).check(idle).unwrap().seed();
    assert!((0..3).any(|_| seed() != seed()));
}

#[test]
fn each_limit_stops_the_search_and_the_report_says_which() {
    let by_runs = short().check(idle).unwrap();
    assert_eq!((by_runs.runs(), by_runs.longest_run(), by_runs.stop()), (20, 10, Stop::Runs));
    let by_steps = campaign::<Counter>().step_budget(777).check(idle).unwrap();
    assert_eq!((by_steps.steps(), by_steps.stop()), (777, Stop::Steps));
    assert_says(&by_steps, &["777 steps of Counter", "its step budget was spent"]);
    let by_time = campaign::<Counter>().time(Duration::from_millis(5)).check(idle).unwrap();
    assert_eq!(by_time.stop(), Stop::Time);
    let by_default = campaign::<Counter>().check(idle).unwrap();
    assert!(by_default.steps() == 20_000 || by_default.runs() == 1_000);
}

#[test]
fn a_goal_stops_the_search_early() {
    let covered = campaign().stop_at_coverage(1.0).check(sound).unwrap();
    assert_eq!((covered.stop(), covered.coverage().transitions().ratio()), (Stop::Goal, 1.0));
    let report = short().stop_when(|report| report.runs() == 3).check(idle).unwrap();
    assert_eq!((report.stop(), report.runs()), (Stop::Goal, 3));
}

#[test]
fn without_refusals_only_accepted_events_are_sent_in_search_and_in_shrinking() {
    let mut refused = 0;
    let body = |run: &mut Run<Cart>| {
        while run.next().is_some() {
            refused += u32::from(!run.accepted());
            assert!(run.model().ctx.declined < 3);
        }
    };
    campaign().refusals(false).check(body).unwrap_err();
    assert_eq!(refused, 0);
}

#[test]
fn coverage_counts_states_transitions_and_events() {
    use chartcheck_tests::cart::Sku::Apple;
    let events = [CartEvent::Checkout, CartEvent::Add { sku: Apple, qty: 1 }, CartEvent::Checkout];
    let report = campaign().replay(Cart::new(1), events, sound).unwrap();
    let coverage = report.coverage();
    assert_eq!(coverage.states().hits("Paying"), Some(1));
    assert_eq!(coverage.states().missed().map(|state| &state.name).collect::<Vec<_>>(), ["Done"]);
    assert_eq!((coverage.transitions().covered(), coverage.transitions().total()), (2, 7));
    assert_eq!((coverage.events().covered(), coverage.refused()), (2, 1));
    assert_eq!(coverage.requirements().hits("CART-7"), Some(1));
    assert_says(&report, &["states       2/3", "missed  Done, at"]);
}

#[test]
fn labels_count_runs_and_the_best_score_is_kept() {
    let body = |run: &mut Run<Counter>| {
        while run.next().is_some() {
            run.label("stepped");
            run.target(run.steps() as f64);
        }
    };
    let report = short().check(body).unwrap();
    assert_eq!((report.labels()["stepped"], report.best_score()), (20, Some(10.0)));
}

#[test]
fn the_best_score_has_its_label_and_each_better_run_is_counted() {
    let mut scores = [f64::NAN, 2.0, 1.0, 2.0, 5.0, 3.0].into_iter().enumerate();
    let report = short().runs(6).check(|run| {
        let (nth, score) = scores.next().unwrap();
        run.target_as(format_args!("run {nth}"), score);
        run.target(score - 1.0);
        idle(run);
    });
    let report = report.unwrap();
    assert_eq!((report.best_label(), report.improvements()), (Some("run 4"), 2));
    assert_says(&report, &["best score   5 (run 4), after 2 improvements"]);
    let unused = short().check(idle).unwrap();
    assert_eq!((unused.best_score(), unused.best_label(), unused.improvements()), (None, None, 0));
}

#[test]
fn the_report_has_the_spread_of_the_runs_lengths() {
    let paths = [7, 1, 3, 3, 9, 2, 4, 5].map(|steps| vec![Read; steps]);
    let report = campaign::<Counter>().given_paths(paths).check(idle).unwrap();
    let lengths = [(1, 1), (2, 1), (3, 2), (4, 1), (5, 1), (7, 1), (9, 1)];
    assert_eq!(report.run_lengths(), &lengths.into());
    assert_says(&report, &["run lengths  1 to 9 steps, with quartiles 2, 3 and 5"]);
}

#[test]
fn anything_can_be_required_of_the_report() {
    let whole = || short().require_that("time enough", |report| report.stop() != Stop::Time);
    whole().check(idle).unwrap();
    let failure = whole().time(Duration::ZERO).check(idle).unwrap_err();
    assert_says(&failure, &["\"time enough\" was required", "its time was up", "rerun"]);
    assert!(!failure.is_counterexample());

    let long = || campaign().require_that("long", |report| report.longest_run() > 1);
    long().given_paths([[Read, Read]]).check(idle::<Counter>).unwrap();
    long().given_paths([[Read]]).check(idle).unwrap_err();
    long().replay(Counter::new(), [Read], idle).unwrap();
}

#[test]
fn a_test_may_change_weights_preconditions_and_generators() {
    let sent = |campaign| runs_of(campaign).concat();
    assert!(!sent(short().weight("Reset", 0)).contains(&Reset));
    assert!(!sent(short().when("Add", |_, event| *event != Add(9))).contains(&Add(9)));
    let adds = sent(short().generator("Add.0", range(50..=50u32)).weight("Read", 0));
    assert!(adds.contains(&Add(50)) && adds.iter().all(|event| matches!(event, Add(50) | Reset)));
    let doubling = short()
        .weight("Reset", 0)
        .weight_with("Read", |counter| f64::from(counter.ctx.total > 99))
        .generator_with("Add.0", |counter| pick([counter.ctx.total + 1]));
    assert!(
        runs_of(doubling).iter().all(|run| run.len() < 3 || run[..3] == [Add(1), Add(2), Add(4)])
    );
}

#[test]
fn a_prefix_begins_every_run_and_is_not_shrunk() {
    assert!(runs_of(short().prefix([Read, Reset])).iter().all(|run| run[..2] == [Read, Reset]));
    let failure = campaign().prefix([Read, Add(4)]).check(one_digit).unwrap_err();
    assert_eq!(failure.events(), [Read, Add(4), Add(6)]);
}

#[test]
fn a_source_of_ones_own_is_shrunk_like_any_other() {
    struct Nines;
    impl chartcheck::EventSource<Counter> for Nines {
        fn next(&mut self, _: &Counter, _: &mut chartcheck::Choices<'_>) -> Option<CounterEvent> {
            Some(Add(9))
        }
    }
    assert_just_ten(campaign().source(Nines).check(one_digit).unwrap_err().events());
}

#[test]
fn a_written_sequence_is_replayed_as_it_stands_or_shrunk() {
    let events = [Read, Add(8), Add(8), Reset];
    let replayed = campaign().replay(Counter::new(), events.clone(), one_digit).unwrap_err();
    assert_eq!(replayed.events(), &events[..3]);
    let shrunk = campaign().shrink(Counter::new(), events, one_digit).unwrap_err();
    assert_just_ten(shrunk.events());
}

#[test]
fn shrinking_that_is_cut_short_says_so() {
    let events = || [Read, Add(8), Add(8)];
    for limited in [campaign().shrink_steps(0), campaign().shrink_time(Duration::ZERO)] {
        let failure = limited.shrink(Counter::new(), events(), one_digit).unwrap_err();
        assert_eq!((failure.events(), failure.is_flaky()), (&events()[..], false));
        assert_says(&failure, &["shrinking was cut short"]);
    }
}

#[test]
fn an_expected_failure_must_happen_and_match() {
    let stop = |expected: Campaign<Counter>| expected.check(one_digit).unwrap().stop();
    assert_eq!(stop(campaign().expect_failure(true)), Stop::ExpectedFailure);
    assert_eq!(stop(campaign().expect_failure("two digits")), Stop::ExpectedFailure);
    assert_eq!(stop(campaign().expect_failure(format!("{} steps", 2))), Stop::ExpectedFailure);
    let other = campaign().name("needle").expect_failure("needle").check(one_digit).unwrap_err();
    assert_says(&other, &["a failure that mentions \"needle\" was expected", "two digits"]);
    assert_says(&short().expect_failure(true).check(idle).unwrap_err(), &["there was none"]);
    assert!(
        short().expect_failure(true).check(|_| {}).is_err(),
        "a vacuous test is no such failure"
    );
}

#[test]
fn a_bad_option_names_itself_and_nothing_runs() {
    let bad = [
        (short().runs(0), "`runs`"),
        (short().steps(0), "`steps`"),
        (short().step_budget(0), "`step_budget`"),
        (short().stop_at_coverage(90.0), "`stop_at_coverage`"),
        (short().weight("Add", -1), "`weight`"),
        (
            short().weight("Ad", 1),
            "`Ad`, which Counter does not generate. It has: Add, Reset, Read",
        ),
        (short().generator("Add.n", range(0..1u32)), "`Add.n`"),
        (short().generator("Add.0", range(0..1u8)), "gives `u8`"),
    ];
    for (campaign, named) in bad {
        let failure = campaign.check(idle).unwrap_err();
        assert_says(&failure, &[named]);
        assert_eq!(failure.report().runs(), 0);
    }
}

#[test]
fn the_name_is_the_running_tests_unless_it_is_set() {
    assert_says(&short().check(idle).unwrap(), &["options::the_name_is_the_running_tests"]);
    assert!(short().name("other").check(idle).unwrap().to_string().starts_with("other: "));
}
