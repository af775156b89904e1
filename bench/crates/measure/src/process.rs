//! What this process has used.

use std::time::Duration;

use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;
use nix::time::ClockId;

/// The CPU time that all threads of this process have used.
pub fn cpu_time() -> Duration {
    ClockId::CLOCK_PROCESS_CPUTIME_ID.now().expect("the process has a CPU clock").into()
}

/// The CPU time of the child processes that have ended and been waited for.
pub fn children_cpu_time() -> Duration {
    let usage = getrusage(UsageWho::RUSAGE_CHILDREN).expect("getrusage accepts RUSAGE_CHILDREN");
    let micros = (usage.user_time() + usage.system_time()).num_microseconds();
    Duration::from_micros(micros.unsigned_abs())
}

/// Calls `work`, and returns its result and the CPU seconds that it took.
pub fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let start = cpu_time();
    let result = work();
    (result, (cpu_time() - start).as_secs_f64())
}

/// The most memory that this process has had resident, in bytes. It never falls, so measure each
/// case in a process of its own.
///
/// ```
/// let block = std::hint::black_box(vec![1_u8; 50 << 20]);
/// assert!((50 << 20..100 << 20).contains(&measure::peak_memory()));
/// ```
pub fn peak_memory() -> u64 {
    // Linux carries `ru_maxrss` over `exec`, so under `cargo run` it would report cargo's memory.
    high_water_mark().unwrap_or_else(|| {
        let usage = getrusage(UsageWho::RUSAGE_SELF).expect("getrusage accepts RUSAGE_SELF");
        let unit = if cfg!(target_vendor = "apple") { 1 } else { 1024 };
        usage.max_rss() as u64 * unit
    })
}

fn high_water_mark() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    Some(line.trim().strip_suffix(" kB")?.parse::<u64>().ok()? * 1024)
}
