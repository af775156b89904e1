//! What the macros write, formatted. `ui-tests/refresh` rewrites the snapshots.

use proc_macro2::{Group, TokenStream, TokenTree};

use crate::Call;

/// Opens `::chartcheck::__testing! { .. }` and its like, since a formatter leaves macros alone.
fn with_features(tokens: TokenStream) -> TokenStream {
    let mut out: Vec<TokenTree> = Vec::new();
    for token in tokens {
        let TokenTree::Group(group) = token else {
            out.push(token);
            continue;
        };
        let inside = with_features(group.stream());
        match &out[..] {
            [before @ .., _, _, _, _, _, TokenTree::Ident(name), TokenTree::Punct(_)]
                if name == "__testing" || name == "__serde" =>
            {
                out.truncate(before.len());
                out.extend(inside);
            }
            _ => out.push(Group::new(group.delimiter(), inside).into()),
        }
    }
    out.into_iter().collect()
}

fn formatted(source: &str) -> String {
    let expansion = Call::all_in(source).into_iter().map(Call::expand).collect();
    // Before formatting, or the length of the path would move the line breaks.
    let code = with_features(expansion).to_string().replace(env!("CARGO_MANIFEST_DIR"), "$PACKAGE");
    let text = prettyplease::unparse(&syn::parse_str(&code).unwrap());
    assert!(!text.contains("compile_error"), "{text}");
    text
}

#[test]
fn a_chart() {
    insta::assert_snapshot!("chart", formatted(include_str!("inputs/chart.rs")), "inputs/chart.rs");
}

#[test]
fn an_imported_chart() {
    let source = r#"statechart! { Shop from "tests/cases/shop.json" { delay "timeout": 30s; } }"#;
    insta::assert_snapshot!("imported", formatted(source), source);
}

#[test]
fn both_test_forms() {
    insta::assert_snapshot!("tests", formatted(include_str!("inputs/tests.rs")), "inputs/tests.rs");
}
