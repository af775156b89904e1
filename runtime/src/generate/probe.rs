//! Asks at compile time whether a type has a trait, without requiring it.
//!
//! Each question is a method on two traits. Method lookup on `&Probe<T>` finds the one for
//! `Probe<T>` if `T` meets its bounds, and otherwise borrows again and finds the fallback. This works
//! only where `T` is a known type, so the questions are asked in generated code.

use std::cmp::Ordering;
use std::hash::Hash;
use std::marker::PhantomData;
use std::rc::Rc;
use std::time::Duration;

use proptest::arbitrary::{Arbitrary, any};
use proptest::strategy::{BoxedStrategy, Strategy};
use serde::{Deserialize, Serialize};

use super::value::{Load, Save};
use super::{Datum, Draw, Sketch, Value, cast};

pub struct Probe<T: ?Sized>(PhantomData<T>);

impl<T: ?Sized> Probe<T> {
    pub const NEW: Self = Self(PhantomData);

    pub fn of(_: &T) -> Self {
        Self::NEW
    }
}

impl<T: Datum + Clone> Probe<T> {
    #[inline(always)]
    pub fn datum(value: &T) -> &dyn Datum {
        value
    }

    #[inline(always)]
    pub fn drawing<'d, 'a>(draw: &'d mut Draw<'a>) -> &'d mut Draw<'a> {
        draw
    }
}

/// Stands in for those two where a field lacks `Clone` or `Debug`. The derive on its type has said so,
/// on the field, and the build fails; this keeps each use of the field from saying so again.
pub trait NoDatum<T> {
    fn datum(_: &T) -> &dyn Datum {
        unreachable!()
    }

    fn drawing(_: &mut Draw<'_>) -> NoDraw {
        NoDraw
    }
}

impl<T> NoDatum<T> for Probe<T> {}

pub struct NoDraw;

impl NoDraw {
    pub fn from<T>(self, _: impl Sized) -> Option<T> {
        None
    }

    pub fn fixed<T, G>(self, _: fn() -> G) -> Option<T> {
        None
    }

    pub fn any<T>(self, _: fn() -> Option<BoxedStrategy<T>>) -> Option<T> {
        None
    }
}

macro_rules! question {
    ($yes:ident / $no:ident: fn $name:ident($($arg:ident: $ty:ty),*) -> $answer:ty
     where [$($bounds:tt)*] $body:block) => {
        pub trait $yes<T> {
            fn $name(&self, $($arg: $ty),*) -> Option<$answer>;
        }

        impl<T> $yes<T> for Probe<T> where $($bounds)* {
            fn $name(&self, $($arg: $ty),*) -> Option<$answer> $body
        }

        pub trait $no<T> {
            fn $name(&self, $(_: $ty),*) -> Option<$answer> {
                None
            }
        }

        impl<T> $no<T> for &Probe<T> {}
    };
}

question!(HasEq / NoEq: fn equal() -> fn(&dyn Datum, &dyn Datum) -> bool
where [T: PartialEq + 'static] {
    Some(|a, b| cast::<T>(a) == cast::<T>(b))
});

question!(HasOrd / NoOrd: fn order() -> fn(&dyn Datum, &dyn Datum) -> Ordering
where [T: Ord + 'static] {
    Some(|a, b| cast::<T>(a).cmp(cast::<T>(b)))
});

// Not `DeserializeOwned`: lookup ignores lifetimes, so `&'static str` would be let in and then fail
// to compile. This way it fails to load, and is saved by the way it was drawn.
question!(HasSerde / NoSerde: fn serde() -> (Save, Load)
where [T: Serialize + Deserialize<'static> + Datum] {
    Some((
        |value| serde_json::to_value(cast::<T>(value)).ok(),
        |json| Ok(Rc::new(T::deserialize(json)?) as Value),
    ))
});

question!(HasArbitrary / NoArbitrary: fn arbitrary() -> BoxedStrategy<T>
where [T: Arbitrary + 'static] {
    Some(any::<T>().boxed())
});

question!(HasHash / NoHash: fn hashed(value: &T, sketch: &mut Sketch) -> ()
where [T: Hash] {
    value.hash(sketch);
    Some(())
});

pub trait HasLen<'a, T> {
    fn length(&self, value: &'a T) -> Option<usize>;
}

impl<'a, T: 'a> HasLen<'a, T> for Probe<T>
where
    &'a T: IntoIterator,
{
    fn length(&self, value: &'a T) -> Option<usize> {
        Some(value.into_iter().size_hint().0)
    }
}

pub trait NoLen<T> {
    fn length(&self, _: &T) -> Option<usize> {
        None
    }
}

impl<T> NoLen<T> for &Probe<T> {}

question!(IsNumber / NoNumber: fn number(value: &T) -> i128
where [T: Number] {
    value.number()
});

/// A constant that generators may aim at. Durations count in milliseconds.
pub trait Number {
    fn number(&self) -> Option<i128>;
}

macro_rules! numbers {
    ($($ty:ty)*) => {$(
        impl Number for $ty {
            fn number(&self) -> Option<i128> {
                i128::try_from(*self).ok()
            }
        }
    )*};
}

numbers!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);

impl Number for Duration {
    fn number(&self) -> Option<i128> {
        self.as_millis().number()
    }
}

/// Brings every question into scope, under no name.
pub mod questions {
    pub use super::{
        HasArbitrary as _, HasEq as _, HasHash as _, HasLen as _, HasOrd as _, HasSerde as _,
        IsNumber as _,
    };
    pub use super::{
        NoArbitrary as _, NoDatum as _, NoEq as _, NoHash as _, NoLen as _, NoNumber as _,
        NoOrd as _, NoSerde as _,
    };
}
