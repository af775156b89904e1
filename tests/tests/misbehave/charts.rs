//! The charts that these tests share.

use chartcheck::prelude::*;

statechart! {
    pub Counter {
        context { count: u32 }
        events { Add(u32 in 1..=9), Get -> u32 }
        on Add(n) do { ctx.count += n; }
        on Get do { ctx.count }
    }
}

statechart! {
    pub Lease {
        events { Take, #[observed] Warned }
        state Free { on Take => Held; }
        state Held { after 30s => Free; on Warned; }
    }
}

/// A short campaign that writes no file.
pub fn campaign<C: Chart>(seed: u64) -> Campaign<C> {
    Campaign::new().seed(seed).step_budget(2_000).save_failures(false)
}
