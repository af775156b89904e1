//! Where the file is looked for, that a change to it is noticed, and that reports point into it.

use chartcheck::prelude::*;
use chartcheck_tests::assert_says;
use chartcheck_tests::scratch::Scratch;

#[test]
fn the_file_beside_the_source_wins_and_a_change_rebuilds() {
    let chart = |id: &str| format!(r#"{{"id": "{id}", "states": {{}}}}"#);
    let main = r#"use chartcheck::prelude::*;
        statechart! { A from "a.json" }
        statechart! { B from "b.json" }
        fn main() { println!("{}, {}", A::ID, B::ID); }"#;
    let package = Scratch::with_options("xstate-files", "default-features = false");
    package.write("src/main.rs", main).write("src/a.json", &chart("beside"));
    package.write("a.json", &chart("hidden")).write("b.json", &chart("at the root"));
    assert_says(&package.run("cargo run").passed().stdout, &["beside, at the root"]);
    package.write("b.json", &chart("changed"));
    assert_says(&package.run("cargo run").passed().stdout, &["beside, changed"]);
}

statechart! { Placed from "charts/placed.json" }

#[test]
fn each_item_of_coverage_is_placed_in_the_json() {
    let coverage = chartcheck::Tracked::new(Placed::new()).coverage();
    let dimensions = [coverage.states(), coverage.transitions(), coverage.events()];
    let items = dimensions.iter().flat_map(|dimension| dimension.items());
    let places: String = items.map(|item| format!("{item}\n")).collect();
    for (name, line) in [
        ("idle", 6),
        ("busy", 15),
        ("idle: on GO if ready => busy", 10),
        ("idle: on GO", 11),
        ("busy: on STOP => idle", 19),
        ("busy: after 500 => idle", 21),
        ("GO", 9),
        ("STOP", 19),
        ("xstate.done.actor.job", 16),
        ("Advance", 1),
    ] {
        let place = format!("\n{name}, at tests/tests/xstate/charts/placed.json:{line}\n");
        assert_says(&format!("\n{places}"), &[&place]);
    }
}
