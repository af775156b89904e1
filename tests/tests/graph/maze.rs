//! How few steps cover a chart of 30 states and 90 transitions.

use chartcheck::graph::arrows;
use chartcheck::prelude::*;
use chartcheck_tests::maze::{Maze, OPTIMUM};

use crate::idle;

/// The route inspection problem, as a flow of least cost. Each state that is entered more often than it
/// is left sends repeated steps to one that is left more often, except that the run ends somewhere.
#[test]
fn the_optimum_is_as_stated() {
    let arcs: Vec<_> = (arrows::<Maze>().iter())
        .map(|arrow| (arrow.source.unwrap() as usize, arrow.targets[0] as usize))
        .collect();
    let (mut surplus, mut repeats) = ([0_i32; 30], vec![0; arcs.len()]);
    surplus[0] = 1;
    for &(from, to) in &arcs {
        surplus[from] -= 1;
        surplus[to] += 1;
    }
    while let Some(mut at) = surplus.iter().position(|&surplus| surplus < 0) {
        let mut cost = surplus.map(|surplus| if surplus > 0 { 0 } else { 1_000 });
        let mut via = [None; 30];
        for (arc, &(a, b)) in arcs.iter().enumerate().cycle().take(30 * arcs.len()) {
            for (from, to, step) in [(a, b, 1), (b, a, -1)] {
                if repeats[arc] + step >= 0 && cost[from] + step < cost[to] {
                    (cost[to], via[to]) = (cost[from] + step, Some((from, arc, step)));
                }
            }
        }
        surplus[at] += 1;
        while let Some((from, arc, step)) = via[at] {
            repeats[arc] += step;
            at = from;
        }
        surplus[at] -= 1;
    }
    assert_eq!(arcs.len() + repeats.iter().sum::<i32>() as usize, OPTIMUM);
}

#[test]
fn the_tour_is_within_half_again_of_the_optimum() {
    let report = Campaign::<Maze>::new().paths(Paths::Transitions).check(idle).unwrap();
    assert_eq!(report.coverage().transitions().covered(), 90);
    assert!(report.steps() as usize * 2 <= OPTIMUM * 3, "{report}");
}

#[test]
fn a_default_campaign_covers_it_within_three_times_the_optimum() {
    let missed = (0..20).filter(|&seed| {
        let campaign = Campaign::<Maze>::new().seed(seed).step_budget(3 * OPTIMUM as u64);
        campaign.check(idle).unwrap().coverage().transitions().covered() < 90
    });
    assert_eq!(missed.collect::<Vec<_>>(), [0_u64; 0], "the seeds that leave a transition out");
}
