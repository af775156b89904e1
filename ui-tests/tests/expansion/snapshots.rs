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

/// What the manual promises of `cargo expand`.
#[test]
fn the_cart_is_types_tables_and_its_own_code() {
    let text = formatted(include_str!("../../../examples/cart/chart.rs"));
    let declared = syn::parse_file(&text).unwrap().items.into_iter().map(|item| match item {
        syn::Item::Struct(item) => item.ident.to_string(),
        syn::Item::Enum(item) => item.ident.to_string(),
        syn::Item::Const(item) => item.ident.to_string(),
        other => panic!("{}", quote::quote!(#other)),
    });
    let names = ["Cart", "CartContext", "CartState", "CartEvent", "CartReply", "CartEffect", "_"];
    assert_eq!(declared.collect::<Vec<_>>(), names);

    let code: String = text.split('"').step_by(2).flat_map(str::split_whitespace).collect();
    for own in [
        "ctx.items.len()<ctx.limit",
        "*ctx.items.entry(sku).or_default()+=qty;",
        "ctx.items.remove(&sku)",
        "pick(ctx.items.keys().copied())",
        "ctx.declined+=1;",
        "ctx.items.values().all(|&qty|qty>0)",
    ] {
        assert_eq!(code.matches(own).count(), 1, "{own}");
    }
    // The semantics are the runtime's, so nothing here loops.
    for word in ["loop", "while", "in", "unsafe"] {
        let code = text.lines().filter(|line| !line.trim_start().starts_with("///"));
        assert!(code.flat_map(str::split_whitespace).all(|token| token != word), "{word}");
    }
    assert!(text.lines().count() < 1_500, "{} lines", text.lines().count());
}
