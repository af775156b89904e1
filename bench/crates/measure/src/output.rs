//! Tables for people and `key=value` lines for scripts.

use std::fmt::{self, Display};

/// Formats a measurement with at least three significant digits and no exponent.
///
/// ```
/// let texts = [1234.6, 12.345, 0.012345, 0.0, f64::NAN].map(measure::number);
/// assert_eq!(texts, ["1235", "12.3", "0.0123", "0", "NaN"]);
/// ```
pub fn number(value: f64) -> String {
    let decimals = if value.is_normal() { 2.0 - value.abs().log10().floor() } else { 0.0 };
    format!("{value:.*}", decimals.max(0.0) as usize)
}

/// Prints the line `key=value`.
pub fn figure(key: &str, value: f64) {
    println!("{key}={}", number(value));
}

/// A text table whose first column is aligned left and whose others are aligned right.
///
/// ```
/// let mut table = measure::Table::new(["tool", "steps"]);
/// table.row(["a bare loop", "7"]);
/// assert_eq!(table.to_string(), "tool         steps\na bare loop      7\n");
/// ```
#[derive(Debug, Clone)]
pub struct Table {
    rows: Vec<Vec<String>>,
}

impl Table {
    /// A table with these headings.
    pub fn new(headings: impl IntoIterator<Item: Display>) -> Self {
        let mut table = Self { rows: Vec::new() };
        table.row(headings);
        table
    }

    /// Adds a row.
    pub fn row(&mut self, cells: impl IntoIterator<Item: Display>) {
        self.rows.push(cells.into_iter().map(|cell| cell.to_string()).collect());
    }

    fn width(&self, column: usize) -> usize {
        let cells = self.rows.iter().filter_map(|row| row.get(column));
        cells.map(|cell| cell.chars().count()).max().unwrap_or(0)
    }
}

impl Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for row in &self.rows {
            for (column, cell) in row.iter().enumerate() {
                let width = self.width(column);
                match column {
                    0 => write!(f, "{cell:<width$}")?,
                    _ => write!(f, "  {cell:>width$}")?,
                }
            }
            writeln!(f)?;
        }
        Ok(())
    }
}
