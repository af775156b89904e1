//! Writes a chart for Graphviz.

use std::fmt::Write;

use chartcheck::Class;
use chartcheck::record::Shape;

use super::{ANY, Diagram, Line, Tail};
use crate::escape::dot;

/// Each line against the left edge.
fn label(lines: &[Line]) -> String {
    lines.iter().map(|line| format!(" {} \\l", dot(&line.marked()))).collect()
}

/// A colour and a kind of stroke.
fn pen(class: Option<Class>) -> (&'static str, &'static str) {
    match class {
        Some(Class::Covered) => ("#116329", "solid"),
        Some(Class::Missed) => ("#b3261e", "dashed"),
        Some(_) => ("#59636e", "dotted"),
        None => ("#59636e", "solid"),
    }
}

impl Diagram<'_> {
    /// The text of a Graphviz `digraph`.
    pub fn dot(&self) -> String {
        let mut out = String::from("digraph chart {\n");
        out += "    graph [compound=true, labeljust=l, fontname=monospace, fontsize=11];\n";
        out += "    node [shape=box, fontname=monospace, fontsize=11];\n";
        out += "    edge [fontname=monospace, fontsize=10];\n";
        self.dot_state(&mut out, 0, 1);
        out + "}\n"
    }

    /// An edge needs a node to end at, even when it stops at the border of a cluster. It enters at the
    /// first and leaves from the last, so that it and its label stay outside.
    fn anchor(&self, state: usize, leaves: bool) -> String {
        let states = &self.outline.states;
        let mut nodes = (state..states[state].end).filter(|&node| !self.has_children(node));
        let shown = |node: &usize| !states[*node].shape.is_history();
        let node = if leaves { nodes.rfind(shown) } else { nodes.find(shown) };
        format!("s{}", node.unwrap_or(states[state].end - 1))
    }

    fn dot_state(&self, out: &mut String, state: usize, depth: usize) {
        let (node, indent) = (&self.nodes[state], "    ".repeat(depth));
        let (colour, stroke) = pen(node.title.class.map(|(class, _)| class));
        let text = format!(" {} \\l{}", dot(&self.heading(state)), label(&node.lines));
        let look = format!("label=\"{text}\", color=\"{colour}\", style=\"rounded,{stroke}\"");
        if !self.has_children(state) {
            let shape = match self.outline.states[state].shape {
                Shape::Final => ", peripheries=2",
                Shape::History | Shape::DeepHistory => ", shape=ellipse",
                _ => "",
            };
            _ = writeln!(out, "{indent}s{state} [{look}{shape}];");
            return;
        }
        _ = writeln!(out, "{indent}subgraph cluster_{state} {{\n{indent}    graph [{look}];");
        for tail in self.pseudo_states(state) {
            let look = match tail {
                Tail::Start => "shape=point, width=0.12".into(),
                _ => format!("shape=plaintext, label=\"{ANY}\""),
            };
            _ = writeln!(out, "{indent}    {} [{look}];", tail.id(state));
        }
        self.outline.children(state).for_each(|child| self.dot_state(out, child, depth + 1));
        for arrow in &node.arrows {
            let (colour, stroke) = pen(arrow.class());
            let mut look =
                format!("label=\"{}\", color=\"{colour}\", style={stroke}", label(&arrow.lines));
            let mut end = |key: &str, child: usize| {
                if self.has_children(child) {
                    _ = write!(look, ", {key}=cluster_{child}");
                }
                self.anchor(child, key == "ltail")
            };
            let from = match arrow.from {
                Tail::Child(child) => end("ltail", child),
                pseudo => pseudo.id(state),
            };
            let to = end("lhead", arrow.to);
            _ = writeln!(out, "{indent}    {from} -> {to} [{look}];");
        }
        _ = writeln!(out, "{indent}}}");
    }
}
