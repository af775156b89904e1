//! One measurement of one tool on one system, in a process of its own.
//!
//! A driver starts a worker with a [`Job`] as its argument, and reads an [`Outcome`] from the last
//! line that it prints. So no trial warms a cache or raises the peak memory for the next, and any
//! tool can be stopped on an exact step.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod job;
mod worker;

pub use job::{Job, Outcome, Tool, Verdict};
pub use worker::{Probe, job, serve, shrunk};

/// Calls `$run::<W>()` for whichever of the listed workloads the job names.
#[macro_export]
macro_rules! dispatch {
    ($run:ident, [$($workload:ty),+ $(,)?]) => {
        match $crate::job().system.as_str() {
            $(<$workload as ::zoo::Workload>::NAME => $run::<$workload>(),)+
            other => panic!("this tool has no harness for {other}"),
        }
    };
}
