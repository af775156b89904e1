#![no_main]

#[path = "../../tests/link/model.rs"]
mod model;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    chartcheck::Campaign::new().fuzz("link/carries_every_word", input, model::play);
});
