//! The `CHARTCHECK_*` variables.

use chartcheck::prelude::*;
use chartcheck_tests::assert_says;

use crate::{Counter, child, idle};

#[model_test(seed = 3, runs = 4, steps = 5)]
#[ignore = "the other tests run it with variables"]
fn subject(run: &mut Run<Counter>) {
    idle(run);
}

#[track_caller]
fn assert_with(variables: &[(&str, &str)], says: &str) {
    assert_says(&child::run("environment::subject", variables).passed().stdout, &[says]);
}

#[test]
fn each_overrides_the_options() {
    assert_with(&[], "in 4 runs (longest 5), seed 3;");
    assert_with(
        &[("CHARTCHECK_SEED", ""), ("CHARTCHECK_RUNS", "")],
        "in 4 runs (longest 5), seed 3;",
    );
    assert_with(&[("CHARTCHECK_SEED", "18446744073709551615")], "seed 18446744073709551615;");
    assert_with(&[("CHARTCHECK_RUNS", "1_001")], "in 1001 runs (longest 5)");
    assert_with(&[("CHARTCHECK_TIME", "20ms")], "its time was up");
    assert_with(&[("CHARTCHECK_TIME", "2h"), ("CHARTCHECK_RUNS", "2")], "in 2 runs");
    assert_with(&[("CHARTCHECK_REPLAY", "only")], "nothing more to replay");
    assert_with(&[("CHARTCHECK_REPLAY", "off")], "in 4 runs");
}

#[test]
fn a_malformed_value_names_itself() {
    let malformed = [
        ("CHARTCHECK_SEED", "-1"),
        ("CHARTCHECK_SEED", "0x10"),
        ("CHARTCHECK_RUNS", "0"),
        ("CHARTCHECK_RUNS", "many"),
        ("CHARTCHECK_TIME", "3 weeks"),
        ("CHARTCHECK_TIME", "-2s"),
        ("CHARTCHECK_REPLAY", "missing.json"),
    ];
    for (name, value) in malformed {
        let output = child::run("environment::subject", &[(name, value)]).failed();
        assert_says(&output.stderr, &[&format!("{name} is {value:?}, which is not")]);
    }
}

#[test]
#[ignore = "the next test runs it"]
fn records() {
    assert!(!crate::campaign::<Counter>().runs(5).record_suite(idle).unwrap().runs().is_empty());
}

#[test]
fn a_suite_is_recorded_whatever_is_to_be_replayed() {
    child::run("environment::records", &[("CHARTCHECK_REPLAY", "only")]).passed();
}
