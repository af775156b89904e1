//! A chart that uses everything a model can hold, and a seeded way to move it.

use std::time::Duration;

use chartcheck::prelude::*;

statechart! {
    #[id("player")]
    #[version("2")]
    pub Player {
        context { entries: u32, alarm: Option<Duration>, rings: u32 }
        events {
            Power, Resume, Next, Mute, Quit,
            Loaded(bool),
            Alarm { after: u64 in 0..5000, r#loud: bool },
        }

        state Off {
            on Power => On;
            on Resume => Where;
            on Quit => Gone;
        }
        parallel On {
            entry { ctx.entries += 1; }
            exit { ctx.entries += 100; }
            on Power => Off;
            deep history Where;
            state Track {
                history Last;
                state Playing {
                    state Intro { after 1500ms => Idle; }
                    state Idle { on Next => Loading; }
                }
                #[initial]
                state Loading {
                    entry { ctx.entries += 1; }
                    invoke Loaded;
                    on Loaded(true) => Playing;
                    on Loaded(false) => Last;
                    #[reenter]
                    after 2s => Loading;
                }
            }
            state Sound {
                state Idle { on Mute => Muted; }
                state Muted { after 2s => Idle; }
            }
        }
        final Gone;
        on Alarm { after, .. } do { ctx.alarm = Some(now!() + Duration::from_millis(after)); }
        at (ctx.alarm) do { ctx.rings += 1; }
    }
}

pub fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

/// The player after these events.
pub fn after(events: impl IntoIterator<Item = PlayerEvent>) -> Player {
    let mut player = Player::new();
    events.into_iter().for_each(|event| drop(player.send(event)));
    player
}

/// Plays seeded runs, and gives `check` the model before each step, the event and the model after.
pub fn each_step(mut check: impl FnMut(&Player, &PlayerEvent, &Player)) {
    let campaign = Campaign::<Player>::new().seed(1).runs(40).steps(40).save_failures(false);
    let result = campaign.check(|run| {
        while let Some(event) = run.next() {
            check(run.before(), &event, run.model());
        }
    });
    assert_eq!(result.unwrap().coverage().states().ratio(), 1.0);
}
