//! A test that checked nothing fails.

use chartcheck::prelude::*;
use chartcheck_tests::assert_says;

use crate::{Counter, CounterEvent, campaign, idle};

#[test]
fn a_body_that_takes_no_step_or_never_asks_for_a_second() {
    let bodies: [fn(&mut Run<Counter>); 2] = [|_| {}, |run| _ = run.next()];
    for body in bodies {
        assert_says(&campaign().check(body).unwrap_err(), &["no step was checked", "run.next()"]);
        let replay = campaign().replay(Counter::new(), [CounterEvent::Read], body).unwrap_err();
        assert_says(&replay, &["the body returned"]);
    }
}

statechart! {
    Stuck {
        context { open: bool, keys: Vec<u8>, shape: u8 in 0..3 }
        events { Withheld when ctx.open, Empty(u8 in pick(ctx.keys.clone())), Refused }
        on Withheld | Empty(_);
        on Refused if ctx.open;
    }
}

#[test]
fn a_chart_that_can_send_nothing() {
    let failure = campaign::<Stuck>().refusals(false).check(idle).unwrap_err();
    assert_says(&failure, &["Stuck can send nothing"]);
}

#[test]
fn a_chart_that_refuses_everything_however_short_the_campaign() {
    for runs in [1, 5, 500] {
        let failure = campaign::<Stuck>().runs(runs).steps(5).check(idle).unwrap_err();
        assert_says(&failure, &["Stuck can send nothing"]);
    }
}

#[test]
fn a_chart_with_no_possible_start() {
    let failure = campaign::<Stuck>().generator("shape", pick(Vec::<u8>::new())).check(idle);
    assert_says(&failure.unwrap_err(), &["`shape`"]);
}

#[test]
fn a_filter_that_passes_nothing_is_named() {
    statechart! {
        Picky { events { Idle, Set { n: u8 in (0..9_u8).prop_filter("over nine", |n| *n > 9) } } on _; }
    }
    let failure = campaign::<Picky>().runs(2).steps(20).check(idle).unwrap_err();
    assert_says(&failure, &["`Set.n` gave no value"]);
}

#[test]
fn a_body_that_leaves_most_runs_early() {
    let only_adds = |run: &mut Run<Counter>| {
        while let Some(CounterEvent::Add(_) | CounterEvent::Read) = run.next() {}
    };
    let failure = campaign().check(only_adds).unwrap_err();
    assert_says(&failure, &["the body left", "most often at `Reset`"]);
    campaign().weight("Reset", 0).check(only_adds).unwrap();
}

#[test]
fn but_not_one_that_leaves_a_few_or_leaves_late_or_at_the_end() {
    let mut runs = 0;
    let report = campaign::<Counter>().runs(40).steps(3).check(|run| {
        runs += 1;
        while run.next().is_some() && runs % 4 > 0 {}
    });
    assert_says(&report.unwrap(), &["the body left 10 runs early"]);
    let late = |run: &mut Run<Counter>| while run.next().is_some() && run.steps() < 15 {};
    campaign().runs(40).check(late).unwrap();

    statechart! {
        File {
            events { Write, Close, Lose }
            state Open { on Write; on Close => Closed; on Lose => Lost; }
            final Closed;
            state Lost;
        }
    }
    let while_open = |run: &mut Run<File>| while run.next() == Some(FileEvent::Write) {};
    campaign().runs(200).check(while_open).unwrap();
}

statechart! {
    Call {
        events { Ask, Answer, Quit }
        state Idle { on Ask => Busy; on Quit => Done; }
        state Busy { on Answer => Idle; on Quit => Done; }
        final Done;
    }
}

#[test]
fn a_body_that_stops_when_the_model_is_done_still_owes_what_is_open() {
    let body = |quitting_answers: bool| {
        move |run: &mut Run<Call>| {
            while !run.model().is_done() && run.next().is_some() {
                let model = run.model();
                let answered = model.is(CallState::Idle) || quitting_answers && model.is_done();
                run.respond("an answer", model.is(CallState::Busy), answered);
            }
        }
    };
    campaign().runs(50).check(body(true)).unwrap();
    let failure = campaign().runs(50).check(body(false)).unwrap_err();
    assert_eq!(failure.events(), [CallEvent::Ask, CallEvent::Quit]);
}

#[test]
fn paths_may_be_left_at_the_models_end_and_no_sooner() {
    let paths = campaign::<Call>().paths(Paths::Transitions);
    paths.check(|run| while !run.model().is_done() && run.next().is_some() {}).unwrap();
    let sooner = paths.check(|run| while run.next().is_some_and(|it| it != CallEvent::Answer) {});
    assert_says(&sooner.unwrap_err(), &["the body returned before a path was over"]);
}

chartcheck::model_test! {
    #[ignore = "it fails, with no counterexample"]
    fn assumes_too_much {
        rule never { assume!(false); }
    }
}

#[test]
fn paths_whose_every_step_is_dropped() {
    let failure = campaign().paths(Paths::Transitions).check(assumes_too_much_body).unwrap_err();
    assert_says(&failure, &["no step was checked"]);
}
