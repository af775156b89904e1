//! What each state does, with its transitions in XState's order of priority.

use super::Importer;
use super::code::Occasion;
use super::events::is_wildcard;
use super::json::{Node, ranked};
use crate::chart::{Signal, Targets, Transition, Trigger};
use crate::errors::Parsed;

const KEYS: [&str; 9] =
    ["target", "guard", "actions", "reenter", "meta", "description", "cond", "internal", "in"];

impl<'a> Importer<'a> {
    pub(super) fn behaviour(&mut self) {
        for (state, node) in self.nodes.clone().iter().enumerate() {
            let [entry, exit] =
                ["entry", "exit"].map(|key| self.actions(&node.list(key), Occasion::None).0);
            self.chart.states[state].entry.extend(entry);
            self.chart.states[state].exit.extend(exit);
            self.transitions_of(state, node);
        }
    }

    /// Exact names go first, and then wildcards from the longest to the shortest.
    fn transitions_of(&mut self, state: usize, node: &Node<'a>) {
        let mut wildcards = Vec::new();
        for (name, handler) in node.entries("on", self.errors) {
            match is_wildcard(name) {
                true => wildcards.push((name, handler)),
                false => {
                    self.handle(state, Some(self.signals[name]), &format!("on {name}"), &handler)
                }
            }
        }
        if let Some(handler) = node.get("onDone") {
            self.handle(state, Some(Signal::Done(state)), "onDone", &handler);
        }
        for (event, handler) in std::mem::take(&mut self.outcomes[state]) {
            let text = format!("on {}", self.chart.events.items[event].variant.name);
            handler
                .inspect(|handler| self.handle(state, Some(Signal::Event(event)), &text, handler));
        }
        for (timer, key, handler) in std::mem::take(&mut self.timers[state]) {
            self.handle(state, Some(Signal::Timer(timer)), &format!("after {key}"), &handler);
        }
        for (name, handler) in ranked(wildcards, |name| -(name.len() as f64)) {
            let first = self.chart.transitions.len();
            self.each_transition(
                state,
                (Occasion::Wildcard, Some(Vec::new())),
                &format!("on {name}"),
                &handler,
            );
            self.wildcards.extend((first..self.chart.transitions.len()).map(|index| (index, name)));
        }
        if let Some(handler) = node.get("always") {
            self.handle(state, None, "always", &handler);
        }
    }

    fn handle(&mut self, state: usize, signal: Option<Signal>, text: &str, handler: &Node<'a>) {
        let occasion = match signal {
            Some(Signal::Event(event)) => Occasion::Event(event),
            _ => Occasion::None,
        };
        self.each_transition(state, (occasion, signal.map(|signal| vec![signal])), text, handler);
    }

    /// Without `signals` they are eventless.
    fn each_transition(
        &mut self,
        state: usize,
        (occasion, signals): (Occasion, Option<Vec<Signal>>),
        text: &str,
        handler: &Node<'a>,
    ) {
        for node in handler.items() {
            let read = self.transition(state, (occasion, signals.clone()), text, &node);
            self.errors.keep(read);
        }
    }

    fn transition(
        &mut self,
        source: usize,
        (occasion, signals): (Occasion, Option<Vec<Signal>>),
        text: &str,
        node: &Node<'a>,
    ) -> Parsed<()> {
        if !node.value.is_object() && !node.value.is_string() && !node.value.is_null() {
            return node.fail("expected a transition: a target, or an object");
        }
        node.only(&KEYS, self.errors);
        let (action, binds) = self.actions(&node.list("actions"), occasion);
        let guard = self.guard_of(node, occasion);
        let (guard, guard_name) = self.errors.keep(guard).flatten().unzip();
        let states = self.targets(source, node)?;
        let reenter = node.flag("reenter")?.unwrap_or(node.flag("internal")? == Some(false));

        let trigger =
            signals.map_or(Trigger::Eventless, |signals| Trigger::Signals { signals, binds });
        let mut transition = Transition::new(source, self.span, trigger, text.into());
        transition.line = node.line();
        let targets = Targets { paths: Vec::new(), states };
        self.chart.transitions.push(Transition {
            guard,
            guard_name,
            targets,
            reenter,
            action,
            ..transition
        });
        Ok(())
    }
}
