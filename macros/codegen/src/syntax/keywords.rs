//! The words that open a line.

/// The lines that any state may have.
pub(crate) const STRUCTURE: [&str; 12] = [
    "state", "parallel", "final", "history", "deep", "on", "auto", "after", "at", "entry", "exit",
    "invoke",
];
const DECLARATIONS: [&str; 5] = ["context", "children", "events", "effects", "clock"];
/// The properties that have a name and conditions.
pub(crate) const TEMPORAL: [&str; 6] =
    ["always", "never", "sometimes", "eventually", "until", "respond"];

/// The lines that a chart and a `model_test!` block both have.
pub(crate) fn properties() -> Vec<&'static str> {
    [&TEMPORAL[..], &["reachable"]].concat()
}

/// The lines that belong to the whole chart, which the bindings of an imported chart may have too.
pub(crate) fn of_the_root() -> Vec<&'static str> {
    [&DECLARATIONS[..], &properties()].concat()
}

pub(super) fn all() -> Vec<&'static str> {
    [&STRUCTURE[..], &of_the_root()].concat()
}
