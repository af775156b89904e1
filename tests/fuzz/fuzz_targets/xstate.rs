//! Any JSON file expands to code or to errors. After a NUL byte, the input goes on with its bindings.
#![no_main]

use std::path::PathBuf;
use std::sync::LazyLock;

static FILE: LazyLock<PathBuf> =
    LazyLock::new(|| std::env::temp_dir().join(format!("chartcheck-{}.json", std::process::id())));

libfuzzer_sys::fuzz_target!(|text: &str| {
    // Or the text of every input would be kept.
    proc_macro2::extra::invalidate_current_thread_spans();
    let (json, bindings) = text.split_once('\0').unwrap_or((text, ""));
    let Ok(chart) = format!("M from {:?} {{ {bindings} }}", *FILE).parse() else { return };
    std::fs::write(&*FILE, json).unwrap();
    let code = chartcheck_codegen::statechart(chart);
    std::fs::remove_file(&*FILE).unwrap();
    // Bindings pass through unparsed. Without them, every token is the importer's own.
    if bindings.is_empty() {
        syn::parse2::<syn::File>(code).expect("the expansion is Rust");
    }
});
