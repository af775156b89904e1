//! The worker's side: the current job, the system under test, and the report.

use std::sync::{Mutex, OnceLock};
use std::time::Duration;

use zoo::{Workload, meter};

use crate::{Job, Outcome, Verdict};

// Global, because the peers build their systems in functions that take no context.
static JOB: OnceLock<Job> = OnceLock::new();
static START: OnceLock<Duration> = OnceLock::new();

/// The job that this process is running.
pub fn job() -> &'static Job {
    JOB.get().expect("`serve` was called")
}

/// A worker's `main`. `run` calls the tool, and then returns if it passed or calls [`shrunk`].
pub fn serve(run: fn()) -> ! {
    static LAST_PANIC: Mutex<String> = Mutex::new(String::new());

    let argument = std::env::args().nth(1).expect("a job as the argument: use bench/run");
    JOB.get_or_init(|| serde_json::from_str(&argument).expect("the argument is a job"));
    // No tool is charged for printing the panics of its failing runs.
    std::panic::set_hook(Box::new(|info| {
        if let Ok(mut last) = LAST_PANIC.lock() {
            *last = info.to_string();
        }
    }));
    START.get_or_init(measure::cpu_time);
    if std::panic::catch_unwind(run).is_err() {
        eprintln!("{}", LAST_PANIC.lock().expect("the hook does not panic"));
    } else if meter::search().is_some() {
        eprintln!("a step failed, but the tool passed");
    } else {
        print(outcome(Verdict::Passed));
    }
    std::process::exit(1)
}

/// Ends the job with the sequence that the tool reported, after replaying it on the zoo's model.
///
/// # Panics
///
/// If that model does not allow `ops`.
pub fn shrunk<W: Workload>(ops: &[W::Op]) -> ! {
    let costs = outcome(Verdict::Found);
    let fails = zoo::replay::<W>(bug::<W>(), ops).is_some();
    let ops = ops.iter().map(|op| format!("{op:?}")).collect();
    print(Outcome { verdict: Verdict::Shrunk { ops, fails }, ..costs })
}

fn bug<W: Workload>() -> Option<W::Bug> {
    job().bug.map(|at| W::BUGS[at])
}

fn outcome(verdict: Verdict) -> Outcome {
    let seconds = (measure::cpu_time() - *START.get().expect("`serve` was called")).as_secs_f64();
    let search = meter::search().unwrap_or_else(meter::total);
    Outcome {
        verdict,
        search_steps: search.steps,
        search_runs: search.runs,
        shrink_steps: meter::shrink().unwrap_or_default().steps,
        seconds,
        memory: measure::peak_memory(),
    }
}

fn print(outcome: Outcome) -> ! {
    println!("\n{}", serde_json::to_string(&outcome).expect("an outcome is plain data"));
    // On the test's own thread, chartcheck would take this for a crash of the system.
    std::thread::spawn(|| std::process::exit(0)).join().expect("the process has ended")
}

/// The job's system, for one run. Every tool reaches it through this.
pub struct Probe<W: Workload> {
    sut: W::Sut,
    /// The steps that are left before the job's cutoff.
    left: u64,
}

impl<W: Workload> Probe<W> {
    /// A fresh system, with the job's bug.
    pub fn start() -> Self {
        let cutoff = job().cutoff.filter(|_| meter::search().is_none());
        let left = cutoff.map_or(u64::MAX, |cutoff| cutoff - meter::total().steps);
        Self { sut: W::sut(bug::<W>()), left }
    }

    /// Applies `op`, and panics as an assertion would unless the answer is `right`.
    pub fn check(&mut self, op: &W::Op, right: impl FnOnce(&W::Obs) -> bool) {
        let actual = W::apply(&mut self.sut, op);
        if !right(&actual) {
            meter::mark_failure();
            if !job().shrink {
                print(outcome(Verdict::Found));
            }
            panic!("{op:?} gave {actual:?}");
        }
        self.left -= 1;
        if self.left == 0 {
            print(outcome(Verdict::Passed));
        }
    }
}
