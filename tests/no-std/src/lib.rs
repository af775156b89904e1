//! Charts that use most of the language, in a crate without `std`.

#![no_std]

use core::time::Duration;

use chartcheck::prelude::*;

/// This collides with the handler of `std`, if any dependency brings that in.
#[cfg(bare)]
#[panic_handler]
fn halt(_: &core::panic::PanicInfo<'_>) -> ! {
    loop {}
}

statechart! {
    /// Empties the drum.
    pub Pump {
        context { litres: u64 in 1..=9 }
        events { Jam }

        state Pumping {
            after (Duration::from_secs(ctx.litres)) => Empty;
            on Jam => Empty;
        }
        final Empty;
    }
}

statechart! {
    /// A washing machine.
    #[version("1")]
    pub Washer {
        context { loads: u32, beeps: u32, wake: Option<Duration> }
        children { pump: Option<Pump>, spares: [Pump; 2] = [Pump::new(1), Pump::new(2)] }
        events {
            Start { delay: u64 in 0..5 },
            Open,
            Close,
            Jam,
            Heated(Result<u8, ()> in prop_oneof![Just(Ok(40)), Just(Err(()))]),
            Loads -> u32,
            #[internal]
            Beep,
        }

        state Idle {
            on Start { delay } do { ctx.wake = Some(now!() + Duration::from_secs(delay)); }
            at (ctx.wake) => Washing do { ctx.wake = None; }
        }
        parallel Washing {
            deep history Where;
            on Open => Paused;
            on done => Draining do { raise!(Beep); raise!(Beep); }

            state Water {
                state Heating { invoke Heated; on Heated(Ok(_)) => Hot; }
                final Hot;
            }
            state Drum {
                state Turning { after 10s => Slowing; }
                state Slowing { auto if is!(Hot) => Still; }
                final Still;
            }
        }
        state Paused { on Close => Where; }
        state Draining {
            invoke pump = Pump(3);
            on Jam do { send!(ctx.pump.as_mut().unwrap(), PumpEvent::Jam); }
            on done pump => Idle do { ctx.loads += 1; }
        }
        on done spares[_] do { raise!(Beep); }
        on Beep do { ctx.beeps += 1; }
        on Loads do { ctx.loads }

        always "it beeps for each load": ctx.beeps >= 2 * ctx.loads;
    }
}

/// Compiles only if a model can be saved and restored.
#[cfg(feature = "serde")]
pub fn is_serializable() {
    use chartcheck::__private::persist::{Deserialize, Serialize};
    fn check<T: Serialize + for<'de> Deserialize<'de>>() {}
    check::<(Washer, WasherEvent)>();
}
