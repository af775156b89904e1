//! A chart as data, for a tool that reads it without compiling it.

use jzon::{JsonValue, object};

use crate::chart::{Chart, Kind, Shape, State, Transition, label, shortest_paths};
use crate::layout::Layout;

/// As much of a chart as could be read.
pub struct Description {
    /// The JSON of a `chartcheck::record::Outline`, with only its states and transitions.
    pub outline: String,
    /// A pattern for each variant of its events.
    pub events: Vec<String>,
}

pub(crate) fn describe(chart: &Chart, layout: &Layout) -> Description {
    let paths = shortest_paths(chart);
    let states = chart.states.iter().enumerate().map(|(index, state)| {
        let mut siblings = chart.substates(state.parent);
        let first = siblings.clone().find(|&sibling| chart.states[sibling].initial);
        let invokes = (chart.events.items.iter())
            .filter(|event| event.service.is_some_and(|service| state.services.contains(&service)));
        let history = layout.history(index).map(|slot| &layout.histories[slot]);
        object! {
            name: state.full_name(),
            label: label(chart, &paths[index]),
            shape: shape(index, state),
            parent: state.parent,
            end: state.end,
            initial: chart.states[state.parent].kind == Kind::Plain
                && first.or_else(|| siblings.next()) == Some(index),
            default: history.and_then(|history| history.default.first().copied()),
            invokes: invokes.map(|event| &*event.variant.name).collect::<Vec<_>>(),
            line: state.line,
        }
    });

    // The transition that sets stub guards is the last, and is not the author's.
    let ours = chart.import.as_ref().is_some_and(|import| import.set_guard.is_some());
    let transitions =
        chart.transitions.iter().take(chart.transitions.len().saturating_sub(ours.into()));
    let name = chart.name.to_string();
    let outline = object! {
        name: &*name,
        id: chart.id.as_deref().unwrap_or(&name),
        file: "",
        code: "",
        states: states.collect::<Vec<_>>(),
        transitions: transitions.map(transition).collect::<Vec<_>>(),
        events: [],
        cases: [],
    };
    let events = chart.events.items.iter().map(|event| {
        let fields = match event.variant.shape {
            Shape::Named => " { .. }",
            Shape::Tuple => "(..)",
            Shape::Unit => "",
        };
        format!("{}::{}{fields}", chart.type_name("Event"), event.variant.ident)
    });
    Description { outline: outline.dump(), events: events.collect() }
}

fn shape(index: usize, state: &State) -> &'static str {
    match state.kind {
        Kind::History { deep: true } => "deep-history",
        Kind::History { deep: false } => "history",
        Kind::Final => "final",
        _ if state.end == index + 1 => "leaf",
        Kind::Parallel => "parallel",
        Kind::Plain => "compound",
    }
}

fn transition(def: &Transition) -> JsonValue {
    let (mut trigger, mut guard) = (def.text.clone(), def.guard_text());
    if def.targets.states.len() < def.targets.paths.len() {
        *guard.as_mut().unwrap_or(&mut trigger) += " → ?";
    }
    object! {
        source: def.source,
        trigger: trigger,
        guard: guard,
        targets: def.targets.states.clone(),
        arrives: [],
        line: def.line,
    }
}
