//! Gets calls to overlap on a machine that is busy, or has one core.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::time::{Duration, Instant};

/// How long a campaign waits in all for two of its threads to have cores at once.
const PATIENCE: Duration = Duration::from_secs(5);
/// How many times the caller's thread looks for an answer to its roll call.
const GLANCES: usize = 300;
const NAP: Duration = Duration::from_micros(50);
/// A worker that is later than this is waiting for a core, and interrupts nothing.
const LONGEST_LEAD: Duration = Duration::from_micros(500);

/// What a campaign has learnt of the machine.
pub(crate) struct Cores {
    patience: Duration,
    /// How long a nap really takes.
    lead: Duration,
}

impl Cores {
    pub fn new() -> Self {
        let several = std::thread::available_parallelism().is_ok_and(|cores| cores.get() > 1);
        Self { patience: if several { PATIENCE } else { Duration::ZERO }, lead: 2 * NAP }
    }

    pub(super) fn are_worth_waiting_for(&self) -> bool {
        !self.patience.is_zero()
    }
}

/// Lets the caller's thread see that a worker is on a core at this very moment.
#[derive(Default)]
pub(super) struct Roll {
    pub called: AtomicBool,
    answers: AtomicUsize,
}

impl Roll {
    /// Waits for a worker that has been woken, and lets it go on.
    pub fn call(&self, cores: &mut Cores) {
        let started = Instant::now();
        // One answer may have come while this thread had no core.
        let mut heard = 0;
        while heard < 2 && started.elapsed() < cores.patience {
            let before = self.answers.load(SeqCst);
            let answered = (0..GLANCES).any(|_| self.answers.load(SeqCst) != before);
            heard = if answered { heard + 1 } else { 0 };
        }
        cores.patience = cores.patience.saturating_sub(started.elapsed());
        self.called.store(false, SeqCst);
    }

    pub fn answer(&self) {
        while self.called.load(SeqCst) {
            self.answers.fetch_add(1, SeqCst);
        }
    }
}

/// Needs no second core. The workers nap, and the caller's thread times its calls so that the end of a nap
/// interrupts one.
#[derive(Default)]
pub(super) struct Ambush {
    napping: OnceLock<Instant>,
    woken: AtomicBool,
}

impl Ambush {
    pub fn nap(&self) {
        self.napping.get_or_init(Instant::now);
        std::thread::sleep(NAP);
        self.woken.store(true, SeqCst);
    }

    /// Waits until the nap is about to end, and corrects that guess for the next time.
    pub fn aim(&self, Cores { lead, .. }: &mut Cores) {
        let napping = self.napping.wait();
        while napping.elapsed() < *lead {}
        let step = *lead / 256;
        *lead = if self.woken.load(SeqCst) { *lead - step } else { LONGEST_LEAD.min(*lead + step) };
    }
}
