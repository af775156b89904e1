//! `#[cfg(..)]` on a line of a block of rules.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::quote;

use super::lines::take_line;
use crate::cursor::Cursor;
use crate::tokens::regroup;

/// Only rustc knows whether a condition holds. So the test is written again, once with its first such
/// line and once without, and rustc expands the one that applies.
pub(super) fn fork(test: TokenStream, krate: &TokenStream) -> Option<TokenStream> {
    let mut head: Vec<_> = test.into_iter().collect();
    let TokenTree::Group(body) = head.pop()? else { return None };
    let mut cursor = Cursor::inside(&body);
    take_line(&mut cursor, 0);
    while !cursor.is_empty() {
        let above = cursor.since(0);
        let mut attributes = cursor.attributes().ok()?;
        let line = take_line(&mut cursor, 1).until(&[]);
        let Some(at) = attributes.iter().position(|it| it.name == "cfg") else { continue };
        let (condition, below) = (attributes.remove(at).arguments, cursor.until(&[]));
        let attributes = attributes.iter().map(|it| &it.whole);
        let [with, without] = [quote!(#(#attributes)* #line), TokenStream::new()].map(|line| {
            let lines = regroup(&body, Delimiter::Brace, quote!(#above #line #below));
            quote!(#krate::model_test! { #(#head)* #lines })
        });
        return Some(quote!(#[cfg(#condition)] #with #[cfg(not(#condition))] #without));
    }
    None
}
