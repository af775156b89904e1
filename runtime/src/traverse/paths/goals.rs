//! What a tour must cover.

use crate::generate::{Cause, Kit, Model};
use crate::machine::Mark;
use crate::temporal::PropertyKind;

/// Equal for events that count as one.
pub(super) type Kind = (usize, u64);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Goal {
    /// The place of a node.
    At(u64),
    Took(usize),
    /// A transition, and what took it.
    By(usize, Kind),
    Pair(usize, usize),
    /// The guard of this transition was false.
    Blocked(usize),
    /// A condition of a property held: the first, or the second.
    Held(usize, bool),
    /// A place, and what is refused there.
    Refused(u64, Kind),
}

/// The guards that a step failed, and the conditions that hold after it and that a campaign must see hold.
pub(super) fn outcomes(
    kit: &Kit,
    model: &dyn Model,
    cause: Option<Cause<'_>>,
    marks: &[Mark],
) -> Vec<Goal> {
    let blocked =
        |mark: &Mark| if let Mark::Blocked(t) = *mark { Some(Goal::Blocked(t)) } else { None };
    let mut goals: Vec<_> = marks.iter().filter_map(blocked).collect();
    for (index, property) in kit.schema.properties.iter().enumerate() {
        if property.kind == PropertyKind::Sometimes || property.kind.obliges() {
            let (first, second) = model.conditions(index, cause);
            goals.extend(first.then_some(Goal::Held(index, false)));
            goals.extend(second.then_some(Goal::Held(index, true)));
        }
    }
    goals
}
