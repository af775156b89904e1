//! Exhaustive checks of charts that wait: for a service, for a timer, or within a bound.

use std::time::Duration;

use chartcheck::graph::{Fairness, Verdict};
use chartcheck::prelude::*;

use crate::assert_says;

#[test]
fn an_outcome_that_nothing_takes_leaves_the_chart_stuck() {
    statechart! {
        Fetch {
            context { log: Vec<u8> }
            events { Loaded(bool) }
            state Loading { invoke Loaded; on Loaded(true) => Ready; }
            final Ready;
        }
    }
    let found = Explorer::<Fetch>::new().check();
    assert_eq!(found.counterexample().unwrap().events, [FetchEvent::Loaded(false)]);
    assert_says(&found, "deadlock");
    assert_says(&found, "refused");
}

#[test]
fn an_outcome_may_come_before_its_handler_is_active() {
    statechart! {
        Page {
            events { Show, Loaded }
            state Loading {
                invoke Loaded;
                state Hidden { on Show => Shown; }
                state Shown { on Loaded => Ready; }
            }
            final Ready;
            eventually "ready": is!(Ready);
        }
    }
    let found = Explorer::<Page>::new().check();
    assert_eq!(found.counterexample().unwrap().events, [PageEvent::Loaded, PageEvent::Show]);
}

#[test]
fn a_lost_outcome_is_found_among_many_regions() {
    statechart! {
        Panel {
            events { Flip(usize in 0..4), Loaded(bool) }
            parallel All {
                state Lamp[n in 0..4] {
                    state Off { on Flip(it) if it == n => On; }
                    state On;
                }
                state Data {
                    state Loading { invoke Loaded; on Loaded(true) => Ready; }
                    state Ready;
                }
            }
        }
    }
    assert_eq!(Explorer::<Panel>::new().allow_deadlock(true).check().states(), 16 * 3);
}

#[test]
fn a_timer_that_is_set_again_and_again_need_not_fire() {
    statechart! {
        Debounce {
            events { Key }
            state Typing { #[reenter] on Key => Typing; after 1s => Saved; }
            final Saved;
            eventually "saved": is!(Saved);
        }
    }
    let found = Explorer::<Debounce>::new().check();
    assert_eq!(found.counterexample().unwrap().events, [DebounceEvent::Key]);
    Explorer::<Debounce>::new().fairness(Fairness::Strong).check().assert_holds();
}

#[test]
fn two_timers_can_be_put_off_in_turn() {
    statechart! {
        Watchdogs {
            events { Feed(usize in 0..2) }
            parallel Alive {
                state Dog[n in 0..2] {
                    state Fed { #[reenter] on Feed(it) if it == n => Fed; after 2s => Dead; }
                }
            }
            final Dead;
            eventually "dead": is!(Dead);
        }
    }
    let found = Explorer::<Watchdogs>::new().tick(Duration::from_secs(1)).check();
    assert_eq!(found.verdict(), Verdict::Fails, "{found}");
}

#[test]
fn a_timer_that_keeps_running_fires_though_a_sooner_one_is_put_off() {
    statechart! {
        Capped {
            events { Key }
            clock 1s..=2s;
            state Dirty {
                after 9s => Saved;
                state Typing { #[reenter] on Key => Typing; after 3s => Saved; }
            }
            final Saved;
            eventually "saved": is!(Saved);
        }
    }
    Explorer::<Capped>::new().tick(Duration::from_secs(1)).check().assert_holds();
}

#[test]
fn a_coarse_tick_does_not_hide_a_late_timer() {
    statechart! {
        Slow {
            context { delay: u64 in pick([4, 5]) }
            events { Poke }
            state Busy { on Poke; after (Duration::from_secs(ctx.delay)) => Idle; }
            final Idle;
            eventually "idle" within 4s: is!(Idle);
        }
    }
    let coarse = || Explorer::<Slow>::new().tick(Duration::from_secs(3));
    assert_says(coarse().check(), "did not hold within 4s");
    coarse().start_from(Slow::new(4)).check().assert_holds();
}

#[test]
fn a_bound_in_steps_is_exact() {
    macro_rules! stairs {
        ($name:ident, $bound:literal) => {
            statechart! {
                $name {
                    events { Climb }
                    state Ground { on Climb => First; }
                    state First { on Climb => Second; }
                    state Second { on Climb => Roof; }
                    final Roof;
                    eventually "on the roof" within $bound: is!(Roof);
                }
            }
        };
    }
    stairs!(Patient, 3);
    stairs!(Hasty, 2);
    assert!(Explorer::<Patient>::new().check().counterexample().is_none());
    let found = Explorer::<Hasty>::new().check();
    assert_says(&found, "did not hold within 2 steps");
    assert_eq!(found.counterexample().unwrap().events.len(), 2);
}
