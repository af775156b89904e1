//! Any text that Rust can split into tokens expands to code or to errors.
#![no_main]

use proc_macro2::{TokenStream, TokenTree};

/// The target `xstate` covers imports, from a file of its own.
fn names_a_file(chart: &TokenStream) -> bool {
    let tokens: Vec<_> = chart.clone().into_iter().collect();
    tokens.windows(2).any(
        |pair| matches!(pair, [TokenTree::Ident(word), TokenTree::Literal(_)] if word == "from"),
    )
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    // Or the text of every input would be kept.
    proc_macro2::extra::invalidate_current_thread_spans();
    if let Some(chart) = text.parse().ok().filter(|chart| !names_a_file(chart)) {
        chartcheck_codegen::statechart(chart);
    }
});
