//! The child's half of isolation: plays the one run that its parent dictates.

use std::cell::RefCell;
use std::rc::Rc;

use super::child::{Parent, say};
use super::wire::{Dice, Ending, FromChild, Sent, ToChild, codecs};
use crate::generate::{Choice, How, Kit, Model, Move, Repair, Value, canonical};
use crate::run::{Beat, Play, Progress, Runner, Source, Tap};
use crate::store::to_json;

const OUT_OF_STEP: &str = "`isolate` needs a chart to draw the same values in every process";

/// Which event this is, and its fields.
type Opener = Box<dyn Model>;

struct Dictation {
    parent: Parent,
    opener: Rc<RefCell<Option<Opener>>>,
}

impl Dictation {
    fn ask(&self, question: &FromChild) -> Option<ToChild> {
        say(question);
        self.parent.hear()
    }
}

impl Source for Dictation {
    fn begin(&mut self, kit: &mut Kit) -> Result<(Box<dyn Model>, Vec<Choice>), String> {
        let Some(ToChild::Begin { inputs, dice }) = self.parent.hear() else {
            return Err(OUT_OF_STEP.into());
        };
        let choices = Sent::choices(inputs, kit.inputs());
        let begun = kit.begin(How::exactly(&choices));
        let begun = begun.map_err(|why| format!("{OUT_OF_STEP}: {why}"))?;
        dice.load(kit);
        self.opener.replace(Some(begun.0.fork()));
        Ok(begun)
    }

    fn next(&mut self, kit: &mut Kit, run: &Progress<'_>) -> Result<Option<Move>, String> {
        let Some(ToChild::Step { case, age, choices, text, dice }) = self.ask(&FromChild::Next)
        else {
            return Ok(None);
        };
        let choices = Sent::choices(choices, kit.schema.cases[case].fields);
        let sent = kit.draw(run.model, case, age, How::exactly(&choices));
        dice.load(kit);
        match sent {
            Ok(sent) if canonical(sent.event()) == text => Ok(Some(sent)),
            _ => Err(format!("{OUT_OF_STEP}, and {text} could not be drawn again")),
        }
    }

    fn recorded(&self, nth: usize) -> Option<(Option<Choice>, Repair)> {
        let ToChild::Recorded(recorded) = self.ask(&FromChild::Drawing(nth))? else { return None };
        let (choice, exact) = recorded?;
        let repair = if exact { Repair::Reject } else { Repair::Nearest };
        Some((choice.map(|choice| choice.choice(None, None)), repair))
    }
}

fn drew(play: &Play) -> Option<FromChild> {
    let drawn = play.script.extra(play.script.turns.len())?.drawn.last()?;
    let (choice, text) = (Sent::new(&drawn.choice, None).ok()?, canonical(drawn.value.as_ref()?));
    Some(FromChild::Drew { choice, name: drawn.name.to_string(), text, dice: Dice::of(&play.kit) })
}

fn fed(play: &Play, opener: &Opener) -> Option<FromChild> {
    let event: &Value = play.script.extra(play.script.turns.len())?.fed.last()?;
    let (kind, values) = opener.open(&**event);
    let fields = codecs(&play.kit, kind).and_then(|codecs| {
        codecs.into_iter().zip(values).map(|(codec, value)| to_json(codec, &*value)).collect()
    });
    Some(FromChild::Fed { kind, fields, text: canonical(event) })
}

/// Plays the run, calls `leave` to let go of what the campaign holds, and ends the process.
pub(crate) fn serve(runner: &mut Runner<'_>, leave: impl FnOnce()) -> ! {
    let opener = Rc::new(RefCell::new(None));
    let source = Dictation { parent: Parent::listen(), opener: Rc::clone(&opener) };
    let tap: Tap = Box::new(move |play, beat| {
        let message = match beat {
            Beat::Draw => drew(play),
            Beat::Feed => opener.borrow().as_ref().and_then(|opener| fed(play, opener)),
            Beat::Skip(how) => Some(FromChild::Skipped(how)),
            Beat::Stir => Some(FromChild::Beat(play.pulse.moment)),
            _ => None,
        };
        message.iter().for_each(say);
    });
    runner.play().pulse.tap = Some(tap);
    let played = runner.run(Rc::new(RefCell::new(source)), u64::MAX, true);
    leave();
    let ledger = runner.books().1;
    say(&FromChild::Done(Box::new(Ending {
        attachments: played.fault.iter().flat_map(|fault| fault.attachments.clone()).collect(),
        fault: played.fault.map(Into::into),
        statistics: ledger.statistics(),
        score: played.score.map(|score| (score.value.to_bits(), score.steps, score.label)),
    })));
    std::process::exit(0)
}
