//! The untyped half of a [`Run`](super::Run).

use std::cell::RefCell;
use std::rc::Rc;

use super::oracle::Oracle;
use super::properties::Hindsight;
use super::pulse::{Beat, Pulse};
use super::{Drawn, Ledger, Played, Score, Script, Skip, Skipped, Turn};
use crate::fault::{Blame, Fault};
use crate::generate::{Bias, Choice, Draw, How, Kit, Model, Move, Rejection, Repair, Value};
use crate::machine::Mark;

/// Where a run's events come from. Every strategy is one of these.
pub(crate) trait Source {
    /// Whether it has a run with this number to offer, counting from 0.
    fn has_run(&mut self, _run: u64) -> bool {
        true
    }

    /// Learns from a run that passed.
    fn passed(&mut self, _played: Played) {}

    /// A model that has not started, and the choices of its inputs.
    fn begin(&mut self, kit: &mut Kit) -> Result<(Box<dyn Model>, Vec<Choice>), String>;

    /// The next move, drawn on `run.model`. An error means that the run cannot be played as asked.
    fn next(&mut self, kit: &mut Kit, run: &Progress<'_>) -> Result<Option<Move>, String>;

    /// What to give the `nth` `run.draw` of the current step, unless it should be new.
    fn recorded(&self, _nth: usize) -> Option<(Option<Choice>, Repair)> {
        None
    }

    /// The run that has just begun is checked only at its end, which should so be at any depth.
    fn end_anywhere(&mut self, _kit: &mut Kit) {}

    /// Hears that the body has handed its last move back, and how many in a row that makes. An error
    /// means that the run cannot be played as asked.
    fn skipped(&mut self, _kit: &mut Kit, _how: Skip, _in_a_row: usize) -> Result<(), String> {
        Ok(())
    }

    /// See [`Script::fixed`].
    fn fixed(&self) -> usize {
        0
    }
}

/// The run so far.
pub(crate) struct Progress<'a> {
    pub model: &'a dyn Model,
    pub script: &'a Script,
    /// What the last step did.
    pub marks: &'a [Mark],
    /// Whether the body fed events in the last step, so that the model is not where a plan put it.
    pub fed: bool,
}

pub(crate) struct Play {
    pub kit: Kit,
    pub ledger: Ledger,
    pub source: Rc<RefCell<dyn Source>>,
    pub script: Script,
    /// How many more steps the run may take.
    pub allowance: u64,
    /// Whether this run goes into the ledger.
    pub counted: bool,
    pub marks: Vec<Mark>,
    /// The last step's case, and whether it was accepted.
    pub last: Option<(usize, bool)>,
    pub fed: bool,
    pub hindsight: Hindsight,
    /// Set while the chart's code runs, so that a panic is blamed on it.
    pub in_chart: bool,
    /// The oracle of a `model_test!` block that is being checked.
    pub oracle: Option<&'static Oracle>,
    pub fault: Option<Fault>,
    /// Whether the body has been told that there are no more events.
    pub over: bool,
    /// The best of the run.
    pub score: Option<Score>,
    pub skipped: Skipped,
    pub pulse: Pulse,
}

impl Play {
    /// Closes the last step, and takes the next one on the model.
    pub fn next(&mut self, model: &mut dyn Model) -> Option<Move> {
        if self.over {
            return None;
        }
        self.in_chart = true;
        let sent = match self.close_step(model) {
            Ok(()) if self.allowance > 0 => self.open_step(model),
            closed => closed.map(|()| None),
        };
        let sent = match sent {
            Ok(None) => self.check_ending(model).map(|()| None),
            sent => sent,
        };
        self.in_chart = false;
        match sent {
            Ok(Some(sent)) => {
                self.beat(Beat::Step(sent.case));
                return Some(sent);
            }
            Ok(None) => {}
            Err(fault) => self.fault = Some(fault),
        }
        self.over = true;
        self.beat(Beat::Over);
        None
    }

    fn close_step(&mut self, model: &dyn Model) -> Result<(), Fault> {
        self.check_properties(model, false)?;
        if self.counted {
            self.ledger.tally.count(self.marks.as_slice());
            if let Some((case, accepted)) = self.last {
                self.ledger.tally.cases[case][accepted as usize] += 1;
                self.ledger.checked += 1;
            }
        }
        Ok(())
    }

    fn open_step(&mut self, model: &mut dyn Model) -> Result<Option<Move>, Fault> {
        let progress =
            Progress { model, script: &self.script, marks: self.marks.as_slice(), fed: self.fed };
        let sent = match self.source.borrow_mut().next(&mut self.kit, &progress) {
            Ok(Some(sent)) => sent,
            Ok(None) => return Ok(None),
            Err(why) => return Err(Fault::misuse(why)),
        };
        self.allowance -= 1;
        self.fed = false;
        self.script.turns.push(Turn { sent: Rc::clone(&sent), extra: None });
        self.marks.clear();
        if self.kit.schema.reading.before {
            self.hindsight.before = Some(model.fork());
        }
        self.last = Some((sent.case, model.send(sent.event(), sent.age, &mut self.marks)));
        Ok(Some(sent))
    }

    /// Applies to the model something that the system did by itself.
    pub fn feed(&mut self, model: &mut dyn Model, event: Value, location: String) {
        self.in_chart = true;
        if !model.can(&*event, 0) {
            self.in_chart = false;
            let fault = Fault::new(Blame::System, "run.feed", Some(location));
            fault.saying(format!("the system did {event:?}, which the model refuses")).raise();
        }
        if let Err(fault) = self.check_properties(model, true) {
            self.in_chart = false;
            fault.raise();
        } else if self.kit.schema.reading.before {
            self.hindsight.before = Some(model.fork());
        }
        self.script.extra_mut(self.script.turns.len()).fed.push(Rc::clone(&event));
        self.fed = true;
        self.marks.push(Mark::Raised(model.open(&*event).0));
        model.send(&*event, 0, &mut self.marks);
        self.hindsight.fed = Some((event, model.outputs().1.len()));
        // Once the run is over, no next step will judge it.
        let judged = if self.over { self.check_properties(model, false) } else { Ok(()) };
        self.in_chart = false;
        self.beat(Beat::Feed);
        judged.unwrap_or_else(|fault| fault.raise());
    }

    /// Draws a value in mid-step.
    pub fn draw(&mut self, generator: &mut dyn FnMut(&mut Draw<'_>) -> Option<Value>) -> Value {
        self.try_draw(generator, "", None).unwrap_or_else(|why| self.cannot_draw(why).raise())
    }

    pub fn cannot_draw(&self, why: Rejection) -> Fault {
        Fault::misuse(format!("step {} cannot draw a value: {why}", self.script.turns.len()))
    }

    /// `pooled` marks a pick from a pool, with the place of the value to favour. There no other value
    /// stands in for one that the step picked before.
    pub fn try_draw(
        &mut self,
        generator: &mut dyn FnMut(&mut Draw<'_>) -> Option<Value>,
        name: &'static str,
        pooled: Option<usize>,
    ) -> Result<Value, Rejection> {
        let step = self.script.turns.len();
        let nth = self.script.extra(step).map_or(0, |extra| extra.drawn.len());
        let mut recorded = self.source.borrow().recorded(nth);
        if let (None, Some(favourite)) = (&recorded, pooled)
            && self.kit.bias == Bias::Pointed
            && self.kit.rng.chance(50)
        {
            recorded = Some((Some(Choice::nth(favourite)), Repair::Nearest));
        }
        let how = match &recorded {
            Some((choice @ Some(Choice::Pick { value: Some(_), .. }), _)) if pooled.is_some() => {
                How::exactly(choice.as_slice())
            }
            Some((choice, repair)) => How::Again { choices: choice.as_slice(), repair: *repair },
            None => How::NEW,
        };
        let (value, choice) = self.kit.draw_one(how, generator)?;
        self.script.extra_mut(step).drawn.push(Drawn {
            choice,
            value: Some(Rc::clone(&value)),
            name: name.into(),
        });
        self.beat(Beat::Draw);
        Ok(value)
    }

    /// The model as it stood before the first event.
    pub fn opening(&mut self) -> Box<dyn Model> {
        let begun = self.script.begin(&mut self.kit, Repair::Nearest);
        begun.expect("the same inputs give a start again").0
    }

    /// Brings a lagging model up to the moment before the current step. `taken` counts its turns.
    pub fn catch_up(
        &mut self,
        lagging: Option<(Box<dyn Model>, usize)>,
    ) -> (Box<dyn Model>, usize) {
        let (mut model, taken) = lagging.unwrap_or_else(|| (self.opening(), 0));
        let wanted = self.script.turns.len().saturating_sub(1);
        let mut marks = Vec::new();
        for turn in &self.script.turns[taken..wanted] {
            turn.apply(&mut *model, &mut marks);
            marks.clear();
        }
        (model, wanted)
    }

    /// Says whose fault a panic was, and in which oracle.
    pub fn attribute(&mut self, mut fault: Fault) -> Fault {
        if self.in_chart {
            fault.blame = Blame::ChartPanic;
            self.script.turns.extend(self.kit.interrupted().map(Turn::new));
        } else if let Some(oracle) = self.oracle.filter(|_| fault.oracle == "panicked") {
            fault.oracle = format!("{} panicked", oracle.text);
        }
        Fault { at_end: self.over, ..fault }
    }
}
