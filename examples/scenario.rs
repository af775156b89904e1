//! Given, when, then on a chart of a login screen, and what a failing scenario says.
//!
//! `cargo run --example scenario`

use std::time::Duration;

use chartcheck::prelude::*;

statechart! {
    Login {
        context { failures: u32 }
        events { Submit { correct: bool }, LogOut }
        effects { Alert }

        state Asking {
            on Submit { correct: true } => Inside do { ctx.failures = 0; }
            on Submit { .. } if ctx.failures < 2 do { ctx.failures += 1; }
            on Submit { .. } => Locked do { emit!(Alert); }
        }
        state Locked { after 60s => Asking do { ctx.failures = 0; } }
        state Inside { on LogOut => Asking; }

        always "the count is bounded": ctx.failures <= 2;
    }
}

const RIGHT: LoginEvent = LoginEvent::Submit { correct: true };
const WRONG: LoginEvent = LoginEvent::Submit { correct: false };

fn main() {
    let mut lockout = Scenario::<Login>::new();
    lockout
        .given(|ctx| ctx.failures = 2)
        .when(WRONG)
        .then_in(LoginState::Locked)
        .then_effects([LoginEffect::Alert])
        .after(Duration::from_secs(45))
        .when(RIGHT)
        .then_refused();
    println!("{}", lockout.snapshot());

    // The timer survives being saved.
    lockout.reload().after(Duration::from_secs(15)).when(RIGHT).then_in("Inside");
    println!("{lockout:?}\n{}", lockout.coverage());

    let too_soon = std::panic::catch_unwind(|| {
        Scenario::<Login>::new()
            .given_state(LoginState::Locked)
            .after(Duration::from_secs(59))
            .when(RIGHT)
            .then_in(LoginState::Inside);
    });
    assert!(too_soon.is_err());
}

#[test]
fn the_example_runs() {
    main();
}
