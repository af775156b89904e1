//! Stands in for the body, and has a child process play it.
//!
//! The search and the shrinker stay in this process. It mirrors on its own model all that the body does, so
//! it has the run up to the last moment however the child ends.

use std::rc::Rc;

use serde_json::Value as Json;

use super::child::{Child, Errand, Launch};
use super::wire::{Dice, Ending, FromChild, Sent, ToChild, codecs, from_json, stand_in};
use crate::fault::{Fault, attach, catch};
use crate::generate::{Choice, How, Model, Repair, Value, canonical};
use crate::run::{Drawn, Play, Score};

/// Plays one run in a process of its own.
pub(crate) fn isolated(launch: &Launch, play: &mut Play, model: &mut dyn Model) -> Option<Fault> {
    let mirrored = catch(|| {
        let mut child =
            launch.start(Errand::Serve, 0).map_err(|why| format!("`isolate`: {why}"))?;
        child.echo = true;
        mirror(&mut child, play, model)
    });
    match mirrored {
        Ok(Ok(fault)) => fault,
        Ok(Err(why)) => Some(Fault::misuse(why)),
        Err(fault) => Some(fault),
    }
}

fn mirror(
    child: &mut Child,
    play: &mut Play,
    model: &mut dyn Model,
) -> Result<Option<Fault>, String> {
    let inputs = Sent::all(&play.script.inputs, play.kit.inputs())?;
    child.tell(&ToChild::Begin { inputs, dice: Dice::of(&play.kit) });
    loop {
        match child.hear() {
            Ok(FromChild::Next) => child.tell(&match play.next(model) {
                Some(sent) => ToChild::Step {
                    case: sent.case,
                    age: sent.age,
                    choices: Sent::all(&sent.choices, play.kit.schema.cases[sent.case].fields)?,
                    text: canonical(sent.event()),
                    dice: Dice::of(&play.kit),
                },
                None => ToChild::Over,
            }),
            Ok(FromChild::Drawing(nth)) => {
                let recorded = play.source.borrow().recorded(nth).map(|(choice, repair)| {
                    let choice = choice.map(|choice| Sent::new(&choice, None)).transpose()?;
                    Ok::<_, String>((choice, repair == Repair::Reject))
                });
                child.tell(&ToChild::Recorded(recorded.transpose()?));
            }
            Ok(FromChild::Drew { choice, name, text, dice }) => {
                dice.load(&mut play.kit);
                let (value, step) = (Some(stand_in(text)), play.script.turns.len());
                let choice = choice.choice(None, value.clone());
                play.script.extra_mut(step).drawn.push(Drawn { choice, value, name: name.into() });
            }
            Ok(FromChild::Fed { kind, fields, text }) => {
                let event = fields.and_then(|fields| rebuild(play, model, kind, fields));
                let event = event.ok_or_else(|| {
                    format!(
                        "`isolate` cannot bring the fed event {text} back from another process. Its fields \
                         must have serde, and it must be `#[observed]` or one that could be generated there"
                    )
                })?;
                play.feed(model, event, String::new());
            }
            Ok(FromChild::Skipped(how)) => play.skip(how),
            Ok(FromChild::Done(ending)) => return Ok(close(play, *ending)),
            Ok(FromChild::Ready | FromChild::Beat(_) | FromChild::Report { .. }) => {}
            Err(loss) => return Ok(Some(loss.fault())),
        }
    }
}

fn rebuild(play: &mut Play, model: &dyn Model, kind: usize, fields: Vec<Json>) -> Option<Value> {
    let kit = &mut play.kit;
    let values =
        codecs(kit, kind)?.into_iter().zip(fields).map(|(codec, json)| from_json(codec, json));
    let values: Vec<Value> = values.collect::<Option<_>>()?;
    if let Some(observed) = kit.schema.observed.iter().find(|observed| observed.event == kind) {
        return Some((observed.build)(&values));
    }
    let choices: Vec<_> = values.into_iter().map(Choice::Given).collect();
    let (mut cases, how) = (kit.schema.cases_of(kind), How::exactly(&choices));
    cases.find_map(|case| kit.draw(model, case, 0, how).ok()?.event.as_ref().map(Rc::clone))
}

fn close(play: &mut Play, ending: Ending) -> Option<Fault> {
    let Ending { fault, attachments, statistics, score } = ending;
    attachments.into_iter().for_each(attach);
    play.score =
        score.map(|(bits, steps, label)| Score { value: f64::from_bits(bits), steps, label });
    if play.counted {
        play.ledger.absorb(statistics);
    }
    fault.map(Fault::from)
}
