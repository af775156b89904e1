//! The options that say what to generate.

use std::any::{Any, TypeId, type_name};
use std::cell::RefCell;
use std::rc::Rc;

use super::Campaign;
use super::options::Options;
use crate::generate::{Case, Datum, Generator, Kept, Schema, Start, Value, cast, typed};
use crate::machine::{Chart, Table};
use crate::search::{Custom, EventSource, Prefix, Search};

type Tables = (&'static Table, &'static Schema);

/// Whether `name` is `Event` or `Event/case`.
fn is_named(table: &Table, case: &Case, name: &str) -> bool {
    let event = table.events[case.event].name;
    name == event
        || name == case.variant
        || case.name.is_some_and(|case| name == format!("{event}/{case}"))
}

impl Options {
    /// The cases with this name. It is a mistake if there are none.
    fn cases(&mut self, (table, schema): Tables, option: &str, name: &str) -> Vec<usize> {
        let cases: Vec<_> =
            (0..schema.cases.len()).filter(|&c| is_named(table, &schema.cases[c], name)).collect();
        if cases.is_empty() {
            let mut known: Vec<_> =
                schema.cases.iter().map(|case| table.events[case.event].name).collect();
            known.dedup();
            let (chart, known) = (table.name, known.join(", "));
            self.mistakes.push(format!(
                "`{option}` names `{name}`, which {chart} does not generate. It has: {known}"
            ));
        }
        cases
    }

    fn set_generator(
        &mut self,
        tables: Tables,
        path: &str,
        (id, name): (TypeId, &str),
        generator: &Kept,
    ) {
        let (owners, field) = match path.rsplit_once('.') {
            Some((event, field)) => (
                self.cases(tables, "generator", event)
                    .into_iter()
                    .map(|case| &tables.1.cases[case])
                    .collect(),
                field,
            ),
            None => (vec![&tables.1.inputs], path),
        };
        for owner in owners {
            match owner.fields.iter().find(|known| known.name == field) {
                Some(field) if (field.type_id)() == id => {
                    self.overrides.generators[field.site] = Some(Rc::clone(generator));
                    self.overrides.any_generator = true;
                }
                Some(_) => self.mistakes.push(format!(
                    "the `generator` for `{path}` gives `{name}`, which is not that field's type"
                )),
                None => {
                    let known =
                        owner.fields.iter().map(|field| field.name).collect::<Vec<_>>().join(", ");
                    self.mistakes.push(format!(
                        "`generator` names `{path}`, which is neither `Event.field` nor an input. The fields there are: {known}"
                    ));
                }
            }
        }
    }
}

impl<C: Chart> Campaign<C> {
    pub(super) const TABLES: Tables = (C::TABLE, C::SCHEMA);

    /// How events are chosen. The default is [`Search::Guided`].
    pub fn search(self, search: Search) -> Self {
        self.with(|options| options.steering.search = search)
    }

    /// Whether a small share of the events sent are ones that the model refuses. On by default.
    pub fn refusals(self, refusals: bool) -> Self {
        self.with(|options| options.steering.refusals = refusals)
    }

    /// Whether stretches of a run make some events rare and repeat others. On for the guided search.
    pub fn swarm(self, swarm: bool) -> Self {
        self.with(|options| options.steering.swarm = Some(swarm))
    }

    /// Replaces the weight of `"Event"` or `"Event/case"`. With 0 it is never generated.
    pub fn weight(self, event: &str, weight: impl Into<f64>) -> Self {
        let weight = weight.into();
        self.require(
            weight >= 0.0 && weight.is_finite(),
            "a `weight` must be a finite number, 0 or more",
        )
        .weight_with(event, move |_| weight)
    }

    /// The same, with a weight that reads the model.
    pub fn weight_with(self, event: &str, weight: impl Fn(&C) -> f64 + 'static) -> Self {
        let weight = Rc::new(move |model: &dyn Any| weight(typed(model)));
        self.with(|options| {
            for case in options.cases(Self::TABLES, "weight", event) {
                options.overrides.weights[case] = Some(weight.clone());
            }
        })
    }

    /// Adds a precondition to `"Event"` or `"Event/case"`. The chart's own `when` still applies.
    pub fn when(self, event: &str, holds: impl Fn(&C, &C::Event) -> bool + 'static) -> Self {
        self.with(|options| {
            let cases = options.cases(Self::TABLES, "when", event);
            options
                .overrides
                .whens
                .push((cases, Rc::new(move |model, event| holds(typed(model), cast(event)))));
        })
    }

    /// Replaces the generator of `"Event.field"`, of `"Event/case.field"`, or of an input by its name.
    /// A tuple's fields are `0`, `1` and so on.
    pub fn generator<T: Datum>(self, field: &str, generator: impl Generator<T> + 'static) -> Self {
        let sort = (TypeId::of::<T>(), type_name::<T>());
        self.with(|options| options.set_generator(Self::TABLES, field, sort, &generator.keep()))
    }

    /// The same for an event's field, with a generator that is made from the model for each draw.
    pub fn generator_with<T: Datum, G: Generator<T>>(
        self,
        field: &str,
        make: impl Fn(&C) -> G + 'static,
    ) -> Self {
        let generator: Kept = Rc::new(move |draw| make(typed(draw.model?)).once(draw));
        let sort = (TypeId::of::<T>(), type_name::<T>());
        self.require(
            field.contains('.'),
            "`generator_with` takes `Event.field`: an input is drawn before there is a model",
        )
        .with(|options| options.set_generator(Self::TABLES, field, sort, &generator))
    }

    /// Starts every run from this model, and not from drawn inputs.
    pub fn start_from(self, model: C) -> Self {
        self.with(|options| options.start = Start::given(model))
    }

    /// Begins runs with these events, which are not shrunk. Several prefixes take turns.
    pub fn prefix(self, events: impl IntoIterator<Item = C::Event>) -> Self {
        let prefix = Prefix { events: erase(events), runs: None };
        self.with(|options| options.steering.prefixes.list.push(prefix))
    }

    /// Several prefixes, each with the number of runs that it begins. With no limit set, the campaign is
    /// just those runs. A longer one goes through them again.
    pub fn prefixes<P: IntoIterator<Item = C::Event>>(
        mut self,
        prefixes: impl IntoIterator<Item = (P, u64)>,
    ) -> Self {
        let mut any = false;
        for (events, runs) in prefixes {
            any |= runs > 0;
            self.options
                .steering
                .prefixes
                .list
                .push(Prefix { events: erase(events), runs: Some(runs) });
        }
        self.require(any, "`prefixes` has none that begins a run")
    }

    /// Takes events from a strategy of your own.
    pub fn source(self, source: impl EventSource<C> + 'static) -> Self {
        let source: Rc<RefCell<dyn EventSource<C>>> = Rc::new(RefCell::new(source));
        self.with(|options| {
            options.source = Some(Rc::new(move |longest, _| {
                Rc::new(RefCell::new(Custom { source: Rc::clone(&source), longest }))
            }));
        })
    }
}

pub(super) fn erase<E: Datum>(events: impl IntoIterator<Item = E>) -> Rc<[Value]> {
    events.into_iter().map(|event| Rc::new(event) as Value).collect()
}
