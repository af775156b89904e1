//! Runs each branch on a thread, and lines their calls up as closely as it can.

use std::hint::spin_loop;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::mpsc::{Receiver, Sender, channel};

use super::Driver;
use super::attempt::Attempt;
use super::cores::{Ambush, Cores, Roll};
use crate::fault::{Fault, catch, forbid_exit};
use crate::generate::{Rng, mix};
use crate::machine::Chart;

/// How many times a thread looks for the others, before its first call and before each later one. It then
/// goes on alone, since they may be blocked or have no core.
const SPINS: [usize; 2] = [3_000, 300];
/// The most spins by which a call is put off, so that calls meet at different offsets.
const JITTER: usize = 32;

/// What the threads of one attempt share.
struct Heat<S, E, R> {
    system: S,
    attempt: Arc<Attempt<E, R>>,
    /// How many calls the branches have come up to.
    arrivals: AtomicUsize,
    ambush: Option<Ambush>,
}

impl<S, E: Clone, R> Heat<S, E, R> {
    fn branch(&self, branch: usize, apply: &impl Fn(&S, E) -> R) {
        let attempt = &*self.attempt;
        let mut rng = Rng::new(mix(attempt.seed, branch as u64));
        // Staying in step makes some races likelier and others impossible.
        let in_step = !attempt.seed.is_multiple_of(4);
        for (round, call) in attempt.branches[branch].clone().enumerate() {
            let everyone = attempt.branches.iter().map(|calls| calls.len().min(round + 1)).sum();
            let (event, mut jitter) = (attempt.event(call), rng.skewed(JITTER));
            let mut spins = if round == 0 { SPINS[0] } else { SPINS[1] * usize::from(in_step) };
            self.arrivals.fetch_add(1, SeqCst);
            while self.ambush.is_none() && spins > 0 && self.arrivals.load(SeqCst) < everyone {
                spins -= 1;
                spin_loop();
            }
            while jitter > 0 {
                jitter -= 1;
                spin_loop();
            }
            attempt.calling(call);
            attempt.returned(call, apply(&self.system, event));
        }
    }
}

/// A thread that sleeps takes far longer to wake than a call takes.
fn receive<T>(receiver: &Receiver<T>) -> Option<T> {
    (0..SPINS[1]).find_map(|_| receiver.try_recv().ok()).or_else(|| receiver.recv().ok())
}

struct Threads<'a, M, A, S, E, R> {
    make: M,
    apply: &'a A,
    /// The caller's own thread takes the first branch.
    workers: Vec<Sender<Arc<Heat<S, E, R>>>>,
    outcomes: Receiver<Result<(), Fault>>,
    roll: &'a Roll,
    cores: &'a mut Cores,
}

impl<C, M, A, S> Driver<C> for Threads<'_, M, A, S, C::Event, C::Reply>
where
    C: Chart,
    M: FnMut(&C) -> S,
    A: Fn(&S, C::Event) -> C::Reply,
{
    fn controls_order(&self) -> bool {
        false
    }

    fn drive(&mut self, start: &C, attempt: &Arc<Attempt<C::Event, C::Reply>>) {
        let (system, apply) = ((self.make)(start), self.apply);
        attempt.make(&attempt.before, |event| apply(&system, event));
        let starved = attempt.starved && attempt.branches.len() > 1;
        let waits = starved && self.cores.are_worth_waiting_for();
        let ambush = (starved && !waits).then(Ambush::default);
        let heat =
            Arc::new(Heat { system, attempt: Arc::clone(attempt), arrivals: 0.into(), ambush });
        if let Some(others) = attempt.branches.len().checked_sub(1) {
            self.roll.called.store(waits, SeqCst);
            for worker in &self.workers[..others] {
                worker.send(Arc::clone(&heat)).expect("a worker lasts for the campaign");
            }
            if waits {
                self.roll.call(self.cores);
            } else if let Some(ambush) = &heat.ambush {
                ambush.aim(self.cores);
            }
            let own = catch(|| heat.branch(0, apply));
            let outcomes = (0..others).filter_map(|_| receive(&self.outcomes)).chain([own]);
            // A lock is poisoned only by an earlier panic.
            let faults = outcomes.filter_map(Result::err);
            if let Some(fault) = faults.min_by_key(|fault| fault.message.contains("PoisonError")) {
                fault.raise();
            }
        }
        attempt.make(&attempt.after, |event| apply(&heat.system, event));
    }
}

/// Keeps threads for `branches` branches while `campaign` runs.
pub(crate) fn with_driver<C: Chart<Event: Send, Reply: Send>, S: Send + Sync, T>(
    branches: usize,
    cores: &mut Cores,
    make: impl FnMut(&C) -> S,
    apply: impl Fn(&S, C::Event) -> C::Reply + Sync,
    campaign: impl FnOnce(&mut dyn Driver<C>) -> T,
) -> T {
    let (apply, roll) = (&apply, &Roll::default());
    std::thread::scope(|scope| {
        let (report, outcomes) = channel();
        let workers = (1..branches).map(|branch| {
            let (worker, heats) = channel::<Arc<Heat<S, C::Event, C::Reply>>>();
            let report = report.clone();
            scope.spawn(move || {
                forbid_exit(true);
                while let Some(heat) = receive(&heats) {
                    roll.answer();
                    heat.ambush.iter().for_each(Ambush::nap);
                    // The heat is let go first, so that the caller's thread drops the system.
                    _ = report.send(catch(move || heat.branch(branch, apply)));
                }
                forbid_exit(false);
            });
            worker
        });
        campaign(&mut Threads { make, apply, workers: workers.collect(), outcomes, roll, cores })
    })
}
