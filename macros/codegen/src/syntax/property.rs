//! What follows the name of a property, in a chart and in a `model_test!` block.

use proc_macro2::{Ident, TokenStream};

use crate::chart::Temporal;
use crate::cursor::Cursor;
use crate::errors::{Parsed, error};

/// The words that open a property with a name and conditions.
pub(crate) const KINDS: [&str; 6] =
    ["always", "never", "sometimes", "eventually", "until", "respond"];

/// `[within BOUND]: CONDITION [=> CONDITION]`
pub(crate) fn temporal(cursor: &mut Cursor, keyword: &Ident) -> Parsed<Temporal> {
    let word = keyword.to_string();
    let mut within = None;
    if cursor.sees("within") {
        if !KINDS[3..].contains(&&*word) {
            let message = "only `eventually`, `until` and `respond` take a bound; remove it";
            return error(cursor.span(), message);
        }
        cursor.eat("within");
        within = Some(bound(cursor)?);
    }
    cursor.expect(":")?;
    let (first, second) = match &*word {
        "until" => ("what must hold", "the goal"),
        "respond" => ("the trigger", "the response"),
        _ => {
            let conditions = vec![cursor.some_until("a condition", &[";"])?];
            return Ok(Temporal { keyword: keyword.clone(), within, conditions });
        }
    };
    let first = cursor.some_until(first, &["=>", ";"])?;
    if !cursor.eat("=>") {
        return cursor.expected(&format!("`=>` and {second}"));
    }
    let conditions = vec![first, cursor.some_until(second, &[";"])?];
    Ok(Temporal { keyword: keyword.clone(), within, conditions })
}

/// The tokens up to the first `:` that is not part of a path.
fn bound(cursor: &mut Cursor) -> Parsed<TokenStream> {
    let from = cursor.at;
    cursor.some_until("a number of steps, or a time such as `30s`", &[":", ";"])?;
    while cursor.eat("::") {
        cursor.until(&[":", ";"]);
    }
    Ok(cursor.since(from))
}
