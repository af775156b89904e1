//! Nested, parallel, repeated, final and history states.

use chartcheck::prelude::*;

statechart! {
    Nest {
        context { log: Vec<&'static str> }
        events { Across, Sibling, Inward, Again, Stay, Reenter }

        state A {
            entry { ctx.log.push("+A"); } exit { ctx.log.push("-A"); }
            on Inward => A3;
            #[reenter] on Reenter => A3;
            state A1 {
                entry { ctx.log.push("+A1"); } exit { ctx.log.push("-A1"); }
                state A2 {
                    entry { ctx.log.push("+A2"); } exit { ctx.log.push("-A2"); }
                    on Across => B do { ctx.log.push("do"); }
                    on Sibling => A3;
                    on Stay => A2 do { ctx.log.push("do"); }
                    #[reenter] on Again => A2 do { ctx.log.push("do"); }
                }
                state A3 { entry { ctx.log.push("+A3"); } }
            }
        }
        state B {
            entry { ctx.log.push("+B"); }
            state B0;
            #[initial]
            state B1 {
                entry { ctx.log.push("+B1"); }
                state B2 { entry { ctx.log.push("+B2"); } on Sibling => B0; }
            }
        }
    }
}

fn log_of(event: NestEvent) -> String {
    let mut nest = Nest::new();
    nest.ctx.log.clear();
    assert!(nest.send(event).accepted);
    nest.ctx.log.join(" ")
}

#[test]
fn a_chart_starts_in_its_first_children_from_the_outside_in() {
    let nest = Nest::new();
    assert_eq!(nest.ctx.log, ["+A", "+A1", "+A2"]);
    assert!(nest.is(NestState::A) && nest.is(NestState::A1) && !nest.is(NestState::A3));
    assert_eq!(nest.states(), [NestState::A2]);
}

#[test]
fn a_transition_exits_outwards_then_acts_then_enters_inwards() {
    assert_eq!(log_of(NestEvent::Across), "-A2 -A1 -A do +B +B1 +B2");
    assert_eq!(log_of(NestEvent::Sibling), "-A2 +A3");
}

#[test]
fn a_source_is_entered_again_only_with_reenter() {
    assert_eq!(log_of(NestEvent::Stay), "do");
    assert_eq!(log_of(NestEvent::Again), "-A2 do +A2");
    assert_eq!(log_of(NestEvent::Inward), "-A2 -A1 +A1 +A3");
    assert_eq!(log_of(NestEvent::Reenter), "-A2 -A1 -A +A +A1 +A3");
}

statechart! {
    Upload {
        context { log: Vec<&'static str> }
        events { Sent, Scanned, Both }

        parallel Busy {
            state Sending {
                exit { ctx.log.push("-Sending"); }
                state Waiting { on Sent | Both => Over do { ctx.log.push("sent"); } }
                final Over;
            }
            state Scanning {
                exit { ctx.log.push("-Scanning"); }
                state Waiting { on Scanned | Both => Over do { ctx.log.push("scanned"); } }
                final Over;
            }
            on done => Stored;
        }
        final Stored;
    }
}

#[test]
fn regions_are_active_together_and_leaves_that_share_a_name_get_a_prefix() {
    let mut upload = Upload::new();
    assert_eq!(upload.states(), [UploadState::SendingWaiting, UploadState::ScanningWaiting]);
    upload.send(UploadEvent::Scanned);
    assert_eq!(upload.states(), [UploadState::SendingWaiting, UploadState::ScanningOver]);
    assert!(!upload.is_done());
}

#[test]
fn a_parallel_state_is_done_when_every_region_is_and_a_top_final_ends_the_chart() {
    let mut upload = Upload::new();
    upload.send(UploadEvent::Both);
    assert_eq!(upload.ctx.log, ["sent", "scanned", "-Scanning", "-Sending"]);
    assert!(upload.is(UploadState::Stored) && upload.is_done());
    assert!(!upload.send(UploadEvent::Sent).accepted);
}

statechart! {
    Wizard {
        events { Next, Jump }
        state Form { state Page { on Next => Filled; } final Filled; on done => Review; }
        state Review { on Jump => Split.Left.L2, R2; }
        parallel Split { state Left { state L1; state L2; } state Right { state R1; state R2; } }
        #[allow(unreachable_state)]
        state Aside { on Next => Split; }
    }
}

#[test]
fn a_final_child_completes_its_parent_and_a_transition_may_have_several_targets() {
    let mut wizard = Wizard::new();
    wizard.send(WizardEvent::Next);
    assert!(wizard.is(WizardState::Review) && !wizard.is_done());
    wizard.send(WizardEvent::Jump);
    assert_eq!(wizard.states(), [WizardState::L2, WizardState::R2]);
}

statechart! {
    Player {
        events { Shallow, Deep, Off, Next }

        state Standby { on Shallow => Last; on Deep => Exact; }
        state Powered {
            history Last;
            deep history Exact => Disc;
            state Radio { on Next => Disc; }
            state Disc { state One { on Next => Two; } state Two; }
            on Off => Standby;
        }
    }
}

#[test]
fn history_restores_one_level_and_deep_history_all() {
    use PlayerEvent::{Deep, Next, Off, Shallow};
    let after = |events: &[PlayerEvent]| {
        let mut player = Player::new();
        events.iter().for_each(|event| assert!(player.send(event.clone()).accepted));
        player.states()
    };
    assert_eq!(after(&[Shallow]), [PlayerState::Radio], "with no memory, the initial child");
    assert_eq!(after(&[Deep]), [PlayerState::One], "with no memory, the default");
    assert_eq!(after(&[Shallow, Off, Deep]), [PlayerState::Radio]);
    assert_eq!(after(&[Deep, Next, Off, Shallow]), [PlayerState::One]);
    assert_eq!(after(&[Deep, Next, Off, Deep]), [PlayerState::Two]);
}

statechart! {
    Pool {
        context { started: Vec<usize> }
        events { Start(usize in 0..3), Running(usize in 0..3) -> bool, MiddleQueued -> bool }

        parallel Jobs {
            state Job[j in 0..3] {
                state Queued {
                    on Start(n) if n == j && (j == 0 || is!(Job[j.saturating_sub(1)].Busy)) => Busy;
                }
                #[tag("working")]
                state Busy { entry { ctx.started.push(j); } }
            }
        }
        on Running(n) do { is!(Job[n].Busy) }
        on MiddleQueued do { is!(Job[1].Queued) }
    }
}

#[test]
fn a_repeated_region_knows_its_index_and_is_takes_any_index() {
    let mut pool = Pool::new();
    assert!(!pool.send(PoolEvent::Start(1)).accepted && !pool.has_tag("working"));
    assert_eq!(pool.send(PoolEvent::MiddleQueued).reply, PoolReply::MiddleQueued(true));
    assert!(pool.send(PoolEvent::Start(0)).accepted && pool.send(PoolEvent::Start(1)).accepted);
    assert_eq!(pool.ctx.started, [0, 1]);
    assert_eq!(pool.states(), [PoolState::Job0Busy, PoolState::Job1Busy, PoolState::Job2Queued]);
    assert_eq!(pool.send(PoolEvent::Running(1)).reply, PoolReply::Running(true));
    assert_eq!(pool.send(PoolEvent::Running(2)).reply, PoolReply::Running(false));
    assert!(pool.has_tag("working"));
}

#[test]
#[should_panic(expected = "Job")]
fn an_index_past_the_last_region_panics_with_its_name() {
    Pool::new().send(PoolEvent::Running(3));
}

#[test]
fn a_history_child_does_not_keep_a_parallel_state_from_completing() {
    statechart! {
        Pair {
            events { Finish, Again }
            parallel Both {
                state Left { state A { on Finish => AEnd; } final AEnd; }
                state Right { state B { on Finish => BEnd; } final BEnd; }
                history Last;
                on done => Over;
            }
            state Over { on Again => Last; }
        }
    }
    let mut pair = Pair::new();
    pair.send(PairEvent::Finish);
    assert!(pair.is(PairState::Over));
}

#[test]
fn each_history_keeps_its_own_memory_in_a_chart_of_many_states() {
    statechart! {
        Wide {
            events { Next(usize in 0..20), Leave(usize in 0..20), Back(usize in 0..20) }
            parallel All {
                state Lane[n in 0..20] {
                    state In {
                        history Last;
                        state First { on Next(lane) if lane == n => Second; }
                        state Second;
                        on Leave(lane) if lane == n => Out;
                    }
                    state Out { on Back(lane) if lane == n => In.Last; }
                }
            }
        }
    }
    let (mut wide, moved) = (Wide::new(), |lane: &usize| lane % 3 == 1);
    (0..20).filter(moved).for_each(|lane| assert!(wide.send(WideEvent::Next(lane)).accepted));
    let before = wide.states();
    for event in [WideEvent::Leave, WideEvent::Back] {
        (0..20).for_each(|lane| assert!(wide.send(event(lane)).accepted));
    }
    assert_eq!(wide.states(), before);
}
