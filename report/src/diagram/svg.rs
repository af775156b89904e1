//! Draws a chart as SVG.

use std::fmt::Write;

use chartcheck::Class;
use chartcheck::record::Shape;

use super::layout::{MOST_ROUTED, Placed, Point, ROW, Size, route, shelve, width, wrap};
use super::{ANY, Arrow, Diagram, Line, Tail};
use crate::escape::{line, xml};

pub(crate) const STYLE: &str = include_str!("chart.css");

const PADDING: f64 = 10.0;
const HEADER: f64 = ROW + 10.0;

/// Markup with its top left corner at the origin.
#[derive(Default)]
struct Piece {
    size: Size,
    markup: String,
}

impl Piece {
    fn at(&self, corner: Point) -> String {
        format!("<g transform=\"translate({:.1} {:.1})\">{}</g>\n", corner.x, corner.y, self.markup)
    }
}

fn class_name(class: Option<Class>) -> String {
    class.map(|class| format!(" {class}")).unwrap_or_default()
}

/// Lines of text, one below the other.
fn paragraph<'a>(kind: &str, lines: impl IntoIterator<Item = &'a Line>) -> Piece {
    let mut piece = Piece::default();
    for each in lines {
        let class = class_name(each.class.map(|(class, _)| class));
        let data = each.transition.map(|index| format!(" data-t=\"{index}\"")).unwrap_or_default();
        for row in wrap(&line(&each.marked())) {
            let y = piece.size.y + ROW - 4.0;
            _ = write!(
                piece.markup,
                "<text class=\"{kind}{class}\"{data} y=\"{y}\">{}</text>",
                xml(&row)
            );
            piece.size = Size { x: piece.size.x.max(width(&row)), y: piece.size.y + ROW };
        }
    }
    piece
}

fn rectangle(class: &str, inset: f64, size: Size, radius: f64) -> String {
    let (width, height) = (size.x - 2.0 * inset, size.y - 2.0 * inset);
    format!(
        "<rect class=\"{class}\" x=\"{inset}\" y=\"{inset}\" width=\"{width:.1}\" height=\"{height:.1}\" rx=\"{radius}\"/>"
    )
}

/// Text on a plate that hides the arrow behind it.
fn plate(class: &str, text: &Piece, radius: f64) -> Piece {
    if text.markup.is_empty() {
        return Piece::default();
    }
    let margin = 3.0 + radius / 2.0;
    let size = Size { x: text.size.x + 2.0 * margin, y: text.size.y + 4.0 };
    Piece {
        size,
        markup: rectangle(class, 0.0, size, radius) + &text.at(Point { x: margin, y: 2.0 }),
    }
}

fn pseudo_state(tail: Tail) -> Piece {
    match tail {
        Tail::Start => Piece {
            size: Size { x: 12.0, y: 12.0 },
            markup: "<circle class=\"start\" cx=\"6\" cy=\"6\" r=\"6\"/>".into(),
        },
        _ => plate("any", &paragraph("note", [&Line::new(ANY.into(), None, None)]), 10.0),
    }
}

/// A line with rounded bends, and its head.
fn stroke(arrow: &Arrow, way: &[Point]) -> String {
    let [first, .., before, tip] = *[&way[..way.len().min(1)], way].concat() else {
        return String::new();
    };
    let toward = |from: Point, to: Point, most: f64| {
        let length = (to.x - from.x).hypot(to.y - from.y).max(0.001);
        let share = most.min(length / 2.0) / length;
        Point { x: from.x + (to.x - from.x) * share, y: from.y + (to.y - from.y) * share }
    };
    let mut path = format!("M{:.1} {:.1}", first.x, first.y);
    for bend in way.windows(3) {
        let (at, from, to) =
            (bend[1], toward(bend[1], bend[0], 14.0), toward(bend[1], bend[2], 14.0));
        _ = write!(
            path,
            "L{:.1} {:.1}Q{:.1} {:.1} {:.1} {:.1}",
            from.x, from.y, at.x, at.y, to.x, to.y
        );
    }
    let (end, angle) =
        (toward(tip, before, 6.0), (tip.y - before.y).atan2(tip.x - before.x).to_degrees());
    let taken: Vec<_> =
        arrow.lines.iter().flat_map(|line| line.transition).map(|t| t.to_string()).collect();
    format!(
        "<g class=\"arrow{}\" data-t=\"{}\"><path class=\"shaft\" d=\"{path}L{:.1} {:.1}\"/>\
         <path class=\"head\" d=\"M0 0l-9 -4v8z\" transform=\"translate({:.1} {:.1}) rotate({angle:.0})\"/></g>\n",
        class_name(arrow.class()),
        taken.join(" "),
        end.x,
        end.y,
        tip.x,
        tip.y,
    )
}

impl Diagram<'_> {
    /// A file of SVG that needs no other, and follows the viewer's light or dark scheme.
    pub fn svg(&self) -> String {
        self.picture(&format!("<style>\n{STYLE}</style>\n"))
    }

    /// The `svg` element, with `style` as its first child.
    pub(crate) fn picture(&self, style: &str) -> String {
        let root = self.state(0);
        let (width, height) = ((root.size.x + 4.0).ceil(), (root.size.y + 4.0).ceil());
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" class=\"chart\" role=\"img\" aria-label=\"The chart {}\" \
             width=\"{width}\" height=\"{height}\" viewBox=\"0 0 {width} {height}\">\n{style}{}</svg>\n",
            xml(&self.outline.name),
            root.at(Point { x: 2.0, y: 2.0 })
        )
    }

    fn is_crowded(&self, state: usize) -> bool {
        self.outline.children(state).count() + self.nodes[state].arrows.len() > MOST_ROUTED
    }

    /// A state's own lines, and those of the arrows from it that are too many to draw.
    fn lines(&self, state: usize) -> Vec<Line> {
        let mut lines = self.nodes[state].lines.clone();
        let parent = self.outline.states[state].parent;
        for (holder, tail) in [(parent, Tail::Child(state)), (state, Tail::Any)] {
            let arrows = self.nodes[holder].arrows.iter().filter(|arrow| arrow.from == tail);
            for arrow in arrows.filter(|_| self.is_crowded(holder)) {
                let to = &self.outline.states[arrow.to].label;
                let named =
                    |line: &Line| Line { text: format!("{} → {to}", line.text), ..line.clone() };
                lines.extend(arrow.lines.iter().map(named));
            }
        }
        lines
    }

    fn state(&self, index: usize) -> Piece {
        let (def, node) = (&self.outline.states[index], &self.nodes[index]);
        let title = Line { text: self.heading(index), transition: None, class: None };
        let class = class_name(node.title.class.map(|(class, _)| class));
        let title = paragraph(&format!("name{class}"), [&title]);
        if def.shape.is_history() {
            return plate("history", &title, 10.0);
        }
        let (lines, inside) = (paragraph("line", &self.lines(index)), self.inside(index));
        let margin = if def.shape == Shape::Final { PADDING + 3.0 } else { PADDING };
        let header = title.size.y + HEADER - ROW + 2.0 * (margin - PADDING);
        let (mut body, mut size) =
            (String::new(), Size { x: title.size.x + 2.0 * margin, y: header });
        size.x = size.x.max(lines.size.x.max(inside.size.x) + 2.0 * margin);
        if !lines.markup.is_empty() {
            body += &lines.at(Point { x: margin, y: size.y + 5.0 });
            size.y += lines.size.y + PADDING;
        }
        if !inside.markup.is_empty() {
            body += &inside.at(Point { x: (size.x - inside.size.x) / 2.0, y: size.y + PADDING });
            size.y += inside.size.y + 2.0 * PADDING;
        }

        let region = index > 0 && self.outline.states[def.parent].shape == Shape::Parallel;
        let kind = if self.has_children(index) || index == 0 { "outer" } else { "leaf" };
        let mut markup = format!("<g class=\"state {kind}{class}\" data-s=\"{index}\">");
        _ = write!(markup, "<title>{}, line {}</title>", xml(&def.label), def.line);
        markup += &rectangle("box", 0.0, size, if region { 0.0 } else { 8.0 });
        if def.shape == Shape::Final {
            markup += &rectangle("ring", 3.5, size, 5.0);
        }
        if !body.is_empty() {
            _ = write!(markup, "<path class=\"rule\" d=\"M0 {header}H{:.1}\"/>", size.x);
        }
        markup += &title.at(Point { x: margin, y: (header - title.size.y) / 2.0 });
        Piece { size, markup: markup + &body + "</g>" }
    }

    /// A state's children and the arrows between them.
    fn inside(&self, state: usize) -> Piece {
        let routed = !self.is_crowded(state) && !self.nodes[state].arrows.is_empty();
        let arrows = if routed { &self.nodes[state].arrows[..] } else { &[] };
        let mut tails: Vec<_> = self.pseudo_states(state).filter(|_| routed).collect();
        tails.extend(self.outline.children(state).map(Tail::Child));
        let piece = |tail: &Tail| match *tail {
            Tail::Child(child) => self.state(child),
            pseudo => pseudo_state(pseudo),
        };
        let pieces: Vec<_> = tails.iter().map(piece).collect();
        let labels: Vec<_> = arrows
            .iter()
            .map(|arrow| plate("plate", &paragraph("line", &arrow.lines), 3.0))
            .collect();

        let sizes: Vec<_> = pieces.iter().map(|piece| piece.size).collect();
        let place =
            |tail: Tail| tails.iter().position(|&known| known == tail).expect("it is a child");
        let ends: Vec<_> = (arrows.iter().zip(&labels))
            .map(|(arrow, label)| (place(arrow.from), place(Tail::Child(arrow.to)), label.size))
            .collect();
        let Placed { size, corners, ways } =
            if routed { route(&sizes, &ends) } else { shelve(&sizes) };

        let strokes = arrows.iter().zip(&ways).map(|(arrow, (way, _))| stroke(arrow, way));
        let boxes = pieces.iter().zip(corners).map(|(piece, corner)| piece.at(corner));
        let plates = labels.iter().zip(&ways).filter(|(label, _)| !label.markup.is_empty());
        let plates = plates.map(|(label, (_, corner))| label.at(*corner));
        Piece { size, markup: strokes.chain(boxes).chain(plates).collect() }
    }
}
