//! Where the file is looked for, and that a change to it is noticed.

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
