//! What some work costs, counting the browser's processes.

use std::fs;
use std::time::Instant;

use nix::unistd::{SysconfVar, sysconf};

/// Milliseconds for each of some number of operations.
#[derive(Debug, Clone, Copy)]
pub struct Cost {
    pub cpu: f64,
    pub wall: f64,
}

/// The clock ticks that a process and all its descendants have used, living or not.
fn ticks(process: &str) -> u64 {
    let stat = fs::read_to_string(format!("/proc/{process}/stat")).unwrap_or_default();
    let fields = stat.rsplit(") ").next().unwrap_or_default().split(' ');
    let own: u64 = fields.skip(11).take(4).flat_map(str::parse::<u64>).sum();
    let threads = fs::read_dir(format!("/proc/{process}/task")).into_iter().flatten().flatten();
    let children = threads.flat_map(|thread| fs::read_to_string(thread.path().join("children")));
    own + children.map(|list| list.split_whitespace().map(ticks).sum::<u64>()).sum::<u64>()
}

pub struct Meter(u64, Instant);

impl Meter {
    pub fn start() -> Self {
        Self(ticks("self"), Instant::now())
    }

    pub fn each_of(&self, count: usize) -> Cost {
        let wall = self.1.elapsed().as_secs_f64();
        let hertz = sysconf(SysconfVar::CLK_TCK).ok().flatten().expect("Linux has a tick");
        let cpu = (ticks("self") - self.0) as f64 / hertz as f64;
        Cost { cpu: cpu * 1e3 / count as f64, wall: wall * 1e3 / count as f64 }
    }
}

pub fn median(costs: &[Cost]) -> Cost {
    let middle = |part: fn(&Cost) -> f64| {
        let mut values: Vec<_> = costs.iter().map(part).collect();
        values.sort_by(f64::total_cmp);
        values[values.len() / 2]
    };
    Cost { cpu: middle(|cost| cost.cpu), wall: middle(|cost| cost.wall) }
}
