//! Finds where each line of a `model_test!` block begins, among the user's own statements.

use proc_macro2::{Delimiter, TokenTree};

use crate::cursor::Cursor;
use crate::syntax::keywords;
use crate::tokens::{is_group, is_word, position, starts_with};

/// The words that open a line of a test with a chart.
pub(super) fn keywords() -> Vec<&'static str> {
    [&["on", "compare", "in"][..], &keywords::properties(), &["classify", "finally"]].concat()
}

/// Whether a line of ours starts here, and not a statement that uses one of our words as a name.
fn starts_line(tokens: &[TokenTree]) -> bool {
    let [word, next, ..] = tokens else { return false };
    match &*word.to_string() {
        "on" | "in" => {
            matches!(next, TokenTree::Ident(_))
                || starts_with(&tokens[1..], "|")
                || is_word(word, "in")
        }
        "rule" => matches!(next, TokenTree::Ident(name) if name != "as"),
        "#" if is_group(next, Delimiter::Bracket) => starts_line(&tokens[2..]),
        "reachable" => matches!(next, TokenTree::Literal(_) | TokenTree::Ident(_)),
        word if word == "classify" || keywords::TEMPORAL.contains(&word) => {
            matches!(next, TokenTree::Literal(_))
        }
        "finally" => is_group(next, Delimiter::Brace),
        "compare" if is_group(next, Delimiter::Parenthesis) => position(tokens, "==")
            .is_some_and(|equals| position(tokens, ";").is_none_or(|end| equals < end)),
        "compare" => {
            !starts_with(&tokens[1..], ".")
                && !starts_with(&tokens[1..], "=")
                && !starts_with(&tokens[1..], "::")
        }
        _ => false,
    }
}

/// Cuts off the tokens before the next of our lines, looking from the token `skip` on.
pub(super) fn take_line(cursor: &mut Cursor, skip: usize) -> Cursor {
    let (from, tokens) = (cursor.at, cursor.rest());
    let after_statement = |at: usize| {
        at == 0
            || is_group(&tokens[at - 1], Delimiter::Brace)
            || starts_with(&tokens[at - 1..], ";")
            || starts_with(&tokens[at - 1..], ",")
    };
    // `in` also follows the pattern of a `for`.
    let in_loop = |at: usize| {
        tokens[..at]
            .iter()
            .rev()
            .take_while(|token| !is_word(token, "in"))
            .any(|token| is_word(token, "for"))
    };
    let len = (skip..tokens.len())
        .find(|&at| {
            after_statement(at)
                && starts_line(&tokens[at..])
                && !(is_word(&tokens[at], "in") && in_loop(at))
        })
        .unwrap_or(tokens.len());
    cursor.at += len;
    Cursor::new(cursor.since(from))
}
