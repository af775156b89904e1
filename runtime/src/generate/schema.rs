//! The constant description of what a test may generate and must check.

use std::any::TypeId;

use super::{Codec, Kin, Value};
use crate::machine::{Chart, Table};
use crate::temporal::{PropertyKind, Within};

#[derive(Debug)]
pub struct Schema {
    /// The name of the chart's event enum.
    pub event_type: &'static str,
    /// The ways to generate events. An event that is never generated has none.
    pub cases: &'static [Case],
    /// The context's inputs, as the one way to generate a start.
    pub inputs: Case,
    pub observed: &'static [Observed],
    /// The names of all the context's fields.
    pub context: &'static [&'static str],
    pub properties: &'static [Property],
    pub reading: Reading,
    /// How many fields `cases` and `inputs` have between them.
    pub sites: usize,
    /// The chart of each field that holds children.
    pub children: &'static [fn() -> Kin],
    /// The numbers that the chart's own code mentions.
    pub constants: fn() -> Vec<Option<i128>>,
}

impl Schema {
    pub(crate) fn cases_of(&self, event: usize) -> impl Iterator<Item = usize> {
        (0..self.cases.len()).filter(move |&case| self.cases[case].event == event)
    }

    /// Whether it was made from a block of rules, whose context has this one field.
    pub(crate) fn has_rules(&self) -> bool {
        self.context == ["__rules"]
    }
}

#[derive(Debug)]
pub struct Case {
    pub event: usize,
    /// The event's variant.
    pub variant: &'static str,
    /// `None` for an event that declares no cases.
    pub name: Option<&'static str>,
    /// `None` if it is computed from the model.
    pub weight: Option<f64>,
    pub fields: &'static [Field],
}

/// An event that has no case, and must still be brought back from another process.
#[derive(Debug)]
pub struct Observed {
    pub event: usize,
    pub codecs: fn() -> Vec<Codec>,
    pub build: fn(&[Value]) -> Value,
}

/// One of the values given to [`Observed::build`].
pub fn part<T: Clone + 'static>(value: &Value) -> T {
    super::cast::<T>(&**value).clone()
}

#[derive(Debug)]
pub struct Field {
    /// A tuple variant's fields are called `0`, `1` and so on.
    pub name: &'static str,
    /// Numbers the chart's generators from 0.
    pub site: usize,
    /// Fields with the same name and type share this, and are likely to hold the same things.
    pub kin: usize,
    /// Fields with the same type share this.
    pub sort: usize,
    pub type_id: fn() -> TypeId,
    pub codec: fn() -> Codec,
    /// The source text of each element, if the generator picks from a list of constants.
    pub listed: &'static [&'static str],
}

/// What the chart's code can see, as far as its tokens tell.
#[derive(Debug)]
pub struct Reading {
    /// Whether a property reads the model before the last event.
    pub before: bool,
    pub clock: bool,
    /// By case: what its generators and its `when` read.
    pub cases: &'static [Reads],
    /// The transitions that run code which asks what is active.
    pub transitions: &'static [usize],
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reads {
    Nothing,
    /// The context or the clock.
    Context,
    /// The active states, and perhaps more.
    States,
}

#[derive(Debug)]
pub struct Property {
    pub kind: PropertyKind,
    pub name: &'static str,
    pub within: Option<Within>,
    /// For a `reachable`: one of these must be entered.
    pub states: &'static [usize],
    /// Whether it reads a [`LastStep`].
    pub reads_step: bool,
    pub line: u32,
}

impl Property {
    pub(crate) fn location(&self, table: &Table) -> String {
        format!("{}:{}", table.file, self.line)
    }

    pub(crate) fn title(&self) -> String {
        self.kind.title(self.name)
    }
}

/// The model before an event, the event unless this is the start, and its effects.
pub type LastStep<'a, C> = (&'a C, Option<&'a <C as Chart>::Event>, &'a [<C as Chart>::Effect]);
