//! A streaming media player that yields to phone calls.
//!
//! # Statechart
//!
//! `Power` toggles between `Off` and `On`; entering `On` resets everything.
//! `On` has three parallel regions.
//!
//! - **Playback** is `Foreground` or `InCall`. `CallStart` leaves `Foreground`
//!   and `CallEnd` returns to its deep history. `Foreground` is `Stopped` or
//!   `Loaded`, and `Loaded` is `Playing`, `Paused` or `Buffering`. `Play` goes
//!   from `Stopped` or `Paused` to `Playing`; from there `Pause` goes to
//!   `Paused` and `Stall` to `Buffering`, which `Refill` undoes. `Stop` leaves
//!   `Loaded`. Every second stall since the last `Stop` lowers the quality,
//!   which starts at 2 and never goes below 0.
//! - **Audio** is `Audible` or `Muted`. `Mute` toggles; `Volume` unmutes.
//! - **Sleep** is `Unarmed` or `Armed`. `Sleep` arms it, and after 60 s it
//!   stops playback; during a call it sets the history to `Stopped`.

use crate::{meter, workload::workload};

const SLEEP_MS: u32 = 60_000;
const BEST_QUALITY: u8 = 2;
const START_VOLUME: u8 = 5;

/// An input.
#[derive(Debug, Clone, PartialEq)]
pub enum Op {
    /// Switches on or off.
    Power,
    /// Starts or resumes.
    Play,
    /// Pauses.
    Pause,
    /// Stops.
    Stop,
    /// The buffer runs dry.
    Stall,
    /// The buffer recovers.
    Refill,
    /// A call begins.
    CallStart,
    /// The call ends.
    CallEnd,
    /// Mutes or unmutes.
    Mute,
    /// Sets the volume (`0..=10`).
    Volume(u8),
    /// Arms the sleep timer.
    Sleep,
    /// Milliseconds pass (`1..=90_000`).
    Advance(u32),
}

/// A leaf state of the playback region, or `Off`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Mode {
    Off,
    Stopped,
    Playing,
    Paused,
    Buffering,
    InCall,
}

/// An observation.
#[derive(Debug, Clone, PartialEq)]
pub struct Obs {
    /// The state after the op.
    pub mode: Mode,
    /// The volume, or zero when muted.
    pub loudness: u8,
    /// The stream quality.
    pub quality: u8,
}

/// A planted bug.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Bug {
    /// Setting the volume does not unmute.
    VolumeKeepsMute,
    /// A call during buffering is remembered as a call during playback.
    HistoryForgetsBuffering,
    /// The sleep timer has no effect if it fires during a call.
    SleepLostInCall,
    /// Lowering the quality below zero wraps around.
    QualityUnderflow,
}

/// The reference: the chart, with a countdown.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Model {
    /// The state of `Foreground`, or its history during a call.
    mode: Mode,
    in_call: bool,
    muted: bool,
    volume: u8,
    stalls: u32,
    quality: u8,
    timer: Option<u32>,
}

impl Model {
    /// The initial state.
    pub fn new() -> Self {
        Self {
            mode: Mode::Off,
            in_call: false,
            muted: false,
            volume: START_VOLUME,
            stalls: 0,
            quality: BEST_QUALITY,
            timer: None,
        }
    }

    /// Milliseconds until the next timer fires.
    pub fn next_timer(&self) -> Option<u32> {
        self.timer
    }

    /// The precondition of `op`.
    pub fn allows(&self, op: &Op) -> bool {
        match op {
            Op::Power | Op::Advance(_) => true,
            _ if self.mode == Mode::Off => false,
            Op::Mute | Op::Volume(_) => true,
            Op::Sleep => self.timer.is_none(),
            Op::CallEnd => self.in_call,
            _ if self.in_call => false,
            Op::CallStart => true,
            Op::Play => matches!(self.mode, Mode::Stopped | Mode::Paused),
            Op::Pause | Op::Stall => self.mode == Mode::Playing,
            Op::Refill => self.mode == Mode::Buffering,
            Op::Stop => self.mode != Mode::Stopped,
        }
    }

    /// Applies an allowed `op`.
    pub fn apply(&mut self, op: &Op) -> Obs {
        match *op {
            Op::Power if self.mode == Mode::Off => self.mode = Mode::Stopped,
            Op::Power => *self = Self::new(),
            Op::Play | Op::Refill => self.mode = Mode::Playing,
            Op::Pause => self.mode = Mode::Paused,
            Op::Stop => (self.mode, self.stalls) = (Mode::Stopped, 0),
            Op::Stall => {
                self.mode = Mode::Buffering;
                self.stalls += 1;
                if self.stalls.is_multiple_of(2) {
                    self.quality = self.quality.saturating_sub(1);
                }
            }
            Op::CallStart | Op::CallEnd => self.in_call = !self.in_call,
            Op::Mute => self.muted = !self.muted,
            Op::Volume(volume) => (self.volume, self.muted) = (volume, false),
            Op::Sleep => self.timer = Some(SLEEP_MS),
            Op::Advance(ms) if self.timer.is_some_and(|left| left <= ms) => {
                (self.mode, self.timer) = (Mode::Stopped, None)
            }
            Op::Advance(ms) => self.timer = self.timer.map(|left| left - ms),
        }
        Obs {
            mode: if self.in_call { Mode::InCall } else { self.mode },
            loudness: if self.muted { 0 } else { self.volume },
            quality: self.quality,
        }
    }
}

/// The system: a mode, a saved mode and an absolute deadline.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Sut {
    bug: Option<Bug>,
    mode: Mode,
    resume: Mode,
    muted: bool,
    volume: u8,
    warned: bool,
    quality: u8,
    now: u64,
    sleep_at: Option<u64>,
}

impl Sut {
    /// A fresh system with at most one bug switched on.
    pub fn new(bug: Option<Bug>) -> Self {
        meter::count_run();
        Self::boot(bug, Mode::Off)
    }

    fn boot(bug: Option<Bug>, mode: Mode) -> Self {
        Self {
            bug,
            mode,
            resume: Mode::Stopped,
            muted: false,
            volume: START_VOLUME,
            warned: false,
            quality: BEST_QUALITY,
            now: 0,
            sleep_at: None,
        }
    }

    /// Applies an allowed `op`.
    pub fn apply(&mut self, op: &Op) -> Obs {
        meter::count_step();
        match *op {
            Op::Power if self.mode == Mode::Off => *self = Self::boot(self.bug, Mode::Stopped),
            Op::Power => *self = Self::boot(self.bug, Mode::Off),
            Op::Play | Op::Refill => self.mode = Mode::Playing,
            Op::Pause => self.mode = Mode::Paused,
            Op::Stop => (self.mode, self.warned) = (Mode::Stopped, false),
            Op::Stall => {
                self.mode = Mode::Buffering;
                if self.warned && (self.quality > 0 || self.bug == Some(Bug::QualityUnderflow)) {
                    self.quality = self.quality.wrapping_sub(1);
                }
                self.warned = !self.warned;
            }
            Op::CallStart => {
                self.resume = std::mem::replace(&mut self.mode, Mode::InCall);
                if self.resume == Mode::Buffering && self.bug == Some(Bug::HistoryForgetsBuffering)
                {
                    self.resume = Mode::Playing;
                }
            }
            Op::CallEnd => self.mode = self.resume,
            Op::Mute => self.muted = !self.muted,
            Op::Volume(volume) => {
                self.volume = volume;
                self.muted &= self.bug == Some(Bug::VolumeKeepsMute);
            }
            Op::Sleep => self.sleep_at = Some(self.now + u64::from(SLEEP_MS)),
            Op::Advance(ms) => {
                self.now += u64::from(ms);
                if self.sleep_at.take_if(|due| *due <= self.now).is_some() {
                    if self.mode != Mode::InCall {
                        self.mode = Mode::Stopped;
                    } else if self.bug != Some(Bug::SleepLostInCall) {
                        self.resume = Mode::Stopped;
                    }
                }
            }
        }
        Obs {
            mode: self.mode,
            loudness: self.volume * u8::from(!self.muted),
            quality: self.quality,
        }
    }
}

fn alphabet(_: Bug) -> Vec<Op> {
    use Op::*;
    vec![
        Power,
        Play,
        Pause,
        Stop,
        Stall,
        Refill,
        CallStart,
        CallEnd,
        Mute,
        Volume(0),
        Volume(1),
        Sleep,
        Advance(30_000),
        Advance(60_000),
    ]
}

#[rustfmt::skip]
fn shortest(bug: Bug) -> Vec<Op> {
    use Op::*;
    match bug {
        Bug::VolumeKeepsMute => vec![Power, Mute, Volume(1)],
        Bug::HistoryForgetsBuffering => vec![Power, Play, Stall, CallStart, CallEnd],
        Bug::SleepLostInCall => vec![Power, Play, CallStart, Sleep, Advance(60000), CallEnd],
        Bug::QualityUnderflow => vec![
            Power, Play, Stall, Refill, Stall, Refill, Stall, Refill, Stall, Refill, Stall, Refill,
            Stall,
        ],
    }
}

workload!(Player, "player", [VolumeKeepsMute, HistoryForgetsBuffering, SleepLostInCall, QualityUnderflow], unproven []);
