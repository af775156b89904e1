//! The procedural macros of chartcheck. Use them through that crate.

use proc_macro::TokenStream;

#[doc(hidden)]
#[proc_macro]
pub fn statechart(input: TokenStream) -> TokenStream {
    chartcheck_codegen::statechart(input.into()).into()
}

#[doc(hidden)]
#[proc_macro]
pub fn model_test_block(input: TokenStream) -> TokenStream {
    chartcheck_codegen::model_test_block(input.into()).into()
}

/// Makes a test of a function that plays one run: `fn name(run: &mut Run<Chart>)`.
///
/// The function may be `async`, and may return a `Result`. Each option calls the `Campaign` method of
/// the same name: `runs = 1000` is `.runs(1000)`, `weight("Add", 3)` is `.weight("Add", 3)`, and a bare
/// `expect_failure` is `.expect_failure(true)`.
///
/// The body is also left behind as `name_body`, to be passed to `Campaign::replay`.
#[proc_macro_attribute]
pub fn model_test(options: TokenStream, item: TokenStream) -> TokenStream {
    chartcheck_codegen::model_test(options.into(), item.into()).into()
}
