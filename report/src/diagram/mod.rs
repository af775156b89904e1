//! What a picture of a chart shows, whichever format draws it.
//!
//! Each state is laid out by itself, so an arrow joins two of its children. One that starts or ends
//! deeper says so in its label, and a transition that joins no two children is a line inside its source.

mod dot;
mod layout;
mod mermaid;
mod svg;
mod ways;

use chartcheck::record::{Outline, Shape};
use chartcheck::{Class, Coverage, Item};

pub(crate) use svg::STYLE;

use crate::words::sign;

/// A chart, ready to be drawn.
#[derive(Debug, Clone)]
pub struct Diagram<'a> {
    outline: &'a Outline,
    /// By state.
    nodes: Vec<Node>,
}

#[derive(Debug, Clone)]
struct Node {
    title: Line,
    lines: Vec<Line>,
    /// Those between its children.
    arrows: Vec<Arrow>,
}

/// A state's name, or one transition.
#[derive(Debug, Clone)]
struct Line {
    text: String,
    transition: Option<usize>,
    /// With its hits, if coverage is shown.
    class: Option<(Class, u64)>,
}

#[derive(Debug, Clone)]
struct Arrow {
    from: Tail,
    to: usize,
    /// All the transitions between these two.
    lines: Vec<Line>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Tail {
    /// The dot that points at the initial child.
    Start,
    /// The parent's own transition, whichever child is active.
    Any,
    Child(usize),
}

impl Line {
    fn new(text: String, transition: Option<usize>, item: Option<&Item>) -> Self {
        Self { text, transition, class: item.map(|item| (item.class, item.hits)) }
    }

    /// With its sign before it and its hits after it.
    fn marked(&self) -> String {
        match self.class {
            None => self.text.clone(),
            Some((class, 0)) => format!("{} {}", sign(class), self.text),
            Some((class, hits)) => format!("{} {} ×{hits}", sign(class), self.text),
        }
    }
}

impl Arrow {
    /// That of its best transition.
    fn class(&self) -> Option<Class> {
        let has =
            |class: &Class| self.lines.iter().any(|line| line.class.is_some_and(|c| c.0 == *class));
        [Class::Covered, Class::Missed, Class::Unreachable].into_iter().find(has)
    }
}

impl Tail {
    fn id(self, parent: usize) -> String {
        match self {
            Self::Start => format!("start{parent}"),
            Self::Any => format!("any{parent}"),
            Self::Child(child) => format!("s{child}"),
        }
    }
}

impl<'a> Diagram<'a> {
    /// The chart alone.
    pub fn new(outline: &'a Outline) -> Self {
        Self::plan(outline, None)
    }

    /// The chart with the class and the hits of each state and transition.
    pub fn covered(coverage: &'a Coverage) -> Self {
        Self::plan(coverage.outline(), Some(coverage))
    }

    fn plan(outline: &'a Outline, coverage: Option<&Coverage>) -> Self {
        let nodes = outline.states.iter().enumerate().map(|(index, state)| {
            let item = coverage.and_then(|coverage| coverage.state(index));
            let name = if index == 0 { &outline.name } else { &state.name };
            let mut services: Vec<_> = state.invokes.iter().map(|event| service(event)).collect();
            services.dedup();
            let invoke = |name| Line::new(format!("invoke {name}"), None, None);
            let lines = services.into_iter().map(invoke).collect();
            Node { title: Line::new(name.clone(), None, item.as_ref()), lines, arrows: Vec::new() }
        });
        let mut diagram = Self { outline, nodes: nodes.collect() };
        for (index, state) in outline.states.iter().enumerate().skip(1) {
            if state.initial {
                diagram.arrow(Tail::Start, index);
            }
            let sibling =
                |&to: &usize| to != index && to > 0 && outline.states[to].parent == state.parent;
            if let Some(default) = state.default.filter(sibling)
                && outline.states[state.parent].shape == Shape::Compound
            {
                diagram.arrow(Tail::Child(index), default);
            }
        }
        for index in 0..outline.transitions.len() {
            diagram.place(index, coverage.map(|coverage| &coverage.transitions().items()[index]));
        }
        diagram
    }

    fn arrow(&mut self, from: Tail, to: usize) -> &mut Arrow {
        let arrows = &mut self.nodes[self.outline.states[to].parent].arrows;
        let known = arrows.iter().position(|arrow| (arrow.from, arrow.to) == (from, to));
        let index = known.unwrap_or(arrows.len());
        arrows.extend(known.is_none().then(|| Arrow { from, to, lines: Vec::new() }));
        &mut arrows[index]
    }

    /// The children that a transition joins, if it joins two.
    fn ends(&self, source: usize, target: usize) -> Option<(Tail, usize)> {
        let (outline, mut to) = (self.outline, target);
        if outline.contains(target, source) {
            return None;
        }
        while !outline.contains(outline.states[to].parent, source) {
            to = outline.states[to].parent;
        }
        let parent = outline.states[to].parent;
        let from = outline.children(parent).find(|&child| outline.contains(child, source));
        (outline.states[parent].shape == Shape::Compound)
            .then_some((from.map_or(Tail::Any, Tail::Child), to))
    }

    fn place(&mut self, index: usize, item: Option<&Item>) {
        let (outline, def) = (self.outline, &self.outline.transitions[index]);
        let ends = def.targets.first().and_then(|&target| self.ends(def.source, target));
        let label = |state: &usize| &*outline.states[*state].label;
        let mut text = def.trigger.clone();
        if matches!(ends, Some((Tail::Child(from), _)) if from != def.source) {
            text = format!("{}: {text}", label(&def.source));
        }
        text.extend(def.guard.iter().flat_map(|guard| [" if ", guard]));
        if !def.targets.is_empty() && ends.is_none_or(|(_, to)| def.targets != [to]) {
            text += &format!(" → {}", def.targets.iter().map(label).collect::<Vec<_>>().join(", "));
        }
        let line = Line::new(text, Some(index), item);
        match ends {
            Some((from, to)) => self.arrow(from, to).lines.push(line),
            None => self.nodes[def.source].lines.push(line),
        }
    }

    fn has_children(&self, state: usize) -> bool {
        self.outline.states[state].end > state + 1
    }

    /// The dot and the star that a state's arrows start from.
    fn pseudo_states(&self, state: usize) -> impl Iterator<Item = Tail> {
        let used =
            move |tail: &Tail| self.nodes[state].arrows.iter().any(|arrow| arrow.from == *tail);
        [Tail::Start, Tail::Any].into_iter().filter(used)
    }

    /// A state's name, and what kind it is where a format has no shape for that.
    fn heading(&self, state: usize) -> String {
        let kind = match self.outline.states[state].shape {
            Shape::History => " (H)",
            Shape::DeepHistory => " (H*)",
            Shape::Parallel => " (parallel)",
            Shape::Leaf | Shape::Compound | Shape::Final => "",
        };
        let title = &self.nodes[state].title;
        Line { text: format!("{}{kind}", title.text), ..title.clone() }.marked()
    }
}

/// The service that an event answers. An imported chart has two events for each.
fn service(event: &str) -> &str {
    let prefixes = ["xstate.done.actor.", "xstate.error.actor."];
    prefixes.iter().find_map(|prefix| event.strip_prefix(prefix)).unwrap_or(event)
}

/// What stands for "whichever child is active".
const ANY: &str = "any state";
