//! Charts in a library's public interface, and options that do not exist.

use chartcheck_tests::assert_says;
use chartcheck_tests::scratch::Scratch;

#[test]
fn a_public_chart_raises_no_warning_and_keeps_its_doc_comments() {
    let library = Scratch::new("polite");
    library.write("src/lib.rs", include_str!("../language/polite.rs"));
    // Each doc comment in that file holds an empty doctest, which rustdoc lists under its item.
    let listed = library.run("cargo test --doc -- --list").passed();
    let items = [
        "- Printer ",
        "PrinterContext::pages ",
        "PrinterEvent::Print ",
        "PrinterEvent::Print::pages ",
        "PrinterEffect::Beep ",
        "PrinterState::Idle ",
    ];
    assert_says(&listed.stdout, &items);
}

#[test]
fn an_unknown_option_names_itself() {
    let package = Scratch::new("misspelt");
    let test = "#[model_test(rnus = 3)] fn counts(run: &mut Run<Counter>) { overflow(run) }";
    package.write("tests/counter.rs", &format!("{}{test}", include_str!("sources/counter.rs")));
    assert_says(&package.run("cargo test").failed().stderr, &["`rnus`", "runs"]);
}
