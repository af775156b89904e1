//! The pattern after `on`, in a chart, a binding or a test.

use proc_macro2::{Delimiter, TokenStream, TokenTree};

use crate::chart::Alternative;
use crate::cursor::Cursor;
use crate::errors::{Parsed, error};
use crate::tokens::{is_word, open, starts_with, stream, unwrapped};

/// Refuses a pattern that runs on into an action, which has lost its `do`.
pub(super) fn without_action(pattern: TokenStream) -> Parsed<TokenStream> {
    for token in open(pattern.clone()) {
        let TokenTree::Group(block) = token else { continue };
        let inside = open(block.stream());
        let is_code = |at| {
            starts_with(&inside[at..], ";")
                || is_word(&inside[at], "ctx") && starts_with(&inside[at + 1..], ".")
        };
        if block.delimiter() == Delimiter::Brace && (0..inside.len()).any(is_code) {
            return error(block.span_open(), "expected `do` before this block");
        }
    }
    Ok(pattern)
}

/// Refuses a pattern that binds `name`, which the code beside it has for something else.
pub(crate) fn spare(name: &str, pattern: TokenStream) -> Parsed<()> {
    let tokens = open(pattern);
    (0..tokens.len()).try_for_each(|at| match &tokens[at] {
        TokenTree::Group(group) => spare(name, group.stream()),
        word if is_word(word, name) && !starts_with(&tokens[at + 1..], ":") => error(
            word.span(),
            format!("`{name}` is taken here; bind another name, as in `{{ {name}: other }}`"),
        ),
        _ => Ok(()),
    })
}

/// The alternatives of a pattern over events, or `None` if one of them is `_`.
pub(crate) fn alternatives(pattern: TokenStream) -> Parsed<Option<Vec<Alternative>>> {
    spare("ctx", pattern.clone())?;
    let mut cursor = Cursor::new(stream(&unwrapped(pattern)));
    let (mut alternatives, mut any) = (Vec::new(), false);
    cursor.eat("|");
    loop {
        if cursor.eat("_") {
            any = true;
        } else {
            let (mut name, mut binding) = (cursor.name("the name of an event, or `_`")?, None);
            if cursor.eat("@") {
                binding = Some(std::mem::replace(&mut name, cursor.name("the name of an event")?));
            }
            while cursor.eat("::") {
                name = cursor.name("the name of an event")?;
            }
            let fields =
                cursor.group(Delimiter::Parenthesis).or_else(|| cursor.group(Delimiter::Brace));
            alternatives.push(Alternative {
                name,
                binding,
                fields,
                event: 0,
                refutable: false,
                binds: false,
            });
        }
        if cursor.is_empty() {
            return Ok((!any).then_some(alternatives));
        } else if !cursor.eat("|") {
            return cursor.expected("`|`, `if`, `=>`, `do` or `;`");
        }
    }
}
