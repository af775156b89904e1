//! Keeps arrows clear of the boxes and the labels that they pass.
//!
//! Dagre puts boxes and labels in ranks, and gives an arrow a free place in the middle of each rank that
//! it crosses. A straight line between two such places cuts the corners of their neighbours. So here an
//! arrow goes straight through the whole depth of each rank, and turns only between ranks.

use std::collections::BTreeMap;

use super::layout::{Placed, Point, Size};

/// How far an arrow stays straight beyond a rank, which leaves room for its head.
const CLEARANCE: f64 = 10.0;
/// A gap between ranks is deepened by this share of the farthest that an arrow goes across in it, up to
/// a limit. Otherwise the arrows there would lie on each other.
const SLOPE: f64 = 0.1;
const DEEPEST: f64 = 100.0;

/// Half the depth of each rank, by where its middle is.
#[derive(Default)]
struct Ranks(BTreeMap<i64, f64>);

impl Ranks {
    fn hold(&mut self, middle: Point, size: Size) {
        let half = self.0.entry(middle.y.round() as i64).or_default();
        *half = half.max(size.y / 2.0 + CLEARANCE);
    }

    /// Where a line through this point leaves its rank, going down for a `sign` of 1 and up for -1.
    fn edge(&self, middle: Point, sign: f64) -> Point {
        let half = self.0.get(&(middle.y.round() as i64)).copied().unwrap_or_default();
        Point { x: middle.x, y: middle.y + sign * half }
    }
}

/// Replaces dagre's ways. It works on ranks that go downwards, so a `sideways` layout is turned first.
pub(super) fn straighten(
    placed: &mut Placed,
    boxes: &[Size],
    arrows: &[(usize, usize, Size)],
    sideways: bool,
) {
    let turn = |point: Point| if sideways { Point { x: point.y, y: point.x } } else { point };
    let middle = |corner: Point, size: Size| {
        turn(Point { x: corner.x + size.x / 2.0, y: corner.y + size.y / 2.0 })
    };
    let mut ranks = Ranks::default();
    let boxes: Vec<_> = (placed.corners.iter().zip(boxes))
        .map(|(at, size)| (middle(*at, *size), turn(*size)))
        .collect();
    boxes.iter().for_each(|&(middle, size)| ranks.hold(middle, size));
    for ((_, corner), (.., size)) in placed.ways.iter().zip(arrows) {
        ranks.hold(middle(*corner, *size), turn(*size));
    }

    // By box, and whether they meet its bottom: where each arrow goes from there, and which end it is.
    let mut sides: BTreeMap<_, Vec<_>> = BTreeMap::new();
    let mut ways: Vec<Vec<Point>> = Vec::new();
    for (index, ((way, _), &(from, to, _))) in placed.ways.iter().zip(arrows).enumerate() {
        let way: Vec<_> = way.iter().copied().map(turn).collect();
        let last = way.len() - 1;
        for (owner, end, next) in [(from, 0, way[1]), (to, last, way[last - 1])] {
            sides.entry((owner, next.y > boxes[owner].0.y)).or_default().push((next.x, index, end));
        }
        ways.push(way);
    }
    for ((owner, _), mut ends) in sides {
        ends.sort_by(|a, b| a.0.total_cmp(&b.0));
        let ((middle, size), count) = (boxes[owner], ends.len() as f64);
        let share = size.x / (count + 1.0);
        for (nth, &(next, index, end)) in ends.iter().enumerate() {
            let own = middle.x - size.x / 2.0 + share * (nth + 1) as f64;
            // An end that is nearly in line with its way is put in line.
            let x = if (next - own).abs() < share * 0.35 { next } else { own };
            ways[index][end] = Point { x, y: middle.y };
        }
    }

    for ((places, &(from, to, _)), (way, _)) in ways.iter().zip(arrows).zip(&mut placed.ways) {
        let (first, last) = (places[0], places[places.len() - 1]);
        let sign = (last.y - first.y).signum();
        let mut points: Vec<_> = places
            .iter()
            .flat_map(|&place| [ranks.edge(place, -sign), ranks.edge(place, sign)])
            .collect();
        let end = points.len() - 1;
        points[0].y = first.y + sign * boxes[from].1.y / 2.0;
        points[end].y = last.y - sign * boxes[to].1.y / 2.0;
        points.dedup_by(|a, b| (a.x - b.x).abs() + (a.y - b.y).abs() < 0.1);
        *way = points;
    }

    let deepen = deepening(placed);
    for (way, label) in &mut placed.ways {
        way.iter_mut().for_each(|point| *point = turn(deepen(*point)));
        *label = turn(deepen(turn(*label)));
    }
    placed.corners.iter_mut().for_each(|corner| *corner = turn(deepen(turn(*corner))));
}

/// Moves a point down by all that the gaps above it are deepened.
fn deepening(placed: &Placed) -> impl Fn(Point) -> Point + use<> {
    let mut gaps = BTreeMap::<i64, f64>::new();
    for ends in placed.ways.iter().flat_map(|(way, _)| way.windows(2)) {
        let more = ((ends[0].x - ends[1].x).abs() * SLOPE).min(DEEPEST).floor();
        let known = gaps.entry(((ends[0].y + ends[1].y) / 2.0).round() as i64).or_default();
        *known = known.max(more);
    }
    move |Point { x, y }| Point {
        x,
        y: y + gaps.range(..y as i64).map(|(_, more)| more).sum::<f64>(),
    }
}
