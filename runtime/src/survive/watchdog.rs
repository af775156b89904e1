//! One thread for the process, which looks at each campaign's pulse now and then.

use std::sync::atomic::{AtomicU8, Ordering::Relaxed, Ordering::SeqCst};
use std::sync::{Arc, Mutex, Once, Weak};
use std::time::Duration;

use super::{Launch, Loss, marker};
use crate::fault::shout;
use crate::lock::lock;
use crate::run::{Moment, Vitals};

/// Time is counted in these, so that it does not pass while the process is suspended.
const TICK: Duration = Duration::from_millis(50);

const RESTING: u8 = 0;
const PLAYING: u8 = 1;
const CONDEMNED: u8 = 2;

static WATCHED: Mutex<Vec<Watched>> = Mutex::new(Vec::new());

struct Watched {
    watch: Weak<Watch>,
    seen: (Moment, u64),
    still: Duration,
}

/// A campaign, as the watchdog knows it.
pub(crate) struct Watch {
    pub vitals: Arc<Vitals>,
    launch: Launch,
    name: String,
    /// The command that runs it again in isolation.
    rerun: String,
    state: AtomicU8,
}

/// Ends the process with a failure that can no longer be given to a test.
pub(crate) fn give_up(why: &str) -> ! {
    shout(why);
    marker::forget_all();
    std::process::exit(101)
}

impl Watch {
    pub fn begin(launch: Launch, name: String, rerun: String) -> Arc<Self> {
        static THREAD: Once = Once::new();
        THREAD.call_once(|| {
            // A platform with no threads has no watchdog.
            _ = std::thread::Builder::new().name("chartcheck watchdog".into()).spawn(patrol);
        });
        let watch =
            Arc::new(Self { vitals: Arc::default(), launch, name, rerun, state: RESTING.into() });
        let watched =
            Watched { watch: Arc::downgrade(&watch), seen: (0, 0), still: Duration::ZERO };
        lock(&WATCHED).push(watched);
        watch
    }

    pub fn can_be_retraced(&self) -> bool {
        self.launch.thread.is_some()
    }

    pub fn begin_run(&self) {
        self.state.store(PLAYING, SeqCst);
    }

    /// Never returns to a run that has been found to hang, since its test could then pass.
    pub fn end_run(&self) {
        if self.state.swap(RESTING, SeqCst) == CONDEMNED {
            loop {
                std::thread::park();
            }
        }
    }

    /// Saves and prints the run that is under way. The process is about to end.
    pub fn last_rites(&self, loss: &Loss) {
        let (at, fault) = (self.vitals.moment.load(SeqCst), loss.fault());
        shout(&format!("{}: the system {}. Finding its steps..", self.name, fault.oracle));
        let dry_until = if self.vitals.steered.load(SeqCst) { 0 } else { Moment::MAX };
        shout(&match self.launch.report(at, loss, dry_until) {
            Ok((report, _)) => format!("{}: {report}", self.name),
            Err(why) => {
                // The stuck thread may hold the lock.
                let diary = self.vitals.diary.try_lock().map(|diary| diary.join("\n") + "\n");
                let (steps, lack) = match diary.unwrap_or_default() {
                    steps if steps.trim().is_empty() => (String::new(), "shown"),
                    steps => (steps + "\n", "saved"),
                };
                format!(
                    "{}: the system {}\n\n{steps}{}\n\nIts steps cannot be {lack}, because {why}.\n\nrerun   {}",
                    self.name, fault.oracle, fault.message, self.rerun
                )
            }
        });
        marker::forget_all();
    }
}

fn patrol() {
    let stuck = loop {
        std::thread::sleep(TICK);
        let mut stuck = None;
        lock(&WATCHED).retain_mut(|watched| {
            let Some(watch) = watched.watch.upgrade() else { return false };
            let now = (watch.vitals.moment.load(Relaxed), watch.vitals.stirs.load(Relaxed));
            let is_still = std::mem::replace(&mut watched.seen, now) == now;
            watched.still = if is_still { watched.still + TICK } else { Duration::ZERO };
            if is_still
                && watched.still >= watch.launch.timeout
                && stuck.is_none()
                && watch.state.compare_exchange(PLAYING, CONDEMNED, SeqCst, SeqCst).is_ok()
            {
                stuck = Some(watch);
            }
            true
        });
        if let Some(stuck) = stuck {
            break stuck;
        }
    };
    stuck.last_rites(&Loss::Hung(stuck.launch.timeout));
    std::process::exit(101);
}
