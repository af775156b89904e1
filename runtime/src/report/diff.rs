//! Shows how two values differ.

use similar::{ChangeTag, TextDiff};

use super::render::{Ink, Paint};
use crate::generate::spread;

/// Values up to this long are shown whole, each on a line.
const WIDTH: usize = 80;
/// How many changed lines are shown.
const MOST_CHANGES: usize = 60;

/// Breaks a value between its entries, and a long text after each of its line ends.
fn lines(value: &str) -> String {
    let broken = |line: &str| {
        if line.len() > WIDTH { line.replace("\\n", "\\n\n") + "\n" } else { format!("{line}\n") }
    };
    spread(value, WIDTH).lines().map(broken).collect()
}

/// Each side is a name and `Debug` text.
pub(super) fn diff(out: &mut String, paint: Paint, old: (&str, &str), new: (&str, &str)) {
    let short = old.1.len().max(new.1.len()) <= WIDTH;
    let width = 8.max(old.0.len().max(new.0.len()) + 1);
    for (sign, (name, text), ink) in [('-', old, Ink::Red), ('+', new, Ink::Green)] {
        let line = format!("  {sign} {name:<width$}{}", if short { text } else { "" });
        *out += &(paint.of(ink, line.trim_end()) + "\n");
    }
    if old.1 == new.1 {
        *out += "  They print alike and are not equal: look for a NaN, or a field that `Debug` leaves out.\n";
    }
    if short {
        return;
    }
    let (old, new) = (lines(old.1), lines(new.1));
    let diff =
        TextDiff::configure().timeout(std::time::Duration::from_secs(1)).diff_lines(&old, &new);
    let mut shown = 0;
    for group in diff.grouped_ops(3) {
        *out += "    ⋮\n";
        for change in group.iter().flat_map(|op| diff.iter_changes(op)) {
            let (sign, ink) = match change.tag() {
                ChangeTag::Delete => ('-', Ink::Red),
                ChangeTag::Insert => ('+', Ink::Green),
                ChangeTag::Equal => (' ', Ink::Dim),
            };
            shown += usize::from(change.tag() != ChangeTag::Equal);
            if shown > MOST_CHANGES {
                return *out += "    ⋮ (more lines differ)\n";
            }
            *out += &(paint.of(ink, &format!("  {sign} {}", change.value().trim_end())) + "\n");
        }
    }
}

/// The same as plain text.
pub(crate) fn contrast(old: (&str, &str), new: (&str, &str)) -> String {
    let mut out = String::new();
    diff(&mut out, Paint(false), old, new);
    out
}

/// The message of a failed `assert_eq!`, split into its first lines and its two sides.
pub(super) fn assertion(message: &str) -> Option<(&str, &str, &str)> {
    let (head, sides) = message.split_once("\n  left: ")?;
    let (left, right) = sides.split_once("\n right: ")?;
    (head.starts_with("assertion `left == right`") && !right.contains('\n'))
        .then_some((head, left, right))
}
