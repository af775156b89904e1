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
fn a_body_that_leaves_runs_early_is_told_so() {
    let report = campaign::<Counter>().runs(9).check(|run| _ = (run.next(), run.next())).unwrap();
    assert_says(&report, &["the body left", "early"]);
}
