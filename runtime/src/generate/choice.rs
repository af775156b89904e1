//! The record of how an event was drawn.

use std::rc::Rc;

use super::{Value, canonical, mix, mix_text};

/// How one field was drawn.
#[derive(Debug, Clone)]
pub(crate) enum Choice {
    /// A place in a range.
    Int {
        value: i128,
        lo: i128,
        hi: i128,
    },
    /// An element of a `pick`, found again by `value` if there is one and otherwise by `index`.
    Pick {
        index: usize,
        len: usize,
        value: Option<Value>,
    },
    /// A value of a proptest strategy.
    Grown(Rc<Grown>),
    Handle(u32),
    /// A value written by hand or read from a file.
    Given(Value),
    /// The element of a `pick` that has this `Debug` text: if several have, the one at this place.
    Named(Rc<(String, usize)>),
}

/// A strategy's value as a recipe: a seed, and the turns taken in its tree of simpler values.
#[derive(Debug)]
pub(crate) struct Grown {
    pub seed: u64,
    /// `true` simplifies and `false` complicates.
    pub turns: Vec<bool>,
    /// Asks for as many more simplifications as the tree has.
    pub to_bottom: bool,
    /// What the recipe last gave.
    pub value: Option<Value>,
    /// The site that gave it, if that site reads nothing and so would give the same again.
    pub site: Option<usize>,
    /// The `Debug` text that a saved failure says it gives.
    pub expected: Option<String>,
}

impl Grown {
    pub fn new(seed: u64, turns: Vec<bool>) -> Self {
        Self { seed, turns, to_bottom: false, value: None, site: None, expected: None }
    }

    pub fn simplest(seed: u64) -> Self {
        Self { to_bottom: true, ..Self::new(seed, Vec::new()) }
    }
}

impl Choice {
    /// Asks a range for a value.
    pub fn int(value: i128) -> Self {
        Self::Int { value, lo: value, hi: value }
    }

    /// Asks a `pick` for an element by its place.
    pub fn nth(index: usize) -> Self {
        Self::Pick { index, len: index + 1, value: None }
    }

    /// The simplest value of a range.
    pub fn origin(lo: i128, hi: i128) -> i128 {
        if lo > 0 {
            lo
        } else if hi < 0 {
            hi
        } else {
            0
        }
    }

    /// Equal for choices that give the same value in the same model.
    pub fn key(&self) -> u64 {
        match self {
            Self::Int { value, .. } => mix(*value as u64, (*value >> 64) as u64),
            Self::Pick { index, .. } => *index as u64,
            Self::Grown(grown) => match &grown.value {
                Some(value) => mix_text(&canonical(value)),
                None => grown
                    .turns
                    .iter()
                    .fold(grown.seed ^ grown.to_bottom as u64, |key, &t| mix(key, t as u64)),
            },
            Self::Handle(number) => *number as u64,
            Self::Given(value) => mix_text(&canonical(value)),
            Self::Named(named) => mix(mix_text(&named.0), named.1 as u64),
        }
    }
}

/// An event, with all that is needed to draw it again.
#[derive(Debug)]
pub(crate) struct MoveData {
    pub case: usize,
    /// For an outcome: how many starts of its service came after the one that it answers.
    pub age: u32,
    pub choices: Vec<Choice>,
    /// Missing until it has been drawn on a model.
    pub event: Option<Value>,
}

pub(crate) type Move = Rc<MoveData>;

impl MoveData {
    /// A move to be drawn from these choices.
    pub fn request(case: usize, age: u32, choices: Vec<Choice>) -> Move {
        Rc::new(Self { case, age, choices, event: None })
    }

    #[inline]
    pub fn event(&self) -> &dyn super::Datum {
        match &self.event {
            Some(event) => &**event,
            None => panic!("a move is drawn before it is sent"),
        }
    }

    pub fn key(&self) -> u64 {
        let mut key = mix(self.case as u64, self.age as u64);
        each!(choice in self.choices.as_slice() => { key = mix(key, choice.key()) });
        key
    }
}
