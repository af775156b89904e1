//! Finds the numbers that a chart's own code mentions. Bugs gather round them, so generators aim there.

use std::collections::HashSet;

use proc_macro2::{Literal, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::punctuated::Punctuated;
use syn::visit::Visit;

use crate::chart::{Chart, State};
use crate::tokens::mentions;
use crate::walk::{Node, Walk};

/// More than this would thin out the aim.
const MOST: usize = 64;

fn is_shouted(ident: &proc_macro2::Ident) -> bool {
    let name = ident.to_string();
    name.len() > 1
        && name.starts_with(|c: char| c.is_ascii_uppercase())
        && !name.contains(char::is_lowercase)
}

/// Keeps the least literals, in order, and says whether a name may be a constant.
fn scan(tokens: TokenStream, literals: &mut Vec<i128>) -> bool {
    let mut shouted = false;
    for token in tokens {
        match token {
            TokenTree::Group(group) => shouted |= scan(group.stream(), literals),
            TokenTree::Ident(ident) => shouted |= is_shouted(&ident),
            TokenTree::Literal(literal) => {
                if let syn::Lit::Int(int) = syn::Lit::new(literal)
                    && let Ok(number @ 2..) = int.base10_parse()
                    && let Err(place) = literals.binary_search(&number)
                {
                    literals.insert(place, number);
                    literals.truncate(MOST);
                }
            }
            TokenTree::Punct(_) => {}
        }
    }
    shouted
}

/// The constants that an expression uses as values.
#[derive(Default)]
struct Named {
    paths: Vec<TokenStream>,
    /// Whether the code binds such a name itself, which would not be in scope elsewhere.
    shadows: bool,
}

impl Named {
    fn search(&mut self, expr: &syn::Expr) {
        let mut look = |node: Node<'_>| {
            match node {
                Node::Expr(syn::Expr::Path(expr)) if is_constant(expr) => {
                    self.paths.push(expr.path.to_token_stream())
                }
                Node::Expr(syn::Expr::Call(call)) => {
                    for argument in &call.args {
                        self.search(argument);
                    }
                }
                Node::Macro(call) => self.search_macro(call),
                Node::Binding(name) => self.shadows |= is_shouted(name),
                _ => return true,
            }
            false
        };
        Walk(&mut look).visit_expr(expr);
    }

    /// Looks into the macros whose arguments are known to be expressions.
    fn search_macro(&mut self, call: &syn::Macro) {
        let is_any = |names: &[&str]| names.iter().any(|name| call.path.is_ident(name));
        let (is_ours, is_known) =
            (is_any(&["emit", "raise"]), is_any(&["assert", "assert_eq", "assert_ne", "vec"]));
        let parser = Punctuated::<syn::Expr, syn::Token![,]>::parse_terminated;
        for argument in &call.parse_body_with(parser).unwrap_or_default() {
            // A bare name after `emit!` or `raise!` is a variant.
            if is_known || is_ours && !matches!(argument, syn::Expr::Path(_)) {
                self.search(argument);
            }
        }
    }
}

/// `NAME` or `module::NAME`.
fn is_constant(expr: &syn::ExprPath) -> bool {
    let last = expr.path.segments.len() - 1;
    expr.qself.is_none()
        && expr.path.segments.iter().enumerate().all(|(nth, segment)| {
            let is_module = segment.ident.to_string().starts_with(char::is_lowercase);
            segment.arguments.is_none()
                && if nth == last { is_shouted(&segment.ident) } else { is_module }
        })
}

/// The elements of a `Vec<Option<i128>>`.
pub(super) fn constants(chart: &Chart) -> Vec<TokenStream> {
    let (mut literals, mut constants) = (Vec::new(), Vec::new());
    for transition in &chart.transitions {
        for alternative in transition.alternatives() {
            scan(alternative.fields.to_token_stream(), &mut literals);
        }
    }
    // The index of a repeated region is not in scope elsewhere.
    let mut seen = HashSet::new();
    for State { repeat, .. } in &chart.states {
        if let Some(repeat) = repeat {
            seen.insert(repeat.constant.to_string());
        }
    }
    let out_of_reach = ["const", "static", "use", "unsafe", "cfg", "fn", "enum", "struct", "mod"]
        .map(String::from);
    let mut codes = chart.behaviour();
    for field in &chart.context.items {
        codes.extend(&field.initial);
    }
    for code in codes {
        let mut named = Named::default();
        if scan(code.clone(), &mut literals)
            && !mentions(code, &out_of_reach)
            && let Ok(expr) = syn::parse2(code.clone())
        {
            named.search(&expr);
        }
        for path in named.paths {
            if !named.shadows && seen.insert(path.to_string()) {
                constants.push(quote!((&__cc::probe::Probe::of(&#path)).number(&#path)));
            }
        }
    }
    for literal in literals {
        let number = Literal::i128_unsuffixed(literal);
        constants.push(quote!(__cc::Some(#number)));
    }
    constants.truncate(MOST);
    constants
}
