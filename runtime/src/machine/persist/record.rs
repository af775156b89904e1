//! What serde's derives would write for a context or an enum, from much less generated code.
//!
//! A derive demands its bounds at once, and is slow to compile. Generated code instead hands over
//! the fields as a balanced tree of tuples: `()` is no field, `(T,)` is one, and `(L, R)` is those
//! of both sides.

use alloc::format;
use core::fmt;
use core::marker::PhantomData;

use serde::de::{
    self, DeserializeSeed, EnumAccess, Error, MapAccess, SeqAccess, VariantAccess, Visitor,
};
use serde::ser::{SerializeStruct, SerializeTuple};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// The name of a struct or a variant, and those of its fields. A tuple's have none.
#[derive(Clone, Copy)]
pub struct Form(pub &'static str, pub &'static [&'static str]);

/// A tree of fields to write.
pub trait Save {
    const LEN: usize;
    fn save<S: Serializer>(&self, at: usize, serializer: S) -> Result<S::Ok, S::Error>;
}

impl Save for () {
    const LEN: usize = 0;

    fn save<S: Serializer>(&self, _: usize, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_unit()
    }
}

impl<T: Serialize> Save for (&T,) {
    const LEN: usize = 1;

    fn save<S: Serializer>(&self, _: usize, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.serialize(serializer)
    }
}

impl<L: Save, R: Save> Save for (L, R) {
    const LEN: usize = L::LEN + R::LEN;

    fn save<S: Serializer>(&self, at: usize, serializer: S) -> Result<S::Ok, S::Error> {
        match at.checked_sub(L::LEN) {
            None => self.0.save(at, serializer),
            Some(at) => self.1.save(at, serializer),
        }
    }
}

struct Nth<'a, F>(&'a F, usize);

impl<F: Save> Serialize for Nth<'_, F> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.save(self.1, serializer)
    }
}

/// Fields, written as a struct or a tuple.
pub struct Record<F>(pub Form, pub F);

impl<F: Save> Serialize for Record<F> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self(Form(name, names), fields) = self;
        if names.len() < F::LEN {
            let mut tuple = serializer.serialize_tuple(F::LEN)?;
            (0..F::LEN).try_for_each(|at| tuple.serialize_element(&Nth(fields, at)))?;
            return tuple.end();
        }
        let mut record = serializer.serialize_struct(name, F::LEN)?;
        (0..F::LEN).try_for_each(|at| record.serialize_field(names[at], &Nth(fields, at)))?;
        record.end()
    }
}

/// A tree of fields to read.
pub trait Load<'de>: Sized {
    const LEN: usize;
    /// The same tree, with each field optional.
    type Slots: Default;
    /// False if the field had been read before.
    fn fill<D: Deserializer<'de>>(
        slots: &mut Self::Slots,
        at: usize,
        from: D,
    ) -> Result<bool, D::Error>;
    /// An error is the position of a missing field.
    fn finish(slots: Self::Slots) -> Result<Self, usize>;
}

impl<'de> Load<'de> for () {
    const LEN: usize = 0;
    type Slots = ();

    fn fill<D: Deserializer<'de>>((): &mut (), _: usize, _: D) -> Result<bool, D::Error> {
        Ok(false)
    }

    fn finish((): ()) -> Result<Self, usize> {
        Ok(())
    }
}

impl<'de, T: Deserialize<'de>> Load<'de> for (T,) {
    const LEN: usize = 1;
    type Slots = Option<T>;

    fn fill<D: Deserializer<'de>>(
        slot: &mut Option<T>,
        _: usize,
        from: D,
    ) -> Result<bool, D::Error> {
        Ok(slot.replace(T::deserialize(from)?).is_none())
    }

    fn finish(slot: Option<T>) -> Result<Self, usize> {
        slot.map(|value| (value,)).ok_or(0)
    }
}

impl<'de, L: Load<'de>, R: Load<'de>> Load<'de> for (L, R) {
    const LEN: usize = L::LEN + R::LEN;
    type Slots = (L::Slots, R::Slots);

    fn fill<D: Deserializer<'de>>(
        slots: &mut Self::Slots,
        at: usize,
        from: D,
    ) -> Result<bool, D::Error> {
        match at.checked_sub(L::LEN) {
            None => L::fill(&mut slots.0, at, from),
            Some(at) => R::fill(&mut slots.1, at, from),
        }
    }

    fn finish((left, right): Self::Slots) -> Result<Self, usize> {
        Ok((L::finish(left)?, R::finish(right).map_err(|at| L::LEN + at)?))
    }
}

struct Fill<'a, 'de, F: Load<'de>>(&'a mut F::Slots, usize);

impl<'de, F: Load<'de>> DeserializeSeed<'de> for Fill<'_, 'de, F> {
    type Value = bool;

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<bool, D::Error> {
        F::fill(self.0, self.1, from)
    }
}

/// Reads one of some names, as its position.
#[derive(Clone, Copy)]
struct Name {
    among: &'static [&'static str],
    is_variant: bool,
}

impl<'de> DeserializeSeed<'de> for Name {
    type Value = usize;

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<usize, D::Error> {
        from.deserialize_identifier(self)
    }
}

impl Visitor<'_> for Name {
    type Value = usize;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "one of {:?}", self.among)
    }

    fn visit_u64<E: Error>(self, at: u64) -> Result<usize, E> {
        let known = usize::try_from(at).ok().filter(|&at| at < self.among.len());
        known.ok_or_else(|| E::invalid_value(de::Unexpected::Unsigned(at), &self))
    }

    fn visit_str<E: Error>(self, name: &str) -> Result<usize, E> {
        let unknown = if self.is_variant { E::unknown_variant } else { E::unknown_field };
        self.among.iter().position(|known| *known == name).ok_or_else(|| unknown(name, self.among))
    }

    fn visit_bytes<E: Error>(self, name: &[u8]) -> Result<usize, E> {
        self.visit_str(&alloc::string::String::from_utf8_lossy(name))
    }
}

struct Fields<F>(Form, PhantomData<F>);

impl<'de, F: Load<'de>> DeserializeSeed<'de> for Fields<F> {
    type Value = F;

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<F, D::Error> {
        match self.0 {
            Form(_, names) if names.len() < F::LEN => from.deserialize_tuple(F::LEN, self),
            Form(name, names) => from.deserialize_struct(name, names, self),
        }
    }
}

impl<'de, F: Load<'de>> Visitor<'de> for Fields<F> {
    type Value = F;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the {} fields of `{}`", F::LEN, self.0.0)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut seq: A) -> Result<F, A::Error> {
        let (mut slots, mut at) = (F::Slots::default(), 0);
        while at < F::LEN && seq.next_element_seed(Fill::<F>(&mut slots, at))?.is_some() {
            at += 1;
        }
        F::finish(slots).map_err(|at| Error::invalid_length(at, &self))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<F, A::Error> {
        let (mut slots, Form(name, among)) = (F::Slots::default(), self.0);
        while let Some(at) = map.next_key_seed(Name { among, is_variant: false })? {
            if !map.next_value_seed(Fill::<F>(&mut slots, at))? {
                return Err(Error::duplicate_field(among[at]));
            }
        }
        F::finish(slots).map_err(|at| match among.get(at) {
            Some(field) => Error::missing_field(field),
            None => Error::custom(format!("the fields of `{name}` have no names")),
        })
    }
}

pub fn load_record<'de, F: Load<'de>, D: Deserializer<'de>>(
    from: D,
    form: Form,
) -> Result<F, D::Error> {
    Fields(form, PhantomData).deserialize(from)
}

pub fn load_variant<'de, F: Load<'de>, A: VariantAccess<'de>>(
    from: A,
    form: Form,
) -> Result<F, A::Error> {
    from.newtype_variant_seed(Fields(form, PhantomData))
}

/// Apart from [`Variants`], because rustc 1.95 crashes on a constant whose impl is bounded by a type
/// that the user has misspelt.
pub trait Named: Sized {
    /// An enum's name and its variants'.
    const FORM: Form;
}

/// An enum to read.
pub trait Variants<'de>: Named {
    fn load<A: VariantAccess<'de>>(variant: usize, from: A) -> Result<Self, A::Error>;
}

struct Variant<E>(PhantomData<E>);

impl<'de, E: Variants<'de>> Visitor<'de> for Variant<E> {
    type Value = E;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a `{}`", E::FORM.0)
    }

    fn visit_enum<A: EnumAccess<'de>>(self, from: A) -> Result<E, A::Error> {
        let (variant, fields) = from.variant_seed(Name { among: E::FORM.1, is_variant: true })?;
        E::load(variant, fields)
    }
}

pub fn read_enum<'de, E: Variants<'de>, D: Deserializer<'de>>(from: D) -> Result<E, D::Error> {
    from.deserialize_enum(E::FORM.0, E::FORM.1, Variant(PhantomData))
}
