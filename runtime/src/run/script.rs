//! A run as data, and the source that plays one again.

use std::borrow::Cow;
use std::rc::Rc;

use super::{Progress, Source};
use crate::generate::{
    Choice, How, Kit, Model, Move, Rejection, Repair, Value, canonical, mix, mix_text,
};
use crate::machine::Mark;

/// All the choices of one run.
#[derive(Clone, Default)]
pub(crate) struct Script {
    pub inputs: Vec<Choice>,
    /// What the body did before it asked for the first event.
    pub opening: Option<Rc<Extra>>,
    pub turns: Vec<Turn>,
    /// How many turns are a prefix that the user gave, which shrinking leaves alone.
    pub fixed: usize,
}

/// One step of the system.
#[derive(Clone)]
pub(crate) struct Turn {
    pub sent: Move,
    pub extra: Option<Rc<Extra>>,
}

/// What the body added to a step.
#[derive(Clone, Default)]
pub(crate) struct Extra {
    pub drawn: Vec<Drawn>,
    /// Events that the system caused. A replay observes them anew; these serve only to predict it.
    pub fed: Vec<Value>,
    /// Whether the body gave the step up part of the way through.
    pub dropped: bool,
}

#[derive(Clone)]
pub(crate) struct Drawn {
    pub choice: Choice,
    pub value: Option<Value>,
    /// The argument of a rule that it was drawn for, or nothing.
    pub name: Cow<'static, str>,
}

impl Extra {
    /// Applies the fed events that the model still accepts.
    pub fn feed(extra: &Option<Rc<Self>>, model: &mut dyn Model, marks: &mut Vec<Mark>) {
        let Some(extra) = extra else { return };
        for event in &extra.fed {
            if model.can(&**event, 0) {
                model.send(&**event, 0, marks);
            }
        }
    }

    fn key(extra: &Option<Rc<Self>>, key: u64) -> u64 {
        let Some(extra) = extra else { return key };
        extra.drawn.iter().fold(key, |key, drawn| match &drawn.choice {
            // The body's list is not known until it is played, so a place alone does not say what is picked.
            Choice::Pick { value: Some(value), .. } => mix(key, mix_text(&canonical(value))),
            choice => mix(key, choice.key()),
        })
    }
}

impl Turn {
    pub fn new(sent: Move) -> Self {
        Self { sent, extra: None }
    }

    /// Takes the turn on a model alone. Whether the model accepted its event.
    pub fn apply(&self, model: &mut dyn Model, marks: &mut Vec<Mark>) -> bool {
        let accepted = model.send(self.sent.event(), self.sent.age, marks);
        Extra::feed(&self.extra, model, marks);
        accepted
    }

    /// The key of a script that ends in this turn, given the key of what comes before.
    pub fn key_after(&self, before: u64) -> u64 {
        Extra::key(&self.extra, mix(before, self.sent.key()))
    }
}

impl Script {
    /// The model as it stands before the first turn, and the inputs as they were drawn again.
    pub fn begin(
        &self,
        kit: &mut Kit,
        repair: Repair,
    ) -> Result<(Box<dyn Model>, Vec<Choice>), Rejection> {
        let (mut model, inputs) = kit.begin(How::Again { choices: &self.inputs, repair })?;
        let mut marks = Vec::new();
        model.start(&mut marks);
        Extra::feed(&self.opening, &mut *model, &mut marks);
        Ok((model, inputs))
    }

    /// The key of the script with no turns.
    pub fn opening_key(&self) -> u64 {
        Extra::key(&self.opening, self.inputs.iter().fold(0, |key, choice| mix(key, choice.key())))
    }

    /// The same start, with other turns.
    pub fn with_turns(&self, turns: Vec<Turn>) -> Self {
        Self {
            inputs: self.inputs.clone(),
            opening: self.opening.clone(),
            turns,
            fixed: self.fixed,
        }
    }

    /// What the body added to step `step`, counting the start as 0.
    pub fn extra(&self, step: usize) -> Option<&Extra> {
        match step.checked_sub(1) {
            Some(turn) => self.turns.get(turn)?.extra.as_deref(),
            None => self.opening.as_deref(),
        }
    }

    pub fn extra_mut(&mut self, step: usize) -> &mut Extra {
        let slot =
            step.checked_sub(1).map_or(&mut self.opening, |turn| &mut self.turns[turn].extra);
        Rc::make_mut(slot.get_or_insert_default())
    }
}

/// Plays a script. Each move is drawn again on the live model, since fed events may lead it
/// elsewhere than they did before. A move that cannot be sent there is passed over.
pub(crate) struct Replay {
    script: Script,
    next: usize,
    refusals: bool,
}

impl Replay {
    pub fn new(script: Script, refusals: bool) -> Self {
        Self { script, next: 0, refusals }
    }
}

impl Source for Replay {
    fn begin(&mut self, kit: &mut Kit) -> Result<(Box<dyn Model>, Vec<Choice>), String> {
        self.next = 0;
        kit.begin(How::nearest(&self.script.inputs))
            .map_err(|why| format!("the start is not possible: {why}"))
    }

    fn next(&mut self, kit: &mut Kit, run: &Progress<'_>) -> Result<Option<Move>, String> {
        while let Some(turn) = self.script.turns.get(self.next) {
            self.next += 1;
            let refusals = self.refusals || self.next <= self.script.fixed;
            if let Ok(sent) = kit.again(run.model, &turn.sent, Repair::Nearest, refusals) {
                return Ok(Some(sent));
            }
        }
        Ok(None)
    }

    fn recorded(&self, nth: usize) -> Option<(Option<Choice>, Repair)> {
        let drawn = self.script.extra(self.next).and_then(|extra| extra.drawn.get(nth));
        Some((drawn.map(|drawn| drawn.choice.clone()), Repair::Nearest))
    }

    fn fixed(&self) -> usize {
        self.script.fixed
    }
}
