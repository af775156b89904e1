//! Exhaustive checking.

use std::collections::{BTreeMap, HashSet};
use std::hash::Hash;
use std::time::Duration;

use chartcheck::graph::{Exploration, Fairness, Verdict};
use chartcheck::prelude::*;
use chartcheck::record::Record;

use crate::{assert_says, idle, quick};

#[track_caller]
fn events<C: Chart>(exploration: &Exploration<C>) -> &[C::Event] {
    assert_eq!(exploration.verdict(), Verdict::Fails, "{exploration}");
    &exploration.counterexample().unwrap().events
}

/// The states and accepted steps that plain models give.
fn brute_force<C: Chart + Eq + Hash>(start: C, events: &[C::Event]) -> (usize, u64) {
    let (mut seen, mut open, mut steps) = (HashSet::from([start.clone()]), vec![start], 0);
    while let Some(model) = open.pop() {
        for event in events {
            let mut next = model.clone();
            if next.send(event.clone()).accepted {
                steps += 1;
                open.extend(seen.insert(next.clone()).then_some(next));
            }
        }
    }
    (seen.len(), steps)
}

statechart! {
    Plant {
        context { lit: bool, faults: BTreeMap<usize, bool> }
        events { Step(usize in 0..3), Fail(usize in 0..3), Flip, Halt, Resume, Sync, #[internal] Ping }
        parallel Running {
            state Arm[j in 0..3] {
                state Idle { on Step(i) if i == j => Busy; on Ping if j == 1 => Busy; }
                state Busy {
                    state Reach { on Step(i) if i == j && ctx.lit => Grip; }
                    state Grip { on Sync if is!(Arm[(j + 1) % 3].Idle) => Idle; }
                    on Step(i) if i == j => Idle;
                    on Fail(i) if i == j && j != 0 => Idle do { ctx.faults.insert(j, ctx.lit); }
                }
            }
            state Lamp {
                state Dark { on Flip => Lit do { ctx.lit = true; } }
                state Lit { on Flip => Dark do { ctx.lit = false; raise!(Ping); } }
                deep history Was;
            }
            on Halt if !ctx.lit => Halted;
            on Fail(0) if ctx.lit => Halted;
        }
        state Halted { on Resume => Was; }
    }
}

#[test]
fn the_counts_are_those_of_brute_force_with_any_threads() {
    use PlantEvent::{Fail, Flip, Halt, Resume, Step, Sync};
    let all = [Step(0), Step(1), Step(2), Fail(0), Fail(1), Fail(2), Flip, Halt, Resume, Sync];
    let expected = brute_force(Plant::new(), &all);
    assert!(expected.0 > 1_000);
    for threads in [1, 3] {
        let proof = Explorer::<Plant>::new().threads(threads).check();
        proof.assert_holds();
        assert_eq!((proof.states(), proof.steps()), expected);
    }
}

statechart! {
    Jugs {
        context { goal: u8 in pick([4, 7]), small: u8, big: u8 }
        events { Fill(bool), Empty(bool), Pour(bool) }
        on Fill(big) do { if big { ctx.big = 5 } else { ctx.small = 3 } }
        on Empty(big) do { if big { ctx.big = 0 } else { ctx.small = 0 } }
        on Pour(true) do { let n = ctx.small.min(5 - ctx.big); ctx.small -= n; ctx.big += n; }
        on Pour(false) do { let n = ctx.big.min(3 - ctx.small); ctx.big -= n; ctx.small += n; }
        never "the goal": ctx.big == ctx.goal;
        always "pouring conserves": !matches!(event, Some(JugsEvent::Pour(_)))
            || ctx.small + ctx.big == before.ctx.small + before.ctx.big;
        sometimes "six": ctx.small + ctx.big == 6;
    }
}

#[test]
fn a_counterexample_is_shortest_and_can_be_replayed() {
    let found = Explorer::<Jugs>::new().check();
    assert_eq!(events(&found).len(), 6);
    assert_says(&found, "never \"the goal\", at ");
    let start = found.counterexample().unwrap().start.clone().unwrap();
    assert!(quick().replay(start, events(&found).to_vec(), idle).is_err());
    let proof = Explorer::new().start_from(Jugs::new(7)).check();
    assert_eq!((proof.verdict(), proof.states()), (Verdict::Holds, 16));
}

statechart! {
    Trap {
        context { mode: u8 in 0..4, count: u8 }
        events { Go }
        state Open {
            on Go if ctx.count < 2 do { ctx.count += 1; }
            on Go if ctx.mode == 0 => Stuck;
            on Go if ctx.mode == 1 do { panic!("boom") }
            on Go if ctx.mode == 2 do { ctx.count = 0; }
            on Go if ctx.count > 9 => Attic;
            on Go => End;
        }
        state Stuck;
        state Attic;
        final End;
        always "never falls": ctx.count >= before.ctx.count;
        reachable Attic;
    }
}

#[test]
fn deadlocks_panics_steps_and_demands_each_fail() {
    let from = |mode| Explorer::new().start_from(Trap::new(mode));
    for (mode, cause) in [(0, "deadlock"), (1, "panicked"), (2, "always \"never falls\"")] {
        let found = from(mode).check();
        assert_eq!((events(&found).len(), &*found.counterexample().unwrap().cause), (3, cause));
    }
    let found = from(0).allow_deadlock(true).check();
    assert!(found.verdict() == Verdict::Fails && found.counterexample().is_none());
    assert_says(&found, "reachable Attic, at ");
}

statechart! {
    Dead {
        context { count: u8 }
        events { Go }
        state Here { on Go if ctx.count > 0 => There; on Go; }
        state There;
    }
}

#[test]
fn a_proof_sharpens_coverage() {
    let proof = Explorer::<Dead>::new().check();
    assert_eq!(proof.unreachable_states(), Some(vec![DeadState::There]));
    let gated = quick::<Dead>().coverage(|gate| gate.transitions(1.0).states(1.0));
    assert!(gated.check(idle).is_err());
    assert_says(gated.explored(&proof).check(idle).unwrap(), "unreachable  There");
}

statechart! {
    Growing {
        context { flag: bool, log: Vec<u8> }
        events { Push, Flip }
        on Push do { ctx.log.push(0); }
        on Flip do { ctx.flag = !ctx.flag; }
    }
}

statechart! {
    Vague {
        events { Set { level: u32 }, #[observed] Crash }
        on Set | Crash;
    }
}

#[test]
fn incomplete_is_no_proof_and_says_why() {
    let explorer = Explorer::<Growing>::new;
    for (explorer, limit) in [
        (explorer().max_states(100), "`max_states` of 100"),
        (explorer().max_depth(9), "`max_depth` of 9"),
        (explorer().max_memory(20_000), "`max_memory` of 20000 bytes"),
    ] {
        let cut = explorer.check();
        assert_eq!((cut.verdict(), cut.unreachable_states()), (Verdict::Incomplete, None));
        assert_says(&cut, &format!("{limit}; the field `log` grew most"));
    }
    let vague = Explorer::<Vague>::new().check();
    assert_says(&vague, "the generator of `Set.level` was only sampled");
    assert_says(&vague, "`Crash` is `#[observed]`");
    assert!(std::panic::catch_unwind(|| vague.assert_holds()).is_err());
}

statechart! {
    Retry {
        context { leave_anywhere: bool in pick([true]) }
        events { Try, Back, Win }
        state Waiting { on Try => Trying; on Win if ctx.leave_anywhere => Won; }
        state Trying { on Back => Waiting; on Win => Won; }
        final Won;
        eventually "won": is!(Won);
    }
}

#[test]
fn fairness_decides_which_cycles_count() {
    let check = |fairness| Explorer::<Retry>::new().fairness(fairness).check();
    for fairness in [Fairness::None, Fairness::Weak] {
        let lasso = check(fairness);
        assert_eq!(events(&lasso), [RetryEvent::Try, RetryEvent::Back]);
        assert_eq!(lasso.counterexample().unwrap().cycle, Some(0));
        assert_says(lasso, "steps 1 to 2 can repeat for ever");
    }
    check(Fairness::Strong).assert_holds();
    assert_says(check(Fairness::Strong), "strong fairness");
}

statechart! {
    Call {
        events { Dial, Hum, Answer(bool) }
        state Idle { on Dial => Ringing; }
        state Ringing { invoke Answer; on Answer(true) => Idle; on Hum; after 1h => Idle; }
        respond "it stops ringing": is!(Ringing) => is!(Idle);
        until "idle first": is!(Idle) => is!(Ringing);
    }
}

#[test]
fn a_lone_timer_is_finite_and_exact() {
    let proof = Explorer::<Call>::new().check();
    proof.assert_holds();
    // Idle at first and again, and ringing before and after an answer that nothing takes.
    assert_eq!(proof.states(), 4, "{proof}");
    let lasso = Explorer::<Call>::new().fairness(Fairness::None).check();
    assert_eq!(events(&lasso), [CallEvent::Dial, CallEvent::Hum]);
}

statechart! {
    Lease {
        context { grace: u64 in pick([5]) }
        events { Take, Touch }
        state Free { on Take => Held; }
        state Held {
            after (Duration::from_secs(ctx.grace)) => Free;
            state Fresh { after 2s => Stale; }
            state Stale { on Touch => Fresh; }
        }
        respond "it is freed" within 5s: is!(Held) => is!(Free);
    }
}

statechart! {
    Overlap {
        events { Poke }
        state Session {
            after 5s => Expired;
            state Busy { after 3s => Lazy; #[reenter] on Poke => Busy; }
        }
        final Expired;
        final Lazy;
        never "expiry": is!(Expired);
    }
}

#[test]
fn overlapping_timers_and_bounds_in_time_need_a_tick() {
    let sampled = Explorer::<Lease>::new().check();
    assert_eq!(sampled.verdict(), Verdict::Incomplete);
    assert_says(sampled, "`Advance` was only sampled");
    let ticking = || Explorer::<Lease>::new().tick(Duration::from_secs(1));
    ticking().check().assert_holds();
    assert_says(ticking().start_from(Lease::new(7)).check(), "did not hold within 5s");
    assert!(events(&Explorer::<Overlap>::new().check()).contains(&OverlapEvent::Poke));
}

#[test]
fn a_proof_leaves_a_record_of_what_is_unreachable() {
    let Some(folder) =
        std::env::var_os("CHARTCHECK_RECORDS").filter(|_| std::env::var_os("IN_CHILD").is_some())
    else {
        let folder = tempfile::tempdir().unwrap();
        let mut child = std::process::Command::new(std::env::current_exe().unwrap());
        child
            .arg("a_proof_leaves_a_record")
            .env("IN_CHILD", "1")
            .env("CHARTCHECK_RECORDS", folder.path());
        let output = child.output().unwrap();
        return assert_says(String::from_utf8_lossy(&output.stdout), "1 passed");
    };
    Explorer::<Dead>::new().check().record().assert_holds();
    Campaign::<Dead>::new().name("system").runs(1).check(idle).unwrap();
    let read = |file: std::io::Result<std::fs::DirEntry>| {
        Record::parse(&std::fs::read_to_string(file.unwrap().path()).unwrap()).unwrap()
    };
    let records: Vec<_> = std::fs::read_dir(folder).unwrap().map(read).collect();
    assert!(records.iter().all(|record| record.coverage().transitions().ratio() < 1.0));
    assert_eq!(records[0].coverage_with(&records[1..]).transitions().ratio(), 1.0);
}

statechart! {
    Timeless {
        events { Spin }
        on Spin;
        eventually "never so" within 5s: false;
    }
}

#[test]
fn a_bound_in_time_proves_nothing_without_a_clock() {
    let found = Explorer::<Timeless>::new().check();
    assert_eq!(found.verdict(), Verdict::Incomplete);
    assert_says(found, "the chart has no clock");
}

// Every kind of step that is remembered: with and without actions, guards that read the context or the
// states, and several transitions for one event. The wiring decides which are taken.
statechart! {
    Wired {
        context { wiring: u64 in pick([0]), level: u8 }
        events { Poke(usize in 0..3), All, Back }
        parallel Board {
            state Cell[j in 0..3] {
                state Low {
                    on Poke(i) if i == j && wire(ctx, j) => High;
                    on Poke(i) if wire(ctx, 3 + i) => Mid;
                    on All if wire(ctx, 6) && is!(Cell[(j + 1) % 3].Mid) => High;
                }
                state Mid {
                    exit { if j == 0 { ctx.level = (ctx.level + 1) % 4; } }
                    on Poke(i) if i == j => Low;
                    on Back if wire(ctx, 7 + j) => High;
                }
                state High {
                    state Early { on All if wire(ctx, 10 + j) => Late; }
                    state Late { entry { ctx.level ^= j as u8; } }
                    on Poke(i) if i == j && wire(ctx, 13) => Mid do { ctx.level /= 2; }
                }
                on Back if wire(ctx, 14) => Low;
            }
        }
    }
}

fn wire(ctx: &WiredContext, nth: usize) -> bool {
    ctx.wiring >> (4 * nth + usize::from(ctx.level)) & 1 == 1
}

#[test]
fn remembered_steps_are_those_of_the_model_however_it_is_wired() {
    use WiredEvent::{All, Back, Poke};
    let mut states = 0;
    for seed in 1..=30_u64 {
        let start = Wired::new(seed.wrapping_mul(0x9e37_79b9_7f4a_7c15));
        let proof = Explorer::new().start_from(start.clone()).allow_deadlock(true).check();
        let expected = brute_force(start, &[Poke(0), Poke(1), Poke(2), All, Back]);
        assert_eq!((proof.states(), proof.steps()), expected, "seed {seed}");
        states += expected.0;
    }
    assert!(states > 3_000, "{states}");
}

#[test]
fn a_search_with_a_context_for_each_state_counts_them_all_with_any_threads() {
    statechart! {
        Grid {
            context { x: u16, y: u16 }
            events { East, North }
            on East do { ctx.x = (ctx.x + 1) % 270; }
            on North do { ctx.y = (ctx.y + 1) % 270; }
        }
    }
    for threads in [1, 2] {
        assert_eq!(Explorer::<Grid>::new().threads(threads).check().states(), 270 * 270);
    }
}

#[test]
fn states_stay_apart_however_few_bits_the_active_ones_leave() {
    macro_rules! relay {
        ($lamps:literal) => {{
            statechart! {
                Relay {
                    context { next: usize, laps: u8 }
                    events { Pass, Reset, Back }
                    parallel Row {
                        state Lamp[n in 0..$lamps] {
                            state Off { on Pass if ctx.next == n => On; }
                            state On;
                        }
                        state Baton { on Pass if ctx.next < $lamps do { ctx.next += 1; } }
                        state Switch {
                            state Low { on Back => High; }
                            state High { on Back => Was; }
                            history Was;
                        }
                        #[reenter]
                        on Reset if ctx.laps < 3 => Row do { (ctx.next, ctx.laps) = (0, ctx.laps + 1); }
                    }
                }
            }
            let expected = brute_force(Relay::new(), &[RelayEvent::Pass, RelayEvent::Reset, RelayEvent::Back]);
            let proof = Explorer::<Relay>::new().check();
            assert_eq!((proof.states(), proof.steps()), expected);
        }};
    }
    // With 58, 64 and 67 states.
    relay!(17);
    relay!(19);
    relay!(20);
}
