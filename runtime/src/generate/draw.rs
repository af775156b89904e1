//! Draws the fields of one event, in order.

use std::any::Any;
use std::rc::Rc;

use proptest::strategy::BoxedStrategy;

use super::{Choice, Codec, Datum, Field, Generator, Kit, MoveData, Value, cast};

/// A generator that has been built, and can be drawn from many times.
pub type Kept = Rc<dyn Fn(&mut Draw<'_>) -> Option<Value>>;

#[derive(Clone, Copy)]
pub(crate) enum How<'a> {
    /// New values. They may echo those of `echo`, an earlier move of the run.
    Fresh { echo: Option<&'a MoveData>, past: &'a [super::Move] },
    /// The same values again. A field with no choice gets its simplest value.
    Again { choices: &'a [Choice], repair: Repair },
}

impl<'a> How<'a> {
    /// New values that owe nothing to the run so far.
    pub const NEW: Self = Self::Fresh { echo: None, past: &[] };

    pub fn exactly(choices: &'a [Choice]) -> Self {
        Self::Again { choices, repair: Repair::Reject }
    }

    pub fn nearest(choices: &'a [Choice]) -> Self {
        Self::Again { choices, repair: Repair::Nearest }
    }
}

/// What to do with a choice that the generator no longer offers.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Repair {
    Reject,
    /// Takes the nearest value that it does offer.
    Nearest,
    /// As `Nearest`, and handles are new: the move is sent a second time.
    Repeat,
}

/// Why an event could not be drawn or sent.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Rejection {
    Empty(&'static str),
    Outside(&'static str),
    /// A strategy's recipe does not lead where it was meant to.
    Exhausted,
    When,
    NoStart,
    Refused,
    NotGenerated,
}

impl std::fmt::Display for Rejection {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Empty(field) => {
                write!(f, "the generator of `{field}` has nothing to offer there")
            }
            Self::Outside(field) => {
                write!(f, "the generator of `{field}` cannot give that value there")
            }
            Self::Exhausted => f.write_str("its strategy no longer makes the same values"),
            Self::When => f.write_str("its `when` does not hold there"),
            Self::NoStart => f.write_str("no start of its service is waiting for that outcome"),
            Self::Refused => {
                f.write_str("the model refuses it there, and it is sent only when accepted")
            }
            Self::NotGenerated => f.write_str("it is internal or observed, so it is never sent"),
        }
    }
}

/// The generated code's view of the engine while it draws one event.
pub struct Draw<'a> {
    pub(crate) kit: &'a mut Kit,
    pub(crate) how: How<'a>,
    /// Empty for a draw in mid-step.
    pub(crate) fields: &'static [Field],
    pub(crate) model: Option<&'a dyn Any>,
    /// Whether the generator at hand is built once, and so reads nothing of the model.
    pub(crate) kept: bool,
    /// The field being drawn.
    pub(crate) at: usize,
}

impl<'a> Draw<'a> {
    /// Draws from a generator that reads the model or earlier fields.
    pub fn from<T: Datum + Clone>(&mut self, generator: impl Generator<T>) -> Option<T> {
        self.kept = false;
        let value = if self.overridden() { self.draw_override() } else { generator.once(self) };
        self.finish(value)
    }

    /// Draws from a generator that reads nothing, so is built once.
    pub fn fixed<T: Datum + Clone, G: Generator<T> + 'static>(
        &mut self,
        build: fn() -> G,
    ) -> Option<T> {
        let value = self.kept_value(&|| build().keep());
        self.finish(value)
    }

    /// Draws a field that has no `in`.
    pub fn any<T: Datum + Clone>(&mut self, build: fn() -> Option<BoxedStrategy<T>>) -> Option<T> {
        let name = self.name();
        let value = self.kept_value(&|| match build() {
            Some(strategy) => strategy.keep(),
            None => panic!(
                "the field `{name}` has no generator: add `in GENERATOR` after its type, or \
                 implement `Arbitrary` for `{}`",
                std::any::type_name::<T>()
            ),
        });
        self.finish(value)
    }

    /// Reports that the event's `when` is false.
    pub fn unmet<T>(&mut self) -> Option<T> {
        self.reject(Rejection::When)
    }

    fn kept_value(&mut self, build: &dyn Fn() -> Kept) -> Option<Value> {
        if self.overridden() {
            return self.draw_override();
        }
        let slot = &mut self.kit.sites[self.fields[self.at].site].kept;
        let kept = match slot {
            Some(kept) => Rc::clone(kept),
            None => Rc::clone(slot.insert(build())),
        };
        self.kept = true;
        kept(self)
    }

    #[inline]
    pub(super) fn overridden(&self) -> bool {
        self.kit.overrides.any_generator
            && self.field().is_some_and(|field| self.kit.overrides.generators[field.site].is_some())
    }

    pub(super) fn draw_override(&mut self) -> Option<Value> {
        let generator = self.kit.overrides.generators[self.fields[self.at].site].clone()?;
        self.kept = false;
        generator(self)
    }

    #[inline]
    pub(super) fn finish<T: Datum + Clone>(&mut self, value: Option<Value>) -> Option<T> {
        self.at += 1;
        match &value {
            Some(value) => Some(cast::<T>(&**value).clone()),
            None => None,
        }
    }

    #[inline]
    pub(super) fn field(&self) -> Option<&'static Field> {
        if self.at < self.fields.len() { Some(&self.fields[self.at]) } else { None }
    }

    pub(super) fn name(&self) -> &'static str {
        self.field().map_or("run.draw", |field| field.name)
    }

    pub(super) fn codec(&self) -> Codec {
        self.field().map(|field| (field.codec)()).unwrap_or_default()
    }

    /// The choice to make again, and whether a different one would do.
    #[inline]
    pub(super) fn wanted(&self) -> Option<(Option<&'a Choice>, bool)> {
        let How::Again { choices, repair } = self.how else { return None };
        let choice = if self.at < choices.len() { Some(&choices[self.at]) } else { None };
        Some((choice, !matches!(repair, Repair::Reject)))
    }

    pub(super) fn reject<T>(&mut self, why: Rejection) -> Option<T> {
        self.kit.rejection = why;
        None
    }

    pub(super) fn outside<T>(&mut self) -> Option<T> {
        self.reject(Rejection::Outside(self.name()))
    }

    pub(super) fn empty<T>(&mut self) -> Option<T> {
        self.reject(Rejection::Empty(self.name()))
    }

    pub(super) fn handle(&mut self) -> Option<Value> {
        let number = match (self.how, self.wanted()) {
            (How::Again { repair: Repair::Repeat, .. }, _) => self.kit.handles,
            (_, Some((Some(Choice::Handle(number)), _))) => *number,
            (_, Some((Some(Choice::Given(handle)), _))) => cast::<crate::Handle>(&**handle).0,
            _ => self.kit.handles,
        };
        self.kit.handles = self.kit.handles.max(number.saturating_add(1));
        self.kit.choices.push(Choice::Handle(number));
        Some(Rc::new(crate::Handle(number)))
    }
}
