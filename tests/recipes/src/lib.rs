//! The chart that the recipes test.

use chartcheck::prelude::*;

statechart! {
    /// A door that shuts by itself.
    pub Door {
        context { opened: u32 }
        events { Open, Close, Lock }

        state Shut {
            on Open => Ajar do { ctx.opened += 1; }
            on Lock => Locked;
        }
        state Ajar { on Close => Shut; after 30s => Shut; }
        state Locked;
    }
}
