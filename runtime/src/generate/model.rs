//! A model without its type.

use std::any::Any;
use std::borrow::Cow;
use std::rc::Rc;

use super::{Broken, Datum, Draw, Sketch, Value, cast};
use crate::machine::{Chart, Mark, Step, Stepper, Storage, View, accepts};

pub(crate) trait Model: Any {
    fn fork(&self) -> Box<dyn Model>;
    /// The chart's own type.
    fn chart(&self) -> &dyn Any;
    fn view(&self) -> View<'_>;
    /// Enters the initial states, unless the model is already running.
    fn start(&mut self, marks: &mut Vec<Mark>);
    fn draw(&self, case: usize, draw: &mut Draw<'_>) -> Option<Value>;
    fn weight(&self, case: usize) -> f64;
    fn can(&self, event: &dyn Datum, age: u32) -> bool;
    /// Whether the event was accepted.
    fn send(&mut self, event: &dyn Datum, age: u32, marks: &mut Vec<Mark>) -> bool;
    /// With no cause, the model is taken to be at its start.
    fn conditions(&self, property: usize, cause: Option<Cause<'_>>) -> (bool, bool);
    fn broken_child(&self) -> Option<Broken>;
    fn sketch(&self, sketch: &mut Sketch);
    fn context_fields(&self, visit: &mut dyn FnMut(&dyn Datum));
    /// Which event this is, and its fields.
    fn open(&self, event: &dyn Datum) -> (usize, Vec<Value>);
    /// The reply and the effects of the last step.
    fn outputs(&self) -> (&dyn Datum, Vec<&dyn Datum>);
}

/// What led to a model.
#[derive(Clone, Copy)]
pub(crate) struct Cause<'a> {
    pub before: &'a dyn Model,
    pub event: Option<&'a dyn Datum>,
    /// At most this many of the step's effects, the last, are the event's.
    pub effects: usize,
}

/// Gives [`Model::chart`] its type back.
pub(crate) fn typed<C: Chart>(chart: &dyn Any) -> &C {
    chart.downcast_ref().expect("the engine hands back this chart's model")
}

/// A model, and what its last step did.
pub(crate) struct Live<C: Chart> {
    pub model: C,
    pub step: Step<C>,
}

impl<C: Chart> Live<C> {
    pub fn new(model: C) -> Self {
        Self { model, step: Step { accepted: true, reply: C::NO_REPLY, effects: Vec::new() } }
    }

    /// A model with drawn inputs that has not started.
    pub fn draw_new(draw: &mut Draw<'_>) -> Option<Box<dyn Model>> {
        Some(Box::new(Self::new(C::assemble(C::draw_context(draw)?, Storage::EMPTY))))
    }
}

impl<C: Chart> Model for Live<C> {
    fn fork(&self) -> Box<dyn Model> {
        Box::new(Self::new(self.model.clone()))
    }

    fn chart(&self) -> &dyn Any {
        &self.model
    }

    fn view(&self) -> View<'_> {
        self.model.machine().view()
    }

    fn start(&mut self, marks: &mut Vec<Mark>) {
        let scope = self.model.machine().scope();
        if scope.is(0) {
            marks.extend(scope.states().map(Mark::Entered));
        } else {
            self.step = Stepper::new(&mut self.model, Some(marks)).start();
        }
    }

    fn draw(&self, case: usize, draw: &mut Draw<'_>) -> Option<Value> {
        match C::draw(case, self.model.context(), self.model.machine().scope(), draw) {
            Some(event) => Some(Rc::new(event)),
            None => None,
        }
    }

    fn weight(&self, case: usize) -> f64 {
        C::weight(case, self.model.context(), self.model.machine().scope())
    }

    fn can(&self, event: &dyn Datum, age: u32) -> bool {
        accepts(&self.model, cast(event), age)
    }

    fn send(&mut self, event: &dyn Datum, age: u32, marks: &mut Vec<Mark>) -> bool {
        self.step =
            Stepper::new(&mut self.model, Some(marks)).send(Cow::Borrowed(cast(event)), age);
        self.step.accepted
    }

    fn conditions(&self, property: usize, cause: Option<Cause<'_>>) -> (bool, bool) {
        let last = match cause {
            Some(Cause { before, event, effects }) => {
                let all = self.step.effects.as_slice();
                (typed(before.chart()), event.map(cast), &all[all.len().saturating_sub(effects)..])
            }
            None => (&self.model, None, &[] as &[_]),
        };
        C::conditions(property, self.model.context(), self.model.machine().scope(), last)
    }

    fn broken_child(&self) -> Option<Broken> {
        C::broken_child(self.model.context())
    }

    fn sketch(&self, sketch: &mut Sketch) {
        sketch.fields.clear();
        C::sketch(self.model.context(), sketch);
    }

    fn context_fields(&self, visit: &mut dyn FnMut(&dyn Datum)) {
        C::context_fields(self.model.context(), visit);
    }

    fn open(&self, event: &dyn Datum) -> (usize, Vec<Value>) {
        let mut fields = Vec::new();
        C::event_fields(cast(event), &mut |field| fields.push(field.share()));
        (C::signal(cast(event)), fields)
    }

    fn outputs(&self) -> (&dyn Datum, Vec<&dyn Datum>) {
        (&self.step.reply, self.step.effects.iter().map(|effect| effect as &dyn Datum).collect())
    }
}
