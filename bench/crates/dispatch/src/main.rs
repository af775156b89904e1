//! Sends the same events to one three-level machine, written three ways.

mod by_hand;
mod chart;
mod peer;

use std::hint::black_box;

use chart::OvenEvent as Event;
use measure::{Table, figure, number, timed};

/// Too long a sequence for a branch predictor to learn.
const EVENTS: usize = 1 << 20;
const PASSES: usize = 4;
const ROUNDS: usize = 15;

/// A checksum of the entry and exit actions, in order.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Log(u64);

impl Log {
    fn note(&mut self, action: u64) {
        self.0 = self.0.wrapping_mul(3).wrapping_add(action);
    }
}

trait Subject {
    fn start() -> Self;
    /// Never inlined, so that each event finds the machine in memory, as in a real program.
    fn take(&mut self, event: &Event);
    fn log(&self) -> Log;
}

/// What the actions did, and the nanoseconds for each event.
fn time<S: Subject>(events: &[Event]) -> (Log, f64) {
    let mut subject = S::start();
    let ((), seconds) = timed(|| {
        let subject = black_box(&mut subject);
        (0..PASSES).for_each(|_| black_box(events).iter().for_each(|event| subject.take(event)));
    });
    (subject.log(), seconds * 1e9 / (PASSES * events.len()) as f64)
}

/// The best time of each subject, over rounds in which they take turns.
fn race(events: &[Event]) -> [f64; 3] {
    let subjects = [time::<chart::Oven>, time::<peer::Started>, time::<by_hand::Oven>];
    (0..ROUNDS).fold([f64::INFINITY; 3], |best, _| {
        let round = subjects.map(|time| time(events));
        assert!(round.iter().all(|(log, _)| *log == round[0].0), "the machines differ: {round:?}");
        std::array::from_fn(|subject| best[subject].min(round[subject].1))
    })
}

fn main() {
    use Event::{Pause, Power, Start, Tick};
    let cycle = [Power, Start, Tick, Tick, Pause, Start, Tick, Power];
    let (kinds, mut rng) = ([Power, Start, Pause, Tick], fastrand::Rng::with_seed(1));
    let workloads: [(_, Vec<_>); 2] = [
        ("a fixed cycle", cycle.into_iter().cycle().take(EVENTS).collect()),
        ("random events", (0..EVENTS).map(|_| kinds[rng.usize(..kinds.len())].clone()).collect()),
    ];
    let mut table = Table::new(["ns per event", "chartcheck", "statig", "match"]);
    let (mut statig_x, mut match_x) = (f64::INFINITY, f64::INFINITY);
    for (name, events) in workloads {
        let times @ [ours, statig, by_hand] = race(&events);
        table.row([name.to_owned()].into_iter().chain(times.map(number)));
        (statig_x, match_x) = (statig_x.min(statig / ours), match_x.min(by_hand / ours));
    }
    println!("{table}");
    figure("statig_x", statig_x);
    figure("match_x", match_x);
}
