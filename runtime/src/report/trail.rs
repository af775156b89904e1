//! The steps of a model that is driven by hand, in the table that a failure has.

use std::fmt::{self, Debug};

use super::render::{Paint, table};
use super::trace::Snapshot;
use crate::generate::{Model, Schema, canonical, renamed};
use crate::machine::{Chart, Mark, Table};
use crate::record::TraceStep;

#[derive(Default)]
pub(crate) struct Trail {
    rows: Vec<TraceStep>,
    steps: usize,
    seen: Snapshot,
    changed: bool,
}

impl Trail {
    /// The text of each field of a context.
    pub fn fields<C: Chart>(ctx: &C::Context) -> Vec<String> {
        let mut fields = Vec::new();
        C::context_fields(ctx, &mut |field| fields.push(canonical(field)));
        fields
    }

    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// Whether the last step changed the states or the context.
    pub fn changed(&self) -> bool {
        self.changed
    }

    /// Adds a row that is not a step.
    pub fn note(&mut self, label: &str, event: String) {
        self.rows.push(TraceStep { label: label.into(), event, ..TraceStep::default() });
    }

    pub fn start(&mut self, table: &'static Table, model: &dyn Model) {
        self.catch_up(table, model);
        let states = self.seen.states.join(", ");
        self.rows.push(TraceStep { label: "start".into(), states, ..TraceStep::default() });
    }

    /// Takes in a change that no step made.
    pub fn catch_up(&mut self, table: &'static Table, model: &dyn Model) {
        self.seen = Snapshot::of(table, model);
    }

    /// Adds a step before it is taken, since it may panic.
    pub fn open(&mut self, event: &dyn Debug, name: &str) {
        self.steps += 1;
        self.note(&self.steps.to_string(), renamed(event, name));
    }

    /// Says what that step did.
    pub fn close(
        &mut self,
        tables: (&'static Table, &Schema),
        model: &dyn Model,
        step: (bool, &[Mark]),
    ) {
        let row = self.rows.last_mut().expect("a step is open");
        self.changed = self.seen.step(tables, model, step, row);
    }
}

impl fmt::Display for Trail {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&table(&self.rows, Paint(false)))
    }
}
