//! The cart, from the first failure to the mended store.

use std::fs;

use chartcheck_tests::assert_says;
use chartcheck_tests::scratch::{Output, Scratch};

use crate::{labelled, offered_tests};

const TESTS: &str = include_str!("sources/cart.rs");
const STORE: &str = include_str!("../../../examples/cart/store.rs");

#[track_caller]
fn assert_failures(output: &Output, headline: &str, count: usize) {
    assert!(
        !output.success && output.text().matches(headline).count() == count,
        "{}",
        output.text()
    );
}

#[test]
fn a_late_answer_is_found_by_both_forms_rerun_every_way_and_kept_once_mended() {
    let shop = Scratch::new("shop");
    let careless = STORE.replace("Self { limit, ..", "Self { limit, takes_late_answers: true, ..");
    shop.write("tests/cart/main.rs", TESTS)
        .write("tests/cart/chart.rs", include_str!("../../../examples/cart/chart.rs"))
        .write("tests/cart/store.rs", &format!("#![allow(dead_code)]\n{careless}"));

    let found = shop.run("cargo test");
    assert_failures(&found, "the system and Cart disagree after 4 steps", 2);
    assert!(
        !found.stderr.contains("warning") && !found.stdout.contains("thread '"),
        "{}",
        found.text()
    );
    let saved = labelled(&found, "saved ");
    assert_says(&saved.concat(), &["chartcheck-regressions/cart/store_matches_cart/"]);

    let replayed = shop.run("cargo test");
    assert_failures(&replayed, "after 4 steps (a saved failure)", 2);
    let by_file = labelled(&replayed, "rerun ");
    assert!(
        by_file.len() == 2 && by_file.iter().all(|line| line.starts_with("CHARTCHECK_REPLAY="))
    );
    for line in &by_file {
        assert_failures(&shop.run(line), "after 4 steps (a saved failure)", 1);
    }

    let by_seed = labelled(&found, "rerun ");
    assert_eq!(by_seed.len(), 2);
    fs::remove_dir_all(shop.path().join("chartcheck-regressions")).unwrap();
    for line in by_seed {
        assert_says(&line, &["CHARTCHECK_SEED=", " cargo test --test cart store_"]);
        let again = shop.run(&line).failed().stdout;
        let headline = again.lines().find(|line| line.contains("disagree after 4 steps")).unwrap();
        assert_says(&found.stdout, &[headline]);
        assert!(!headline.contains("saved"));
    }

    shop.write("tests/cart/main.rs", &format!("{TESTS}{}", offered_tests(&found).concat()));
    assert_failures(&shop.run("cargo test regression"), "disagree after 4 steps", 2);

    shop.write("tests/cart/store.rs", &format!("#![allow(dead_code)]\n{STORE}"));
    assert_says(&shop.run("cargo test").passed().stdout, &["4 passed"]);
    assert!(saved.len() == 2 && saved.iter().all(|file| shop.path().join(file).is_file()));
}
