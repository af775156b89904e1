use chartcheck::prelude::*;
use zoo::player::{Mode, Obs, Op, Player};

use super::{Charted, millis};

const START_VOLUME: u8 = 5;
const BEST_QUALITY: u8 = 2;

statechart! {
    /// A streaming media player that yields to phone calls.
    pub Media {
        context {
            volume: u8,
            quality: u8,
            stalls: u32,
        }
        events {
            Power, Play, Pause, Stop, Stall, Refill, CallStart, CallEnd, Mute,
            Volume(u8 in 0..=10),
            Sleep,
            #[internal]
            Doze,
        }
        clock 1ms..=90s;

        state Off {
            entry {
                ctx.volume = START_VOLUME;
                ctx.quality = BEST_QUALITY;
                ctx.stalls = 0;
            }
            on Power => On;
        }
        parallel On {
            on Power => Off;

            state Playback {
                state Foreground {
                    on CallStart => InCall;

                    state Stopped { on Play => Playing; }
                    state Loaded {
                        on Stop => Stopped do { ctx.stalls = 0; }
                        on Doze => Stopped;

                        state Playing {
                            on Pause => Paused;
                            on Stall => Buffering do {
                                ctx.stalls += 1;
                                if ctx.stalls.is_multiple_of(2) {
                                    ctx.quality = ctx.quality.saturating_sub(1);
                                }
                            }
                        }
                        state Paused { on Play => Playing; }
                        state Buffering { on Refill => Playing; }
                    }
                    deep history Resume => Stopped;
                }
                state InCall {
                    state Holding {
                        on CallEnd => Resume;
                        on Doze => Dozed;
                    }
                    state Dozed { on CallEnd => Stopped; }
                }
            }
            state Audio {
                on Volume(volume) => Audible do { ctx.volume = volume; }

                state Audible { on Mute => Muted; }
                state Muted { on Mute => Audible; }
            }
            state Timer {
                state Unarmed { on Sleep => Armed; }
                state Armed { after 60s => Unarmed do { raise!(Doze); } }
            }
        }
    }
}

impl Charted for Player {
    type Chart = Media;

    fn op(event: MediaEvent) -> Op {
        match event {
            MediaEvent::Power => Op::Power,
            MediaEvent::Play => Op::Play,
            MediaEvent::Pause => Op::Pause,
            MediaEvent::Stop => Op::Stop,
            MediaEvent::Stall => Op::Stall,
            MediaEvent::Refill => Op::Refill,
            MediaEvent::CallStart => Op::CallStart,
            MediaEvent::CallEnd => Op::CallEnd,
            MediaEvent::Mute => Op::Mute,
            MediaEvent::Volume(volume) => Op::Volume(volume),
            MediaEvent::Sleep => Op::Sleep,
            MediaEvent::Advance(by) => Op::Advance(millis(by)),
            MediaEvent::Doze => unreachable!("an internal event is never sent"),
        }
    }

    fn agrees(run: &Run<Media>, actual: &Obs) -> bool {
        let model = run.model();
        let state = match actual.mode {
            Mode::Off => MediaState::Off,
            Mode::Stopped => MediaState::Stopped,
            Mode::Playing => MediaState::Playing,
            Mode::Paused => MediaState::Paused,
            Mode::Buffering => MediaState::Buffering,
            Mode::InCall => MediaState::InCall,
        };
        let loudness = if model.is(MediaState::Muted) { 0 } else { model.ctx.volume };
        model.is(state) && actual.loudness == loudness && actual.quality == model.ctx.quality
    }
}
