//! Coverage, gates, records, shards, suites and logs.

mod charts;
mod dimensions;
mod gates;
mod golden;
mod logs;
mod records;
mod shards;
mod suites;
mod witness;
