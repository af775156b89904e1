//! Everything that a transition can wait for: events, outcomes, completions and timers.

use proc_macro2::Ident;

use super::Importer;
use super::json::{Node, ranked};
use super::stubs::SET_GUARD;
use crate::chart::{Delay, Event, Origin, Shape, Signal, Timer, Trigger, Variant};
use crate::errors::{Parsed, unknown};
use crate::words::pascal;

/// How long a named delay lasts if nothing is bound to it, in nanoseconds.
const STUB_DELAY: u128 = 1_000_000_000;
const INVOKE_KEYS: [&str; 8] =
    ["id", "src", "onDone", "onError", "input", "systemId", "meta", "description"];

pub(super) fn is_wildcard(descriptor: &str) -> bool {
    descriptor == "*" || descriptor.ends_with(".*")
}

/// `a.*` matches `a`, `a.x` and `a.x.z`.
fn matches(wildcard: &str, name: &str) -> bool {
    wildcard.strip_suffix(".*").is_none_or(|prefix| {
        name.strip_prefix(prefix).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
    })
}

fn millis(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|millis: &f64| millis.is_finite())
}

impl<'a> Importer<'a> {
    /// Names XState's own signals, and then the events under `on`, which may name those too.
    pub(super) fn signals(&mut self) {
        for (text, event) in &self.bindings.events {
            if text.is_some() {
                self.event_words.claim(event.variant.ident.to_string());
            }
        }
        self.event_words.claim("Advance".into());
        self.event_words.claim(SET_GUARD.into());
        for (state, node) in self.nodes.clone().iter().enumerate() {
            if self.chart.states[state].end > state + 1 {
                let name = format!("xstate.done.state.{}", self.ids[state]);
                self.signals.insert(name, Signal::Done(state));
            }
            self.timers_of(state, node);
            self.outcomes.push(Vec::new());
            for (nth, invoke) in node.list("invoke").iter().enumerate() {
                let read = self.invocation(state, nth, invoke);
                self.errors.keep(read);
            }
        }
        for node in self.nodes.clone() {
            for (name, handler) in node.entries("on", self.errors) {
                if name.is_empty() {
                    self.errors.push(handler.error(
                        "an event needs a name; write an eventless transition under `always`",
                    ));
                } else if name.rsplit('.').skip(1).any(|part| part == "*") {
                    self.errors
                        .push(handler.error("`*` is a wildcard only as the last part of a name"));
                }
                self.signal(name, Origin::Generated, handler.line());
            }
        }
    }

    /// The signal with this name. If there is none yet, it is a new event, declared on `line`.
    pub(super) fn signal(&mut self, name: &str, origin: Origin, line: usize) -> Signal {
        let known = self.signals.get(name).copied();
        known.unwrap_or_else(|| {
            Signal::Event(self.add_event(name, pascal(name, "Event"), (origin, line), None))
        })
    }

    /// `shared` is how the `service` line declares it, which gives way to the `events` block.
    fn add_event(
        &mut self,
        name: &str,
        word: String,
        (origin, line): (Origin, usize),
        shared: Option<Event>,
    ) -> usize {
        let event = self.bindings.take_renamed(name).unwrap_or_else(|| {
            let ident = Ident::new(&self.event_words.claim(word), self.span);
            self.bindings.take_event(&ident).unwrap_or_else(|| match shared {
                Some(event) => Event { variant: Variant { ident, ..event.variant }, ..event },
                None => Event::new(Variant::new(ident, Shape::Unit, Vec::new()), origin),
            })
        });
        let (index, variant) =
            (self.chart.events.items.len(), Variant { name: name.into(), ..event.variant });
        if event.reply.is_some() {
            self.errors.add(
                variant.ident.span(),
                "an imported chart's events have no replies; remove the `->`",
            );
        }
        self.chart.events.items.push(Event { variant, line, reply: None, refusal: None, ..event });
        self.signals.insert(name.into(), Signal::Event(index));
        index
    }

    fn invocation(&mut self, state: usize, nth: usize, node: &Node<'a>) -> Parsed<()> {
        node.only(&INVOKE_KEYS, self.errors);
        let src = node.require("src")?;
        let src = src.name().or_else(|_| {
            src.fail("expected the name of a service; a chart written inline is not supported")
        })?;
        let own_id = node.optional_text("id")?;
        let id = own_id.map_or_else(|| format!("{nth}.{}", self.ids[state]), String::from);
        // The editor makes up names that no one would want to type.
        let made_up = |name: &str| name.starts_with("inline:") || name.contains(":invocation[");
        let called = own_id.filter(|id| !made_up(id)).or((!made_up(src)).then_some(src));
        let word = pascal(called.unwrap_or(&self.chart.states[state].name), "Service");

        let mut declared = self.bindings.outcomes([src, &id], self.errors);
        let (fresh, mut service) = (self.chart.services, 0);
        for (nth, (kind, suffix)) in [("done", "Done"), ("error", "Error")].into_iter().enumerate()
        {
            let name = format!("xstate.{kind}.actor.{id}");
            let event = match self.signals.get(&name) {
                Some(&Signal::Event(event)) => event,
                _ => self.add_event(
                    &name,
                    format!("{word}{suffix}"),
                    (Origin::Generated, node.line()),
                    declared[nth].take(),
                ),
            };
            service = self.chart.service_of(event, fresh);
            if kind == "error" && service == fresh {
                self.import().rejections.push(event);
            }
            self.outcomes[state].push((event, node.get(&format!("on{suffix}"))));
        }
        let chart = &*self.chart;
        let clashes = |other: usize| {
            chart.states[other].services.contains(&service) && chart.together(state, other)
        };
        if service != fresh && (0..=state).any(clashes) {
            return node
                .fail(format!("two invocations with the id `{id}` can run together; rename one"));
        }
        self.chart.states[state].services.push(service);
        Ok(())
    }

    /// Timers are set in the order of JavaScript's keys: numbers ascending, and then names.
    fn timers_of(&mut self, state: usize, node: &Node<'a>) {
        let (after, mut timers) = (node.entries("after", self.errors), Vec::new());
        for (key, handler) in ranked(after, |key| millis(key).unwrap_or(f64::INFINITY)) {
            let delay = self.delay(key, &handler);
            let Some(delay) = self.errors.keep(delay) else { continue };
            let timer = self.chart.timers.len();
            self.signals
                .insert(format!("xstate.after.{key}.{}", self.ids[state]), Signal::Timer(timer));
            self.chart.timers.push(Timer { state, delay });
            timers.push((timer, key, handler));
        }
        self.timers.push(timers);
    }

    /// A number of milliseconds, or the name of a delay.
    pub(super) fn delay(&mut self, text: &str, node: &Node<'a>) -> Parsed<Delay> {
        match millis(text) {
            Some(millis) if !(0.0..=1e15).contains(&millis) => {
                node.fail("a delay is from 0 to 10^15 milliseconds")
            }
            Some(millis) => Ok(Delay::Fixed(
                millis as u128 * 1_000_000 + (millis.fract() * 1e6).round() as u128,
            )),
            None => Ok(self.bindings.delay(text, self.errors).unwrap_or(Delay::Fixed(STUB_DELAY))),
        }
    }

    /// Once every event is known: says what each wildcard matches, and adds what the stubs need.
    pub(super) fn close_events(&mut self) {
        let steering = self.bindings.take_event(&Ident::new(SET_GUARD, self.span));
        self.leftover_events();
        for &(transition, wildcard) in &self.wildcards {
            if let Trigger::Signals { signals, .. } =
                &mut self.chart.transitions[transition].trigger
            {
                // In any order, since the layout sorts them.
                for (name, signal) in &self.signals {
                    if matches(wildcard, name) {
                        signals.push(*signal);
                    }
                }
            }
        }
        self.stub_actions();
        if !self.import().guards.is_empty() {
            self.stub_guards(steering);
        } else if let Some(event) = steering {
            self.errors.add(
                event.variant.ident.span(),
                "every guard is bound, so there is no `SetGuard`; remove it",
            );
        }
    }

    /// An event that the JSON does not name may be declared only for a wildcard to match.
    fn leftover_events(&mut self) {
        while let Some((text, event)) = self.bindings.events.first() {
            let caught =
                |name: &String| self.wildcards.iter().any(|(_, wildcard)| matches(wildcard, name));
            let known = self.chart.events.items.iter().map(|event| &event.variant);
            let (span, message) = match text.as_ref().map(|text| (text.span(), text.value())) {
                Some((span, name)) if self.signals.contains_key(&name) => (
                    span,
                    format!("`{name}` is declared already, or is not an event that can be sent"),
                ),
                Some((_, name)) if caught(&name) => {
                    self.signal(&name, Origin::Generated, self.chart.states[0].line);
                    continue;
                }
                Some((span, name)) => (span, unknown("event", &name, known.map(|v| &v.name))),
                None => {
                    let (ident, known) = (&event.variant.ident, known.map(|v| v.ident.to_string()));
                    (ident.span(), unknown("event", &ident.to_string(), known))
                }
            };
            self.errors.add(span, message);
            self.bindings.events.remove(0);
        }
    }
}
