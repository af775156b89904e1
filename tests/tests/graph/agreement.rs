//! What an exhaustive check proves, no search can fail.

use chartcheck::graph::{Explorable, Fairness, Verdict};
use chartcheck::prelude::*;

use crate::{assert_says, idle, quick};

#[track_caller]
fn both_fail<C: Explorable>() -> Vec<C::Event> {
    let found = Explorer::<C>::new().check();
    let searched = quick::<C>().runs(2_000).check(idle).unwrap_err();
    let shown = found.counterexample().unwrap_or_else(|| panic!("{found}\n{searched}"));
    assert_says(searched, &shown.cause);
    shown.events.clone()
}

#[test]
fn a_refused_event_counts_against_a_bound() {
    statechart! {
        Turnstile {
            events { Coin, Push }
            state Locked { on Coin => Open; }
            state Open { on Push => Locked; }
            respond "it locks" within 1: is!(Open) => is!(Locked);
        }
    }
    assert_eq!(both_fail::<Turnstile>(), [TurnstileEvent::Coin, TurnstileEvent::Coin]);
    let polite = Explorer::<Turnstile>::new().refusals(false).check();
    polite.assert_holds();
    assert_says(polite, "no event is sent that the model refuses");
    quick::<Turnstile>().refusals(false).check(idle).unwrap();
}

#[test]
fn each_cancelled_start_has_one_late_outcome() {
    macro_rules! lookup {
        ($name:ident, $bound:literal) => {
            statechart! {
                $name {
                    context { restarts: u8 }
                    events { Key when is!(Typing), Found }
                    state Typing {
                        invoke Found;
                        #[reenter] on Key if ctx.restarts < 2 => Typing do { ctx.restarts += 1; }
                        on Key | Found => Shown;
                    }
                    final Shown;
                    eventually "shown" within $bound: is!(Shown);
                }
            }
        };
    }
    lookup!(Hasty, 4);
    lookup!(Patient, 5);
    assert_eq!(both_fail::<Hasty>().len(), 4);
    Explorer::<Patient>::new().check().assert_holds();
}

#[test]
fn a_property_that_reads_the_event_sees_refusals_after_the_end() {
    statechart! {
        Fuse {
            events { Blow }
            state Whole { on Blow => Blown; }
            final Blown;
            always "each blow tells": event.is_none() || before.is(FuseState::Whole);
        }
    }
    assert_eq!(both_fail::<Fuse>(), [FuseEvent::Blow, FuseEvent::Blow]);
}

#[test]
fn one_advance_can_leap_over_a_goal() {
    statechart! {
        Rocket {
            state Fuelling { after 1s => Ready; }
            state Ready { state Early { after 1ms => Late; } state Late { after 1ms => Gone; } }
            final Gone;
            eventually "ready": is!(Ready);
        }
    }
    assert_eq!(
        both_fail::<Rocket>(),
        [RocketEvent::Advance(std::time::Duration::from_millis(1_002))]
    );
}

#[test]
fn a_fair_run_does_not_leap_for_ever() {
    statechart! {
        Blinker {
            state Dark { after 1s => Lit; }
            state Lit { after 1s => Dark; }
            respond "it lights": is!(Dark) => is!(Lit);
        }
    }
    Explorer::<Blinker>::new().check().assert_holds();
    let unfair = Explorer::<Blinker>::new().fairness(Fairness::None).check();
    assert_eq!(unfair.counterexample().unwrap().cycle, Some(0));
}

#[test]
fn leaps_that_were_not_tried_leave_the_proof_incomplete() {
    statechart! {
        Countdown {
            context { left: u8 = 100 }
            state Ticking {
                #[reenter] after 10ms if ctx.left > 0 => Ticking do { ctx.left -= 1; }
                auto if ctx.left == 0 => Zero;
            }
            final Zero;
            always "it falls": ctx.left <= before.ctx.left;
        }
    }
    let cut = Explorer::<Countdown>::new().check();
    assert_eq!(cut.verdict(), Verdict::Incomplete);
    assert_says(cut, "across more than 64 deadlines");
    Explorer::<Countdown>::new().max_values(10_000).check().assert_holds();
}

#[test]
fn time_goes_on_after_the_end() {
    statechart! {
        Egg {
            state Boiling { after 2s => Cooked; }
            final Cooked;
            never "cold": now!().as_secs() > 4;
        }
    }
    both_fail::<Egg>();
}

#[test]
fn a_refused_event_can_wake_a_transition_that_waits_for_a_time() {
    statechart! {
        Nap {
            events { #[allow(unhandled_event)] Prod }
            state Asleep { auto if now!().as_secs() == 1 => Woken; after 2s => Rested; }
            final Woken;
            final Rested;
            never "woken": is!(Woken);
        }
    }
    assert_eq!(both_fail::<Nap>().last(), Some(&NapEvent::Prod));
}

#[test]
fn a_service_must_answer_but_need_not_succeed() {
    macro_rules! fetch {
        ($name:ident, $failed:ident) => {
            statechart! {
                $name {
                    events { Loaded(bool), Hum }
                    state Loading {
                        invoke Loaded;
                        on Loaded(true) => Over;
                        #[reenter] on Loaded(false) => $failed;
                        on Hum;
                    }
                    final Over;
                    eventually "over": is!(Over);
                }
            }
        };
    }
    fetch!(Retries, Loading);
    fetch!(GivesUp, Over);
    let found = Explorer::<Retries>::new().check();
    assert!(found.counterexample().unwrap().events.contains(&RetriesEvent::Loaded(false)));
    Explorer::<Retries>::new().fairness(Fairness::Strong).check().assert_holds();
    Explorer::<GivesUp>::new().check().assert_holds();
}

#[test]
fn a_service_that_is_started_again_and_again_need_not_answer() {
    statechart! {
        Suggest {
            events { Key, Found }
            state Typing { invoke Found; #[reenter] on Key => Typing; on Found => Shown; }
            final Shown;
            eventually "shown": is!(Shown);
        }
    }
    let found = Explorer::<Suggest>::new().check();
    assert_eq!(found.counterexample().unwrap().events, [SuggestEvent::Key]);
}

/// A bit of the wiring.
fn wire(wiring: u64, nth: u8) -> bool {
    wiring >> nth & 1 == 1
}

/// A family of small charts with one property, and perhaps timers. The wiring decides which
/// transitions there are, which events may be sent, and which states are the trigger and the goal.
macro_rules! wired {
    ($test:ident, $ctx:ident, [$($long:tt $short:tt $middling:tt)?], $($rest:tt)*) => {
        #[test]
        fn $test() {
            statechart! {
                Wired {
                    context { wiring: u64 in pick([0]), at: u8 }
                    events {
                        Left when wire($ctx.wiring, $ctx.at),
                        Right when wire($ctx.wiring, 5 + $ctx.at),
                        Reply(bool),
                    }
                    state A {
                        entry { $ctx.at = 0; }
                        on Left if wire($ctx.wiring, 10) => B;
                        on Left | Right if wire($ctx.wiring, 11) => C;
                        on Right if wire($ctx.wiring, 12) => D;
                    }
                    state B {
                        entry { $ctx.at = 1; }
                        invoke Reply;
                        on Reply(true) => C;
                        on Reply(_) if wire($ctx.wiring, 13) => A;
                        on Reply(_) => End;
                        on Left if wire($ctx.wiring, 14) => A;
                        on Right if wire($ctx.wiring, 15) => D;
                    }
                    state C {
                        entry { $ctx.at = 2; }
                        $(after $long if wire($ctx.wiring, 16) => D;)?
                        on Left if wire($ctx.wiring, 17) => A;
                        on Right if wire($ctx.wiring, 18) => End;
                    }
                    state D {
                        entry { $ctx.at = 3; }
                        $(after $short if wire($ctx.wiring, 19) => End;)?
                        $(after $middling if wire($ctx.wiring, 20) => C;)?
                        on Left if wire($ctx.wiring, 21) => B;
                    }
                    final End { entry { $ctx.at = 4; } }
                    $($rest)*
                }
            }
            agree(Wired::new);
        }
    };
}

fn trigger(wiring: u64, at: u8) -> bool {
    wiring >> 32 & 3 == u64::from(at)
}

fn goal(wiring: u64, at: u8) -> bool {
    at > 0 && wire(wiring, 40 + at)
}

fn agree<C: Explorable>(wired: fn(u64) -> C) {
    let (mut proved, mut refuted) = (0, 0);
    for seed in 1..=150_u64 {
        let wiring = seed.wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let (start, refusals) = (wired(wiring ^ wiring >> 29), seed % 4 > 0);
        let explorer = Explorer::new().start_from(start.clone()).refusals(refusals);
        let found = explorer.allow_deadlock(true).check();
        assert!(!found.to_string().contains("stop short"), "seed {seed}: {found}");
        refuted += usize::from(found.counterexample().is_some());
        if found.verdict() == Verdict::Holds {
            proved += 1;
            let search = quick().seed(seed).steps(10).start_from(start).refusals(refusals);
            // A search that fails with no run has only left a demand unmet.
            if let Err(failure) = search.check(idle) {
                assert!(failure.events().is_empty(), "seed {seed}: {found}\n{failure}");
            }
        }
    }
    assert!(proved >= 5 && refuted >= 5, "{proved} proved, {refuted} refuted");
}

wired!(no_search_fails_a_proved_eventually, ctx, [20ms 10ms 15ms],
    eventually "goal": goal(ctx.wiring, ctx.at);
);
wired!(no_search_fails_a_proved_until, ctx, [20ms 10ms 15ms],
    until "goal": ctx.at == 0 || !trigger(ctx.wiring, ctx.at) => goal(ctx.wiring, ctx.at);
);
wired!(no_search_fails_a_proved_response, ctx, [20ms 10ms 15ms],
    respond "goal": trigger(ctx.wiring, ctx.at) => goal(ctx.wiring, ctx.at);
);
wired!(no_search_fails_a_proved_bound_in_steps, ctx, [],
    respond "goal" within 2: trigger(ctx.wiring, ctx.at) => goal(ctx.wiring, ctx.at);
);
wired!(no_search_fails_a_proved_bound_in_time, ctx, [20ms 10ms 15ms],
    clock 5ms..=15ms;
    respond "goal" within 20ms: trigger(ctx.wiring, ctx.at) => goal(ctx.wiring, ctx.at);
);
wired!(no_search_fails_a_proved_rule_about_steps, ctx, [20ms 10ms 15ms],
    never "a hop": trigger(ctx.wiring, before.ctx.at) && goal(ctx.wiring, ctx.at)
        && wire(ctx.wiring, 50) == matches!(event, Some(WiredEvent::Advance(_)));
);
