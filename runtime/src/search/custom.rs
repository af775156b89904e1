//! Events that the user makes: a written sequence, or a source of their own.

use std::cell::RefCell;
use std::rc::Rc;

use super::draw_start;
use crate::generate::{
    Choice, Datum, Generator, How, Kit, Model, Move, Repair, Value, cast, typed,
};
use crate::machine::Chart;
use crate::run::{Progress, Skip, Source};

/// A strategy of your own, for [`Campaign::source`](crate::Campaign::source).
///
/// Its events must honour the chart's `when`, `in` and `clock`. A failure is shrunk, reported and
/// saved like any other.
pub trait EventSource<C: Chart> {
    /// Called before each run. Return `false` to end the campaign.
    fn begin(&mut self, run: u64) -> bool {
        let _ = run;
        true
    }

    /// The next event for this model, or `None` to end the run.
    fn next(&mut self, model: &C, choices: &mut Choices<'_>) -> Option<C::Event>;
}

/// Randomness that follows the campaign's seed.
pub struct Choices<'a>(&'a mut Kit);

impl Choices<'_> {
    /// A value of the generator, or `None` if it is empty.
    pub fn draw<T: Datum + Clone>(&mut self, generator: impl Generator<T>) -> Option<T> {
        let mut generator = Some(generator);
        let (value, _) =
            self.0.draw_one(How::NEW, &mut |draw| generator.take()?.once(draw)).ok()?;
        Some(cast::<T>(&*value).clone())
    }
}

fn admit(
    kit: &mut Kit,
    model: &dyn Model,
    event: &Value,
    step: usize,
    whose: &str,
) -> Result<Move, String> {
    kit.admit(model, &**event)
        .map_err(|why| format!("step {step} {whose}, {event:?}, cannot be sent: {why}"))
}

/// Plays an [`EventSource`].
pub(crate) struct Custom<C: Chart> {
    pub source: Rc<RefCell<dyn EventSource<C>>>,
    pub longest: usize,
}

impl<C: Chart> Source for Custom<C> {
    fn has_run(&mut self, run: u64) -> bool {
        self.source.borrow_mut().begin(run)
    }

    fn begin(&mut self, kit: &mut Kit) -> Result<(Box<dyn Model>, Vec<Choice>), String> {
        draw_start(kit)
    }

    fn next(&mut self, kit: &mut Kit, run: &Progress<'_>) -> Result<Option<Move>, String> {
        let step = run.script.turns.len() + 1;
        let model = typed(run.model.chart());
        let event = (step <= self.longest)
            .then(|| self.source.borrow_mut().next(model, &mut Choices(kit)))
            .flatten();
        event
            .map(|event| admit(kit, run.model, &(Rc::new(event) as Value), step, "of the source"))
            .transpose()
    }
}

/// Plays events that were written by hand.
pub(crate) struct Written {
    events: Rc<[Value]>,
    next: usize,
    /// Says in an error whose events they are.
    whose: String,
}

impl Written {
    pub fn new(events: Rc<[Value]>, whose: String) -> Self {
        Self { events, next: 0, whose }
    }

    /// Whether a model that has not started could take all the events.
    pub(super) fn fits(kit: &mut Kit, model: &dyn Model, events: &[Value]) -> bool {
        let (mut model, mut marks) = (model.fork(), Vec::new());
        model.start(&mut marks);
        events.iter().all(|event| {
            kit.admit(&*model, &**event).map(|sent| model.send(sent.event(), 0, &mut marks)).is_ok()
        })
    }
}

impl Source for Written {
    fn begin(&mut self, kit: &mut Kit) -> Result<(Box<dyn Model>, Vec<Choice>), String> {
        self.next = 0;
        draw_start(kit)
    }

    fn next(&mut self, kit: &mut Kit, run: &Progress<'_>) -> Result<Option<Move>, String> {
        let Some(event) = self.events.get(self.next) else { return Ok(None) };
        self.next += 1;
        admit(kit, run.model, event, self.next, &self.whose).map(Some)
    }

    fn skipped(&mut self, _: &mut Kit, how: Skip, _: usize) -> Result<(), String> {
        how.forbid(&format!("step {} {}", self.next, self.whose))
    }

    /// A written sequence has no record of `run.draw`, so it gets the simplest values.
    fn recorded(&self, _: usize) -> Option<(Option<Choice>, Repair)> {
        Some((None, Repair::Nearest))
    }
}
