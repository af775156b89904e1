//! Plays scripts on the model alone, which costs the system nothing.

use std::rc::Rc;

use crate::fault::catch;
use crate::generate::{
    Kit, Model, Move, Rejection, Repair, Sketch, Summary, act, canonical, is_cheap_to_copy,
    mix_text,
};
use crate::machine::Mark;
use crate::run::{Script, Turn};

/// What a step did, at three levels of detail.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Look {
    /// Its case and its transitions.
    pub act: u64,
    /// Its reply and effects.
    pub outputs: u64,
    /// The name of its first effect or else the variants in its reply, if it has either.
    pub kind: Option<u64>,
}

impl Look {
    /// Of the step that the model has just taken.
    pub fn of(model: &dyn Model, act: u64) -> Self {
        let (reply, effects) = model.outputs();
        let (reply, effects) = (canonical(reply), canonical(&effects));
        let effect =
            effects.split(|c: char| !c.is_alphanumeric()).nth(1).filter(|name| !name.is_empty());
        let words = |(_, inside): (&str, &str)| inside.replace(|c: char| !c.is_alphabetic(), "");
        let kind = effect
            .map(String::from)
            .or_else(|| reply.split_once('(').filter(|_| reply != "()").map(words));
        Self { act, outputs: mix_text(&(reply + &effects)), kind: kind.as_deref().map(mix_text) }
    }
}

/// The best script so far, with the model at each point of it.
#[derive(Default)]
pub(super) struct Survey {
    pub script: Script,
    /// At the start, and after each turn.
    pub summaries: Vec<Summary>,
    /// The same models, for as long as they are cheap to copy.
    models: Vec<Box<dyn Model>>,
    /// By turn.
    pub acts: Vec<u64>,
    /// Of the last turn.
    pub look: Look,
}

/// A candidate as the model plays it.
#[derive(Default)]
pub(super) struct Rehearsal {
    /// Without the turns that could not be sent.
    pub script: Script,
    /// By turn.
    pub acts: Vec<u64>,
    /// After the last turn. Missing if the chart's code panicked.
    pub model: Option<Box<dyn Model>>,
    /// Whether a strategy had no simpler value to give.
    pub exhausted: bool,
}

impl Rehearsal {
    pub fn look(&self) -> Look {
        self.model
            .as_ref()
            .zip(self.acts.last())
            .map(|(model, &act)| Look::of(&**model, act))
            .unwrap_or_default()
    }

    /// Whether its last step takes the transitions that the failing step takes.
    pub fn ends_alike(&self, survey: &Survey) -> bool {
        self.acts.last() == survey.acts.last()
    }

    /// Whether the model ends as the survey's does, at one level of detail.
    pub fn ends_as(&self, survey: &Survey, level: fn(Summary) -> u64) -> bool {
        let end = self.model.as_ref().map(|model| Sketch::default().read(&**model));
        end.map(level) == Some(level(survey.end()))
    }
}

fn same<T>(a: &Option<Rc<T>>, b: &Option<Rc<T>>) -> bool {
    a.as_ref().map(Rc::as_ptr) == b.as_ref().map(Rc::as_ptr)
}

/// Takes a turn, and says what it did.
fn take(model: &mut dyn Model, turn: &Turn, marks: &mut Vec<Mark>) -> u64 {
    marks.clear();
    turn.apply(model, marks);
    act(turn.sent.case, marks)
}

impl Survey {
    pub fn new(kit: &mut Kit, script: &Script) -> Self {
        let mut survey = Self { script: script.clone(), ..Self::default() };
        let _ = catch(|| {
            let (mut model, _) = script.begin(kit, Repair::Nearest).ok()?;
            let (mut sketch, mut marks, mut cheap) = (Sketch::default(), Vec::new(), true);
            for at in 0..=script.turns.len() {
                survey.summaries.push(sketch.read(&*model));
                cheap = cheap && (at % 16 != 0 || is_cheap_to_copy(&*model));
                survey.models.extend(cheap.then(|| model.fork()));
                survey
                    .acts
                    .extend(script.turns.get(at).map(|turn| take(&mut *model, turn, &mut marks)));
            }
            survey.look = Look::of(&*model, *survey.acts.last()?);
            Some(())
        });
        // A turn that makes the chart panic leaves no model behind.
        survey.summaries.resize(script.turns.len() + 1, Summary::default());
        survey.acts.resize(script.turns.len(), 0);
        survey
    }

    /// The model after the last turn.
    pub fn end(&self) -> Summary {
        self.summaries[self.acts.len()]
    }

    /// Whether a turn changes anything in the model.
    pub fn changes(&self, turn: usize) -> bool {
        self.summaries[turn].exact != self.summaries[turn + 1].exact
    }

    /// Whether a turn leaves the model in the states that it was in.
    pub fn stays(&self, turn: usize) -> bool {
        self.summaries[turn].place == self.summaries[turn + 1].place
    }

    /// The turns of one case, after the fixed prefix.
    pub fn turns_of(&self, case: usize) -> Vec<usize> {
        let Script { turns, fixed, .. } = &self.script;
        (*fixed..turns.len()).filter(|&at| turns[at].sent.case == case).collect()
    }

    /// How many of the candidate's first turns need not be played again, if it starts alike.
    fn shared(&self, candidate: &Script) -> Option<usize> {
        let (ours, theirs) = (&self.script, candidate);
        let mut inputs = ours.inputs.iter().zip(&theirs.inputs);
        if !same(&ours.opening, &theirs.opening) || inputs.any(|(a, b)| a.key() != b.key()) {
            return None;
        }
        // The last turn is always played, so that the model holds its reply.
        let most = self.models.len().min(theirs.turns.len()).checked_sub(1)?;
        let (ours, theirs, mut at) = (ours.turns.as_slice(), theirs.turns.as_slice(), 0);
        while at < most
            && Rc::ptr_eq(&ours[at].sent, &theirs[at].sent)
            && same(&ours[at].extra, &theirs[at].extra)
        {
            at += 1;
        }
        Some(at)
    }

    /// `None` if the start or the fixed prefix is not possible.
    pub fn rehearse(
        &self,
        kit: &mut Kit,
        candidate: &Script,
        repair: Repair,
        refusals: bool,
    ) -> Option<Rehearsal> {
        kit.forget_losses();
        let shared = self.shared(candidate);
        let from = shared.unwrap_or(0);
        let script = candidate.with_turns(candidate.turns[..from].to_vec());
        let mut out =
            Rehearsal { script, acts: self.acts[..from].to_vec(), ..Rehearsal::default() };
        let played = catch(|| {
            let mut model = match shared {
                Some(at) => self.models[at].fork(),
                None => {
                    let (model, inputs) = candidate.begin(kit, Repair::Nearest).ok()?;
                    out.script.inputs = inputs;
                    model
                }
            };
            let mut marks = Vec::new();
            each!(turn in &candidate.turns[from..] => {
                let is_fixed = out.acts.len() < candidate.fixed;
                match kit.again(&*model, &turn.sent, repair, refusals || is_fixed) {
                    Ok(sent) => {
                        let turn = Turn { sent, extra: turn.extra.clone() };
                        out.script.turns.push(turn.clone());
                        out.acts.push(take(&mut *model, &turn, &mut marks));
                    }
                    Err(_) if is_fixed => return None,
                    Err(why) => out.exhausted |= why == Rejection::Exhausted,
                }
            });
            Some(model)
        });
        match played {
            Ok(model) => out.model = Some(model?),
            Err(_) => out.script.turns.extend(kit.interrupted().map(Turn::new)),
        }
        Some(out)
    }
}

/// A move that the model accepts, and the model after it.
pub(super) struct Trial {
    pub sent: Move,
    pub model: Box<dyn Model>,
    pub summary: Summary,
    pub act: u64,
}

impl Trial {
    /// `None` if the move cannot be sent, or if the chart's code panics.
    pub fn new(kit: &mut Kit, model: &dyn Model, wanted: &Move) -> Option<Self> {
        let tried = catch(|| {
            let sent = (kit.weight(model, wanted.case) > 0.0)
                .then(|| kit.again(model, wanted, Repair::Repeat, false))?
                .ok()?;
            let mut model = model.fork();
            let act = take(&mut *model, &Turn::new(Rc::clone(&sent)), &mut Vec::new());
            Some(Self { sent, summary: Sketch::default().read(&*model), model, act })
        });
        tried.unwrap_or_else(|_| kit.interrupted().and(None))
    }
}
