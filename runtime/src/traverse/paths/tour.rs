//! A tour that meets every goal in few steps.
//!
//! A goal may be met on many edges, so the shortest tour is as hard as a travelling salesman's. This
//! goes to the nearest unmet goal again and again, and keeps the best of several tries.

use super::goals::Goal;
use super::survey::ROOT;
use super::{Route, Survey};
use crate::generate::Rng;
use crate::traverse::trace_back;

pub(super) const TRIES: usize = 40;
/// No new try begins once this many edges have been looked at.
const EFFORT: usize = 400_000;

struct Tourist<'a> {
    survey: &'a Survey,
    to_ending: Vec<Option<(usize, usize)>>,
    longest: usize,
    met: Vec<bool>,
    /// How many goals are not met.
    left: usize,
    /// By node: the last search that reached it, and by which edge.
    reached: Vec<(usize, usize)>,
    searches: usize,
    effort: usize,
    rng: Rng,
}

impl Survey {
    /// The best of some `tries` at the goals that are `wanted`.
    pub(super) fn tour(
        &self,
        longest: usize,
        tries: usize,
        wanted: &dyn Fn(&Goal) -> bool,
    ) -> Vec<Route> {
        let met: Vec<_> = self.goals.iter().map(|goal| !wanted(goal)).collect();
        let mut tourist = Tourist {
            survey: self,
            to_ending: self.ways_to_end(),
            longest,
            met: Vec::new(),
            left: 0,
            reached: vec![(0, 0); self.nodes.len()],
            searches: 0,
            effort: 0,
            rng: Rng::new(0),
        };
        let tours = (0..tries).map_while(|_| (tourist.effort < EFFORT).then(|| tourist.tour(&met)));
        // A route's start counts as a step, since it sets up a new system.
        tours.min_by_key(|tour| tour.iter().map(Vec::len).sum::<usize>()).unwrap_or_default()
    }
}

impl Tourist<'_> {
    fn tour(&mut self, met: &[bool]) -> Vec<Route> {
        self.met = met.to_vec();
        self.left = met.iter().filter(|&&met| !met).count();
        let mut routes = Vec::new();
        loop {
            let (mut route, mut at) = (Route::new(), ROOT);
            while self.left > 0
                && let Some(leg) = self.nearest(at, self.longest.saturating_add(1) - route.len())
            {
                leg.into_iter().for_each(|edge| at = self.take(edge, &mut route));
            }
            if route.is_empty() {
                return routes;
            }
            while let Some((1.., edge)) = self.to_ending[at] {
                at = self.take(edge, &mut route);
            }
            routes.push(route);
        }
    }

    fn take(&mut self, edge: usize, route: &mut Route) -> usize {
        let link = &self.survey.edges[edge];
        for &goal in &*link.goals {
            self.left -= usize::from(!std::mem::replace(&mut self.met[goal], true));
        }
        route.push(edge);
        link.to
    }

    fn is_new(&self, edge: usize) -> bool {
        each!(goal in &*self.survey.edges[edge].goals => { if !self.met[*goal] { return true } });
        false
    }

    /// The shortest leg that meets a new goal, and leaves room to end within `room` edges.
    fn nearest(&mut self, from: usize, room: usize) -> Option<Route> {
        let survey = self.survey;
        self.searches += 1;
        self.reached[from].0 = self.searches;
        let (mut level, mut best) = (vec![from], None);
        for steps in 1..=room {
            let mut next = Vec::new();
            for edge in level.iter().flat_map(|&node| survey.nodes[node].edges.clone()) {
                self.effort += 1;
                let to = survey.edges[edge].to;
                if self.to_ending[to].is_none_or(|(left, _)| steps + left > room) {
                    continue;
                }
                if self.is_new(edge) {
                    best = best.max(Some((self.promise(to), self.rng.next(), edge)));
                } else if self.reached[to].0 != self.searches {
                    self.reached[to] = (self.searches, edge);
                    next.push(to);
                }
            }
            if best.is_some() || next.is_empty() {
                break;
            }
            level = next;
        }
        Some(trace_back(Some(best?.2), &|edge| {
            let node = survey.edges[edge].from;
            (node != from).then(|| self.reached[node].1)
        }))
    }

    /// A node with something new is best, and a dead end is worst.
    fn promise(&mut self, node: usize) -> u8 {
        let mut edges = self.survey.nodes[node].edges.clone();
        self.effort += edges.len();
        u8::from(!edges.is_empty()) + u8::from(edges.any(|edge| self.is_new(edge)))
    }
}
