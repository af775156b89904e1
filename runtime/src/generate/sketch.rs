//! A rough picture of a context, which needs no annotation from the user.
//!
//! It is a `Hasher` that records what each field writes. Lengths and enum variants give a field's
//! *shape*; small numbers add *detail*; wide numbers and text are left out of both.

use std::fmt::{Debug, Write};
use std::hash::Hasher;

use super::{Model, Move, canonical, mix, mix_text};
use crate::machine::{Mark, View};

/// Collections longer than this are known by their length alone.
const LARGEST: usize = 32;
/// A context whose `Debug` text is longer than this costs too much to copy freely.
const CHEAP_TO_COPY: usize = 4_000;
/// A field with no `Hash` whose `Debug` text is longer than this is known by its length alone.
const LONGEST_TEXT: usize = 400;
/// Numbers from here on are known by their magnitude alone.
const SMALL: u64 = 20;

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct FieldSketch {
    pub shape: u64,
    /// Differs whenever anything that was read differs.
    pub exact: u64,
    /// Its length, or the last number that it holds.
    pub size: u64,
}

#[derive(Default)]
pub struct Sketch {
    pub(crate) fields: Vec<FieldSketch>,
    field: FieldSketch,
    /// Whether the field is a collection, whose numbers are data and not counters.
    collection: bool,
}

fn magnitude(number: u64) -> u64 {
    if number < SMALL { number } else { SMALL + u64::from(number.ilog2()) }
}

/// A model, hashed at three levels of detail.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Summary {
    /// The active states.
    pub place: u64,
    /// Those, the history, and the shapes of the context's fields.
    pub shape: u64,
    /// Those, the time left on each timer, and all that could be read of the context.
    pub exact: u64,
}

pub(crate) fn place(view: View<'_>) -> u64 {
    let mut hash = 0;
    each!(word in view.active => { hash = mix(hash, *word) });
    hash
}

/// Hashes what a step did, leaving out its values.
pub(crate) fn act(case: usize, marks: &[Mark]) -> u64 {
    let mut hash = case as u64;
    each!(mark in marks => {
        if let Mark::Took(transition) = mark {
            hash = mix(hash, *transition as u64);
        }
    });
    hash
}

/// Hashes what a move would do: its transitions, its reply and its effects.
pub(crate) fn behaviour(model: &dyn Model, sent: &Move) -> u64 {
    let (mut model, mut marks) = (model.fork(), Vec::new());
    model.send(sent.event(), sent.age, &mut marks);
    mix(act(sent.case, &marks), mix_text(&canonical(&model.outputs())))
}

impl Sketch {
    /// Reads a model. Its fields are left in `self.fields`.
    pub(crate) fn read(&mut self, model: &dyn Model) -> Summary {
        let view = model.view();
        let place = place(view);
        let mut shape = place;
        each!(word in view.history => { shape = mix(shape, *word) });
        let mut exact = shape;
        each!(timer in view.timers => {
            if let (true, Some(due)) = (timer.armed, timer.due) {
                exact = mix(exact, due.saturating_sub(view.core.now) as u64);
            }
        });
        model.sketch(self);
        each!(field in self.fields.as_slice() => {
            shape = mix(shape, field.shape);
            exact = mix(exact, field.exact);
        });
        Summary { place, shape, exact }
    }

    /// Whether the field's contents should be hashed.
    pub fn begin_field(&mut self, length: Option<usize>) -> bool {
        let count = if let Some(length) = length { length } else { 0 };
        self.collection = matches!(length, Some(_));
        self.field =
            FieldSketch { shape: magnitude(count as u64), exact: count as u64, size: count as u64 };
        count <= LARGEST
    }

    /// Reads a field that has no `Hash`, from its `Debug` text.
    pub fn debugged(&mut self, value: &dyn Debug) {
        let mut reader = Reader {
            field: FieldSketch::default(),
            collection: self.collection,
            quoted: false,
            room: LONGEST_TEXT,
        };
        if write!(reader, "{value:?}").is_ok() {
            self.field.shape = mix(self.field.shape, reader.field.shape);
            self.field.exact = mix(self.field.exact, reader.field.exact);
        }
    }

    pub fn end_field(&mut self) {
        self.fields.push(self.field);
    }

    #[inline]
    fn number(&mut self, number: u64) {
        self.field.exact = mix(self.field.exact, number);
        if !self.collection {
            self.field.shape = mix(self.field.shape, magnitude(number));
            self.field.size = number;
        }
    }
}

impl Hasher for Sketch {
    fn finish(&self) -> u64 {
        self.field.exact
    }

    fn write(&mut self, bytes: &[u8]) {
        each!(byte in bytes => { self.field.exact = mix(self.field.exact, *byte as u64) });
    }

    fn write_u8(&mut self, number: u8) {
        self.number(number as u64);
    }

    fn write_u16(&mut self, number: u16) {
        self.number(number as u64);
    }

    fn write_u32(&mut self, number: u32) {
        self.number(number as u64);
    }

    fn write_u64(&mut self, number: u64) {
        self.number(number);
    }

    fn write_usize(&mut self, number: usize) {
        self.number(number as u64);
    }

    /// Derived `Hash` writes an enum's variant this way.
    fn write_isize(&mut self, variant: isize) {
        self.field.exact = mix(self.field.exact, variant as u64);
        self.field.shape = mix(self.field.shape, magnitude(variant as u64));
    }
}

/// Adds up the pieces of `Debug` text, so that the order of a `HashMap` makes no difference.
struct Reader {
    field: FieldSketch,
    collection: bool,
    quoted: bool,
    room: usize,
}

impl Write for Reader {
    fn write_str(&mut self, piece: &str) -> std::fmt::Result {
        let Some(room) = self.room.checked_sub(piece.len()) else { return Err(std::fmt::Error) };
        let hash = mix_text(piece);
        let shape = match piece.as_bytes() {
            [b'"'] => {
                self.quoted = !self.quoted;
                0
            }
            _ if self.quoted => 0,
            [b'A'..=b'Z', ..] => hash,
            [b'0'..=b'9'] | b"true" if !self.collection => hash,
            _ => 0,
        };
        self.room = room;
        self.field.exact = self.field.exact.wrapping_add(hash);
        self.field.shape = self.field.shape.wrapping_add(shape);
        Ok(())
    }
}

struct Meter(usize);

impl Write for Meter {
    fn write_str(&mut self, text: &str) -> std::fmt::Result {
        self.0 = self.0.checked_sub(text.len()).ok_or(std::fmt::Error)?;
        Ok(())
    }
}

pub(crate) fn is_cheap_to_copy(model: &dyn Model) -> bool {
    let (mut meter, mut cheap) = (Meter(CHEAP_TO_COPY), true);
    model.context_fields(&mut |field| cheap = cheap && write!(meter, "{field:?}").is_ok());
    cheap
}
