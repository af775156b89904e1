//! The oven as a chart.

use chartcheck::prelude::*;

use crate::{Log, Subject};

statechart! {
    pub Oven {
        context { log: Log }
        events { Power, Start, Pause, Tick }

        state Off {
            entry { ctx.log.note(1); }
            exit { ctx.log.note(2); }
            on Power => On;
        }
        state On {
            entry { ctx.log.note(3); }
            exit { ctx.log.note(4); }
            on Power => Off;

            state Idle {
                entry { ctx.log.note(5); }
                exit { ctx.log.note(6); }
                on Start => Baking;
            }
            state Baking {
                entry { ctx.log.note(7); }
                exit { ctx.log.note(8); }
                on Pause => Idle;

                state Heating {
                    entry { ctx.log.note(9); }
                    exit { ctx.log.note(10); }
                    on Tick => Resting;
                }
                state Resting {
                    entry { ctx.log.note(11); }
                    exit { ctx.log.note(12); }
                    on Tick => Heating;
                }
            }
        }
    }
}

impl Subject for Oven {
    fn start() -> Self {
        Self::new()
    }

    #[inline(never)]
    fn take(&mut self, event: &OvenEvent) {
        self.send(event.clone());
    }

    fn log(&self) -> Log {
        self.ctx.log
    }
}
