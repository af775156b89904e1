//! The three forms of `invoke`.

use proc_macro2::Delimiter;

use super::Parser;
use crate::chart::{Fixed, Invoked};
use crate::cursor::Cursor;
use crate::errors::Parsed;

impl Parser<'_> {
    pub fn invoke(&mut self, cursor: &mut Cursor, state: usize) -> Parsed<()> {
        let name = cursor.ident("the event that is the service's outcome, or a child's field")?;
        if cursor.eat("=") {
            let child = cursor.some_until("a chart, as in `Upload` or `Upload(INPUTS)`", &[";"])?;
            self.chart.family.invoked.push(Invoked { state, field: name, child });
            return cursor.expect(";");
        }
        let outcome =
            cursor.group(Delimiter::Parenthesis).or_else(|| cursor.group(Delimiter::Brace));
        let time = cursor.clause("after", "a time", &[";"])?;
        match (outcome, time.map(|time| self.delay(time, false)).transpose()?) {
            (None, None) => self.chart.states[state].invokes.push(name),
            (outcome, delay) => {
                self.chart.family.fixed.push(Fixed { state, event: name, outcome, delay });
            }
        }
        cursor.expect(";")
    }
}
