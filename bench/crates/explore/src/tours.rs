//! How many steps it takes to cover a chart of 30 states and 90 transitions.

#[path = "../../../../tests/src/maze.rs"]
mod maze;

use chartcheck::prelude::*;
use maze::{Maze, OPTIMUM};

const SEEDS: u64 = 200;

fn campaign() -> Campaign<Maze> {
    Campaign::new().save_failures(false).record(false)
}

/// The steps up to the one that takes the last new transition. Each state has one for each event.
fn steps_to_cover(campaign: Campaign<Maze>) -> f64 {
    let (mut taken, mut steps) = (std::collections::HashSet::new(), 0);
    let report = campaign.stop_at_coverage(1.0).check(|run| {
        while let Some(event) = run.next() {
            steps += u32::from(taken.len() < 90);
            taken.insert((run.before().states(), format!("{event:?}")));
        }
    });
    assert_eq!(report.expect("the body checks nothing").coverage().transitions().covered(), 90);
    steps.into()
}

/// Each as a multiple of the shortest tour.
pub fn figures() -> [(&'static str, f64); 3] {
    let tour = steps_to_cover(campaign().paths(Paths::Transitions));
    let mut searches: Vec<_> =
        (0..SEEDS).map(|seed| steps_to_cover(campaign().seed(seed))).collect();
    searches.sort_by(f64::total_cmp);
    let (median, worst) = (searches[searches.len() / 2], searches[searches.len() - 1]);
    [
        ("tour_optimum_x", tour),
        ("search_median_optimum_x", median),
        ("search_worst_optimum_x", worst),
    ]
    .map(|(key, steps)| (key, steps / OPTIMUM as f64))
}
