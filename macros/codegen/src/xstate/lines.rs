//! Says on which line each value of a JSON text begins, which the parser does not keep.

use jzon::JsonValue;

/// The same tree as `text`, which is valid JSON, with `[LINE]` in place of each plain value and
/// `[LINE, inside]` in place of each object or array.
pub(super) fn lines_of(text: &str) -> JsonValue {
    let (mut shadow, mut line, mut rest) = (String::new(), 1, text);
    while let Some(first) = rest.chars().next() {
        let (token, after) = rest.split_at(token_length(rest));
        match first {
            '\n' => line += 1,
            '{' | '[' => shadow += &format!("[{line},{first}"),
            '}' | ']' => shadow += &format!("{first}]"),
            ' ' | '\t' | '\r' => {}
            ',' | ':' => shadow += token,
            '"' if after.trim_start().starts_with(':') => shadow += token,
            _ => shadow += &format!("[{line}]"),
        }
        rest = after;
    }
    // It is twice as deep, which may be past the parser's limit.
    jzon::parse(&shadow).unwrap_or(JsonValue::Null)
}

fn token_length(text: &str) -> usize {
    let (bytes, mut end) = (text.as_bytes(), 1);
    if bytes[0] != b'"' {
        let word = bytes.iter().position(|byte| b"{}[],: \t\r\n".contains(byte));
        return word.unwrap_or(bytes.len()).max(1);
    }
    while bytes[end] != b'"' {
        end += if bytes[end] == b'\\' { 2 } else { 1 };
    }
    end + 1
}
