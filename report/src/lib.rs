//! Merges the records that chartcheck's tests leave, and renders them as reports and diagrams.
//!
//! This is the library behind `cargo chartcheck`. A test build does not need it.
//!
//! ```no_run
//! let summary = chartcheck_report::Summary::read(["target/chartcheck/records"])?;
//! std::fs::write("coverage.html", summary.html())?;
//! # Ok::<(), std::io::Error>(())
//! ```

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod diagram;
mod escape;
mod html;
mod json;
mod junit;
mod markdown;
mod read;
mod sift;
mod summary;
mod text;
mod words;

pub use diagram::Diagram;
pub use escape::lines as printable;
pub use read::Rejected;
pub use summary::{ChartSummary, Summary};
