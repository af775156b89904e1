//! Payloads without their types.

use std::any::Any;
use std::cmp::Ordering;
use std::fmt::Debug;
use std::rc::Rc;

use super::canonical;

/// Any payload or event.
pub trait Datum: Any + Debug {
    fn share(&self) -> Value;
}

impl<T: Any + Clone + Debug> Datum for T {
    fn share(&self) -> Value {
        Rc::new(self.clone())
    }
}

pub type Value = Rc<dyn Datum>;

/// Gives a value its type back.
#[inline]
pub(crate) fn cast<T: Any>(value: &dyn Datum) -> &T {
    match (value as &dyn Any).downcast_ref() {
        Some(value) => value,
        None => panic!("{value:?} is not a {}", std::any::type_name::<T>()),
    }
}

pub(super) fn same_type(a: &dyn Datum, b: &dyn Datum) -> bool {
    (a as &dyn Any).type_id() == (b as &dyn Any).type_id()
}

type Binary<R> = fn(&dyn Datum, &dyn Datum) -> R;
pub type Save = fn(&dyn Datum) -> Option<serde_json::Value>;
pub type Load = fn(serde_json::Value) -> Result<Value, serde_json::Error>;

/// What a type offers beyond `Clone + Debug`.
#[derive(Clone, Copy, Default)]
pub struct Codec {
    pub equal: Option<Binary<bool>>,
    pub order: Option<Binary<Ordering>>,
    pub serde: Option<(Save, Load)>,
}

impl Codec {
    pub(crate) fn same(&self, a: &dyn Datum, b: &dyn Datum) -> bool {
        match self.equal {
            Some(equal) if equal(a, b) => true,
            // A NaN equals nothing, and must still be found again.
            Some(equal) if equal(a, a) => false,
            _ => canonical(a) == canonical(b),
        }
    }
}
