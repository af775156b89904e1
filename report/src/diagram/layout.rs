//! Measures text, and places boxes and the arrows between them.

use dagre::graph::{Graph, GraphOptions};
use dagre::layout::types::LabelPos;
use dagre::{EdgeLabel, LayoutOptions, NodeLabel, RankDir};

use super::ways::straighten;

/// The width of a character and the height of a row, in a monospaced font of 12 pixels.
const CELL: f64 = 7.3;
pub(super) const ROW: f64 = 16.0;
/// A longer label is broken into rows.
const WIDEST: usize = 40;
/// How much longer a row may be, so that a word is not split or a few characters left alone.
const SLACK: usize = 8;
const GAP: f64 = 14.0;
/// A state with more children and arrows than this is not worth following by eye, and takes dagre
/// too long.
pub(super) const MOST_ROUTED: usize = 400;

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Point {
    pub x: f64,
    pub y: f64,
}

/// A width and a height.
pub(super) type Size = Point;

/// Errs on the wide side, for characters that the font may lack.
fn cells(c: char) -> usize {
    if c < '\u{1100}' || c == '→' { 1 } else { 2 }
}

pub(super) fn width(text: &str) -> f64 {
    text.chars().map(cells).sum::<usize>() as f64 * CELL
}

/// Breaks at spaces where it can, and else at the dots of a long name. Later rows are indented.
pub(super) fn wrap(text: &str) -> Vec<String> {
    let mut rows = vec![(String::new(), 0)];
    let mut left = text.chars().map(cells).sum::<usize>();
    let words = text.split_inclusive(' ').flat_map(|word| {
        word.split_inclusive(move |c| word.len() > WIDEST && matches!(c, '.' | ':' | '#' | '/'))
    });
    for word in words {
        let needed = word.trim_end().chars().map(cells).sum::<usize>();
        for (nth, c) in word.chars().enumerate() {
            let used = rows[rows.len() - 1].1;
            let crowded = nth == 0 && used > WIDEST / 4 && used + needed > WIDEST;
            if (crowded || c != ' ' && used >= WIDEST + 2 * SLACK) && used + left > WIDEST + SLACK {
                rows.push(("\u{a0}\u{a0}".into(), 2));
            }
            let (row, used) = rows.last_mut().expect("there is a row");
            row.push(c);
            (*used, left) = (*used + cells(c), left - cells(c));
        }
    }
    rows.into_iter().map(|(row, _)| row.trim_end().to_owned()).collect()
}

#[derive(Default)]
pub(super) struct Placed {
    pub size: Size,
    /// The top left corner of each box.
    pub corners: Vec<Point>,
    /// For each arrow: its way, and the top left corner of its label.
    pub ways: Vec<(Vec<Point>, Point)>,
}

impl Placed {
    /// How badly it fits a screen.
    fn bulk(&self) -> f64 {
        (self.size.x / 1.1).max(self.size.y)
    }

    /// Moves everything against the top left corner, and measures it.
    fn fit(mut self, boxes: &[Size], labels: impl Iterator<Item = Size>) -> Self {
        let corners = self.corners.iter().chain(self.ways.iter().map(|(_, label)| label));
        let far = corners.clone().zip(boxes.iter().copied().chain(labels));
        let far = far.map(|(at, size)| Point { x: at.x + size.x, y: at.y + size.y });
        let bends = self.ways.iter().flat_map(|(way, _)| way);
        let all: Vec<Point> = corners.chain(bends).copied().chain(far).collect();
        let extreme = |pick: fn(f64, f64) -> f64| {
            let both = |a: Point, b: Point| Point { x: pick(a.x, b.x), y: pick(a.y, b.y) };
            all.iter().copied().reduce(both).unwrap_or_default()
        };
        let (low, high) = (extreme(f64::min), extreme(f64::max));
        let ways = self.ways.iter_mut().flat_map(|(way, label)| way.iter_mut().chain([label]));
        for point in self.corners.iter_mut().chain(ways) {
            *point = Point { x: point.x - low.x, y: point.y - low.y };
        }
        Self { size: Size { x: high.x - low.x, y: high.y - low.y }, ..self }
    }
}

/// Places boxes in rows, as wide as suits a screen.
pub(super) fn shelve(boxes: &[Size]) -> Placed {
    let area: f64 = boxes.iter().map(|size| (size.x + GAP) * (size.y + GAP)).sum();
    let widest = (area * 2.0).sqrt().max(900.0);
    let (mut placed, mut at, mut tallest) = (Placed::default(), Point::default(), 0.0_f64);
    for size in boxes {
        if at.x > 0.0 && at.x + size.x > widest {
            (at, tallest) = (Point { x: 0.0, y: at.y + tallest + GAP }, 0.0);
        }
        placed.corners.push(at);
        (at.x, tallest) = (at.x + size.x + GAP, tallest.max(size.y));
    }
    placed.fit(boxes, std::iter::empty())
}

/// Places boxes and the labelled arrows between them, downwards unless sideways is clearly smaller.
pub(super) fn route(boxes: &[Size], arrows: &[(usize, usize, Size)]) -> Placed {
    let down = ranked(boxes, arrows, RankDir::TB);
    if down.bulk() < 700.0 {
        return down;
    }
    let across = ranked(boxes, arrows, RankDir::LR);
    if across.bulk() < 0.8 * down.bulk() { across } else { down }
}

fn ranked(boxes: &[Size], arrows: &[(usize, usize, Size)], rankdir: RankDir) -> Placed {
    // While dagre works it turns arrows round, so two may join the same boxes.
    let kind = GraphOptions { directed: true, multigraph: true, compound: true };
    let mut graph: Graph<NodeLabel, EdgeLabel> = Graph::with_options(kind);
    for (index, size) in boxes.iter().enumerate() {
        let label = NodeLabel { width: size.x, height: size.y, ..NodeLabel::default() };
        graph.set_node(index.to_string(), Some(label));
    }
    for (from, to, size) in arrows {
        let (width, height, labelpos) = (size.x, size.y, LabelPos::Center);
        let label = EdgeLabel { width, height, labelpos, ..EdgeLabel::default() };
        graph.set_edge(from.to_string(), to.to_string(), Some(label), None);
    }
    let sideways = matches!(rankdir, RankDir::LR);
    let (nodesep, edgesep, ranksep) = (26.0, 14.0, 64.0);
    let options = LayoutOptions { rankdir, nodesep, edgesep, ranksep, ..LayoutOptions::default() };
    dagre::layout(&mut graph, Some(options));

    let corner = |x: f64, y: f64, size: &Size| Point { x: x - size.x / 2.0, y: y - size.y / 2.0 };
    let corners = boxes.iter().enumerate().map(|(index, size)| {
        let node = graph.node(&index.to_string()).expect("dagre keeps every node");
        corner(node.x.unwrap_or_default(), node.y.unwrap_or_default(), size)
    });
    let ways = arrows.iter().map(|(from, to, size)| {
        let edge = graph.edge(&from.to_string(), &to.to_string(), None).expect("and every edge");
        let way: Vec<_> =
            edge.points.iter().map(|point| Point { x: point.x, y: point.y }).collect();
        let middle = way.get(way.len() / 2).copied().unwrap_or_default();
        (way, corner(edge.x.unwrap_or(middle.x), edge.y.unwrap_or(middle.y), size))
    });
    let mut placed =
        Placed { size: Size::default(), corners: corners.collect(), ways: ways.collect() };
    straighten(&mut placed, boxes, arrows, sideways);
    placed.fit(boxes, arrows.iter().map(|(.., size)| *size))
}
