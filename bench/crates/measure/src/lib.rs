//! Clocks, means and output shared by the benchmarks.
//!
//! A benchmark measures by process CPU time, prints a [`Table`], and ends with one [`figure`] a line.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod output;
mod process;

pub use output::{Table, figure, number};
pub use process::{children_cpu_time, cpu_time, peak_memory, timed};

/// The geometric mean of positive values, or NaN if there are none.
///
/// ```
/// assert!((measure::geometric_mean([1.0, 100.0]) - 10.0).abs() < 1e-9);
/// assert!(measure::geometric_mean([]).is_nan());
/// ```
pub fn geometric_mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let (sum, count) = values.into_iter().fold((0.0, 0.0), |(sum, n), x| (sum + x.ln(), n + 1.0));
    (sum / count).exp()
}
