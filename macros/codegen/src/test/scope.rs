//! What the set-up of a block of rules gives them.

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::parse::Parser;
use syn::spanned::Spanned;
use syn::visit::Visit;

use crate::tokens::{is_word, rewrite};
use crate::walk::{Node, Walk};

pub(super) struct Scope {
    /// The names that it declares, and `run`.
    pub names: Vec<String>,
    home: Span,
    /// Whether the test returns a `Result`.
    fallible: bool,
}

impl Scope {
    pub fn new(setup: &TokenStream, home: Span, fallible: bool) -> Self {
        let mut names = vec!["run".to_owned()];
        let mut note = |node: Node<'_>| {
            let name = match node {
                Node::Binding(name) => name,
                Node::Item(syn::Item::Const(item)) => &item.ident,
                Node::Item(syn::Item::Static(item)) => &item.ident,
                Node::Item(syn::Item::Fn(item)) => &item.sig.ident,
                _ => return false,
            };
            names.push(name.to_string());
            false
        };
        for statement in &syn::Block::parse_within.parse2(setup.clone()).unwrap_or_default() {
            Walk(&mut note).visit_stmt(statement);
        }
        Self { names, home, fallible }
    }

    /// The user's code, with its `run` the one that the body is given.
    pub fn code(&self, code: &TokenStream) -> TokenStream {
        rewrite(code.clone(), (&["ctx", "run"], self.home), &mut |_, _| None)
    }

    /// Finds a `return` in a rule's block that would end the run as if it had passed.
    pub fn passing_return(&self, block: &TokenTree) -> Option<Span> {
        let mut found = None;
        let mut look = |node: Node<'_>| match node {
            Node::Expr(syn::Expr::Return(expr)) => {
                let value = expr.expr.to_token_stream().into_iter().next();
                if !self.fallible || value.is_none_or(|value| is_word(&value, "Ok")) {
                    found.get_or_insert(expr.span());
                }
                false
            }
            Node::Expr(syn::Expr::Closure(_) | syn::Expr::Async(_)) => false,
            _ => true,
        };
        Walk(&mut look).visit_block(&syn::parse2(block.to_token_stream()).ok()?);
        found
    }
}
