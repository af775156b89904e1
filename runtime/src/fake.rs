//! Realistic names, addresses and the like, from the `fake` crate, that follow the seed and shrink.
//!
//! ```
//! use chartcheck::fake::{self, faker::address::en::CityName};
//! use chartcheck::prelude::*;
//!
//! statechart! {
//!     Signups {
//!         events { Join { email: String in fake::email(), city: String in fake::of(CityName()) } }
//!         on Join { .. };
//!     }
//! }
//! ```

use std::fmt::{self, Debug};
use std::sync::{Arc, OnceLock};

use ::fake::faker::{internet::en::SafeEmail, name::en::Name};
pub use ::fake::{Dummy, Faker, faker};
use proptest::strategy::{NewTree, Strategy, ValueTree};
use proptest::test_runner::{RngAlgorithm, TestRng, TestRunner};

use crate::generate::size;

/// How many of a faker's values a failing one may be exchanged for.
const STOCK: usize = 256;

/// The values of any faker, as a strategy.
///
/// A value shrinks only to another that the faker made: the shortest that still fails, of a fixed 256.
pub fn of<T: Dummy<F> + Clone + Debug, F>(faker: F) -> Fake<T, F> {
    Fake(Arc::new((faker, OnceLock::new())))
}

/// A person's full name.
pub fn name() -> impl Strategy<Value = String> + Clone {
    of(Name())
}

/// An e-mail address, at a domain that is reserved for examples.
pub fn email() -> impl Strategy<Value = String> + Clone {
    of(SafeEmail())
}

/// The strategy that [`of`] returns.
#[must_use = "a strategy does nothing until it is drawn from"]
pub struct Fake<T, F>(Arc<(F, OnceLock<Vec<T>>)>);

impl<T, F> Clone for Fake<T, F> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl<T, F> Debug for Fake<T, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "fake::of({})", std::any::type_name::<F>())
    }
}

impl<T: Dummy<F> + Debug, F> Fake<T, F> {
    /// The simplest first. It is the same in every process.
    fn stock(&self) -> &[T] {
        let (faker, stock) = &*self.0;
        stock.get_or_init(|| {
            let mut rng = TestRng::deterministic_rng(RngAlgorithm::ChaCha);
            let mut stock: Vec<T> =
                (0..STOCK).map(|_| T::dummy_with_rng(faker, &mut rng)).collect();
            stock.sort_by_cached_key(|value| size(value));
            stock.dedup_by_key(|value| size(value));
            stock
        })
    }
}

impl<T: Dummy<F> + Clone + Debug, F> Strategy for Fake<T, F> {
    type Tree = FakeTree<T, F>;
    type Value = T;

    fn new_tree(&self, runner: &mut TestRunner) -> NewTree<Self> {
        let drawn = T::dummy_with_rng(&self.0.0, runner.rng());
        Ok(FakeTree { fake: self.clone(), drawn, trial: None, settled: false })
    }
}

/// Tries the stock in order, so the first value that fails is the last one tried.
#[doc(hidden)]
pub struct FakeTree<T, F> {
    fake: Fake<T, F>,
    drawn: T,
    trial: Option<usize>,
    settled: bool,
}

impl<T: Dummy<F> + Debug, F> FakeTree<T, F> {
    fn propose(&mut self, index: usize) {
        let simpler = self.fake.stock().get(index).is_some_and(|it| size(it) < size(&self.drawn));
        (self.trial, self.settled) = (simpler.then_some(index), !simpler);
    }
}

impl<T: Dummy<F> + Clone + Debug, F> ValueTree for FakeTree<T, F> {
    type Value = T;

    fn current(&self) -> T {
        self.trial.map_or(&self.drawn, |index| &self.fake.stock()[index]).clone()
    }

    fn simplify(&mut self) -> bool {
        if self.settled || self.trial.is_some() {
            return false;
        }
        self.propose(0);
        !self.settled
    }

    fn complicate(&mut self) -> bool {
        self.trial.map(|index| self.propose(index + 1)).is_some()
    }
}
