//! Everything that drawing needs over a campaign, and the one gate that each move passes.

use std::any::Any;
use std::cell::Cell;
use std::rc::Rc;

use super::bias::Palette;
use super::{
    Bias, Choice, Datum, Draw, Field, How, Kept, Live, Model, Move, MoveData, Rejection, Repair,
    Rng, Schema, strategy,
};
use crate::machine::{Chart, Delay, Table};
use crate::sort::sort;

/// The most moves that are kept to be used again.
const SPARE: usize = 1_000;

type OnModel<R> = Rc<dyn Fn(&dyn Any) -> R>;
type OnEvent = Rc<dyn Fn(&dyn Any, &dyn Datum) -> bool>;

/// What one test changes about the chart's generation.
#[derive(Clone)]
pub(crate) struct Overrides {
    /// By site.
    pub generators: Vec<Option<Kept>>,
    pub any_generator: bool,
    /// By case.
    pub weights: Vec<Option<OnModel<f64>>>,
    /// Further preconditions, each with the cases that it applies to.
    pub whens: Vec<(Vec<usize>, OnEvent)>,
}

impl Overrides {
    pub fn none(schema: &Schema) -> Self {
        let (generators, weights) = (vec![None; schema.sites], vec![None; schema.cases.len()]);
        Self { generators, any_generator: false, weights, whens: Vec::new() }
    }
}

/// Where each run's model comes from.
#[derive(Clone)]
pub(crate) enum Start {
    Drawn(fn(&mut Draw<'_>) -> Option<Box<dyn Model>>),
    Given(Rc<dyn Model>),
}

#[derive(Default, Clone)]
pub(super) struct Site {
    pub kept: Option<Kept>,
    pub ordered: Option<bool>,
    /// How many times in a row a value of its strategy could not be found again.
    pub lost: u32,
    /// For how many scripts in a row none could, so that it may not be worth looking hard.
    pub vain: u32,
    /// For a strategy that reads nothing: whether it has given a value, and why it last gave up.
    pub fertile: bool,
    pub gave_up: Option<String>,
}

pub(crate) struct Kit {
    pub table: &'static Table,
    pub schema: &'static Schema,
    pub overrides: Overrides,
    pub start: Start,
    pub rng: Rng,
    pub bias: Bias,
    pub bytes: super::Bytes,
    pub palette: Palette,
    /// The number of the next fresh handle.
    pub handles: u32,
    /// The case being drawn and its age. It stays set if the chart's code panics.
    drawing: Option<(usize, u32)>,
    /// The move whose guards are being tried, likewise.
    asking: Option<Move>,
    /// The case whose weight is being computed, likewise.
    weighing: Cell<Option<usize>>,
    /// The choices of the move being drawn.
    pub(super) choices: Vec<Choice>,
    /// Those that the last draw made before it failed.
    pub(super) rejected: Vec<Choice>,
    /// By case, for those with no fields: the one move that it has.
    plain: Box<[Option<Move>]>,
    /// Moves that nothing else holds any more, whose memory serves again.
    spare: Vec<Move>,
    pub(super) rejection: Rejection,
    pub(super) sites: Box<[Site]>,
    /// Sorted.
    pub(super) constants: Vec<i128>,
    /// The milliseconds that seem to matter to the chart.
    pub(super) delays: Vec<i128>,
    pub(super) next_timer: Option<u128>,
    pub(super) config: proptest::test_runner::Config,
}

impl Start {
    pub fn drawn<C: Chart>() -> Self {
        Self::Drawn(Live::<C>::draw_new)
    }

    pub fn given<C: Chart>(model: C) -> Self {
        Self::Given(Rc::new(Live::new(model)))
    }
}

impl Kit {
    pub fn new(
        (table, schema): (&'static Table, &'static Schema),
        overrides: Overrides,
        start: Start,
        seed: u64,
    ) -> Self {
        let mut constants: Vec<i128> = (schema.constants)().into_iter().flatten().collect();
        sort(&mut constants);
        constants.dedup();
        let mut delays: Vec<i128> = (table.timers.iter())
            .filter_map(|timer| match timer.delay {
                Delay::Fixed(nanos) => Some(nanos.div_ceil(1_000_000) as i128),
                _ => None,
            })
            .collect();
        if table.reads_clock || delays.len() < table.timers.len() {
            let times = constants.iter().filter(|&&number| number > 0 && number < 1 << 40);
            delays.extend(times.flat_map(|&n| [n, if n < 1_000 { n * 1_000 } else { n }]));
        }
        Self {
            table,
            schema,
            overrides,
            start,
            rng: Rng::new(seed),
            bias: Bias::Pointed,
            bytes: Default::default(),
            palette: Palette::default(),
            handles: 0,
            drawing: None,
            asking: None,
            weighing: Cell::new(None),
            choices: Vec::new(),
            rejected: Vec::new(),
            plain: vec![None; schema.cases.len()].into(),
            spare: Vec::new(),
            rejection: Rejection::When,
            sites: vec![Site::default(); schema.sites].into(),
            constants,
            delays,
            next_timer: None,
            config: strategy::config(),
        }
    }

    /// For a chart as it is declared.
    pub fn plain<C: Chart>() -> Self {
        Self::new((C::TABLE, C::SCHEMA), Overrides::none(C::SCHEMA), Start::drawn::<C>(), 0)
    }

    /// Takes back a move that has been played. Freeing a run's moves and allocating the next run's would
    /// be a fifth of the work of an optimised step.
    pub fn recycle(&mut self, done: Move) {
        if Rc::strong_count(&done) == 1 && self.spare.len() < SPARE {
            self.spare.push(done);
        }
    }

    /// Before another script is drawn again: see [`Site::lost`].
    pub fn forget_losses(&mut self) {
        for site in self.sites.iter_mut().filter(|site| site.lost > 0 && site.vain < 32) {
            (site.lost, site.vain) = (0, site.vain + 1);
        }
    }

    /// The fields that are drawn for each run.
    pub fn inputs(&self) -> &'static [Field] {
        if self.draws_its_start() { self.schema.inputs.fields } else { &[] }
    }

    pub fn draws_its_start(&self) -> bool {
        matches!(self.start, Start::Drawn(_))
    }

    /// A model that has yet to be started, and the choices of its inputs.
    pub fn begin(&mut self, how: How<'_>) -> Result<(Box<dyn Model>, Vec<Choice>), Rejection> {
        self.choices.clear();
        self.drawing = None;
        match self.start.clone() {
            Start::Given(model) => Ok((model.fork(), Vec::new())),
            Start::Drawn(draw_new) => {
                let fields = self.schema.inputs.fields;
                let model =
                    draw_new(&mut Draw { kit: self, how, fields, model: None, kept: false, at: 0 });
                Ok((model.ok_or(self.rejection)?, std::mem::take(&mut self.choices)))
            }
        }
    }

    /// Draws a move that honours `in`, `when` and `clock`. The model may yet refuse it.
    pub fn draw(
        &mut self,
        model: &dyn Model,
        case: usize,
        age: u32,
        how: How<'_>,
    ) -> Result<Move, Rejection> {
        let def = &self.schema.cases[case];
        if let Some(service) = self.table.events[def.event].service
            && model.view().services[service].unanswered.checked_shr(age).unwrap_or(0) & 1 == 0
        {
            return Err(Rejection::NoStart);
        }
        if matches!(self.table.advance, Some(advance) if advance == def.event) {
            self.next_timer = model.view().until_next_timer();
        }
        self.drawing = Some((case, age));
        let (fields, chart) = (def.fields, model.chart());
        if self.choices.capacity() < fields.len() {
            self.choices.reserve_exact(fields.len());
        }
        let drawn = model.draw(
            case,
            &mut Draw { kit: self, how, fields, model: Some(chart), kept: false, at: 0 },
        );
        let mut allowed = true;
        if let Some(event) = &drawn {
            each!(when in self.overrides.whens.as_slice() => {
                allowed &= !when.0.contains(&case) || when.1(chart, &**event);
            });
        }
        self.drawing = None;
        match drawn {
            Some(_) if allowed => {
                let plain = age == 0 && matches!(fields, []);
                if plain && let Some(same) = &self.plain[case] {
                    return Ok(Rc::clone(same));
                }
                if !plain
                    && let Some(mut spare) = self.spare.pop()
                    && let Some(old) = Rc::get_mut(&mut spare)
                {
                    (old.case, old.age, old.event) = (case, age, drawn);
                    old.choices.clear();
                    std::mem::swap(&mut old.choices, &mut self.choices);
                    return Ok(spare);
                }
                let choices = std::mem::replace(&mut self.choices, const { Vec::new() });
                let made = Rc::new(MoveData { case, age, choices, event: drawn });
                if plain {
                    self.plain[case] = Some(Rc::clone(&made));
                }
                Ok(made)
            }
            _ => {
                std::mem::swap(&mut self.choices, &mut self.rejected);
                self.choices.clear();
                Err(if allowed { self.rejection } else { Rejection::When })
            }
        }
    }

    /// Whether the model would accept a move that has been drawn.
    pub fn accepts(&mut self, model: &dyn Model, drawn: &Move) -> bool {
        self.trying(drawn, || model.can(drawn.event(), drawn.age))
    }

    /// Runs the chart's code for a move, which [`Self::interrupted`] names if that code panics.
    #[inline]
    pub fn trying<T>(&mut self, drawn: &Move, work: impl FnOnce() -> T) -> T {
        self.asking = Some(Rc::clone(drawn));
        let result = work();
        self.asking = None;
        result
    }

    /// Draws a move again, and checks that it may be sent: a refused one only if `refusals` is set.
    pub fn again(
        &mut self,
        model: &dyn Model,
        wanted: &MoveData,
        repair: Repair,
        refusals: bool,
    ) -> Result<Move, Rejection> {
        let def = &self.table.events[self.schema.cases[wanted.case].event];
        if self.fixed_weight(wanted.case).is_none() {
            // A weight that panicked in the search must do so again, to be shrunk.
            self.weight(model, wanted.case);
        }
        let mut age = wanted.age;
        if let Some(service) = def.service.filter(|_| repair != Repair::Reject && age > 0) {
            // The starts in between may be gone: answer the oldest that is no older.
            let open = model.view().services[service].unanswered << (63 - age.min(63));
            age = age.saturating_sub(open.leading_zeros());
        }
        let drawn =
            self.draw(model, wanted.case, age, How::Again { choices: &wanted.choices, repair })?;
        if (refusals && def.refusable) || self.accepts(model, &drawn) {
            Ok(drawn)
        } else {
            Err(Rejection::Refused)
        }
    }

    /// The move for an event that was written by hand: the first of its cases that could draw it.
    pub fn admit(&mut self, model: &dyn Model, event: &dyn Datum) -> Result<Move, Rejection> {
        let (kind, fields) = model.open(event);
        let choices: Vec<Choice> = fields.into_iter().map(Choice::Given).collect();
        let mut result = Err(Rejection::NotGenerated);
        for case in self.schema.cases_of(kind) {
            result = result.or_else(|_| {
                self.again(
                    model,
                    &MoveData::request(case, 0, choices.clone()),
                    Repair::Reject,
                    true,
                )
            });
        }
        result
    }

    /// Draws one value in mid-step.
    pub fn draw_one(
        &mut self,
        how: How<'_>,
        generator: &mut dyn FnMut(&mut Draw<'_>) -> Option<super::Value>,
    ) -> Result<(super::Value, Choice), Rejection> {
        let value =
            generator(&mut Draw { kit: self, how, fields: &[], model: None, kept: false, at: 0 });
        value.zip(self.choices.pop()).ok_or(self.rejection)
    }

    /// The move that was being drawn when the chart's code panicked.
    pub fn interrupted(&mut self) -> Option<Move> {
        let choices = std::mem::take(&mut self.choices);
        let weighing = self.weighing.take().map(|case| (case, 0));
        let drawing = self
            .drawing
            .take()
            .or(weighing)
            .map(|(case, age)| MoveData::request(case, age, choices));
        self.asking.take().or(drawing)
    }

    /// The choices made so far for a start whose code panicked.
    pub fn interrupted_inputs(&mut self) -> Vec<Choice> {
        std::mem::take(&mut self.choices)
    }

    /// How often a case should be drawn in this model, relative to the others.
    pub fn weight(&self, model: &dyn Model, case: usize) -> f64 {
        let def = &self.schema.cases[case];
        self.weighing.set(Some(case));
        let weight = match (&self.overrides.weights[case], def.weight) {
            (Some(weight), _) => weight(model.chart()),
            (None, Some(weight)) => weight,
            (None, None) => model.weight(case),
        };
        assert!(
            weight >= 0.0 && weight.is_finite(),
            "the weight of `{}` is {weight}: it must be a finite number, 0 or more",
            self.case_name(case)
        );
        self.weighing.set(None);
        weight
    }

    /// The weight of a case, if it is the same in every model.
    pub fn fixed_weight(&self, case: usize) -> Option<f64> {
        self.schema.cases[case].weight.filter(|_| self.overrides.weights[case].is_none())
    }

    pub fn case_name(&self, case: usize) -> String {
        let def = &self.schema.cases[case];
        let event = self.table.events[def.event].name;
        def.name.map_or_else(|| event.to_owned(), |name| format!("{event}/{name}"))
    }
}
