//! The README's first screen, followed to the letter.

use chartcheck_tests::assert_says;
use chartcheck_tests::scratch::Scratch;

#[test]
fn the_first_snippet_fails_as_shown() {
    let readme = include_str!("../../../README.md");
    let block = |language: &str| {
        let (_, rest) = readme.split_once(&format!("```{language}\n")).unwrap();
        rest.split_once("```").unwrap().0
    };
    let package = Scratch::new("newcomer");
    package.write("tests/queue.rs", block("rust"));
    // How long the run was before it was shrunk is up to the search.
    let (headline, rest) = block("text").split_once(" (shrunk from").unwrap();
    let (_, steps) = rest.split_once('\n').unwrap();
    assert_says(&package.run("CHARTCHECK_SEED=1 cargo test").failed().stdout, &[headline, steps]);
}
