//! Small things that generated code calls.

use core::fmt;
use core::ops::Range;
use core::time::Duration;

use super::Chart;

/// `Field` is a type named after the field, for the message.
#[diagnostic::on_unimplemented(
    message = "the field `{Field}` has no initial value",
    label = "`{Self}` does not implement `Default`",
    note = "add `= VALUE` after the type, or `in GENERATOR` to make the field an input"
)]
pub trait HasDefault<Field> {
    fn initial() -> Self;
}

#[diagnostic::do_not_recommend]
impl<T: Default, Field> HasDefault<Field> for T {
    fn initial() -> Self {
        Self::default()
    }
}

/// Demands a type of the user's code. As a field, unlike an argument or a `let`, a mismatch is shown
/// on that code alone.
pub struct Typed<T> {
    pub value: T,
}

/// What `at` takes.
#[diagnostic::on_unimplemented(
    message = "`at` takes an `Option<Duration>` since the start, not `{Self}`",
    label = "the deadline"
)]
pub trait Deadline: Into<Option<Duration>> {}

impl Deadline for Duration {}

impl Deadline for Option<Duration> {}

pub fn deadline(at: impl Deadline) -> Option<Duration> {
    at.into()
}

/// Which copy of a repeated region an index means.
#[track_caller]
pub fn copy_of(region: &str, index: usize, indices: Range<usize>) -> usize {
    assert!(
        indices.contains(&index),
        "`{region}` has no copy {index}: its indices are {indices:?}"
    );
    index - indices.start
}

pub fn debug<C: Chart>(model: &C, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    let mut out = f.debug_struct(C::TABLE.name);
    out.field("states", &model.states()).field("ctx", model.context());
    if C::TABLE.advance.is_some() {
        out.field("now", &model.now());
    }
    out.finish()
}
