//! Keeps names and values as text in each format.

use std::fmt::Write;

/// Spells out what a terminal would obey, XML forbids, or would reorder the text around it.
fn spelled(text: &str, keep: &[char]) -> String {
    let mut out = String::with_capacity(text.len());
    for c in text.chars() {
        let hidden = c.is_control()
            || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}');
        if hidden && !keep.contains(&c) {
            out.extend(c.escape_default());
        } else {
            out.push(c);
        }
    }
    out
}

/// Text that stays on one line.
pub(crate) fn line(text: &str) -> String {
    spelled(text, &[])
}

/// The text with its lines kept, and with what a terminal would obey spelled out.
pub fn lines(text: &str) -> String {
    spelled(&text.replace("\r\n", "\n"), &['\n', '\t'])
}

fn entities(text: &str) -> String {
    let text = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    text.replace('"', "&quot;").replace('\'', "&#39;")
}

/// One line of HTML or XML, as content or as an attribute.
pub(crate) fn xml(text: &str) -> String {
    entities(&line(text))
}

/// Several lines of HTML or XML content.
pub(crate) fn xml_lines(text: &str) -> String {
    entities(&lines(text))
}

/// One line of Markdown, which may be a table's cell.
pub(crate) fn markdown(text: &str) -> String {
    let mut out = String::new();
    for c in line(text).chars() {
        match c {
            '<' => out.push_str("&lt;"),
            '>' => out.push_str("&gt;"),
            '&' => out.push_str("&amp;"),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '#' | '~' | '$' | '@' => {
                out.extend(['\\', c])
            }
            _ => out.push(c),
        }
    }
    out
}

/// A fenced block of Markdown that nothing inside it can close.
pub(crate) fn fenced(text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}text\n{}\n{fence}\n", lines(text))
}

/// One line inside a quoted string of DOT, which reads entities too.
pub(crate) fn dot(text: &str) -> String {
    line(text).replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;")
}

/// One line of Mermaid. It has no quoting, so whatever is not plainly safe is given by its number.
pub(crate) fn mermaid(text: &str) -> String {
    let mut out = String::new();
    for c in line(text).chars() {
        let after_word = out.ends_with(char::is_alphanumeric);
        // Its lexer finds `direction LR` anywhere in a line.
        let keyword = c == ' ' && out.to_ascii_lowercase().ends_with("direction");
        if c.is_alphanumeric() || c == '_' && after_word || " .,()=!?/✓✗⊘×→".contains(c) && !keyword
        {
            out.push(c);
        } else {
            _ = write!(out, "#{};", c as u32);
        }
    }
    if out.trim().is_empty() { "#32;".into() } else { out }
}
