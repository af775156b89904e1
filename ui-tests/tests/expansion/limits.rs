//! The limits on states and nesting.

use crate::{assert_one_error, errors_in};

fn nested(depth: usize) -> String {
    let opened: String = (0..depth).map(|level| format!("state S{level} {{ ")).collect();
    format!("M {{ {opened} {} }}", "}".repeat(depth))
}

/// The regions, and the parallel state around them.
fn wide(states: usize) -> String {
    format!("M {{ parallel All {{ state Job[j in 1..{states}]; }} }}")
}

#[test]
fn states_nest_64_deep() {
    assert_eq!(errors_in(&nested(64)), [""; 0]);
    assert_one_error(&nested(65), "nested 64 deep");
    assert_one_error(&nested(5_000), "nested 64 deep");
}

#[test]
fn a_chart_has_10000_states() {
    assert_eq!(errors_in(&wide(10_000)), [""; 0]);
    assert_one_error(&wide(10_001), "10000 states");
}

#[test]
fn copies_are_refused_before_they_are_all_made() {
    assert_one_error(&wide(usize::MAX), "10000 states");
    let copies = "parallel A[a in 0..9000] { parallel B[b in 0..9000] { state C[c in 0..9000]; } }";
    assert_one_error(&format!("M {{ parallel All {{ {copies} }} }}"), "10000 states");
}

#[test]
fn a_refused_chart_keeps_its_types() {
    for chart in [wide(10_001), nested(65), "M".into(), "M from nowhere".into()] {
        let expansion = chartcheck_codegen::statechart(chart.parse().unwrap()).to_string();
        assert!(expansion.contains("struct MContext") && expansion.contains("enum MEvent"));
    }
}

#[test]
fn names_that_join_into_a_keyword_still_make_a_variant() {
    let chart = "M { parallel P { state Se { state lf; } state Ha { state lf; } } }";
    let expansion = chartcheck_codegen::statechart(chart.parse().unwrap()).to_string();
    assert!(expansion.contains("MState :: Self_") && !expansion.contains("compile_error"));
}
