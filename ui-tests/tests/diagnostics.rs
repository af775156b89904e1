//! Every diagnostic, as rustc prints it. `ui-tests/refresh` rewrites the expected text.

/// All the cases fail, so trybuild only checks the library, and does so once.
#[rustversion::attr(not(stable(1.95)), ignore = "the expected text is that of rustc 1.95")]
#[test]
fn each_mistake_gives_its_error() {
    trybuild::TestCases::new().compile_fail("tests/cases/*.rs");
}
