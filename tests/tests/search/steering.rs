//! The ways to steer a search.

use chartcheck::prelude::*;
use chartcheck::{Choices, EventSource, Search, Stop, range};
use chartcheck_tests::assert_says;

use crate::{campaign, runs_of, until};

statechart! {
    Till {
        context { total: u64 }
        events {
            Pay { sum: u64 } cases {
                #[weight(8)]
                coins { sum in 1..10 },
                notes { sum in 500..1_000 } when ctx.total > 0,
            },
            #[weight(if ctx.total > 5_000 { 100.0 } else { 0.0 })]
            Empty,
        }
        on Pay { sum } do { ctx.total += sum; }
        on Empty do { ctx.total = 0; }
    }
}

#[test]
fn a_case_has_its_own_generator_weight_and_precondition_and_is_told_to_the_test() {
    let body = |run: &mut Run<Till>| {
        while let Some(event) = run.next() {
            match (event, run.case()) {
                (TillEvent::Pay { sum }, Some("coins")) => assert!(sum < 10),
                (TillEvent::Pay { sum }, Some("notes")) => {
                    assert!(sum >= 500 && run.before().ctx.total > 0)
                }
                (TillEvent::Empty, None) => assert!(run.before().ctx.total > 5_000),
                other => panic!("{other:?}"),
            }
        }
    };
    let report = campaign(0).search(Search::Random).check(body).unwrap();
    let hits = |case| report.coverage().cases().hits(case).unwrap();
    assert!((7..10).contains(&(hits("Pay/coins") / hits("Pay/notes"))), "{report}");
    assert!(report.coverage().events().hits("Empty") > Some(0));
}

#[test]
fn one_case_may_be_overridden_and_the_others_stay() {
    let short = || campaign::<Till>(0).step_budget(500);
    let sums = |campaign| {
        let pay = |event| if let TillEvent::Pay { sum } = event { Some(sum) } else { None };
        runs_of(campaign).concat().into_iter().filter_map(pay).collect::<Vec<_>>()
    };
    assert!(sums(short().weight("Pay/notes", 0)).iter().all(|&sum| sum < 10));
    let mixed = sums(short().generator("Pay/coins.sum", range(20..=20_u64)));
    assert!(mixed.contains(&20) && mixed.iter().any(|&sum| sum >= 500));
    assert!(mixed.iter().all(|&sum| sum == 20 || sum >= 500));
}

statechart! {
    Keys {
        context { typed: Vec<u8> }
        events { A, B, C, D, Digit(u8 in 0..10) }
        on Digit(digit) do { ctx.typed.push(digit); }
        on _;
    }
}

#[test]
fn swarm_leaves_events_out_of_long_stretches() {
    let stretches_without_a = |swarm| {
        let runs = runs_of(campaign::<Keys>(0).search(Search::Random).swarm(swarm));
        let stretches = runs.iter().flat_map(|run| run.chunks_exact(40));
        stretches.filter(|stretch| !stretch.contains(&KeysEvent::A)).count()
    };
    assert!(stretches_without_a(false) <= 1 && stretches_without_a(true) > 10);
}

/// A system with a combination lock that the model knows nothing of.
fn combination(hint: bool) -> impl Fn(&mut Run<Keys>) {
    const SECRET: [u8; 9] = [3, 1, 4, 1, 5, 9, 2, 6, 5];
    move |run| {
        let mut right = 0;
        while let Some(event) = run.next() {
            if let KeysEvent::Digit(digit) = event {
                right = if digit == SECRET[right] { right + 1 } else { 0 };
            }
            if hint {
                run.target(right as f64);
            }
            assert!(right < SECRET.len());
        }
    }
}

#[test]
fn a_target_score_leads_where_chance_does_not() {
    campaign(0).check(combination(false)).unwrap();
    for seed in 0..4 {
        assert_eq!(campaign(seed).check(combination(true)).unwrap_err().events().len(), 9);
    }
}

#[test]
fn prefixes_take_turns() {
    let campaign = campaign::<Keys>(0).runs(4).prefix([KeysEvent::A]).prefix([KeysEvent::B]);
    let firsts: Vec<_> = runs_of(campaign).into_iter().map(|run| run[0].clone()).collect();
    assert_eq!(firsts, [KeysEvent::A, KeysEvent::B, KeysEvent::A, KeysEvent::B]);
}

#[test]
fn each_prefix_begins_as_many_runs_as_it_is_given() {
    use KeysEvent::{A, B, C};
    let counted = || campaign::<Keys>(0).steps(5).prefixes([([A], 3), ([B], 0), ([C], 1)]);
    let firsts = |campaign: Campaign<Keys>| {
        let mut firsts = Vec::new();
        let body = |run: &mut Run<Keys>| {
            firsts.extend(run.next());
            while run.next().is_some() {
                run.target(run.model().ctx.typed.len() as f64);
            }
        };
        campaign.check(body).unwrap();
        firsts
    };
    assert_eq!(firsts(counted()), [A, C, A, A]);
    assert_eq!(firsts(counted().runs(12)), [A, C, A, A, A, C, A, A, A, C, A, A]);
    assert_eq!(firsts(counted().prefix([B])), [A, C, B, A, A]);
    let none = campaign(0).prefixes([([A], 0)]).check(until(|_: &Keys| false));
    assert_says(&none.unwrap_err(), &["`prefixes` has none that begins a run"]);
}

#[test]
fn a_prefix_that_cannot_be_sent_names_its_step() {
    let campaign = campaign(0).prefix([KeysEvent::A, KeysEvent::Digit(10)]);
    let failure = campaign.check(until(|_: &Keys| false)).unwrap_err();
    assert!(!failure.is_counterexample());
    assert_says(&failure, &["step 2 of prefix 1, Digit(10), cannot be sent"]);
}

#[test]
fn a_given_model_starts_every_run_of_search_and_shrinking() {
    let mut start = Till::new();
    start.ctx.total = 990;
    let failure = campaign(0).start_from(start).check(until(|till: &Till| till.ctx.total > 995));
    let failure = failure.unwrap_err();
    assert_eq!((failure.start().unwrap().ctx.total, failure.events().len()), (990, 1));
}

/// Three runs of rising digits, each of which ends when they can rise no more.
struct Rising;

impl EventSource<Keys> for Rising {
    fn begin(&mut self, run: u64) -> bool {
        run < 3
    }

    fn next(&mut self, model: &Keys, choices: &mut Choices<'_>) -> Option<KeysEvent> {
        let least = model.ctx.typed.last().map_or(0, |last| last + 1);
        choices.draw(range(least..10)).map(KeysEvent::Digit)
    }
}

#[test]
fn a_source_follows_the_seed_and_may_end_runs_and_the_campaign() {
    let runs = |seed| runs_of(campaign(seed).source(Rising));
    assert!(runs(1) == runs(1) && runs(1) != runs(2));
    assert!(runs(1).iter().all(|run| run.last() == Some(&KeysEvent::Digit(9))));
    let report = campaign(1).source(Rising).check(until(|_: &Keys| false)).unwrap();
    assert_eq!((report.runs(), report.stop()), (3, Stop::Exhausted));
}
