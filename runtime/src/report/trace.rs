//! A failing script, played once more on the model to see what each step did.

use crate::fault::catch;
use crate::generate::{
    Choice, Datum, How, Kit, Model, Move, Schema, Value, canonical, inside, renamed,
};
use crate::machine::{Mark, Table};
use crate::record::TraceStep;
use crate::run::{Extra, Script};
use crate::store::{Fixture, SavedStep};

impl TraceStep {
    /// Notes where a step has left the model, and by which transitions.
    fn trail(&mut self, kit: &Kit, model: &dyn Model, marks: &mut Vec<Mark>) {
        let scope = model.view().scope();
        self.active = (0..kit.table.states.len()).filter(|&state| scope.is(state)).collect();
        for mark in marks.drain(..) {
            if let Mark::Took(transition) = mark
                && !self.took.contains(&transition)
            {
                self.took.push(transition);
            }
        }
    }
}

#[derive(Default)]
pub(crate) struct Trace {
    pub rows: Vec<TraceStep>,
    /// The model at the start.
    pub start: Option<Box<dyn Model>>,
    /// Whether the inputs were drawn and the initialisers ran.
    has_context: bool,
    pub inputs: Vec<Value>,
    /// Each move that could be drawn, its fields, and the start that it answers.
    pub moves: Vec<(Move, Vec<Value>, Option<usize>)>,
}

/// How much of a changed field is shown.
const WIDTH: usize = 72;

/// The new text, or if it is long the part around its first change.
fn excerpt(old: &str, new: &str) -> String {
    let len = new.chars().count();
    if len <= WIDTH {
        return new.to_owned();
    }
    let same = old.chars().zip(new.chars()).take_while(|(a, b)| a == b).count();
    let skip = same.saturating_sub(WIDTH / 3).min(len - WIDTH);
    let (before, after) =
        (if skip > 0 { "…" } else { "" }, if skip + WIDTH < len { "…" } else { "" });
    format!("{before}{}{after}", new.chars().skip(skip).take(WIDTH).collect::<String>())
}

/// An event's `Debug` text, under the name that its author gave it.
fn event_text(kit: &Kit, model: &dyn Model, event: &dyn Datum) -> String {
    renamed(event, kit.table.events[model.open(event).0].name)
}

/// What is shown of a model.
#[derive(Default)]
pub(super) struct Snapshot {
    pub states: Vec<&'static str>,
    fields: Vec<String>,
}

impl Snapshot {
    pub fn of(table: &'static Table, model: &dyn Model) -> Self {
        let states = model.view().scope().leaves(table).map(|state| table.states[state].label);
        let mut fields = Vec::new();
        model.context_fields(&mut |field| fields.push(canonical(field)));
        Self { states: states.collect(), fields }
    }

    /// The way from these leaves to the `new` ones. It names the leaves between if the step came back
    /// to one that it left, since the two ends alone would show nothing of that.
    fn way(&self, new: &Self, table: &'static Table, marks: &[Mark]) -> Option<String> {
        let mut entered = Vec::new();
        for mark in marks {
            if let Mark::Entered(state @ 1..) = *mark
                && let state = &table.states[state]
                && state.kind.is_leaf()
                && !entered.contains(&state.label)
            {
                entered.push(state.label);
            }
        }
        let moved = |these: &Self, others: &Self| {
            let moved = |leaf: &&str| !others.states.contains(leaf) || entered.contains(leaf);
            these.states.iter().copied().filter(moved).collect::<Vec<_>>()
        };
        let (from, to) = (moved(self, new), moved(new, self));
        let came_back = from.iter().any(|leaf| to.contains(leaf));
        let mut stops = vec![from.join(", ")];
        let between = entered.iter().filter(|leaf| came_back && !to.contains(leaf));
        stops.extend(between.map(ToString::to_string));
        stops.push(to.join(", "));
        (!from.is_empty() || !to.is_empty()).then(|| stops.join(" → "))
    }

    /// Moves on to the model as it is now, and says in the row what changed. False if nothing did.
    pub fn step(
        &mut self,
        (table, schema): (&'static Table, &Schema),
        model: &dyn Model,
        (accepted, marks): (bool, &[Mark]),
        row: &mut TraceStep,
    ) -> bool {
        let old = std::mem::replace(self, Self::of(table, model));
        let stayed = || if accepted { self.states.join(", ") } else { "refused".into() };
        row.states = old.way(self, table, marks).unwrap_or_else(stayed);
        let fields = schema.context.iter().zip(old.fields.iter().zip(&self.fields));
        let changed = fields.filter(|(_, (old, new))| old != new);
        let mut notes: Vec<_> =
            changed.map(|(name, (old, new))| format!("{name}: {}", excerpt(old, new))).collect();
        let (reply, effects) = model.outputs();
        if let Some(reply) = inside(reply) {
            notes.insert(0, format!("-> {}", excerpt("", &reply)));
        }
        notes.extend(
            effects.iter().map(|effect| format!("emits {}", excerpt("", &canonical(effect)))),
        );
        if accepted && model.view().core.failed {
            notes.push("nothing takes this error, so the model fails".into());
        }
        row.changes = notes.join(", ");
        old.states != self.states || old.fields != self.fields
    }
}

impl Trace {
    /// If the chart's code panics, the trace ends with the step that made it.
    pub fn new(kit: &mut Kit, script: &Script) -> Self {
        let mut trace = Self::default();
        trace.rows.push(TraceStep { label: "start".into(), ..TraceStep::default() });
        if catch(|| trace.follow(kit, script)).is_err() {
            kit.interrupted();
            trace.row().states = "panicked".into();
        }
        trace
    }

    fn row(&mut self) -> &mut TraceStep {
        self.rows.last_mut().expect("the start has a row")
    }

    fn follow(&mut self, kit: &mut Kit, script: &Script) -> Option<()> {
        let (mut model, _) = kit.begin(How::nearest(&script.inputs)).ok()?;
        let (mut names, mut shown) = (kit.schema.context.iter(), Vec::new());
        model.context_fields(&mut |field| {
            let name = names.next().expect("each field has a name");
            if kit.inputs().iter().any(|input| input.name == *name) {
                self.inputs.push(field.share());
                shown.push(format!("{name}: {}", canonical(field)));
            }
        });
        self.row().event = shown.join(", ");
        self.has_context = true;
        let mut marks = Vec::new();
        model.start(&mut marks);
        self.row().trail(kit, &*model, &mut marks);
        self.start = Some(model.fork());
        let mut snapshot = Snapshot::of(kit.table, &*model);
        self.row().states = snapshot.states.join(", ");
        self.extras(kit, &mut *model, script.extra(0), &mut snapshot);

        for (index, turn) in script.turns.iter().enumerate() {
            let event = kit.case_name(turn.sent.case);
            let (label, prefix) = ((index + 1).to_string(), index < script.fixed);
            self.rows.push(TraceStep { label, event, prefix, ..TraceStep::default() });
            let how = How::nearest(&turn.sent.choices);
            let sent = kit.draw(&*model, turn.sent.case, turn.sent.age, how).ok()?;
            let (event, fields) = model.open(sent.event());
            let service = kit.table.events[event].service;
            let invocation =
                service.map(|service| model.view().services[service].start_of(sent.age));
            self.row().event = event_text(kit, &*model, sent.event());
            if let Some(invocation) = invocation.filter(|_| sent.age > 0) {
                self.row().event += &format!(" for start {invocation}");
            }
            self.moves.push((sent.clone(), fields, invocation));
            let accepted = model.send(sent.event(), sent.age, &mut marks);
            snapshot.step((kit.table, kit.schema), &*model, (accepted, &marks), self.row());
            self.row().trail(kit, &*model, &mut marks);
            self.extras(kit, &mut *model, turn.extra.as_deref(), &mut snapshot);
        }
        Some(())
    }

    fn extras(
        &mut self,
        kit: &Kit,
        model: &mut dyn Model,
        extra: Option<&Extra>,
        snapshot: &mut Snapshot,
    ) {
        if extra.is_some_and(|extra| extra.dropped) {
            self.row().states = "dropped".into();
        }
        for drawn in extra.iter().flat_map(|extra| &extra.drawn) {
            let label = if matches!(drawn.choice, Choice::Handle(_)) { "made" } else { "drew" };
            let row = |value: &Value| TraceStep {
                label: label.into(),
                event: match &*drawn.name {
                    "" => canonical(value),
                    name => format!("{name}: {}", canonical(value)),
                },
                ..TraceStep::default()
            };
            self.rows.extend(drawn.value.as_ref().map(row));
        }
        for event in extra.iter().flat_map(|extra| &extra.fed) {
            let text = event_text(kit, model, &**event);
            self.rows.push(TraceStep { label: "fed".into(), event: text, ..TraceStep::default() });
            let mut marks = Vec::new();
            let accepted = model.send(&**event, 0, &mut marks);
            snapshot.step((kit.table, kit.schema), model, (accepted, &marks), self.row());
            self.row().trail(kit, model, &mut marks);
        }
    }

    /// Whether every value of the run was drawn. If the chart panicked first, there is none to write.
    pub fn is_whole(&self, script: &Script) -> bool {
        self.has_context && self.moves.len() == script.turns.len()
    }

    /// The run as it is saved. An error says why it cannot be.
    pub fn fixture(&self, kit: &Kit, script: &Script) -> Result<Fixture, String> {
        if !self.is_whole(script) {
            return Err("the chart panicked before all of the run's values were drawn".into());
        }
        self.steps_saved(kit, script).map_err(|field| {
            format!("`{field}` was written by hand, and serde cannot save its value")
        })
    }

    fn steps_saved(&self, kit: &Kit, script: &Script) -> Result<Fixture, &'static str> {
        let start = SavedStep::new(kit.inputs(), (&script.inputs, &self.inputs), script.extra(0))?;
        let steps = self.moves.iter().enumerate().map(|(index, (sent, values, invocation))| {
            let case = &kit.schema.cases[sent.case];
            Ok(SavedStep {
                event: kit.table.events[case.event].name.into(),
                case: case.name.map(String::from),
                invocation: *invocation,
                ..SavedStep::new(case.fields, (&sent.choices, values), script.extra(index + 1))?
            })
        });
        let mut fixture = Fixture::new(start, steps.collect::<Result<_, &str>>()?);
        (fixture.chart, fixture.version) =
            (kit.table.id.into(), kit.table.version.map(String::from));
        Ok(fixture)
    }
}
