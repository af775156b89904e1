//! Writes a chart's tables as XState v5 JSON.

use serde::{Serialize, Serializer};

use crate::machine::{Chart, Delay, StateKind, Table};
use crate::sort::{sort, sort_by};

/// The chart as XState v5 JSON.
///
/// Guards, actions and computed delays are Rust, so they appear by name only. An imported chart
/// gives back the JSON that it was read from, in v5's spelling.
pub fn export<C: Chart>() -> String {
    C::TABLE.to_xstate()
}

/// A value whose keys keep their order, which in a chart has a meaning.
enum Json {
    True,
    Text(String),
    List(Vec<Json>),
    Object(Object),
}

type Object = Vec<(String, Json)>;

impl Serialize for Json {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::True => out.serialize_bool(true),
            Self::Text(text) => out.serialize_str(text),
            Self::List(items) => out.collect_seq(items),
            Self::Object(entries) => out.collect_map(entries.iter().map(|(k, v)| (k, v))),
        }
    }
}

fn text(text: impl Into<String>) -> Json {
    Json::Text(text.into())
}

/// Nothing, the one item, or a list.
fn some(items: impl IntoIterator<Item = Json>) -> Option<Json> {
    let mut items: Vec<_> = items.into_iter().collect();
    if items.len() > 1 { Some(Json::List(items)) } else { items.pop() }
}

fn list(items: &[&str]) -> Option<Json> {
    (!items.is_empty()).then(|| Json::List(items.iter().copied().map(text).collect()))
}

/// The entries that have a value, unless none has.
fn object<K: Into<String>>(entries: impl IntoIterator<Item = (K, Option<Json>)>) -> Option<Json> {
    let present = entries.into_iter().filter_map(|(key, value)| Some((key.into(), value?)));
    Some(present.collect::<Object>()).filter(|entries| !entries.is_empty()).map(Json::Object)
}

fn or_empty(object: Option<Json>) -> Json {
    object.unwrap_or(Json::Object(Vec::new()))
}

impl Table {
    /// What [`export`] returns.
    pub fn to_xstate(&self) -> String {
        match self.import {
            Some(import) => import.json.into(),
            None => serde_json::to_string_pretty(&Exporter(self).state(0))
                .expect("every key is a string"),
        }
    }
}

struct Exporter<'a>(&'a Table);

impl Exporter<'_> {
    fn state(&self, state: usize) -> Json {
        let (table, def) = (self.0, &self.0.states[state]);
        let initial = table.initial_substate(state).filter(|_| def.kind == StateKind::Compound);
        let (kind, history) = match def.kind {
            StateKind::Leaf | StateKind::Compound => (None, None),
            StateKind::Parallel => (Some("parallel"), None),
            StateKind::Final => (Some("final"), None),
            StateKind::History(slot) => (Some("history"), Some(&table.histories[slot])),
        };
        let default = history.map_or(&[][..], |history| history.default);
        let innermost = default.iter().enumerate().filter(|&(at, &state)| {
            default.get(at + 1).is_none_or(|&next| table.states[next].parent != state)
        });
        let action =
            |action: Option<usize>, when| action.map(|_| text(format!("{}: {when}", def.label)));
        let states =
            object(table.substates(state).map(|c| (table.states[c].name, Some(self.state(c)))));
        or_empty(object([
            ("id", (state == 0).then(|| text(table.id))),
            ("version", table.version.filter(|_| state == 0).map(text)),
            ("type", kind.map(text)),
            ("history", history.map(|history| text(if history.deep { "deep" } else { "shallow" }))),
            ("target", some(innermost.map(|(_, &state)| self.target(state)))),
            ("initial", initial.map(|child| text(table.states[child].name))),
            ("tags", list(def.tags)),
            ("meta", object([("requirements", list(def.requirements))])),
            ("entry", action(def.entry, "entry")),
            ("exit", action(def.exit, "exit")),
            ("invoke", self.invocations(state)),
            ("on", self.events(state)),
            ("onDone", def.done.and_then(|signal| self.handlers(state, signal))),
            ("after", self.timers(state)),
            ("always", some(def.eventless.iter().map(|&t| self.transition(t)))),
            ("states", if state == 0 { Some(or_empty(states)) } else { states }),
        ]))
    }

    fn invokes(&self, state: usize, event: usize) -> bool {
        let service = self.0.events[event].service;
        service.is_some_and(|service| self.0.states[state].services.contains(&service))
    }

    fn invocations(&self, state: usize) -> Option<Json> {
        let outcomes = (0..self.0.events.len()).filter(|&event| self.invokes(state, event));
        some(outcomes.filter_map(|event| {
            let name = || Some(text(self.0.events[event].name));
            object([("id", name()), ("src", name()), ("onDone", self.handlers(state, event))])
        }))
    }

    fn events(&self, state: usize) -> Option<Json> {
        let handlers = self.0.states[state].handlers.iter();
        let mut events: Vec<usize> = handlers.flat_map(|h| h.first..=h.last).collect();
        events.retain(|&event| event < self.0.events.len() && !self.invokes(state, event));
        sort(&mut events);
        events.dedup();
        let events = events.into_iter().map(|event| {
            let def = &self.0.events[event];
            let prefix = if def.service.is_some() { "xstate.done.actor." } else { "" };
            (format!("{prefix}{}", def.name), self.handlers(state, event))
        });
        object(events.chain(self.completions_of_children(state)))
    }

    fn completions_of_children(&self, state: usize) -> Vec<(String, Option<Json>)> {
        let completions = self.0.states[state].handlers.iter().filter_map(|handler| {
            let child = self.0.transitions[handler.transition].trigger.strip_prefix("on done ")?;
            let field = child.split('[').next()?.trim();
            Some((format!("xstate.done.actor.{field}"), self.handlers(state, handler.first)))
        });
        let mut completions: Vec<_> = completions.collect();
        sort_by(&mut completions, |a, b| a.0.cmp(&b.0));
        completions.dedup_by(|a, b| a.0 == b.0);
        completions
    }

    fn timers(&self, state: usize) -> Option<Json> {
        let def = &self.0.states[state];
        object(def.timers.iter().map(|&timer| {
            let timer = &self.0.timers[timer];
            let key = match timer.delay {
                Delay::Fixed(nanos) => {
                    let millis = format!("{}.{:06}", nanos / 1_000_000, nanos % 1_000_000);
                    millis.trim_end_matches('0').trim_end_matches('.').to_owned()
                }
                _ => (def.handlers.iter().find(|handler| handler.first == timer.signal))
                    .map_or("", |handler| self.0.transitions[handler.transition].trigger)
                    .to_owned(),
            };
            (key, self.handlers(state, timer.signal))
        }))
    }

    /// The transitions that a state offers a signal, in order of priority.
    fn handlers(&self, state: usize, signal: usize) -> Option<Json> {
        let handlers = self.0.states[state].handlers.iter();
        let offered = handlers.filter(|handler| (handler.first..=handler.last).contains(&signal));
        some(offered.map(|handler| self.transition(handler.transition)))
    }

    fn transition(&self, transition: usize) -> Json {
        let def = &self.0.transitions[transition];
        // A pattern that may not match is a guard to XState.
        let guard = match def.guard {
            Some(guard) if def.trigger.contains(['(', '{']) && def.trigger.starts_with("on") => {
                Some(format!("{} if {guard}", def.trigger))
            }
            guard => guard.or(def.conditional.then_some(def.trigger)).map(String::from),
        };
        // In a repeated region, the same text tests something else in each copy.
        let path = self.0.path(def.source);
        let guard =
            guard.map(|guard| if path.contains('[') { format!("{path}: {guard}") } else { guard });
        let inside = def.source..self.0.states[def.source].end;
        let reenter = (def.exits.0..def.exits.1).contains(&def.source)
            && def.targets.iter().all(|target| inside.contains(target));
        or_empty(object([
            ("guard", guard.map(text)),
            ("target", some(def.targets.iter().map(|&target| self.target(target)))),
            ("reenter", reenter.then_some(Json::True)),
            ("actions", def.action.map(|_| text(self.0.describe(transition)))),
            ("meta", object([("requirements", list(def.requirements))])),
        ]))
    }

    fn target(&self, state: usize) -> Json {
        let id = self.0.id.replace('\\', "\\\\").replace('.', "\\.");
        text(if state == 0 { format!("#{id}") } else { format!("#{id}.{}", self.0.path(state)) })
    }
}
