//! Everything that a transition can wait for: events, outcomes, completions and timers.

use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;

use super::Importer;
use super::json::Node;
use super::words::pascal;
use crate::chart::{Delay, Event, Field, Kind, Origin, Shape, Signal, Timer, Trigger, Variant};
use crate::errors::{Parsed, unknown};

/// How long a named delay lasts if nothing is bound to it, in nanoseconds.
const STUB_DELAY: u128 = 1_000_000_000;
const SET_GUARD: &str = "SetGuard";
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

fn field(name: &str, ty: TokenStream, generator: Option<TokenStream>) -> Field {
    let name = Ident::new(name, Span::call_site());
    Field { docs: TokenStream::new(), name, ty, generator, initial: None }
}

fn variant(ident: Ident, shape: Shape, fields: Vec<Field>) -> Variant {
    Variant { docs: TokenStream::new(), name: ident.to_string(), ident, shape, fields }
}

impl<'a> Importer<'a> {
    /// Names XState's own signals, and then the events under `on`, which may name those too.
    pub(super) fn signals(&mut self) {
        let renamed = self.bindings.events.iter().filter(|(text, _)| text.is_some());
        let renamed = renamed.map(|(_, event)| event.variant.ident.to_string());
        for word in renamed.chain(["Advance".into(), SET_GUARD.into()]) {
            self.event_words.claim(word);
        }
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
                self.signal(name, Origin::Generated);
            }
        }
    }

    /// The signal with this name. If there is none yet, it is a new event.
    pub(super) fn signal(&mut self, name: &str, origin: Origin) -> Signal {
        let known = self.signals.get(name).copied();
        known.unwrap_or_else(|| {
            Signal::Event(self.add_event(name, pascal(name, "Event"), origin, None))
        })
    }

    /// `shared` is how the `service` line declares it, which gives way to the `events` block.
    fn add_event(
        &mut self,
        name: &str,
        word: String,
        origin: Origin,
        shared: Option<Event>,
    ) -> usize {
        let event = self.bindings.take_renamed(name).unwrap_or_else(|| {
            let ident = Ident::new(&self.event_words.claim(word), self.span);
            self.bindings.take_event(&ident).unwrap_or_else(|| match shared {
                Some(event) => Event { variant: Variant { ident, ..event.variant }, ..event },
                None => Event::new(variant(ident, Shape::Unit, Vec::new()), origin),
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
        self.chart.events.items.push(Event { variant, reply: None, refusal: None, ..event });
        self.signals.insert(name.into(), Signal::Event(index));
        index
    }

    fn invocation(&mut self, state: usize, nth: usize, node: &Node<'a>) -> Parsed<()> {
        node.only(&[&INVOKE_KEYS], self.errors);
        let src = node.require("src")?;
        let src = src.name().or_else(|_| {
            src.fail("expected the name of a service; a chart written inline is not supported")
        })?;
        let own_id = node.optional_text("id")?;
        let id = own_id.map_or_else(|| format!("{nth}.{}", self.ids[state]), String::from);
        // The editor makes up names that no one would want to type.
        let made_up = |name: &&str| name.starts_with("inline:") || name.contains(":invocation[");
        let called = own_id.into_iter().chain([src]).find(|name| !made_up(name));
        let word = pascal(called.unwrap_or(&self.chart.states[state].name), "Service");

        let mut declared = self.bindings.outcomes([src, &id], self.errors);
        let fresh =
            self.chart.states.iter().flat_map(|s| &s.services).max().map_or(0, |last| last + 1);
        let mut service = fresh;
        for (nth, (kind, suffix)) in [("done", "Done"), ("error", "Error")].into_iter().enumerate()
        {
            let name = format!("xstate.{kind}.actor.{id}");
            let event = match self.signals.get(&name) {
                Some(&Signal::Event(event)) => event,
                _ => self.add_event(
                    &name,
                    format!("{word}{suffix}"),
                    Origin::Generated,
                    declared[nth].take(),
                ),
            };
            service = *self.chart.events.items[event].service.get_or_insert(fresh);
            if kind == "error" && service == fresh {
                self.import().rejections.push(event);
            }
            self.outcomes[state].push((event, node.get(&format!("on{suffix}"))));
        }
        let chart = &*self.chart;
        let clashes = |other: usize| {
            chart.states[other].services.contains(&service) && {
                let common = chart.common_ancestor(state, other);
                common == other || chart.states[common].kind == Kind::Parallel
            }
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
        let (mut after, mut timers) = (node.entries("after", self.errors), Vec::new());
        let order = |key: &str| millis(key).unwrap_or(f64::INFINITY);
        after.sort_by(|(a, _), (b, _)| order(a).total_cmp(&order(b)));
        for (key, handler) in after {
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
        let ident = Ident::new(SET_GUARD, self.span);
        let steering = self.bindings.take_event(&ident);
        self.leftover_events();
        for &(transition, wildcard) in &self.wildcards {
            if let Trigger::Signals { signals, .. } =
                &mut self.chart.transitions[transition].trigger
            {
                let matching = self.signals.iter().filter(|(name, _)| matches(wildcard, name));
                *signals = matching.map(|(_, signal)| *signal).collect();
                signals.sort_unstable();
            }
        }
        self.stub_actions();
        if !self.import().guards.is_empty() {
            self.stub_guards(ident, steering);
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
                    self.signal(&name, Origin::Generated);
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

    fn stub_actions(&mut self) {
        let effects = &mut self.chart.effects.items;
        if let Some(own) = effects.iter().position(|effect| effect.ident == "Action") {
            self.errors.add(
                effects.remove(own).ident.span(),
                "`Action` records the stub actions; rename this effect",
            );
        }
        let fields = vec![field("_0", quote!(&'static str), None)];
        let docs = quote!(#[doc = " An action that no Rust is bound to has run."]);
        effects.push(Variant {
            docs,
            ..variant(Ident::new("Action", self.span), Shape::Tuple, fields)
        });
    }

    /// The context keeps the stub guards, and an event on the root sets them.
    fn stub_guards(&mut self, ident: Ident, steering: Option<Event>) {
        let (krate, guards) = (self.chart.krate.clone(), self.import().guards.clone());
        let context = &mut self.chart.context.items;
        if let Some(own) = context.iter().position(|field| field.name == "guards") {
            self.errors.add(
                context.remove(own).name.span(),
                "`guards` holds the stub guards; rename this field",
            );
        }
        let docs = quote!(#[doc = " The guards that no Rust is bound to."]);
        context.push(Field { docs, ..field("guards", quote!(#krate::xstate::StubGuards), None) });

        let string = quote!(#krate::__private::String);
        let names = quote!(#krate::pick([#(#guards),*].map(#string::from)));
        let fields = vec![field("guard", string, Some(names)), field("value", quote!(bool), None)];
        let docs =
            quote!(#[doc = " From now on a stub guard has this value. That takes no transition."]);
        let name = self.chart.free_event_name(SET_GUARD);
        let mut event = Event::new(
            Variant { docs, name, ..variant(ident.clone(), Shape::Named, fields) },
            Origin::Generated,
        );
        if let Some(own) = steering {
            if !own.variant.fields.is_empty() || !own.cases.is_empty() {
                self.errors.add(
                    own.variant.ident.span(),
                    "`SetGuard` has its own fields; give it only a weight or a `when`",
                );
            }
            (event.weight, event.when, event.origin) = (own.weight, own.when, own.origin);
        }
        let (index, ty) = (self.chart.events.items.len(), self.chart.type_name("Event"));
        self.chart.events.items.push(event);
        self.import().set_guard = Some(index);
        let trigger = Trigger::Signals { signals: vec![Signal::Event(index)], binds: true };
        let action = quote!({ if let __cc::Some(#ty::#ident { guard, value }) = event { ctx.guards.set(&guard, value) } });
        self.add_transition(0, trigger, format!("on {SET_GUARD}")).action = Some(action);
    }
}
