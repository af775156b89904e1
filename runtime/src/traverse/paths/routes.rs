//! Shortest and simple routes through a survey.

use std::collections::{HashSet, VecDeque};

use super::survey::ROOT;
use super::{Route, Survey};
use crate::sort::sort;
use crate::traverse::trace_back;

/// The default of `max_paths`.
const MOST_PATHS: usize = 1_000;
/// How many edges the search for simple paths may try for each path that it may keep.
const TRIES_PER_PATH: usize = 2_000;

impl Survey {
    /// The shortest route to each place where a path may end.
    pub(super) fn shortest_routes(&self) -> Vec<Route> {
        let mut via: Vec<Option<usize>> = vec![None; self.nodes.len()];
        let (mut queue, mut places, mut routes) =
            (VecDeque::from([ROOT]), HashSet::new(), Vec::new());
        while let Some(node) = queue.pop_front() {
            if self.nodes[node].ending && places.insert(self.nodes[node].place) {
                routes.push(trace_back(via[node], &|edge| via[self.edges[edge].from]));
            }
            for edge in self.nodes[node].edges.clone() {
                let to = self.edges[edge].to;
                if via[to].is_none() {
                    via[to] = Some(edge);
                    queue.push_back(to);
                }
            }
        }
        routes
    }

    /// The shortest route to any place where a path may end.
    pub(super) fn route_to_end(&self) -> Option<Route> {
        let (ways, mut route, mut at) = (self.ways_to_end(), Route::new(), ROOT);
        while let (1.., edge) = ways[at]? {
            route.push(edge);
            at = self.edges[edge].to;
        }
        Some(route)
    }

    /// The routes that repeat no node. A note says so if there are more.
    pub(super) fn simple_routes(
        &self,
        (most, longest): (Option<usize>, usize),
        keep_prefixes: bool,
        notes: &mut Vec<String>,
    ) -> Vec<Route> {
        let (most, to_ending) = (most.unwrap_or(MOST_PATHS), self.ways_to_end());
        let (mut routes, mut route) = (Vec::<Route>::new(), Route::new());
        let mut on_route = vec![false; self.nodes.len()];
        // Each node of the route: its untried edges, and how many routes there were before it.
        let mut stack = vec![(ROOT, self.nodes[ROOT].edges.clone(), 0)];
        let mut tries = most.saturating_mul(TRIES_PER_PATH);
        while let Some((node, edges, before)) = stack.last_mut() {
            let Some(edge) = edges.next().filter(|_| route.len() <= longest) else {
                if self.nodes[*node].ending && (keep_prefixes || routes.len() == *before) {
                    routes.push(route.clone());
                }
                on_route[*node] = false;
                stack.pop();
                route.pop();
                continue;
            };
            tries -= 1;
            if tries == 0 || routes.len() > most {
                break;
            }
            let to = self.edges[edge].to;
            if !on_route[to] && to_ending[to].is_some() {
                on_route[to] = true;
                route.push(edge);
                stack.push((to, self.nodes[to].edges.clone(), routes.len()));
            }
        }
        if tries == 0 || routes.len() > most {
            routes.truncate(most);
            notes
                .push(format!("the simple paths were cut off at {}, by `max_paths`", routes.len()));
        }
        routes
    }

    /// For each node that can reach an ending: in how many steps, and by which edge.
    pub(super) fn ways_to_end(&self) -> Vec<Option<(usize, usize)>> {
        let mut incoming = vec![Vec::new(); self.nodes.len()];
        for (edge, link) in self.edges.iter().enumerate() {
            if !self.nodes[link.from].ending {
                incoming[link.to].push(edge);
            }
        }
        let mut ways: Vec<_> =
            self.nodes.iter().map(|node| node.ending.then_some((0, 0))).collect();
        let mut queue: VecDeque<_> =
            (0..ways.len()).filter(|&n| ways[n].is_some()).map(|n| (n, 0)).collect();
        while let Some((node, steps)) = queue.pop_front() {
            for &edge in &incoming[node] {
                let from = self.edges[edge].from;
                if ways[from].is_none() {
                    ways[from] = Some((steps + 1, edge));
                    queue.push_back((from, steps + 1));
                }
            }
        }
        ways
    }
}

/// Leaves out each route that another begins with.
pub(super) fn drop_prefixes(routes: &mut Vec<Route>) {
    let mut sorted = routes.clone();
    sort(&mut sorted);
    let prefixes = sorted.windows(2).filter(|pair| pair[1].starts_with(&pair[0]));
    let prefixes: HashSet<&Route> = prefixes.map(|pair| &pair[0]).collect();
    routes.retain(|route| !prefixes.contains(route));
}
