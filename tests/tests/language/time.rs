//! `after`, `at`, `clock` and `Advance`.

use std::collections::BTreeSet;
use std::time::Duration;

use chartcheck::prelude::*;
use chartcheck_tests::assert_says;

use crate::{campaign, each_step, idle};

const fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

statechart! {
    Lamp {
        context { glow: u64 = 200, log: Vec<(&'static str, u128)> }
        events { Touch, Restart, Glow(u64 in 1..=300) }

        state Lit {
            after 500ms => Dim do { ctx.log.push(("dim", now!().as_millis())); }
            after 100ms if ctx.glow == 7 => Dark;
            on Touch => Lit;
            #[reenter] on Restart => Lit;
        }
        state Dim { after (ms(ctx.glow)) => Dark do { ctx.log.push(("dark", now!().as_millis())); } }
        state Dark { on Touch => Lit; }
        on Glow(glow) do { ctx.glow = glow; }
    }
}

fn lamp_after(events: impl IntoIterator<Item = LampEvent>) -> Lamp {
    let mut lamp = Lamp::new();
    events.into_iter().for_each(|event| assert!(lamp.send(event).accepted));
    lamp
}

#[test]
fn a_timer_fires_at_its_deadline_and_not_before() {
    use LampEvent::Advance;
    assert!(lamp_after([Advance(ms(499))]).is(LampState::Lit));
    assert!(lamp_after([Advance(ms(499)), Advance(ms(1))]).is(LampState::Dim));
}

#[test]
fn one_advance_fires_every_due_timer_each_at_its_own_time() {
    let lamp = lamp_after([LampEvent::Advance(ms(10_000))]);
    assert_eq!(lamp.ctx.log, [("dim", 500), ("dark", 700)]);
    assert_eq!((lamp.now(), lamp.next_timer()), (ms(10_000), None));
}

#[test]
fn a_delay_is_read_on_entry_and_a_guard_when_the_timer_fires() {
    use LampEvent::{Advance, Glow};
    assert_eq!(lamp_after([Advance(ms(500)), Glow(1)]).next_timer(), Some(ms(200)));
    assert!(lamp_after([Glow(7), Advance(ms(100))]).is(LampState::Dark));
    assert!(lamp_after([Advance(ms(100)), Glow(7), Advance(ms(100))]).is(LampState::Lit));
}

#[test]
fn only_entering_again_restarts_a_timer() {
    use LampEvent::{Advance, Restart, Touch};
    assert!(lamp_after([Advance(ms(400)), Touch, Advance(ms(100))]).is(LampState::Dim));
    assert!(lamp_after([Advance(ms(400)), Restart, Advance(ms(100))]).is(LampState::Lit));
}

#[test]
fn generated_time_is_whole_milliseconds_never_refused_and_favours_the_next_deadline() {
    let mut misses = BTreeSet::new();
    each_step::<Lamp>(|run, event| {
        let LampEvent::Advance(by) = event else { return };
        assert!(run.accepted() && by.subsec_nanos() % 1_000_000 == 0);
        if let Some(due) = run.before().next_timer().filter(|due| *due > ms(50)) {
            misses.insert(by.as_millis() as i128 - due.as_millis() as i128);
        }
    });
    assert!(misses.is_superset(&[-1, 0, 1].into()), "{misses:?}");
}

statechart! {
    Alarm {
        context { due: Option<Duration>, rang: Vec<u128>, snooze: bool }
        events { Set(u64 in 0..100), Clear, Snooze }

        on Set(at) do { ctx.due = Some(ms(at)); }
        on Clear do { ctx.due = None; }
        on Snooze do { ctx.snooze = true; }
        at (ctx.due) do {
            ctx.rang.push(now!().as_millis());
            if std::mem::take(&mut ctx.snooze) { ctx.due = Some(now!() + ms(5)); }
        }
    }
}

#[test]
fn a_deadline_is_read_again_fires_once_until_it_changes_and_at_once_if_past() {
    use AlarmEvent::{Advance, Clear, Set, Snooze};
    let rang = |events: &[AlarmEvent]| {
        let mut alarm = Alarm::new();
        events.iter().for_each(|event| _ = alarm.send(event.clone()));
        alarm.ctx.rang
    };
    assert_eq!(rang(&[Set(10), Advance(ms(50)), Advance(ms(50)), Set(10)]), [10]);
    assert_eq!(rang(&[Set(10), Set(30), Advance(ms(50))]), [30]);
    assert_eq!(rang(&[Set(10), Clear, Advance(ms(50))]), []);
    assert_eq!(rang(&[Advance(ms(50)), Set(10)]), [50]);
    assert_eq!(rang(&[Set(10), Snooze, Advance(ms(50))]), [10, 15]);
}

statechart! {
    Stopwatch {
        events { Read -> Duration }
        clock 5ms..=40ms;
        on Read do { now!() }
    }
}

#[test]
fn a_clock_gives_advance_to_a_chart_without_timers_and_bounds_it() {
    let mut seen = BTreeSet::new();
    each_step::<Stopwatch>(|run, event| match event {
        StopwatchEvent::Advance(by) => _ = seen.insert(by),
        StopwatchEvent::Read => assert_eq!(run.reply(), &StopwatchReply::Read(run.model().now())),
    });
    assert_eq!((seen.first(), seen.last()), (Some(&ms(5)), Some(&ms(40))));
}

#[test]
fn replay_checks_the_clock() {
    let events = [StopwatchEvent::Advance(ms(41))];
    let failure = campaign().replay(Stopwatch::new(), events, idle).unwrap_err();
    assert!(!failure.is_counterexample());
    assert_says(&failure, &["step 1", "Advance"]);
}

#[test]
fn a_transition_into_another_region_starts_the_timers_of_every_region_again() {
    statechart! {
        Rig {
            events { Cross }
            parallel All {
                state Left { state Idle { on Cross => Far; } }
                state Right { state Near; state Far; }
                state Timed { state Waiting { after 10s => Rung; } state Rung; }
            }
        }
    }
    let mut rig = Rig::new();
    rig.send(RigEvent::Advance(Duration::from_secs(4)));
    rig.send(RigEvent::Cross);
    assert!(rig.is(RigState::Far) && rig.is(RigState::Waiting));
    assert_eq!(rig.next_timer(), Some(Duration::from_secs(10)));
}
