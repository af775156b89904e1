//! Finds the numbers that a chart's own code mentions. Bugs gather round them, so generators aim there.

use std::collections::BTreeSet;

use proc_macro2::{Literal, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::punctuated::Punctuated;
use syn::visit::{self, Visit};

use crate::chart::{Chart, Trigger};
use crate::tokens::mentions;

/// More than this would thin out the aim.
const MOST: usize = 64;

fn is_shouted(ident: &proc_macro2::Ident) -> bool {
    let name = ident.to_string();
    name.len() > 1
        && name.starts_with(|c: char| c.is_ascii_uppercase())
        && !name.contains(char::is_lowercase)
}

/// Collects literals, and says whether a name may be a constant.
fn scan(tokens: TokenStream, literals: &mut BTreeSet<i128>) -> bool {
    tokens.into_iter().fold(false, |shouted, token| match token {
        TokenTree::Group(group) => scan(group.stream(), literals) || shouted,
        TokenTree::Ident(ident) => shouted || is_shouted(&ident),
        TokenTree::Literal(literal) => {
            if let syn::Lit::Int(int) = syn::Lit::new(literal) {
                literals.extend(int.base10_parse::<i128>().ok().filter(|&number| number > 1));
            }
            shouted
        }
        TokenTree::Punct(_) => shouted,
    })
}

/// The constants that an expression uses as values.
#[derive(Default)]
struct Named {
    paths: Vec<syn::Path>,
    /// Whether the code binds such a name itself, which would not be in scope elsewhere.
    shadows: bool,
}

impl Visit<'_> for Named {
    fn visit_expr_path(&mut self, expr: &syn::ExprPath) {
        let mut names = expr.path.segments.iter().rev().map(|segment| &segment.ident);
        let in_modules = names.next().is_some_and(is_shouted)
            && names.all(|name| name.to_string().starts_with(char::is_lowercase));
        if in_modules
            && expr.qself.is_none()
            && expr.path.segments.iter().all(|segment| segment.arguments.is_none())
        {
            self.paths.push(expr.path.clone());
        }
    }

    fn visit_expr_call(&mut self, call: &syn::ExprCall) {
        call.args.iter().for_each(|argument| self.visit_expr(argument));
    }

    /// The macros whose arguments are known to be expressions.
    fn visit_macro(&mut self, call: &syn::Macro) {
        let is_ours = call.path.is_ident("emit") || call.path.is_ident("raise");
        let is_known =
            ["assert", "assert_eq", "assert_ne", "vec"].iter().any(|name| call.path.is_ident(name));
        let arguments =
            call.parse_body_with(Punctuated::<syn::Expr, syn::Token![,]>::parse_terminated);
        // A bare name after `emit!` or `raise!` is a variant.
        for argument in arguments
            .iter()
            .flatten()
            .filter(|a| is_known || is_ours && !matches!(a, syn::Expr::Path(_)))
        {
            self.visit_expr(argument);
        }
    }

    fn visit_pat_ident(&mut self, pattern: &syn::PatIdent) {
        self.shadows |= is_shouted(&pattern.ident);
        visit::visit_pat_ident(self, pattern);
    }
}

/// The elements of a `Vec<Option<i128>>`.
pub(super) fn constants(chart: &Chart) -> Vec<TokenStream> {
    let patterns = chart.transitions.iter().flat_map(|transition| match &transition.trigger {
        Trigger::Events(alternatives) => &alternatives[..],
        _ => &[],
    });
    let mut literals = BTreeSet::new();
    for fields in patterns.filter_map(|alternative| alternative.fields.as_ref()) {
        scan(fields.stream(), &mut literals);
    }
    let indices: Vec<_> =
        chart.states.iter().filter_map(|state| Some(&state.repeat.as_ref()?.constant)).collect();
    let out_of_reach = ["const", "static", "use", "unsafe", "cfg", "fn", "enum", "struct", "mod"]
        .map(String::from);
    let (mut named, mut seen) = (Vec::new(), BTreeSet::new());
    for code in chart.behaviour().chain(chart.context.items.iter().flat_map(|field| &field.initial))
    {
        if scan(code.clone(), &mut literals)
            && !mentions(code, &out_of_reach)
            && let Ok(expr) = syn::parse2(code.clone())
        {
            let mut found = Named::default();
            found.visit_expr(&expr);
            let is_index = |path: &syn::Path| indices.iter().any(|index| path.is_ident(*index));
            let paths = found
                .paths
                .iter()
                .filter(|path| !found.shadows && !is_index(path))
                .map(ToTokens::to_token_stream);
            named.extend(paths.filter(|path| seen.insert(path.to_string())));
        }
    }
    let krate = &chart.krate;
    let literals = literals
        .into_iter()
        .map(Literal::i128_unsuffixed)
        .map(|number| quote!(__cc::Some(#number)));
    named.iter().map(|path| quote!(#krate::__number!(#path))).chain(literals).take(MOST).collect()
}
