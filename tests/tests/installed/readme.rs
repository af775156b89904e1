//! The README's first screen, followed to the letter, in each kind of package.

use chartcheck_tests::assert_says;
use chartcheck_tests::scratch::{Output, Scratch};

fn block(language: &str) -> &'static str {
    let readme = include_str!("../../../README.md");
    let (_, rest) = readme.split_once(&format!("```{language}\n")).unwrap();
    rest.split_once("```").unwrap().0
}

fn failing(package: &Scratch) -> Output {
    package.run("CHARTCHECK_SEED=1 cargo test --workspace").failed()
}

#[track_caller]
fn assert_is_as_shown(output: &Output) {
    // How long the run was before it was shrunk is up to the search.
    let (headline, rest) = block("text").split_once(" (shrunk from").unwrap();
    let (_, steps) = rest.split_once('\n').unwrap();
    assert_says(&output.text(), &[headline, steps]);
}

#[test]
fn the_first_snippet_fails_as_shown() {
    assert_is_as_shown(&failing(Scratch::new("newcomer").write("tests/queue.rs", block("rust"))));
}

#[test]
fn on_edition_2021() {
    let package = Scratch::new("older");
    package.amend("2024", "2021").write("tests/queue.rs", block("rust"));
    assert_is_as_shown(&failing(&package));
}

#[test]
fn under_another_name() {
    let package = Scratch::new("renamer");
    package.amend("chartcheck = {", "charts = { package = \"chartcheck\",");
    let function = "#[model_test(runs = 3, step_timeout = 9s)]\n\
                    async fn plays(run: &mut Run<Queue>) { while run.next().is_some() {} }";
    let source = block("rust").replace("chartcheck::", "charts::") + function;
    let output = failing(package.write("tests/queue.rs", &source));
    assert_is_as_shown(&output);
    assert_says(&output.stdout, &["1 passed; 1 failed"]);
}

#[test]
fn in_a_member_of_a_workspace() {
    let root = Scratch::new("outer");
    root.amend(
        "[workspace]\n\n[dependencies]",
        "[workspace]\nmembers = [\"member\"]\n\n[workspace.dependencies]",
    );
    let manifest = "[package]\nname = \"member\"\nedition = \"2024\"\n\n\
                    [dev-dependencies]\nchartcheck.workspace = true\n";
    root.write("member/Cargo.toml", manifest).write("member/src/lib.rs", "");
    let output = failing(root.write("member/tests/queue.rs", block("rust")));
    let [rerun] = &crate::labelled(&output, "rerun")[..] else { panic!("{}", output.text()) };
    assert_says(&root.run(rerun).failed().stdout, &["disagree after 3 steps"]);
    assert!(root.path().join("member/chartcheck-regressions/queue/vec_is_a_queue").is_dir());
}
