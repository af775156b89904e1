//! The layers over the engine that need no special form of test: twins, constraints, strategies,
//! generated data, the fake broker and fuzzing.

mod audits;
mod broker;
mod constraints;
#[cfg(feature = "data")]
mod data;
mod fuzzing;
mod strategies;
mod twins;

use chartcheck::prelude::*;
use chartcheck_tests::campaign;

/// A proptest runner that is the same every time.
fn runner(seed: u8) -> proptest::test_runner::TestRunner {
    use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
    let config = Config { failure_persistence: None, ..Config::default() };
    TestRunner::new_with_rng(config, TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]))
}

/// What proptest shrinks a value that is `bad` to.
#[track_caller]
fn minimal<S: Strategy>(seed: u8, strategy: S, bad: impl Fn(&S::Value) -> bool) -> S::Value {
    use proptest::test_runner::{TestCaseError, TestError};
    let test = |value| if bad(&value) { Err(TestCaseError::fail("bad")) } else { Ok(()) };
    match runner(seed).run(&strategy, test) {
        Err(TestError::Fail(_, value)) => value,
        other => panic!("no value was bad: {other:?}"),
    }
}
