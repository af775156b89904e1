use std::fmt::Debug;
use std::hash::Hash;

use crate::meter;

/// A system with planted bugs, and the reference model it should agree with.
///
/// The functions forward to the inherent methods of `Model` and `Sut`.
pub trait Workload: 'static {
    /// One input. Payload domains are stated on the variants.
    type Op: Debug + Clone + PartialEq;
    /// What a caller sees after one input.
    type Obs: Debug + Clone + PartialEq;
    /// A switch for one planted bug.
    type Bug: Debug + Copy + PartialEq;
    /// The reference.
    type Model: Debug + Clone + Eq + Hash;
    /// The system under test. `Clone` and `Hash` are for checking minima; a
    /// tool being measured must treat it as a black box.
    type Sut: Clone + Eq + Hash;

    /// The module's name.
    const NAME: &str;
    /// Every planted bug.
    const BUGS: &[Self::Bug];
    /// The bugs whose [`shortest`](Self::shortest) is only the best known.
    const UNPROVEN: &[Self::Bug];

    /// A fresh model.
    fn model() -> Self::Model;
    /// The precondition of `op`.
    fn allows(model: &Self::Model, op: &Self::Op) -> bool;
    /// Applies an allowed `op` to the model.
    fn expect(model: &mut Self::Model, op: &Self::Op) -> Self::Obs;
    /// A fresh system with at most one bug switched on.
    fn sut(bug: Option<Self::Bug>) -> Self::Sut;
    /// Applies an allowed `op` to the system.
    fn apply(sut: &mut Self::Sut, op: &Self::Op) -> Self::Obs;
    /// A shortest sequence that exposes `bug`, on its last step.
    fn shortest(bug: Self::Bug) -> Vec<Self::Op>;
    /// The reduced inputs over which `shortest` is checked. This gives the
    /// answers away, so a tool being measured must not use it.
    fn alphabet(bug: Self::Bug) -> Vec<Self::Op>;
}

/// Compares two observations, and marks the meter if they differ.
pub fn agree<T: PartialEq>(expected: &T, actual: &T) -> bool {
    let same = expected == actual;
    if !same {
        meter::mark_failure();
    }
    same
}

/// Runs `ops` from the start and returns the index of the first that fails.
///
/// # Panics
///
/// If the model does not allow one of `ops`.
pub fn replay<W: Workload>(bug: Option<W::Bug>, ops: &[W::Op]) -> Option<usize> {
    let (mut model, mut sut) = (W::model(), W::sut(bug));
    ops.iter().position(|op| {
        assert!(W::allows(&model, op), "{op:?} is not allowed in {model:?}");
        !agree(&W::expect(&mut model, op), &W::apply(&mut sut, op))
    })
}

/// Implements [`Workload`] from the items of the calling module, with tests.
macro_rules! workload {
    ($ty:ident, $name:literal, [$($bug:ident),+], unproven [$($open:ident),*]) => {
        #[doc = concat!("The `", $name, "` workload.")]
        #[derive(Debug, Clone, Copy)]
        pub struct $ty;

        impl crate::Workload for $ty {
            type Op = Op;
            type Obs = Obs;
            type Bug = Bug;
            type Model = Model;
            type Sut = Sut;

            const NAME: &str = $name;
            const BUGS: &[Bug] = &[$(Bug::$bug),+];
            const UNPROVEN: &[Bug] = &[$(Bug::$open),*];

            fn model() -> Model {
                Model::new()
            }
            fn allows(model: &Model, op: &Op) -> bool {
                model.allows(op)
            }
            fn expect(model: &mut Model, op: &Op) -> Obs {
                model.apply(op)
            }
            fn sut(bug: Option<Bug>) -> Sut {
                Sut::new(bug)
            }
            fn apply(sut: &mut Sut, op: &Op) -> Obs {
                sut.apply(op)
            }
            fn shortest(bug: Bug) -> Vec<Op> {
                shortest(bug)
            }
            fn alphabet(bug: Bug) -> Vec<Op> {
                alphabet(bug)
            }
        }

        #[cfg(test)]
        mod tests {
            #[test]
            fn bug_free_sut_matches_the_model() {
                crate::verify::bug_free::<super::$ty>();
            }
            $(
                #[test]
                #[allow(non_snake_case)]
                fn $bug() {
                    crate::verify::shortest::<super::$ty>(super::Bug::$bug);
                }
            )+
        }
    };
}

pub(crate) use workload;
