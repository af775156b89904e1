//! What a campaign and its child process say to each other.

use std::fmt;
use std::rc::Rc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use crate::fault::{Attachment, Blame, Fault, Timeline};
use crate::generate::{Bias, Choice, Codec, Field, Grown, Kit, Value, canonical};
use crate::run::{Moment, Skip};
use crate::store::to_json;

#[derive(Serialize, Deserialize)]
pub(super) enum ToChild {
    Begin {
        inputs: Vec<Sent>,
        dice: Dice,
    },
    Step {
        case: usize,
        age: u32,
        choices: Vec<Sent>,
        text: String,
        dice: Dice,
    },
    Over,
    /// Answers [`FromChild::Drawing`]: the choice to make again, if any, and whether it must be exact.
    Recorded(Option<(Option<Sent>, bool)>),
}

#[derive(Serialize, Deserialize)]
pub(crate) enum FromChild {
    /// It has come to the campaign.
    Ready,
    Beat(Moment),
    Report {
        text: String,
        saved: bool,
    },
    Next,
    Drawing(usize),
    Drew {
        choice: Sent,
        name: String,
        text: String,
        dice: Dice,
    },
    Fed {
        kind: usize,
        fields: Option<Vec<Json>>,
        text: String,
    },
    Skipped(Skip),
    Done(Box<Ending>),
}

/// What a draw in mid-step reads and changes. It goes back and forth, so that a seed gives the same runs
/// with and without isolation.
#[derive(Serialize, Deserialize)]
pub(crate) struct Dice {
    rng: u64,
    handles: u32,
    even: bool,
}

impl Dice {
    pub(super) fn of(kit: &Kit) -> Self {
        Self { rng: kit.rng.0, handles: kit.handles, even: kit.bias == Bias::Even }
    }

    pub(super) fn load(self, kit: &mut Kit) {
        (kit.rng.0, kit.handles) = (self.rng, self.handles);
        if self.even {
            kit.bias = Bias::Even;
        }
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Ending {
    pub(super) fault: Option<SentFault>,
    pub(super) attachments: Vec<Attachment>,
    pub(super) statistics: crate::temporal::Statistics,
    /// With the bits of its value, which JSON could not hold if it were infinite.
    pub(super) score: Option<(u64, usize, String)>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct SentFault {
    blame: Blame,
    oracle: String,
    location: Option<String>,
    message: String,
    sides: Option<(String, String)>,
    timeline: Option<Box<Timeline>>,
}

impl From<Fault> for SentFault {
    fn from(Fault { blame, oracle, location, message, sides, timeline, .. }: Fault) -> Self {
        Self { blame, oracle, location, message, sides, timeline }
    }
}

impl From<SentFault> for Fault {
    fn from(SentFault { blame, oracle, location, message, sides, timeline }: SentFault) -> Self {
        Self { message, sides, timeline, ..Self::new(blame, oracle, location) }
    }
}

/// How a system was lost.
#[derive(Serialize, Deserialize, Clone)]
pub(crate) enum Loss {
    Hung(Duration),
    /// How it ended, and the last that it said.
    Crashed(String),
}

impl Loss {
    pub fn fault(&self) -> Fault {
        match self {
            Self::Hung(timeout) => Fault::new(Blame::System, Fault::HUNG, None).saying(format!(
                "nothing happened for {timeout:?}. If the system is only slow, raise `step_timeout`"
            )),
            Self::Crashed(how) => Fault::new(Blame::System, Fault::CRASHED, None).saying(how),
        }
    }
}

/// Stands for a value that only the child has.
#[derive(Clone)]
struct Text(String);

impl fmt::Debug for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

pub(super) fn stand_in(text: String) -> Value {
    Rc::new(Text(text))
}

/// A [`Choice`].
#[derive(Serialize, Deserialize)]
pub(crate) enum Sent {
    Int { value: i128, lo: i128, hi: i128 },
    Pick { index: usize, len: usize, text: Option<String> },
    Grown { seed: u64, turns: Vec<bool>, to_bottom: bool, expected: Option<String> },
    Handle(u32),
    Given(Json),
    Named((String, usize)),
}

impl Sent {
    /// `field` is `None` for a draw in mid-step.
    pub(super) fn new(choice: &Choice, field: Option<&Field>) -> Result<Self, String> {
        Ok(match choice {
            &Choice::Int { value, lo, hi } => Self::Int { value, lo, hi },
            Choice::Pick { index, len, value } => {
                let text = value.as_ref().filter(|_| field.is_none()).map(|value| canonical(value));
                Self::Pick { index: *index, len: *len, text }
            }
            Choice::Grown(grown) => Self::Grown {
                seed: grown.seed,
                turns: grown.turns.clone(),
                to_bottom: grown.to_bottom,
                expected: grown.expected.clone(),
            },
            Choice::Handle(number) => Self::Handle(*number),
            Choice::Named(name) => Self::Named((**name).clone()),
            Choice::Given(value) => {
                Self::Given(to_json(codec(field), &**value).ok_or_else(|| {
                    format!(
                        "`isolate` cannot send {value:?} to another process: serde cannot carry it"
                    )
                })?)
            }
        })
    }

    pub(super) fn all(choices: &[Choice], fields: &[Field]) -> Result<Vec<Self>, String> {
        choices.iter().zip(fields).map(|(choice, field)| Self::new(choice, Some(field))).collect()
    }

    /// `value` is what the choice is known to give.
    pub(super) fn choice(self, field: Option<&Field>, value: Option<Value>) -> Choice {
        match self {
            Self::Int { value, lo, hi } => Choice::Int { value, lo, hi },
            Self::Pick { index, len, text } => {
                Choice::Pick { index, len, value: text.map(stand_in) }
            }
            Self::Grown { seed, turns, to_bottom, expected } => Choice::Grown(Rc::new(Grown {
                to_bottom,
                expected,
                value,
                ..Grown::new(seed, turns)
            })),
            Self::Handle(number) => Choice::Handle(number),
            Self::Named(name) => Choice::Named(name.into()),
            Self::Given(json) => {
                Choice::Given(from_json(codec(field), json).expect("it was seen to come back"))
            }
        }
    }

    pub(super) fn choices(sent: Vec<Self>, fields: &[Field]) -> Vec<Choice> {
        sent.into_iter().zip(fields).map(|(sent, field)| sent.choice(Some(field), None)).collect()
    }
}

fn codec(field: Option<&Field>) -> Codec {
    field.map(|field| (field.codec)()).unwrap_or_default()
}

pub(super) fn from_json(codec: Codec, json: Json) -> Option<Value> {
    codec.serde?.1(json).ok()
}

/// Those of an event's fields, unless it cannot be built from them.
pub(super) fn codecs(kit: &Kit, event: usize) -> Option<Vec<Codec>> {
    if let Some(observed) = kit.schema.observed.iter().find(|observed| observed.event == event) {
        return Some((observed.codecs)());
    }
    let case = kit.schema.cases.iter().find(|case| case.event == event)?;
    Some(case.fields.iter().map(|field| (field.codec)()).collect())
}
