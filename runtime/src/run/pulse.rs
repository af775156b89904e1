//! A campaign's progress, as another thread can read it.

use std::fmt::Write;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use super::{Play, Skip};
use crate::lock::lock;

/// The low bits of a moment hash the way to it, and the rest count.
const TRAIL_BITS: u32 = 16;

/// Names a point in a campaign. With the seed, it is enough to find the run and its steps again.
pub(crate) type Moment = u64;

/// How many beats led to a moment.
pub(crate) fn beats(moment: Moment) -> u64 {
    moment >> TRAIL_BITS
}

/// Something that happens just before the body gets control.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Beat {
    Begin,
    /// With its case.
    Step(usize),
    Draw,
    Feed,
    Skip(Skip),
    Over,
    /// Only a sign of life, which leaves the moment as it is.
    Stir,
}

#[derive(Default)]
pub(crate) struct Vitals {
    pub moment: AtomicU64,
    /// Counts signs of life that are not beats.
    pub stirs: AtomicU64,
    /// Whether the body has had a say in the events, so that the seed alone does not give them.
    pub steered: AtomicBool,
    /// The start and each step of the current run, as text, if they are being noted.
    pub diary: Mutex<Vec<String>>,
}

pub(crate) type Tap = Box<dyn FnMut(&Play, Beat)>;

#[derive(Default)]
pub(crate) struct Pulse {
    pub moment: Moment,
    pub vitals: Arc<Vitals>,
    /// Whether the body's draws are the same with or without a system.
    pub planned: bool,
    /// Whether the run is played only to get to a later moment, so that no system is needed.
    pub dry: bool,
    /// Whether to keep the diary, since another process may not be able to come the same way.
    pub noting: bool,
    /// Hears every beat, in a child process.
    pub tap: Option<Tap>,
}

impl Play {
    pub fn beat(&mut self, beat: Beat) {
        let (pulse, mut salt) = (&mut self.pulse, 0);
        match beat {
            Beat::Step(case) => salt = case as u64 + 1,
            Beat::Draw | Beat::Feed | Beat::Skip(_) if !pulse.planned => {
                pulse.vitals.steered.store(true, Relaxed);
                pulse.noting |= beat == Beat::Feed;
            }
            _ => {}
        }
        const TRAIL: u64 = (1 << TRAIL_BITS) - 1;
        pulse.moment = (pulse.moment | TRAIL) + 1 + (((pulse.moment & TRAIL) * 31 + salt) & TRAIL);
        pulse.vitals.moment.store(pulse.moment, Relaxed);
        if let Some(_) = pulse.tap {
            self.tell(beat);
        } else if pulse.noting {
            self.note(beat);
        }
    }

    fn tell(&mut self, beat: Beat) {
        let mut tap = self.pulse.tap.take();
        tap.iter_mut().for_each(|tap| tap(self, beat));
        self.pulse.tap = tap;
    }

    fn note(&self, beat: Beat) {
        let mut diary = lock(&self.pulse.vitals.diary);
        let step = self.script.turns.len();
        if beat == Beat::Begin || diary.is_empty() {
            diary.clear();
            diary.push("     start".into());
        }
        diary.truncate(step + 1);
        for at in diary.len()..=step {
            diary.push(format!("{at:>3}  {:?}", self.script.turns[at - 1].sent.event()));
        }
        let extra = self.script.extra(step);
        let (label, value) = match beat {
            Beat::Feed => ("fed", extra.and_then(|extra| extra.fed.last())),
            Beat::Draw => ("drew", extra.and_then(|extra| extra.drawn.last()?.value.as_ref())),
            _ => return,
        };
        _ = value.map(|value| write!(diary[step], "\n     {label:<10}{value:?}"));
    }

    /// Tells the watchdog, or the parent process, that a long step is getting on.
    pub fn stir(&mut self) {
        self.pulse.vitals.stirs.fetch_add(1, Relaxed);
        self.tell(Beat::Stir);
    }
}
