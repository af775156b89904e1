//! `always`, `never`, `sometimes` and `reachable`.

use chartcheck::prelude::*;
use chartcheck_tests::assert_says;

use crate::{campaign, idle};

statechart! {
    Tank {
        context { level: u32 in pick([0]), brim: u32 = 99 }
        events { Pour, Seal }

        state Open { on Pour if ctx.level < 9 do { ctx.level += 1; } on Seal => Sealed; }
        #[tag("safe")]
        state Sealed;

        always "below the brim": ctx.level < ctx.brim;
        never "sealed at 200": is!(Sealed) && ctx.level == 200;
        sometimes "half full": ctx.level == 5;
        reachable Sealed;
        reachable "safe";
    }
}

#[test]
fn a_sound_chart_meets_its_properties() {
    campaign::<Tank>().check(idle).unwrap();
}

#[test]
fn always_and_never_are_checked_at_the_start_and_after_every_step() {
    let from = |level, brim| {
        let mut tank = Tank::new(level);
        tank.ctx.brim = brim;
        campaign().start_from(tank).check(idle).unwrap_err()
    };
    let at_fault = "the chart Tank is at fault, not the system";
    assert_says(&from(0, 0), &[at_fault, "after 0 steps", "always \"below the brim\", at"]);
    assert_says(&from(0, 3), &["after 3 steps", "properties.rs:17"]);
    assert_says(&from(200, 999), &["after 1 step", "never \"sealed at 200\""]);
}

#[test]
fn unmet_demands_fail_a_search_and_are_all_named() {
    let failure = campaign::<Tank>().steps(3).weight("Seal", 0).check(idle).unwrap_err();
    assert!(!failure.is_counterexample());
    assert_says(&failure, &["sometimes \"half full\"", "reachable Sealed", "safe", "rerun"]);
}

#[test]
fn demands_are_not_judged_on_a_replay() {
    campaign().replay(Tank::new(0), [TankEvent::Pour], idle).unwrap();
}

#[test]
fn a_body_has_the_same_checks() {
    let check = |each: fn(&Run<Tank>, u32)| {
        let body = |run: &mut Run<Tank>| {
            while run.next().is_some() {
                each(run, run.model().ctx.level);
            }
        };
        campaign().check(body)
    };
    let always = check(|run, level| run.always("low", level < 2)).unwrap_err();
    assert_says(&always, &["disagree after 2 steps", "always \"low\", at"]);
    assert_says(&check(|run, level| run.never("3", level == 3)).unwrap_err(), &["after 3 steps"]);
    check(|run, level| run.sometimes("some", level == 3)).unwrap();
    assert_says(&check(|run, level| run.sometimes("flood", level > 9)).unwrap_err(), &["flood"]);
}
