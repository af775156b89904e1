//! Times both checkers on every workload and prints the comparison.

use linearize::{Check, Workload};
use measure::{Table, figure, number, timed};
use std::error::Error;
use std::process::{Command, ExitCode, Stdio};

/// A workload is repeated until it has used this much CPU time, and at least `MIN_ROUNDS` times.
const MIN_SECONDS: f64 = 0.3;
const MIN_ROUNDS: usize = 3;

/// The fewest right verdicts of any round, and the median CPU seconds of a round.
fn time(checks: &[Check]) -> (usize, f64) {
    let (mut right, mut rounds) = (checks.len(), Vec::new());
    while rounds.len() < MIN_ROUNDS || rounds.iter().sum::<f64>() < MIN_SECONDS {
        let (count, seconds) = timed(|| checks.iter().filter(|check| check()).count());
        right = right.min(count);
        rounds.push(seconds);
    }
    rounds.sort_by(f64::total_cmp);
    (right, rounds[rounds.len() / 2])
}

fn heap_peaks() -> Result<Vec<[f64; 2]>, Box<dyn Error>> {
    let program = std::env::current_exe()?.with_file_name("linearize-heap");
    let output = Command::new(program).stderr(Stdio::inherit()).output()?;
    if !output.status.success() {
        return Err(format!("linearize-heap failed: {}", output.status).into());
    }
    Ok(serde_json::from_slice(&output.stdout)?)
}

fn compare(workloads: &[Workload]) -> Result<(), Box<dyn Error>> {
    if !workloads.iter().any(|workload| workload.is_recorded) {
        println!(
            "No folder of recorded histories (an argument, or CHARTCHECK_HISTORIES): generated ones only.\n"
        );
    }
    let mut table = Table::new([
        "histories",
        "right",
        "ms",
        "porcupine ms",
        "x",
        "KiB",
        "porcupine KiB",
        "ratio",
    ]);
    let (mut right_verdicts, mut wrong, mut speeds, mut memory) =
        (0, Vec::new(), Vec::new(), 0.0_f64);
    for (workload, [bytes, peer_bytes]) in workloads.iter().zip(heap_peaks()?) {
        let (right, seconds) = time(&workload.ours);
        let (peer_right, peer_seconds) = time(&workload.porcupine);
        let total = workload.ours.len();
        for (checker, right) in [("chartcheck", right), ("porcupine-rs", peer_right)] {
            if right < total {
                wrong.push(format!("{checker} on {}", workload.name));
            }
        }
        right_verdicts += if workload.is_recorded { right } else { 0 };
        let (speed, ratio) = (peer_seconds / seconds, bytes / peer_bytes);
        speeds.push(speed);
        memory = memory.max(ratio);
        let cells =
            [seconds * 1e3, peer_seconds * 1e3, speed, bytes / 1024.0, peer_bytes / 1024.0, ratio];
        table.row(
            [workload.name.clone(), format!("{right}/{total}")]
                .into_iter()
                .chain(cells.map(number)),
        );
    }
    println!("{table}");
    println!("right_verdicts={right_verdicts}");
    figure("porcupine_x", speeds.into_iter().fold(f64::INFINITY, f64::min));
    figure("memory_ratio", memory);
    if wrong.is_empty() {
        Ok(())
    } else {
        Err(format!("wrong verdicts: {}", wrong.join("; ")).into())
    }
}

fn main() -> ExitCode {
    let Err(error) =
        linearize::workloads().map_err(Box::from).and_then(|workloads| compare(&workloads))
    else {
        return ExitCode::SUCCESS;
    };
    eprintln!("error: {error}");
    ExitCode::FAILURE
}
