//! Checks a log of what a system did against a chart, a line at a time.

use std::fmt;
use std::io::{BufRead, Read};

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value as Json;

use super::Tracked;
use crate::fault::{Fault, catch};
use crate::generate::{LastStep, broken_invariant};
use crate::machine::{Chart, Storage};

/// A longer line is refused, so that memory stays bounded whatever the log holds.
const LONGEST_LINE: usize = 16 << 20;
/// How much of a line an error quotes.
const QUOTED: usize = 300;

/// The first line of a log that a chart does not explain, or that cannot be read.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Divergence {
    /// Its number, counting from 1. It is 0 if no line was checked.
    pub line: u64,
    /// The start of its text.
    pub text: String,
    /// What is wrong with it.
    pub reason: String,
}

impl fmt::Display for Divergence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            0 => f.write_str(&self.reason),
            line => write!(f, "line {line}: {}\n  {}", self.reason, self.text),
        }
    }
}

impl fmt::Debug for Divergence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Divergence {}

/// A line in the standard form.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry<E> {
    event: E,
    accepted: Option<bool>,
    states: Option<Vec<String>>,
    invocation: Option<usize>,
}

/// The start of a line, with nothing in it that a terminal would obey.
fn quote(line: &[u8]) -> String {
    let text = String::from_utf8_lossy(&line[..line.len().min(QUOTED)]);
    let plain = |c: char| if c.is_control() { c.escape_default().collect() } else { c.to_string() };
    text.trim_end().chars().map(plain).chain((line.len() > QUOTED).then(|| "…".into())).collect()
}

impl<C: Chart> Tracked<C> {
    /// Sends the model each event of a JSON Lines log, in constant memory, and counts the lines.
    ///
    /// A line is `{"event": EVENT}`, with the event as serde writes it. The model must accept it unless
    /// the line has `"accepted": false`. It may also have `"states"`, which must all be active after it,
    /// and for the outcome of a service `"invocation"`, the start that it answers.
    ///
    /// # Errors
    ///
    /// With the first line that cannot be read, that the model disagrees with, or after which an
    /// `always` or `never` of the chart is broken. A log with no lines is an error too.
    pub fn check_log(&mut self, log: impl BufRead) -> Result<u64, Divergence>
    where
        C::Event: DeserializeOwned,
    {
        self.check_log_with(log, Self::follow)
    }

    /// The same for one model's part of a log that many share. Each line also has `key`, and is followed
    /// if that is `value`.
    ///
    /// # Errors
    ///
    /// As [`check_log`](Self::check_log), and if a line lacks the key or no line has the value.
    pub fn check_log_of(
        &mut self,
        key: &str,
        value: impl Into<Json>,
        log: impl BufRead,
    ) -> Result<u64, Divergence>
    where
        C::Event: DeserializeOwned,
    {
        let (value, mut followed) = (value.into(), 0);
        self.check_log_with(log, |model, mut line: Json| {
            let found = line.as_object_mut().and_then(|line| line.remove(key));
            if found.ok_or_else(|| format!("it has no {key:?}"))? != value {
                return Ok(());
            }
            followed += 1;
            model.follow(
                Entry::deserialize(line).map_err(|why| format!("it cannot be read: {why}"))?,
            )
        })?;
        if followed > 0 {
            return Ok(followed);
        }
        self.diverged = true;
        let reason = format!("no line has {key:?}: {value}, so nothing was checked");
        Err(Divergence { line: 0, text: String::new(), reason })
    }

    /// The same for lines of any form. `follow` sends the model what a line means, and compares.
    ///
    /// # Errors
    ///
    /// As [`check_log`](Self::check_log), and if `follow` returns an error or panics.
    pub fn check_log_with<L: DeserializeOwned>(
        &mut self,
        mut log: impl BufRead,
        mut follow: impl FnMut(&mut Self, L) -> Result<(), String>,
    ) -> Result<u64, Divergence> {
        let (mut text, mut number, mut checked) = (Vec::new(), 0, 0);
        let followed = catch(|| {
            loop {
                text.clear();
                number += 1;
                let read = log.by_ref().take(LONGEST_LINE as u64 + 1).read_until(b'\n', &mut text);
                match read.map_err(|error| format!("it cannot be read: {error}"))? {
                    0 => return Ok(()),
                    length if length > LONGEST_LINE => {
                        return Err("it is longer than 16 MiB".into());
                    }
                    _ => {}
                }
                let json = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&text).trim_ascii();
                if !json.is_empty() {
                    let line = serde_json::from_slice(json).map_err(|error| {
                        format!("it cannot be read: {error}").replace("line 1 column", "column")
                    })?;
                    follow(self, line)?;
                    if let Some(broken) = self.broken(None) {
                        return Err(format!("it breaks {broken}"));
                    }
                    checked += 1;
                }
            }
        });
        self.diverged |= !matches!(followed, Ok(Ok(())));
        match followed
            .unwrap_or_else(|fault| Err(format!("{}: {}", fault.headline(), fault.message)))
        {
            Ok(()) if checked > 0 => Ok(checked),
            Ok(()) => {
                let reason = "the log has no lines, so nothing was checked".into();
                Err(Divergence { line: 0, text: String::new(), reason })
            }
            Err(reason) => Err(Divergence { line: number, text: quote(&text), reason }),
        }
    }

    /// An invariant of the chart, or of a child, that does not hold.
    pub(crate) fn broken(&self, step: Option<LastStep<'_, C>>) -> Option<String> {
        let own = broken_invariant(&self.live.model, step);
        let own = own.map(|own| format!("{}, at {}", own.title(), own.location(C::TABLE)));
        own.or_else(|| Some(Fault::from(C::broken_child(self.context())?).headline()))
    }

    fn follow(&mut self, entry: Entry<C::Event>) -> Result<(), String> {
        let def = &C::TABLE.events[C::signal(&entry.event)];
        let age = match (entry.invocation, def.service) {
            (None, _) => 0,
            (Some(_), None) => {
                return Err(format!("{} is not the outcome of an `invoke`", def.name));
            }
            (Some(start), Some(service)) => {
                self.machine().view().services[service].age_of(start).ok_or_else(|| {
                    format!("the model has not made start {start} of {}", def.name)
                })?
            }
        };
        // The model remembers 64 starts, and refuses the outcome of any but the latest.
        let accepted = self.answer(&entry.event, age.min(63));
        if accepted != entry.accepted.unwrap_or(true) {
            let (model, system) =
                if accepted { ("accepts", "refused") } else { ("refuses", "accepted") };
            let (event, states) = (&entry.event, self.leaves());
            return Err(format!(
                "the model {model} {event:?}, and the system {system} it. The model is in {states}"
            ));
        }
        match entry.states.iter().flatten().find(|name| !self.is_named(name)) {
            Some(name) => {
                Err(format!("the system is in {name:?}, and the model in {}", self.leaves()))
            }
            None => Ok(()),
        }
    }

    /// Whether an active state has this label or this path.
    fn is_named(&self, name: &str) -> bool {
        let (scope, table) = (self.machine().scope(), C::TABLE);
        let mut active = scope.states().skip(1);
        active.clone().any(|state| table.states[state].label == name)
            || active.any(|state| table.path(state) == name)
    }

    fn leaves(&self) -> String {
        let leaves =
            self.machine().scope().leaves(C::TABLE).map(|state| C::TABLE.states[state].label);
        Some(leaves.collect::<Vec<_>>().join(", "))
            .filter(|all| !all.is_empty())
            .unwrap_or(C::TABLE.name.into())
    }
}
