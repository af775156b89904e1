//! A circuit breaker with nine events, after the model of the Python library interlock. Four of them are an
//! operator's, and undo whatever the calls have built up. Nothing here has a weight.

use std::collections::BTreeMap;
use std::time::Duration;

use chartcheck::prelude::*;

const WAIT: Duration = Duration::from_secs(30);

statechart! {
    pub Breaker {
        context {
            least_calls: u32 in 1..=4,
            percent: u32 in 1..=100,
            probes: u32 in 1..=3,
            /// Each call under way, and whether it began since the last change of state.
            calls: BTreeMap<Handle, bool>,
            settled: u32,
            failed: u32,
            opened: Duration,
        }
        events {
            Admit(Handle in fresh()),
            Settle { call: Handle in pick(ctx.calls.keys().copied()), ok: bool },
            Release(Handle in pick(ctx.calls.keys().copied())),
            Poll,
            ForceOpen,
            Disable,
            OnlyMeasure,
            Reset,
        }
        clock 0ms..=60s;

        state Closed {
            entry { ctx.start_again(); }
            on Admit(call) do { ctx.calls.insert(call, true); }
            auto if ctx.settled >= ctx.least_calls && ctx.is_failing() => Open;
        }
        state Open {
            entry { ctx.start_again(); ctx.opened = now!(); }
            on Admit(call) if now!() >= ctx.opened + WAIT => HalfOpen do { raise!(Admit(call)); }
            on Poll if now!() >= ctx.opened + WAIT => HalfOpen;
        }
        state HalfOpen {
            entry { ctx.start_again(); }
            on Admit(call) if ctx.has_a_probe_left() do { ctx.calls.insert(call, true); }
            auto if ctx.settled == ctx.probes && ctx.is_failing() => Open;
            auto if ctx.settled == ctx.probes => Closed;
        }
        state Forced { entry { ctx.start_again(); } }
        state Disabled {
            entry { ctx.start_again(); }
            on Admit(call) do { ctx.calls.insert(call, false); }
        }
        state Measuring {
            entry { ctx.start_again(); }
            on Admit(call) do { ctx.calls.insert(call, true); }
        }

        on Settle { call, ok } do {
            if ctx.calls.remove(&call) == Some(true) {
                ctx.settled += 1;
                ctx.failed += u32::from(!ok);
            }
        }
        on Release(call) do { ctx.calls.remove(&call); }
        on Poll;
        on ForceOpen => Forced;
        on Disable => Disabled;
        on OnlyMeasure => Measuring;
        on Reset => Closed;
    }
}

impl BreakerContext {
    fn start_again(&mut self) {
        self.calls.values_mut().for_each(|counts| *counts = false);
        (self.settled, self.failed) = (0, 0);
    }

    fn is_failing(&self) -> bool {
        self.failed * 100 >= self.percent * self.settled
    }

    fn has_a_probe_left(&self) -> bool {
        self.settled + (self.calls.values().filter(|counts| **counts).count() as u32) < self.probes
    }
}
