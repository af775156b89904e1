//! Assertions on what a user reads.

use std::fmt::Display;

/// Fails, showing the whole text, unless it holds each of `parts`.
#[track_caller]
pub fn assert_says(text: &impl Display, parts: &[&str]) {
    let text = text.to_string();
    for part in parts {
        assert!(text.contains(part), "expected {part:?} in:\n{text}");
    }
}
