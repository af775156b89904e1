//! What the body of a test sees.

use std::any::Any;
use std::cell::{Cell, OnceCell, RefCell};
use std::fmt::Display;
use std::panic::Location;
use std::rc::Rc;

use super::Score;
use super::play::Play;
use crate::fault::{Fault, place};
use crate::generate::{Datum, Generator, Live, Model, Move, cast, typed};
use crate::machine::{Chart, Step, Storage};
use crate::tasks::Host;

/// A model that follows the run only as far as [`Run::before`] asks, and the turns it has taken.
type Lagging = (Box<dyn Model>, usize);

/// One run: a source of events, and the model that has taken them.
///
/// A step counts as checked only when the body asks for the next one.
pub struct Run<C: Chart> {
    pub(crate) live: Live<C>,
    pub(crate) play: RefCell<Box<Play>>,
    before: OnceCell<Lagging>,
    lagging: Cell<Option<Lagging>>,
    /// Whether `before` holds a model, which is cheaper to ask.
    looked_back: Cell<bool>,
    invocation: Option<usize>,
    pub(super) sent: Option<Move>,
    pub(super) initial: OnceCell<Box<dyn Model>>,
    pub(crate) host: Rc<Host>,
}

/// Wraps a body for the engine, which does not know its chart.
pub(crate) fn harness<C: Chart>(
    body: &mut dyn FnMut(&mut Run<C>),
) -> impl FnMut(Box<Play>, Box<dyn Model>) -> (Box<Play>, Option<Fault>) {
    |play, model| {
        let mut run = Run {
            live: *(model as Box<dyn Any>)
                .downcast()
                .expect("the engine hands back this chart's model"),
            play: RefCell::new(play),
            before: OnceCell::new(),
            lagging: Cell::new(None),
            looked_back: Cell::new(false),
            invocation: None,
            sent: None,
            initial: OnceCell::new(),
            host: Host::current(),
        };
        let fault = Rc::clone(&run.host).play(&mut || {
            body(&mut run);
            let play = run.play.get_mut();
            if !play.over {
                play.check_parting(&run.live);
            } else if !play.pulse.planned {
                // Not in a concurrent body, which takes all its steps before it makes a system.
                run.run_latecomers();
            }
        });
        (run.play.into_inner(), fault)
    }
}

impl<C: Chart> Run<C> {
    /// The next event to give the system, or `None` when the run is over. The model has already
    /// taken it.
    // Not an `Iterator`: a `for` loop would borrow the run that the body needs to read.
    #[allow(clippy::should_implement_trait)]
    pub fn next(&mut self) -> Option<C::Event> {
        let attentive = self.host.attentive.get();
        if attentive {
            self.end_step();
        }
        let play = self.play.get_mut();
        let was_over = play.over;
        let Some(sent) = play.next(&mut self.live) else {
            if attentive && !was_over {
                self.wind_down();
            }
            return None;
        };
        if self.looked_back.replace(false) {
            self.lagging.set(self.before.take());
        }
        self.invocation = match C::TABLE.events[C::SCHEMA.cases[sent.case].event].service {
            Some(service) => {
                // The step itself may have started the service again.
                let restarts = play.marks.iter().filter(|mark| {
                    matches!(mark, crate::machine::Mark::Entered(state)
                        if C::TABLE.states[*state].services.contains(&service))
                });
                let service = self.live.model.machine().view().services[service];
                Some(service.start_of(sent.age) - restarts.count())
            }
            None => None,
        };
        let event = cast::<C::Event>(sent.event()).clone();
        self.sent = Some(sent);
        if attentive {
            self.attend(&event);
        }
        Some(event)
    }

    /// The model, after the current event.
    pub fn model(&self) -> &C {
        &self.live.model
    }

    /// The model before the current event. Until the first event, it is the model at the start.
    pub fn before(&self) -> &C {
        self.looked_back.set(true);
        let (model, _) =
            self.before.get_or_init(|| self.play.borrow_mut().catch_up(self.lagging.take()));
        typed(model.chart())
    }

    /// Whether the model accepted the current event. If not, the system must refuse it too.
    pub fn accepted(&self) -> bool {
        self.live.step.accepted
    }

    /// The model's reply to the current event.
    pub fn reply(&self) -> &C::Reply {
        &self.live.step.reply
    }

    /// What the model has emitted in this step. Until the first event, what it emitted at the start.
    pub fn effects(&self) -> &[C::Effect] {
        &self.live.step.effects
    }

    /// Which start of its service the current event answers, counting from 0.
    ///
    /// The test stops with an error if the current event is not the outcome of an `invoke`.
    #[track_caller]
    pub fn invocation(&self) -> usize {
        let at = Location::caller();
        self.invocation.unwrap_or_else(|| {
            let message = "the current event is not the outcome of an `invoke`";
            Fault::misuse_at(place(at), "run.invocation()", message).raise()
        })
    }

    /// The name of the case that the current event was drawn from, if its event declares cases.
    pub fn case(&self) -> Option<&'static str> {
        C::SCHEMA.cases[self.play.borrow().last?.0].name
    }

    /// How many events the run has handed out.
    pub fn steps(&self) -> usize {
        self.play.borrow().script.turns.len()
    }

    /// Applies to the model, at once, something that the system did by itself.
    ///
    /// The run fails if the model refuses it. A replay observes it again and does not send it.
    /// [`accepted`](Self::accepted) and [`reply`](Self::reply) still speak of the event that was sent.
    #[track_caller]
    pub fn feed(&mut self, event: C::Event) -> Step<C> {
        let (at, play) = (Location::caller(), self.play.get_mut());
        if play.script.turns.is_empty() {
            // The start that `before` has seen is about to change.
            self.before.take();
            self.initial.take();
        }
        let mut sent = self.live.step.clone();
        play.feed(&mut self.live, Rc::new(event), place(at));
        sent.effects.extend_from_slice(&self.live.step.effects);
        std::mem::replace(&mut self.live.step, sent)
    }

    /// Draws a value in mid-step. It is shrunk, saved and replayed with the events.
    pub fn draw<T: Datum + Clone>(&self, generator: impl Generator<T>) -> T {
        let mut generator = Some(generator);
        let value = self.play.borrow_mut().draw(&mut |draw| generator.take()?.once(draw));
        cast::<T>(&*value).clone()
    }

    /// Steers the search: later runs continue from the steps that scored highest.
    pub fn target(&self, score: impl Into<f64>) {
        self.target_as("", score);
    }

    /// The same, with a label that the report gives if this score is the best.
    pub fn target_as(&self, label: impl Display, score: impl Into<f64>) {
        let value = score.into();
        if Score::is_beaten_by(&self.play.borrow().score, value) {
            let score = Score { value, steps: self.steps(), label: label.to_string() };
            self.play.borrow_mut().score = Some(score);
        }
    }
}

impl<C: Chart> std::fmt::Debug for Run<C> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Run")
            .field("steps", &self.steps())
            .field("model", self.model())
            .finish_non_exhaustive()
    }
}
