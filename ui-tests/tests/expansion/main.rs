//! The macros, called as functions.

mod allowed;
mod limits;
mod mutation;
mod snapshots;

use proc_macro2::{TokenStream, TokenTree};

/// The messages of the `compile_error!` calls that stand beside an expansion.
fn messages(expansion: TokenStream) -> Vec<String> {
    let tokens: Vec<_> = expansion.into_iter().collect();
    let messages = tokens.windows(3).filter_map(|call| match call {
        [TokenTree::Ident(name), _, TokenTree::Group(text)] if name == "compile_error" => {
            Some(syn::parse2::<syn::LitStr>(text.stream()).unwrap().value())
        }
        _ => None,
    });
    messages.collect()
}

fn errors_in(chart: &str) -> Vec<String> {
    messages(chartcheck_codegen::statechart(chart.parse().unwrap()))
}

#[track_caller]
fn assert_one_error(chart: &str, part: &str) {
    let errors = errors_in(chart);
    assert!(matches!(&errors[..], [only] if only.contains(part)), "{part}: {errors:#?}");
}

/// One use of one of the macros.
#[derive(Clone, Debug)]
enum Call {
    Chart(TokenStream),
    Block(TokenStream),
    /// The options, and the function.
    Function(TokenStream, TokenStream),
}

impl Call {
    /// Those at the top level of a source file.
    fn all_in(source: &str) -> Vec<Self> {
        let call = |item| match item {
            syn::Item::Macro(item) => match &*item.mac.path.segments.last()?.ident.to_string() {
                "statechart" => Some(Self::Chart(item.mac.tokens)),
                "model_test" => Some(Self::Block(item.mac.tokens)),
                _ => None,
            },
            syn::Item::Fn(mut function) => {
                let at = function.attrs.iter().position(|a| a.path().is_ident("model_test"))?;
                let options = function.attrs.remove(at).parse_args().unwrap_or_default();
                Some(Self::Function(options, quote::quote!(#function)))
            }
            _ => None,
        };
        syn::parse_file(source).unwrap().items.into_iter().filter_map(call).collect()
    }

    fn expand(self) -> TokenStream {
        match self {
            Self::Chart(chart) => chartcheck_codegen::statechart(chart),
            Self::Block(tests) => chartcheck_codegen::model_test_block(tests),
            Self::Function(options, item) => chartcheck_codegen::model_test(options, item),
        }
    }
}
