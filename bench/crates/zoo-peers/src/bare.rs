//! The floor for the cost of a step: a random walk with no framework.

use trial::Probe;
use zoo_peers::menu::{Menu, Source};

/// As many runs as proptest makes by default.
const DEFAULT_RUNS: u64 = 256;

struct Lcg(u64);

impl Source for Lcg {
    fn sized(&mut self, _: usize, min: u32, max: u32) -> u32 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        min + (((self.0 >> 32) * u64::from(max - min + 1)) >> 32) as u32
    }

    fn coin(&mut self) -> bool {
        self.sized(1, 0, 1) == 1
    }
}

pub fn run<W: Menu>() {
    let job = trial::job();
    let random: &mut dyn Source = &mut Lcg(job.seed);
    for _ in 0..job.budget.unwrap_or(DEFAULT_RUNS) {
        let (mut model, mut probe) = (W::model(), Probe::<W>::start());
        let mut left: u32 = random.int(1, 49);
        while left > 0 {
            let kind = &W::KINDS[random.int::<usize>(0, W::KINDS.len() as u32 - 1)];
            if (kind.allowed)(&model) {
                let op = (kind.draw)(&model, random);
                probe.check(&op, |actual| *actual == W::expect(&mut model, &op));
                left -= 1;
            }
        }
    }
}
