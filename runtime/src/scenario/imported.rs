//! What a scenario can do with a chart from XState JSON: scripts, stub guards and recorded actions.

use std::time::Duration;

use super::Scenario;
use crate::xstate::{Imported, find_guard};

enum Item<E> {
    Event(E),
    Time(Duration),
}

fn item<C: Imported>(text: &str) -> Result<Item<C::Event>, String> {
    let is_number = |text: &str| text.chars().all(|c| c.is_ascii_digit() || "-.".contains(c));
    if text.is_empty() {
        Err("it is empty. Remove the extra comma".into())
    } else if text.starts_with('+') || is_number(text) {
        let time = text.parse().map(|millis| Item::Time(Duration::from_millis(millis)));
        time.map_err(|_| "write a time as whole milliseconds, such as `+3000`".into())
    } else {
        C::event(text).map(Item::Event).map_err(|unknown| unknown.to_string())
    }
}

impl<C: Imported> Scenario<C> {
    /// Takes the steps of a script such as `"PAY, +3000"`. Commas or line ends separate them, and each is
    /// the name of an event or a number of milliseconds. All are read before the first is taken.
    #[track_caller]
    pub fn script(&mut self, script: &str) -> &mut Self {
        let lines = script.lines().map(str::trim).filter(|line| !line.is_empty());
        let texts = lines.flat_map(|line| line.split_terminator(',')).map(str::trim);
        let items = texts.enumerate().map(|(at, text)| {
            item::<C>(text).map_err(|why| format!("step {} of the script, {text:?}: {why}", at + 1))
        });
        let items = match items.collect::<Result<Vec<_>, _>>() {
            Ok(items) if !items.is_empty() => items,
            Ok(_) => self.misuse("the script is empty. Write steps such as \"PAY, +3000\""),
            Err(why) => self.misuse(why),
        };
        for item in items {
            match item {
                Item::Event(event) => self.when(event),
                Item::Time(time) => self.after(time),
            };
        }
        self
    }

    /// Sets a stub guard, before the start or between steps. That takes no transition by itself.
    #[track_caller]
    pub fn given_guard(&mut self, name: &str, value: bool) -> &mut Self {
        if let Err(unknown) = find_guard(C::TABLE, name) {
            self.misuse(format_args!("{unknown}. A guard that Rust is bound to cannot be set"));
        }
        self.trail.note("given", format!("guard {name:?}: {value}"));
        match &mut self.setup {
            Some((ctx, _)) => C::set_stub(ctx, name, value),
            None => {
                C::set_stub(self.running().live.model.split().0, name, value);
                self.model.iter().for_each(|model| self.trail.catch_up(C::TABLE, &model.live));
            }
        }
        self
    }

    /// The stub actions that have run since the start, in order.
    #[track_caller]
    pub fn actions(&mut self) -> Vec<&'static str> {
        C::actions(self.effects())
    }

    /// The latest step ran just these stub actions, in this order. Before the first step, the start did.
    #[track_caller]
    pub fn then_actions(&mut self, expected: &[&str]) -> &mut Self {
        let actual = C::actions(&self.step().effects);
        self.expect(
            actual == expected,
            "the actions",
            format!("{expected:?}"),
            format!("{actual:?}"),
        )
    }

    /// The chart has ended on the error of an invocation that no transition took.
    #[track_caller]
    pub fn then_failed(&mut self) -> &mut Self {
        let (failed, actual) = (self.model().has_failed(), self.whereabouts());
        self.expect(failed, "the chart", "failed", format_args!("not failed, {actual}"))
    }
}
