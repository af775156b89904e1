//! Path tests of a system that makes choices of its own.

use chartcheck::prelude::*;
use chartcheck::{Report, Stop};

use crate::assert_says;

statechart! {
    Loan {
        context { asked: u32 }
        events { Apply, Withdraw, Sign, Decline, Appeal, #[observed] Granted, #[observed] Denied }
        state Draft { on Apply => Pending do { ctx.asked += 1; } }
        state Pending { on Granted => Offered; on Denied => Refused; on Withdraw => Closed; }
        state Offered { on Sign => Signed; on Decline => Closed; }
        state Refused { on Appeal if ctx.asked < 2 => Draft; }
        final Signed;
        final Closed;
    }
}

fn paths<C: Chart>(paths: Paths) -> Campaign<C> {
    Campaign::new().paths(paths).save_failures(false).record(false)
}

/// A bank that gives these answers in turn, over all its runs.
fn bank(answers: &[Option<LoanEvent>]) -> impl FnMut(&mut Run<Loan>) {
    let mut answers = answers.iter().cycle();
    move |run| {
        while let Some(event) = run.next() {
            assert!(run.accepted());
            if event == LoanEvent::Apply
                && let Some(Some(answer)) = answers.next()
            {
                run.feed(answer.clone());
            }
        }
    }
}

const FICKLE: [Option<LoanEvent>; 3] = [Some(LoanEvent::Granted), Some(LoanEvent::Denied), None];

fn missed(report: &Report) -> Vec<String> {
    report.coverage().transitions().missed().map(|item| item.name.to_string()).collect()
}

#[test]
fn a_tour_goes_on_from_each_choice_and_comes_back_for_the_rest() {
    for kind in [Paths::Transitions, Paths::Pairs, Paths::Simple] {
        let report = paths(kind).check(bank(&FICKLE)).unwrap();
        assert_eq!((missed(&report), report.stop()), (vec![], Stop::Paths), "{report}");
        assert_says(&report, "fed events changed the plan");
    }
    let report = paths(Paths::States).check(bank(&FICKLE)).unwrap();
    assert_eq!(report.coverage().states().ratio(), 1.0, "{report}");
}

#[test]
fn what_the_system_never_allows_is_given_up_and_fails_a_gate() {
    let generous = [Some(LoanEvent::Granted)];
    let report = paths(Paths::Transitions).check(bank(&generous)).unwrap();
    assert!(missed(&report).iter().all(|name| !name.starts_with("Offered")), "{report}");
    assert!(report.runs() <= 13, "{report}");
    assert_says(&report, "the system never let it reach");
    let gated = paths(Paths::Transitions).coverage(|gate| gate.transitions(1.0));
    assert_says(gated.check(bank(&generous)).unwrap_err(), "on Withdraw");
}

#[test]
fn a_failure_beyond_a_choice_is_found_and_shrunk() {
    let failure = paths::<Loan>(Paths::Transitions).check(|run| {
        while let Some(event) = run.next() {
            assert_ne!(event, LoanEvent::Decline);
            if event == LoanEvent::Apply {
                run.feed(LoanEvent::Granted);
            }
        }
    });
    assert_eq!(failure.unwrap_err().events(), [LoanEvent::Apply, LoanEvent::Decline]);
}

#[test]
fn a_choice_that_only_changes_the_context_is_noticed() {
    statechart! {
        Tank {
            context { level: u8 }
            events { Fill, Ship(Handle in fresh()), #[observed] Leak }
            state Open {
                on Fill if ctx.level < 2 do { ctx.level += 1; }
                on Leak do { ctx.level = 0; }
                on Ship(_) if ctx.level == 2 => Gone;
            }
            final Gone;
        }
    }
    let tour = paths::<Tank>(Paths::Transitions).coverage(|gate| gate.transitions(1.0));
    let leaks_once = |run: &mut Run<Tank>| {
        while run.next().is_some() {
            assert!(run.accepted());
            if run.steps() == 1 {
                run.feed(TankEvent::Leak);
            }
        }
    };
    assert_eq!(tour.check(leaks_once).unwrap().steps(), 4);
}

#[test]
fn a_run_still_ends_as_it_was_asked_to() {
    let ending = || paths::<Loan>(Paths::Transitions).ending_in(|loan| loan.is_done());
    let mut generous = bank(&[Some(LoanEvent::Granted)]);
    let ends = |run: &mut Run<Loan>| {
        generous(run);
        assert!(run.model().is_done());
    };
    ending().check(ends).unwrap();
    let stuck = ending().check(bank(&[Some(LoanEvent::Denied)])).unwrap_err();
    assert_says(stuck, "no way from there ends as `ending_in` asks");
}

#[test]
fn a_run_that_leaves_a_given_path_fails() {
    let given = paths::<Loan>(Paths::Simple).given_paths([[LoanEvent::Apply, LoanEvent::Withdraw]]);
    assert_says(
        given.check(bank(&FICKLE)).unwrap_err(),
        "after step 1: a fed event put the model in Offered, not in Pending",
    );
}

statechart! {
    Job {
        events { Start, Reset, #[observed] Won, #[observed] Lost }
        state Idle { on Start => Running; }
        state Running { on Won => Idle; on Lost => Bad; }
        state Bad { on Reset => Idle; }
    }
}

/// A job that is lost when `loses` says so, given the run and how many it has started.
fn job(loses: impl Fn(&Run<Job>, usize) -> bool) -> impl FnMut(&mut Run<Job>) {
    move |run| {
        let mut started = 0;
        while let Some(event) = run.next() {
            if event == JobEvent::Start {
                started += 1;
                run.feed(if loses(run, started) { JobEvent::Lost } else { JobEvent::Won });
            }
        }
    }
}

#[test]
fn a_tour_asks_again_for_the_choices_that_it_has_not_seen() {
    let gated = paths::<Job>(Paths::Transitions).coverage(|gate| gate.transitions(1.0));
    gated.check(job(|_, started| started > 2)).unwrap();
    for seed in 0..10 {
        gated.clone().seed(seed).check(job(|run, _| run.draw(any::<bool>()))).unwrap();
    }
}

#[test]
fn a_choice_that_the_system_never_makes_is_given_up_with_a_note() {
    let report = paths::<Job>(Paths::Transitions).check(job(|_, _| false)).unwrap();
    assert_eq!(report.steps(), 12);
    assert_says(&report, "the system never let it reach 1 of its aims");
}
