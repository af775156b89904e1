//! Runs each branch on one of shuttle's threads, whose order the attempt's seed fixes.

use std::sync::{Arc, Once};

use shuttle::scheduler::{Schedule, Scheduler, Task, TaskId};
use shuttle::{Config, FailurePersistence, Runner};

use super::Driver;
use super::attempt::Attempt;
use crate::generate::Rng;
use crate::machine::Chart;

/// Shuttle's own default is too small for unoptimised code.
const STACK: usize = 1 << 20;

pub(crate) struct Shuttle<M, A>(Arc<(M, A)>);

/// Shuttle's own random scheduler prints a seed at each failure, and may mean something else by it in
/// another release.
struct Seeded {
    rng: Rng,
    /// Taken by the one execution.
    seed: Option<u64>,
}

impl Scheduler for Seeded {
    fn new_execution(&mut self) -> Option<Schedule> {
        self.seed.take().map(Schedule::new)
    }

    fn next_task(&mut self, ready: &[&Task], _: Option<TaskId>, _: bool) -> Option<TaskId> {
        Some(ready[self.rng.below(ready.len())].id())
    }

    fn next_u64(&mut self) -> u64 {
        self.rng.next()
    }
}

fn execute(seed: u64, test: impl Fn() + Send + Sync + 'static) {
    let mut config = Config::new();
    (config.stack_size, config.failure_persistence) = (STACK, FailurePersistence::None);
    Runner::new(Seeded { rng: Rng::new(seed), seed: Some(seed) }, config).run(test);
}

impl<M, A> Shuttle<M, A> {
    pub fn new(make: M, apply: A) -> Self {
        // Shuttle's first run installs a hook that prints at every panic. Ours must come before it.
        static HOOKS: Once = Once::new();
        HOOKS.call_once(|| {
            execute(0, || {});
            crate::fault::install_hook();
        });
        Self(Arc::new((make, apply)))
    }
}

impl<C, M, A, S> Driver<C> for Shuttle<M, A>
where
    C: Chart<Event: Send, Reply: Send> + Send + Sync,
    M: Fn(&C) -> S + Send + Sync + 'static,
    A: Fn(&S, C::Event) -> C::Reply + Send + Sync + 'static,
    S: Send + Sync + 'static,
{
    fn controls_order(&self) -> bool {
        true
    }

    fn drive(&mut self, start: &C, attempt: &Arc<Attempt<C::Event, C::Reply>>) {
        let (test, start, attempt) = (Arc::clone(&self.0), start.clone(), Arc::clone(attempt));
        execute(attempt.seed, move || {
            let system = Arc::new(test.0(&start));
            attempt.make(&attempt.before, |event| test.1(&system, event));
            let threads = attempt.branches.iter().cloned().map(|calls| {
                let (test, system, attempt) = (test.clone(), system.clone(), attempt.clone());
                shuttle::thread::spawn(move || {
                    for call in calls {
                        // Another thread may run between two calls, and not only inside one.
                        shuttle::thread::sleep(std::time::Duration::ZERO);
                        attempt.make(&(call..call + 1), |event| test.1(&system, event));
                    }
                })
            });
            for thread in threads.collect::<Vec<_>>() {
                thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            }
            attempt.make(&attempt.after, |event| test.1(&system, event));
        });
    }
}
