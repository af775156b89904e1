//! chartcheck as a dependency of a crate outside the checkout, driven by real `cargo` commands.

mod cart;
mod library;
mod readme;
mod reruns;

use chartcheck_tests::scratch::Output;

/// What follows the label on each line of the reports that has it.
fn labelled(output: &Output, label: &str) -> Vec<String> {
    let text = output.text();
    text.lines().filter_map(|line| Some(line.strip_prefix(label)?.trim().to_owned())).collect()
}

/// The tests that the reports offer as Rust.
fn offered_tests(output: &Output) -> Vec<String> {
    let text = output.text();
    let tests = text.split("// The same steps, as a test:\n").skip(1);
    tests.map(|rest| format!("{}\n}}\n", rest.split_once("\n}").unwrap().0)).collect()
}
