//! Writes a chart as a Mermaid state diagram.

use std::fmt::Write;

use chartcheck::Class;
use chartcheck::record::Shape;

use super::{ANY, Diagram, Line, Tail};
use crate::escape::mermaid;

fn label(lines: &[Line]) -> String {
    lines.iter().map(|line| mermaid(&line.marked())).collect::<Vec<_>>().join("<br>")
}

impl Diagram<'_> {
    /// The text of a Mermaid `stateDiagram-v2`.
    pub fn mermaid(&self) -> String {
        let mut out = String::from("stateDiagram-v2\n");
        self.mermaid_state(&mut out, 0, 1);
        let styles = [
            (Class::Missed, "stroke:#b3261e,stroke-width:2px,stroke-dasharray:6 4"),
            (Class::Unreachable, "stroke-dasharray:2 3"),
        ];
        for (class, style) in styles {
            let of_class =
                |&state: &usize| self.nodes[state].title.class.is_some_and(|c| c.0 == class);
            let states: Vec<_> =
                (0..self.nodes.len()).filter(of_class).map(|s| format!("s{s}")).collect();
            if !states.is_empty() {
                _ = writeln!(
                    out,
                    "    classDef {class} {style}\n    class {} {class}",
                    states.join(",")
                );
            }
        }
        out
    }

    fn mermaid_state(&self, out: &mut String, state: usize, depth: usize) {
        let (node, indent) = (&self.nodes[state], "    ".repeat(depth));
        let mut title = mermaid(&self.heading(state));
        if !node.lines.is_empty() && !self.has_children(state) {
            title += &format!("<br>{}", label(&node.lines));
        }
        _ = write!(out, "{indent}state \"{title}\" as s{state}");
        if !self.has_children(state) {
            return out.push('\n');
        }
        *out += " {\n";
        // A state with children can have only a name, so its lines get a box of their own.
        let has_lines = !node.lines.is_empty();
        if has_lines {
            _ = writeln!(out, "{indent}    state \"{}\" as lines{state}", label(&node.lines));
        }
        for (nth, child) in self.outline.children(state).enumerate() {
            if (has_lines || nth > 0) && self.outline.states[state].shape == Shape::Parallel {
                _ = writeln!(out, "{indent}    --");
            }
            self.mermaid_state(out, child, depth + 1);
            if self.outline.states[child].shape == Shape::Final {
                _ = writeln!(out, "{indent}    s{child} --> [*]");
            }
        }
        if self.pseudo_states(state).any(|tail| tail == Tail::Any) {
            _ = writeln!(out, "{indent}    state \"{ANY}\" as {}", Tail::Any.id(state));
        }
        for arrow in &node.arrows {
            let from = if arrow.from == Tail::Start { "[*]".into() } else { arrow.from.id(state) };
            let colon = if arrow.lines.is_empty() { "" } else { " : " };
            _ = writeln!(out, "{indent}    {from} --> s{}{colon}{}", arrow.to, label(&arrow.lines));
        }
        _ = writeln!(out, "{indent}}}");
    }
}
