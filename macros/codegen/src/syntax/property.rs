//! A chart's properties. What follows the name is the same in a `model_test!` block.

use proc_macro2::{Ident, TokenTree};

use super::{Parser, path};
use crate::chart::{Claim, Property, Targets, Temporal};
use crate::cursor::Cursor;
use crate::errors::{Parsed, error};
use crate::tokens::text;

/// `[within BOUND]: CONDITION [=> CONDITION]`
pub(crate) fn temporal(cursor: &mut Cursor, keyword: &Ident) -> Parsed<Temporal> {
    let word = keyword.to_string();
    let mut within = None;
    if cursor.sees("within") {
        if !matches!(&*word, "eventually" | "until" | "respond") {
            let message = "only `eventually`, `until` and `respond` take a bound; remove it";
            return error(cursor.span(), message);
        }
        cursor.eat("within");
        within = Some(cursor.some_until_colon("a number of steps, or a time such as `30s`")?);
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

impl Parser<'_> {
    pub fn property(&mut self, cursor: &mut Cursor, keyword: &Ident) -> Parsed<()> {
        let span = cursor.span();
        let (name, claim) = if keyword != "reachable" {
            let name = cursor
                .string(&format!("a name in quotes, as in `{keyword} \"name\": CONDITION;`"))?
                .value();
            (name, Claim::Temporal(temporal(cursor, keyword)?))
        } else if let Some(TokenTree::Literal(_)) = cursor.rest().first() {
            (
                cursor.string("a state, or a tag in quotes")?.value(),
                Claim::Reachable(Targets::default()),
            )
        } else {
            let from = cursor.at;
            let paths = vec![path(cursor)?];
            (text(&cursor.since(from)), Claim::Reachable(Targets { paths, states: Vec::new() }))
        };
        self.chart.properties.push(Property { name, span, claim });
        cursor.expect(";")
    }
}
