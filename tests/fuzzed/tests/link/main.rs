use chartcheck::prelude::*;

mod model;

#[model_test]
fn carries_every_word(run: &mut Run<model::Words>) {
    model::play(run);
}

#[model_test(corpus = "fuzz/corpus/link")]
fn corpus_passes(run: &mut Run<model::Words>) {
    model::play(run);
}

#[model_test(corpus = "fuzz/artifacts/link", expect_failure = "after 3 steps")]
fn crashes_come_back(run: &mut Run<model::Words>) {
    model::play(run);
}
