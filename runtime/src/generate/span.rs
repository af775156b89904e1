//! Draws from a range. Every range is a run of whole numbers with a unit.

use std::ops::{Bound, RangeBounds};
use std::rc::Rc;
use std::time::Duration;

use super::{Choice, Datum, Draw, cast};

const MILLISECOND: f64 = 1e6;

/// A type whose ranges can be drawn from: the integers, the floats, `char` and `Duration`.
#[diagnostic::on_unimplemented(
    message = "a range does not generate `{Self}`",
    note = "ranges cover integers, floats, `char` and `Duration`; use `pick(..)` or `(..).prop_map(..)`"
)]
pub trait Ranged: Datum + Copy + PartialOrd {
    /// The first and last number, and the unit.
    #[doc(hidden)]
    fn span(start: Bound<Self>, end: Bound<Self>) -> (i128, i128, f64);
    #[doc(hidden)]
    fn at(number: i128, unit: f64) -> Self;
    #[doc(hidden)]
    fn number(self, unit: f64) -> i128;
}

/// The span of a type whose values are all whole units, between `least` and `most`.
#[inline]
fn whole<T: Ranged>(
    start: Bound<T>,
    end: Bound<T>,
    limits: (T, T),
    unit: f64,
) -> (i128, i128, f64) {
    let lo = match start {
        Bound::Included(start) => start.number(unit),
        Bound::Excluded(start) => start.number(unit).saturating_add(1),
        Bound::Unbounded => limits.0.number(unit),
    };
    let hi = match end {
        Bound::Included(end) => end.number(unit),
        Bound::Excluded(end) => match end.number(unit).checked_sub(1) {
            Some(hi) => hi,
            None => return (1, 0, unit),
        },
        Bound::Unbounded => limits.1.number(unit),
    };
    (lo, hi, unit)
}

macro_rules! integers {
    ($($ty:ty)*) => {$(
        impl Ranged for $ty {
            #[inline]
            fn span(start: Bound<Self>, end: Bound<Self>) -> (i128, i128, f64) {
                whole(start, end, (Self::MIN, Self::MAX), 1.0)
            }

            #[inline]
            fn at(number: i128, _: f64) -> Self {
                number as Self
            }

            #[inline]
            fn number(self, _: f64) -> i128 {
                self as i128
            }
        }
    )*};
}

integers!(u8 u16 u32 u64 usize i8 i16 i32 i64 i128 isize);

/// The unit of a `u128` range that is moved down by 2^127.
const SHIFTED: f64 = 2.0;

/// A range that reaches past `i128::MAX` needs the negative numbers too. From a small start it is
/// numbered 0, -1, 1, -2 and so on, which keeps the start simplest, and its unit is minus that start.
impl Ranged for u128 {
    fn span(start: Bound<Self>, end: Bound<Self>) -> (i128, i128, f64) {
        let (lo, hi, _) = whole(start, end, (0, Self::MAX), SHIFTED);
        let (first, last) = (Self::at(lo, SHIFTED), Self::at(hi, SHIFTED));
        if lo <= hi && hi < 0 {
            (first as i128, last as i128, 1.0)
        } else if lo <= hi && first < 1 << f64::MANTISSA_DIGITS {
            let width = last - first;
            ((width.div_ceil(2) as i128).wrapping_neg(), (width / 2) as i128, -(first as f64))
        } else {
            (lo, hi, SHIFTED)
        }
    }

    fn at(number: i128, unit: f64) -> Self {
        match unit {
            1.0 => number as Self,
            SHIFTED => (number ^ i128::MIN) as Self,
            _ => (((number << 1) ^ (number >> 127)) as Self).wrapping_add(-unit as Self),
        }
    }

    fn number(self, unit: f64) -> i128 {
        match unit {
            1.0 => self as i128,
            SHIFTED => self as i128 ^ i128::MIN,
            _ => {
                let place = self.saturating_sub(-unit as Self);
                (place >> 1) as i128 ^ -((place & 1) as i128)
            }
        }
    }
}

/// Numbered without the gap that the surrogates leave.
impl Ranged for char {
    fn span(start: Bound<Self>, end: Bound<Self>) -> (i128, i128, f64) {
        whole(start, end, (Self::MIN, Self::MAX), 1.0)
    }

    fn at(number: i128, _: f64) -> Self {
        let code = number as u32 + if number < 0xD800 { 0 } else { 0x800 };
        Self::from_u32(code).expect("the number is in a range of chars")
    }

    fn number(self, _: f64) -> i128 {
        i128::from(self as u32 - if self < '\u{E000}' { 0 } else { 0x800 })
    }
}

/// Counted in milliseconds unless a bound is finer.
impl Ranged for Duration {
    fn span(start: Bound<Self>, end: Bound<Self>) -> (i128, i128, f64) {
        let fine = |bound| {
            matches!(bound, Bound::Included(time) | Bound::Excluded(time)
                if Self::subsec_nanos(&time) % 1_000_000 != 0)
        };
        let unit = if fine(start) || fine(end) { 1.0 } else { MILLISECOND };
        whole(start, end, (Self::ZERO, Self::MAX), unit)
    }

    fn at(number: i128, unit: f64) -> Self {
        let per_second = (1e9 / unit) as i128;
        Self::new((number / per_second) as u64, (number % per_second) as u32 * unit as u32)
    }

    fn number(self, unit: f64) -> i128 {
        (if unit == MILLISECOND { self.as_millis() } else { self.as_nanos() }) as i128
    }
}

macro_rules! floats {
    ($($ty:ty)*) => {$(
        /// Counted in a power of two so fine that every multiple in the range is exact.
        impl Ranged for $ty {
            fn span(start: Bound<Self>, end: Bound<Self>) -> (i128, i128, f64) {
                let lo = match start {
                    Bound::Included(start) => start,
                    Bound::Excluded(start) => start.next_up(),
                    Bound::Unbounded => Self::MIN,
                };
                let hi = match end {
                    Bound::Included(end) => end,
                    Bound::Excluded(end) => end.next_down(),
                    Bound::Unbounded => Self::MAX,
                };
                if lo.is_nan() || hi.is_nan() {
                    return (1, 0, 1.0);
                }
                let (lo, hi) = (lo.max(Self::MIN), hi.min(Self::MAX));
                let largest = lo.abs().max(hi.abs()).max(Self::MIN_POSITIVE);
                let unit = f64::from(largest - largest.next_down());
                ((f64::from(lo) / unit).ceil() as i128, (f64::from(hi) / unit).floor() as i128, unit)
            }

            fn at(number: i128, unit: f64) -> Self {
                (number as f64 * unit) as Self
            }

            fn number(self, unit: f64) -> i128 {
                (f64::from(self) / unit) as i128
            }
        }
    )*};
}

floats!(f32 f64);

impl Draw<'_> {
    /// Draws from a range that follows `in`.
    #[inline]
    pub fn range<T: Ranged>(&mut self, start: Bound<T>, end: Bound<T>) -> Option<T> {
        self.ranged(start, end, false)
    }

    /// Draws the length of an `Advance`, within the chart's `clock`.
    pub fn elapse(&mut self, start: Bound<Duration>, end: Bound<Duration>) -> Option<Duration> {
        let start = if let Bound::Unbounded = start {
            Bound::Included(Duration::from_millis(1))
        } else {
            start
        };
        self.ranged(start, end, true)
    }

    #[inline]
    fn ranged<T: Ranged>(&mut self, start: Bound<T>, end: Bound<T>, time: bool) -> Option<T> {
        if self.overridden() {
            let value = self.draw_override();
            return self.finish(value);
        }
        let value = self.within(start, end, time);
        self.at += 1;
        value
    }

    pub(super) fn within<T: Ranged>(
        &mut self,
        start: Bound<T>,
        end: Bound<T>,
        time: bool,
    ) -> Option<T> {
        let (lo, hi, unit) = T::span(start, end);
        let mut wanted = None;
        if let Some((Some(Choice::Given(given)), repair)) = self.wanted() {
            let value = *cast::<T>(&**given);
            // Without a `clock`, time that is sent by hand has no bounds.
            let inside = (start, end).contains(&value) || time && end == Bound::Unbounded;
            let number = value.number(unit);
            if !inside && !repair {
                return self.outside();
            } else if inside && (number < lo || number > hi || T::at(number, unit) != value) {
                self.kit.choices.push(Choice::Given(Rc::clone(given)));
                return Some(value);
            }
            wanted = Some(number);
        }
        match self.int(lo, hi, wanted, time) {
            Some(number) => Some(T::at(number, unit)),
            None => None,
        }
    }

    fn int(&mut self, lo: i128, hi: i128, given: Option<i128>, time: bool) -> Option<i128> {
        if lo > hi {
            return self.empty();
        }
        let value = match (self.wanted(), given) {
            (None, _) if time => self.fresh_time(lo, hi),
            (None, _) => self.fresh_int(lo, hi),
            (Some((_, repair)), Some(value))
            | (Some((Some(&Choice::Int { value, .. }), repair)), None) => {
                if lo <= value && value <= hi {
                    value
                } else if repair {
                    value.clamp(lo, hi)
                } else {
                    return self.outside();
                }
            }
            (Some((Some(_), false)), None) => return self.outside(),
            (Some(_), None) => Choice::origin(lo, hi),
        };
        self.kit.choices.push(Choice::Int { value, lo, hi });
        Some(value)
    }
}
