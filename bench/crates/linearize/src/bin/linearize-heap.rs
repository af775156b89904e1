//! Prints, as JSON, each workload's peak heap in bytes: ours, then porcupine's.
//! It is a program of its own so that counting allocations does not slow the timed runs.

use linearize::Check;
use peak_alloc::PeakAlloc;

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

/// The median of five rounds, since porcupine's peak depends on how its threads are scheduled.
fn peak(checks: &[Check]) -> usize {
    let mut peaks = [(); 5].map(|()| {
        let before = HEAP.current_usage();
        HEAP.reset_peak_usage();
        for check in checks {
            check();
        }
        HEAP.peak_usage() - before
    });
    peaks.sort_unstable();
    peaks[2]
}

fn main() -> Result<(), String> {
    let peaks: Vec<_> =
        linearize::workloads()?.iter().map(|row| [peak(&row.ours), peak(&row.porcupine)]).collect();
    println!("{}", serde_json::json!(peaks));
    Ok(())
}
