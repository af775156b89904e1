//! The kinds of generator that may follow `in`.

use std::ops::{Bound, RangeBounds};
use std::rc::Rc;

use proptest::strategy::Strategy;

use super::pick::{Items, is_ordered};
use super::{Datum, Draw, Kept, Ranged, Value};
use crate::Handle;
use crate::choose::{Fresh, Pick};

/// Something that values of `T` can be drawn from: a [`range`], a [`pick`](crate::pick),
/// [`fresh`](crate::fresh) or any proptest [`Strategy`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not generate `{T}`",
    note = "a generator is a range, `pick(..)`, `fresh()` or a proptest strategy, with values of the field's type"
)]
pub trait Generator<T> {
    #[doc(hidden)]
    fn once(self, draw: &mut Draw<'_>) -> Option<Value>;

    #[doc(hidden)]
    fn keep(self) -> Kept
    where
        Self: 'static;
}

impl<S: Strategy<Value: Datum>> Generator<S::Value> for S {
    fn once(self, draw: &mut Draw<'_>) -> Option<Value> {
        draw.grow(&self)
    }

    fn keep(self) -> Kept
    where
        Self: 'static,
    {
        Rc::new(move |draw| draw.grow(&self))
    }
}

impl<I: IntoIterator<Item: Datum>> Generator<I::Item> for Pick<I> {
    fn once(self, draw: &mut Draw<'_>) -> Option<Value> {
        draw.pick_lazily(&mut self.0.into_iter())
    }

    fn keep(self) -> Kept
    where
        Self: 'static,
    {
        let mut items = self.0.into_iter();
        let ordered = is_ordered(items.type_name(), true);
        let list = items.all_values();
        let sorted = std::cell::OnceCell::new();
        Rc::new(move |draw| {
            let list =
                if ordered { &list } else { sorted.get_or_init(|| draw.sorted(list.clone())) };
            draw.pick(list)
        })
    }
}

impl Generator<Handle> for Fresh {
    fn once(self, draw: &mut Draw<'_>) -> Option<Value> {
        draw.handle()
    }

    fn keep(self) -> Kept {
        Rc::new(|draw| draw.handle())
    }
}

/// The generator that [`range`] returns.
#[derive(Debug, Clone, Copy)]
pub struct Range<T>(Bound<T>, Bound<T>);

/// A range as a generator, where it is not written after `in`.
///
/// A bare range is a proptest strategy too, but this one favours its ends and the values used
/// earlier in the run, and is checked on replay.
pub fn range<T: Ranged>(range: impl RangeBounds<T>) -> Range<T> {
    Range(range.start_bound().cloned(), range.end_bound().cloned())
}

impl<T: Ranged> Generator<T> for Range<T> {
    fn once(self, draw: &mut Draw<'_>) -> Option<Value> {
        Some(Rc::new(draw.within(self.0, self.1, false)?))
    }

    fn keep(self) -> Kept {
        Rc::new(move |draw| self.once(draw))
    }
}
