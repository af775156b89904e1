//! Charts and tests that raise no warning, whatever lints their crate turns on.
//!
//! Clippy judges this file here. `missing_docs` is silent in a test binary, so the tests of the
//! installed crate also build this file as a library.
#![deny(warnings, missing_docs, clippy::pedantic, unused_qualifications, unused_results)]
#![deny(missing_debug_implementations, unreachable_pub, trivial_casts, trivial_numeric_casts)]

use std::time::Duration;

use chartcheck::prelude::*;

statechart! {
    /// ```
    /// ```
    pub Printer {
        context {
            /// ```
            /// ```
            pages: u32,
            trays: usize in 1..=2,
            due: Option<Duration>,
            ink: f64 = 1.0,
        }
        events {
            /// ```
            /// ```
            #[weight(ctx.trays)]
            Print {
                /// ```
                /// ```
                pages: u32 in 1..=3,
                title: String in "[a-z]{0,3}",
            } -> bool else false,
            Load(usize in 0..2, bool) when ctx.pages < 100,
            Printed(Result<u8, ()>),
            #[internal]
            Jam,
        }
        effects {
            /// ```
            /// ```
            Beep { times: u8 },
        }

        parallel Working {
            state Head {
                /// ```
                /// ```
                state Idle { on Print { pages, .. } if pages > 1 => Busy do { ctx.pages += pages; true } }
                state Busy {
                    invoke Printed;
                    entry { emit!(Beep { times: 1 }); ctx.due = Some(now!() + Duration::from_secs(9)); }
                    exit { ctx.due = None; }
                    on Printed(Ok(_)) => Idle;
                    on Printed(Err(())) do { raise!(Jam); }
                    on Jam => Idle;
                    after 5s if ctx.ink < 0.5 => Idle;
                    at (ctx.due) => Idle;
                }
            }
            state Tray[t in 0..2] {
                state Empty { on Load(tray, _) if tray == t => Full; }
                state Full { auto if is!(Busy) => Empty; }
            }
        }
        always "ink is left": ctx.ink > 0.0;
        reachable Busy;
    }
}

statechart! { pub Least { events { Tick } on Tick; } }

#[cfg(test)]
mod tests {
    use super::{Least, Printer};
    use chartcheck::prelude::*;

    #[model_test(runs = 3)]
    fn a_function(run: &mut Run<Least>) {
        while run.next().is_some() {}
    }

    #[model_test(runs = 3, time = 60s)]
    async fn an_async_function_with_a_result(run: &mut Run<Least>) -> Result<(), String> {
        while run.next().is_some() {}
        Ok(())
    }

    chartcheck::model_test! {
        #[options(step_budget = 500)]
        fn a_block for Printer {
            let mut printed = 0;

            on Print { pages, .. } => { printed += pages * u32::from(run.accepted()); run.accepted() }
            on Load(..) | Printed(_) | Jam => (),
            on Advance(_) => {}

            compare printed == ctx.pages;
            in Busy | Tray[0].Full { assert!(ctx.trays > 0); }
            never "too many trays": ctx.trays > 2;
        }
    }
}
