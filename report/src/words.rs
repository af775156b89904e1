//! The phrases that several formats share.

use chartcheck::record::Record;
use chartcheck::{Class, Dimension, Item};

pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Rounded down, so that only everything is 100%.
pub(crate) fn percent(dimension: &Dimension) -> String {
    let tenths = match dimension.total() {
        0 => 1_000,
        total => dimension.covered() as u128 * 1_000 / total as u128,
    };
    format!("{}.{}%", tenths / 10, tenths % 10)
}

pub(crate) fn fraction(dimension: &Dimension) -> String {
    format!("{}/{}", dimension.covered(), dimension.total())
}

/// Whether a dimension's items are things that the author wrote, and not outcomes or combinations of them.
pub(crate) fn is_principal(dimension: &str) -> bool {
    matches!(dimension, "states" | "transitions" | "requirements")
}

/// The classes that have a table of their own, under their headings.
pub(crate) const GAPS: [(&str, Class); 2] =
    [("Missed", Class::Missed), ("Unreachable", Class::Unreachable)];

/// Tells the classes apart without colour.
pub(crate) fn sign(class: Class) -> char {
    match class {
        Class::Covered => '✓',
        Class::Missed => '✗',
        Class::Unreachable => '⊘',
        Class::Unknown => '?',
    }
}

pub(crate) fn test_name(record: &Record) -> String {
    let shard = record.shard.map(|shard| format!(" (shard {} of {})", shard.number, shard.of));
    format!("{}::{}{}", record.target, record.name, shard.unwrap_or_default())
}

fn seed(record: &Record) -> String {
    record.seed.map(|seed| seed.to_string()).unwrap_or_default()
}

fn budget(record: &Record) -> String {
    let limits = [
        record.budget.runs.map(|runs| format!("{runs} runs")),
        record.budget.steps.map(|steps| format!("{steps} steps")),
        record.budget.milliseconds.map(|time| format!("{}s", time as f64 / 1e3)),
    ];
    limits.into_iter().flatten().collect::<Vec<_>>().join(" or ")
}

/// `tests/cart.rs:31`
pub(crate) fn place(item: &Item) -> String {
    format!("{}:{}", item.file, item.line)
}

pub(crate) const REQUIREMENT_COLUMNS: [&str; 4] = ["Requirement", "Class", "Hits", "Carried by"];

pub(crate) const TEST_COLUMNS: [&str; 6] =
    ["Test", "Runs", "Steps", "Seed", "Budget", "Stopped because"];

pub(crate) fn test_row(record: &Record) -> [String; 6] {
    let (runs, steps) = (record.runs.to_string(), record.steps.to_string());
    [test_name(record), runs, steps, seed(record), budget(record), record.stop.clone()]
}

pub(crate) const PROPERTY_COLUMNS: [&str; 6] =
    ["Property", "Verdict", "Satisfied", "Failed", "Inconclusive", "Remarks"];

pub(crate) fn property_row(property: &chartcheck::PropertyStats) -> [String; 6] {
    [
        property.title(),
        if property.is_met() { "met" } else { "not met" }.into(),
        property.satisfied.to_string(),
        property.failed.to_string(),
        property.inconclusive.to_string(),
        property.remarks(),
    ]
}
