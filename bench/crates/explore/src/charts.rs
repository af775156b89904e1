//! The charts, written as a user would.

use std::collections::BTreeMap;

use chartcheck::prelude::*;

/// Two-phase commit, after Gray and Lamport's "Consensus on Transaction Commit". A message, once sent,
/// may be received any number of times.
macro_rules! two_phase {
    ($name:ident, $n:literal) => {
        statechart! {
            pub $name {
                context { voted: [bool; $n], counted: [bool; $n], commit: bool, abort: bool }
                events {
                    Commit,
                    Abort,
                    CountVote(usize in 0..$n),
                    Prepare(usize in 0..$n),
                    GiveUp(usize in 0..$n),
                    HearCommit(usize in 0..$n),
                    HearAbort(usize in 0..$n),
                }
                parallel Running {
                    state Coordinator {
                        state Deciding {
                            on CountVote(i) if ctx.voted[i] do { ctx.counted[i] = true; }
                            on Commit if ctx.counted.iter().all(|&yes| yes) => Committed do { ctx.commit = true; }
                            on Abort => Aborted do { ctx.abort = true; }
                        }
                        state Committed;
                        state Aborted;
                    }
                    state Manager[j in 0..$n] {
                        state Working {
                            on Prepare(i) if i == j => Prepared do { ctx.voted[j] = true; }
                            on GiveUp(i) if i == j => Aborted;
                        }
                        state Prepared;
                        state Committed;
                        state Aborted;
                        on HearCommit(i) if i == j && ctx.commit => Committed;
                        on HearAbort(i) if i == j && ctx.abort => Aborted;
                    }
                }
                never "a split decision":
                    (0..$n).any(|i| is!(Manager[i].Committed)) && (0..$n).any(|i| is!(Manager[i].Aborted));
                sometimes "all commit": (0..$n).all(|i| is!(Manager[i].Committed));
                sometimes "all abort": (0..$n).all(|i| is!(Manager[i].Aborted));
            }
        }
    };
}

two_phase!(TwoPhase7, 7);
two_phase!(TwoPhase8, 8);

statechart! {
    pub Lights {
        events { Change(usize in 0..12) }
        parallel Junctions {
            state Light[j in 0..12] {
                state Red { on Change(i) if i == j => Green; }
                state Green { on Change(i) if i == j => Amber; }
                state Amber { on Change(i) if i == j => Red; }
            }
        }
        sometimes "all green": (0..12).all(|i| is!(Light[i].Green));
    }
}

statechart! {
    pub Shelf {
        context { stock: BTreeMap<u8, u8> }
        events { Add(u8 in 0..9), Clear(u8 in pick(ctx.stock.keys().copied())) }
        on Add(item) if ctx.stock.get(&item) != Some(&3) do { *ctx.stock.entry(item).or_default() += 1; }
        on Clear(item) do { ctx.stock.remove(&item); }
        always "no empty lines": ctx.stock.values().all(|&count| count > 0);
    }
}

// Each state has three steps whatever the size, so the cost of a state should not depend on it.
statechart! {
    pub Torus {
        context { side: u32 in 1..=1, x: u32, y: u32 }
        events { East, North, Home }
        on East do { ctx.x = (ctx.x + 1) % ctx.side; }
        on North do { ctx.y = (ctx.y + 1) % ctx.side; }
        on Home do { ctx.x = 0; }
        always "on the map": ctx.x < ctx.side && ctx.y < ctx.side;
    }
}
