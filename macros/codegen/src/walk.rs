//! Walks the user's code, for the few questions that its tokens cannot answer.

use proc_macro2::Ident;
use syn::visit::{self, Visit};

pub(crate) enum Node<'a> {
    Expr(&'a syn::Expr),
    Macro(&'a syn::Macro),
    /// A name that a pattern binds.
    Binding(&'a Ident),
    Item(&'a syn::Item),
}

/// Shows each node to a function, which says whether to look inside an expression. It never looks inside
/// an item. This is the crate's only visitor, since all of syn's walk is compiled again for each one.
pub(crate) struct Walk<'f>(pub &'f mut dyn FnMut(Node<'_>) -> bool);

impl Visit<'_> for Walk<'_> {
    fn visit_expr(&mut self, expr: &syn::Expr) {
        if (self.0)(Node::Expr(expr)) {
            visit::visit_expr(self, expr);
        }
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        (self.0)(Node::Macro(call));
    }

    fn visit_pat_ident(&mut self, pattern: &syn::PatIdent) {
        (self.0)(Node::Binding(&pattern.ident));
        visit::visit_pat_ident(self, pattern);
    }

    fn visit_item(&mut self, item: &syn::Item) {
        (self.0)(Node::Item(item));
    }
}
