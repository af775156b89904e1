//! Coverage, gates, records, shards, suites and logs.

mod charts;
mod dimensions;
mod gates;
mod records;
mod shards;
