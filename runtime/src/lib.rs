//! Model-based testing with statecharts.
//!
//! Declare what a stateful system must do with [`statechart!`]. A test drives the real system with
//! generated events, and hands back the shortest sequence that breaks it.
//!
//! ```
//! use chartcheck::prelude::*;
//!
//! statechart! {
//!     Queue {
//!         context { items: Vec<u8> }
//!         events { Push(u8), Pop -> Option<u8> else None }
//!
//!         on Push(item) do { ctx.items.push(item); }
//!         on Pop if !ctx.items.is_empty() do { Some(ctx.items.remove(0)) }
//!     }
//! }
//!
//! #[model_test]
//! fn vec_is_a_queue(run: &mut Run<Queue>) {
//!     let mut vec = Vec::new();
//!     while let Some(event) = run.next() {
//!         match event {
//!             QueueEvent::Push(item) => vec.push(item),
//!             QueueEvent::Pop => assert_eq!(run.reply(), &QueueReply::Pop(vec.pop())),
//!         }
//!     }
//! }
//!
//! // `cargo test` would fail that test. Here is the same failure as a value.
//! let failure = Campaign::new().save_failures(false).check(vec_is_a_queue_body).unwrap_err();
//! assert!(matches!(failure.events(), [QueueEvent::Push(_), QueueEvent::Push(_), QueueEvent::Pop]));
//! ```
//!
//! | To | See |
//! | --- | --- |
//! | Declare a chart, and use its model as a plain value | [`statechart!`], [`Chart`] |
//! | Write a test as a function, or line by line | [`#[model_test]`](macro@prelude::model_test), [`model_test!`] |
//! | Test with rules and no chart | [`model_test!`], [`Pool`] |
//! | Write one run as given, when and then | [`Scenario`] |
//! | Read the model in a test | [`Run`] |
//! | Set options, or replay a sequence | [`Campaign`] |
//! | Play paths through a chart, or check all its states | [`Campaign::paths`], [`graph`] |
//! | Compare two sequences, or test named rules | [`Run::twins`], [`constraints`] |
//! | Use a chart in proptest or in a fuzzer | [`Campaign::sequences`], [`Campaign::fuzz`] |
//! | Read the outcome | [`Report`], [`Coverage`], [`Failure`] |
//!
//! A failure is saved under `chartcheck-regressions/`, and replayed first from then on: see [`Saved`].
//! The manual is in the repository's `docs/` folder.
//!
//! With `default-features = false` only the model is compiled, for `no_std` with `alloc`.

#![cfg_attr(not(feature = "testing"), no_std)]
#![forbid(unsafe_code)]
// Users run their tests unoptimised, where each call to `is_none`, `?` or `is_empty` is a real call.
// The code that runs at every step matches by hand instead.
#![allow(clippy::question_mark, clippy::manual_map, clippy::redundant_pattern_matching)]
#![allow(
    clippy::manual_unwrap_or,
    clippy::manual_unwrap_or_default,
    clippy::len_zero,
    clippy::manual_ok_err
)]

extern crate alloc;

/// A `for` loop over a slice that makes no calls, and so is quick in an unoptimised build.
macro_rules! each {
    ($item:ident in $slice:expr => $body:block) => {{
        let mut rest: &[_] = $slice;
        while let [$item, tail @ ..] = rest {
            rest = tail;
            $body
        }
    }};
}

/// Items that exist only with the `testing` feature.
macro_rules! testing {
    ($($item:item)*) => { $(#[cfg(feature = "testing")] $item)* };
}

mod choose;
mod machine;
mod macros;
mod sort;
pub mod xstate;

pub use choose::{fresh, pick};
pub use machine::{Chart, Handle, StateError, Step};

#[cfg(feature = "broker")]
pub mod broker;
#[cfg(feature = "testing")]
mod campaign;
#[cfg(feature = "testing")]
mod concurrent;
#[cfg(feature = "testing")]
pub mod constraints;
#[cfg(feature = "testing")]
mod coverage;
#[cfg(feature = "fake")]
pub mod fake;
#[cfg(feature = "testing")]
mod fault;
#[cfg(feature = "testing")]
mod files;
#[cfg(feature = "testing")]
mod generate;
#[cfg(feature = "testing")]
pub mod graph;
#[cfg(feature = "testing")]
pub mod linearize;
#[cfg(feature = "testing")]
mod lock;
#[cfg(feature = "testing")]
mod metamorphic;
#[cfg(feature = "testing")]
pub mod record;
#[cfg(feature = "testing")]
mod report;
#[cfg(feature = "testing")]
mod rules;
#[cfg(feature = "testing")]
mod run;
#[cfg(feature = "testing")]
mod scenario;
#[cfg(feature = "testing")]
mod search;
#[cfg(feature = "testing")]
mod shrink;
#[cfg(feature = "testing")]
mod store;
#[cfg(feature = "testing")]
mod survive;
#[cfg(feature = "testing")]
mod tasks;
#[cfg(feature = "testing")]
mod temporal;
#[cfg(feature = "testing")]
mod traverse;

testing! {
    pub use proptest;

    pub use metamorphic::Twins;
    pub use campaign::{Campaign, Sequence, Expectation};
    pub use campaign::{Divergence, NotReproduced, Tracked};
    pub use coverage::{Class, Coverage, Dimension, Gate, Item};
    pub use generate::{Generator, Ranged, events_of, range};
    pub use report::{EventStats, Failure, Report, Stop};
    pub use rules::Pool;
    pub use fault::{Attachment, Bar, Call, Lane, Timeline, abandon, attach, fail};
    pub use run::Run;
    pub use scenario::{Scenario, StateName, snapshot};
    pub use search::{Choices, EventSource, Search};
    pub use store::{FailureStore, Fixture, Saved, Suite};
    pub use tasks::{Clock, Cue, RunFuture, Scheduler, Task, Witness};
    pub use temporal::{LabelStats, LogEnd, LogFailure, LogRules, PropertyKind, PropertyStats, Statistics, Within};

    /// A value from its JSON. A failure's Rust uses this for a payload that it cannot spell.
    ///
    /// # Panics
    ///
    /// If the text is not the JSON of a `T`.
    #[track_caller]
    pub fn from_json<T: serde::Deserialize<'static>>(json: &'static str) -> T {
        serde_json::from_str(json).expect("the text is the JSON of the field's type")
    }
}

/// What a chart and its tests need.
pub mod prelude {
    // What the derive writes names `proptest`.
    #[cfg(feature = "derive")]
    #[doc(no_inline)]
    pub use {proptest, proptest_derive::Arbitrary};

    pub use crate::xstate::Imported;
    pub use crate::{Chart, Handle, fresh, pick, statechart};

    testing! {
        pub use crate::graph::{Explorer, Paths};
        pub use crate::{events_of, Campaign, Pool, Run, Scenario};
        pub use chartcheck_macros::model_test;
        pub use proptest::prelude::{Arbitrary, BoxedStrategy, Just, Strategy, any, any_with, prop};
        pub use proptest::{prop_compose, prop_oneof};
    }
}

/// What generated code uses. It may change in any release.
#[doc(hidden)]
pub mod __private {
    pub use alloc::{string::String, vec, vec::Vec};
    pub use core::ops::Bound::{Excluded, Included, Unbounded};
    pub use core::option::Option::{self, None, Some};
    pub use core::time::Duration;

    pub use crate::machine::*;
    pub use chartcheck_macros::{model_test_block, statechart};

    testing! {
        pub use crate::campaign::glue::{Generable, HasGenerator};
        pub use crate::generate::{Case, Codec, Datum, Draw, Field, LastStep, Property, Reading, Reads, Schema, Sketch};
        pub use crate::generate::{Broken, Observed, broken, kin, part, probe, regex};
        pub use crate::generate::range;
        pub use crate::rules::glue as rules;
        pub use crate::run::oracle;
        pub use crate::temporal::{Bounded, PropertyKind};
    }
}
