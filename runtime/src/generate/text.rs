//! Reads the nesting of `Debug` text, which is all that some values will tell.

use std::fmt::Debug;
use std::str::Chars;

use crate::sort::sort_by;

/// Text between two commas: plain runs and bracketed lists.
type Entry = Vec<Piece>;

enum Piece {
    Text(String),
    List { open: char, entries: Vec<Entry>, close: Option<char> },
}

/// Brackets nested deeper than this are read as plain text.
const DEEPEST: usize = 100;

/// Reads entries up to the bracket that closes them.
fn entries(chars: &mut Chars<'_>, depth: usize) -> (Vec<Entry>, Option<char>) {
    let (mut list, mut entry, mut text) = (Vec::new(), Vec::new(), String::new());
    loop {
        let next = chars.next();
        match next {
            Some(open @ ('(' | '[' | '{')) if depth < DEEPEST => {
                let (entries, close) = entries(chars, depth + 1);
                entry.extend([
                    Piece::Text(std::mem::take(&mut text)),
                    Piece::List { open, entries, close },
                ]);
            }
            Some(quote @ ('"' | '\'')) => {
                text.push(quote);
                while let Some(inside) = chars.next() {
                    text.push(inside);
                    match inside {
                        '\\' => text.extend(chars.next()),
                        _ if inside == quote => break,
                        _ => {}
                    }
                }
            }
            Some(c) if depth == 0 || !matches!(c, ',' | ')' | ']' | '}') => text.push(c),
            _ => {
                entry.push(Piece::Text(std::mem::take(&mut text)));
                list.push(std::mem::take(&mut entry));
                if next != Some(',') {
                    return (list, next);
                }
            }
        }
    }
}

fn flat(entry: &Entry) -> String {
    let mut out = String::new();
    for piece in entry {
        match piece {
            Piece::Text(text) => out.push_str(text),
            Piece::List { open, entries, close } => {
                let mut entries: Vec<String> = entries.iter().map(flat).collect();
                // A struct's brace is followed by a space, and a map's is not.
                let unordered = *open == '{' && !entries[0].starts_with(' ');
                if unordered {
                    entries.iter_mut().for_each(|entry| *entry = entry.trim_start().to_owned());
                    let digits = |text: &str| text.bytes().take_while(u8::is_ascii_digit).count();
                    sort_by(&mut entries, |a, b| (digits(a), a).cmp(&(digits(b), b)));
                }
                out.push(*open);
                out.push_str(&entries.join(if unordered { ", " } else { "," }));
                out.extend(*close);
            }
        }
    }
    out
}

/// The `Debug` text of a value with the entries of each map and set sorted, so that it does not
/// depend on a hasher's seed.
pub(crate) fn canonical(value: &dyn Debug) -> String {
    let text = format!("{value:?}");
    if text.contains('{') { flat(&entries(&mut text.chars(), 0).0[0]) } else { text }
}

/// Orders values that have no order of their own, the simplest first.
pub(crate) fn size(value: &dyn Debug) -> (usize, String) {
    let text = canonical(value);
    (text.len(), text)
}

/// Breaks `Debug` text into indented lines, wherever a list is wider than `width`.
pub(crate) fn spread(text: &str, width: usize) -> String {
    fn write(entry: &Entry, indent: usize, width: usize, out: &mut String) {
        let whole = flat(entry);
        if whole.len() <= width {
            return out.push_str(whole.trim());
        }
        for (nth, piece) in entry.iter().enumerate() {
            match piece {
                Piece::Text(text) => out.push_str(if nth == 0 { text.trim_start() } else { text }),
                Piece::List { open, entries, close } => {
                    out.push(*open);
                    for entry in entries {
                        out.push_str(&format!("\n{:1$}", "", indent + 4));
                        write(entry, indent + 4, width, out);
                        out.push(',');
                    }
                    out.push_str(&format!("\n{:indent$}", ""));
                    out.extend(*close);
                }
            }
        }
    }
    let mut out = String::new();
    write(&entries(&mut text.chars(), 0).0[0], 0, width, &mut out);
    out
}

/// A variant's text, under another name.
pub(crate) fn renamed(variant: &dyn Debug, name: &str) -> String {
    let text = canonical(variant);
    format!("{name}{}", text.find([' ', '(']).map_or("", |fields| &text[fields..]))
}

/// The text inside a tuple variant, if there is any.
pub(crate) fn inside(variant: &dyn Debug) -> Option<String> {
    let text = canonical(variant);
    let (_, inside) = text.split_once('(')?;
    Some(inside.strip_suffix(')').unwrap_or(inside).to_owned()).filter(|text| !text.is_empty())
}
