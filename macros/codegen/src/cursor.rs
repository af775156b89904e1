//! Reads tokens left to right. Rust expressions are cut out whole, and left for rustc to judge.

use proc_macro2::{Delimiter, Group, Ident, Spacing, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};

use crate::errors::{Errors, Parsed, error};
use crate::tokens::{is_group, is_qualified, is_word, open, starts_with, stream, text};

#[derive(Clone)]
pub(crate) struct Cursor {
    tokens: Vec<TokenTree>,
    pub at: usize,
    /// Where an error at the end of the input points.
    end: Span,
}

pub(crate) struct Attribute {
    pub name: Ident,
    /// What is in its parentheses, or after its `=`.
    pub arguments: TokenStream,
    pub whole: TokenStream,
}

impl Attribute {
    pub fn is_any(&self, names: &[&str]) -> bool {
        names.iter().any(|name| self.name == name)
    }

    /// Those that are to be kept, as written.
    pub fn written(all: &[Self], keep: &dyn Fn(&Self) -> bool) -> TokenStream {
        let mut kept = TokenStream::new();
        for attribute in all {
            if keep(attribute) {
                attribute.whole.to_tokens(&mut kept);
            }
        }
        kept
    }

    /// Keeps doc comments and those that `place` allows, and reports the rest.
    pub fn only(all: &mut Vec<Self>, allowed: &[&str], place: &str, errors: &mut Errors) {
        all.retain(|attribute| {
            let (name, fits) =
                (&attribute.name, attribute.name == "doc" || attribute.is_any(allowed));
            if !fits {
                errors
                    .add(name.span(), format!("`#[{name}]` has no meaning on {place}; remove it"));
            }
            fits
        });
    }
}

impl Cursor {
    pub fn new(tokens: TokenStream) -> Self {
        let tokens = open(tokens);
        Self { end: tokens.last().map_or_else(Span::call_site, TokenTree::span), tokens, at: 0 }
    }

    pub fn inside(group: &Group) -> Self {
        Self { tokens: open(group.stream()), at: 0, end: group.span_close() }
    }

    pub fn rest(&self) -> &[TokenTree] {
        &self.tokens[self.at..]
    }

    /// The tokens read since the cursor stood at `from`.
    pub fn since(&self, from: usize) -> TokenStream {
        stream(&self.tokens[from..self.at])
    }

    pub fn is_empty(&self) -> bool {
        self.rest().is_empty()
    }

    pub fn span(&self) -> Span {
        self.rest().first().map_or(self.end, TokenTree::span)
    }

    /// Where the last token that was read stands.
    pub fn last_span(&self) -> Span {
        self.tokens[..self.at].last().map_or(self.end, TokenTree::span)
    }

    pub fn expected<T>(&self, what: &str) -> Parsed<T> {
        let found = match self.rest() {
            [] => return error(self.end, format!("expected {what}")),
            [TokenTree::Group(group), ..] => match group.delimiter() {
                Delimiter::Brace => "{".into(),
                Delimiter::Bracket => "[".into(),
                _ => "(".into(),
            },
            [TokenTree::Punct(first), TokenTree::Punct(second), ..]
                if first.spacing() == Spacing::Joint =>
            {
                format!("{first}{second}")
            }
            [token, ..] => token.to_string(),
        };
        error(self.span(), format!("expected {what}, found `{found}`"))
    }

    fn sees_at(&self, at: usize, text: &str) -> bool {
        if text.starts_with(char::is_alphabetic) || text == "_" {
            self.tokens.get(at).is_some_and(|token| is_word(token, text))
        } else {
            starts_with(&self.tokens[at..], text)
        }
    }

    /// Whether a word, or some marks, come next.
    pub fn sees(&self, text: &str) -> bool {
        self.sees_at(self.at, text)
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let seen = self.sees(text);
        if seen {
            self.at += if text.starts_with(char::is_alphabetic) { 1 } else { text.len() };
        }
        seen
    }

    pub fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.eat(text) { Ok(()) } else { self.expected(&format!("`{text}`")) }
    }

    pub fn ident(&mut self, what: &str) -> Parsed<Ident> {
        let Some(TokenTree::Ident(ident)) = self.rest().first().cloned() else {
            return self.expected(what);
        };
        self.at += 1;
        Ok(ident)
    }

    /// An identifier that generated code will declare.
    pub fn name(&mut self, what: &str) -> Parsed<Ident> {
        let ident = self.ident(what)?;
        syn::parse2(quote!(#ident)).or_else(|_| {
            error(ident.span(), format!("expected {what}, found the keyword `{ident}`"))
        })
    }

    pub fn string(&mut self, what: &str) -> Parsed<syn::LitStr> {
        let literal = self.rest().first().and_then(|token| syn::parse2(token.clone().into()).ok());
        let Some(literal) = literal else { return self.expected(what) };
        self.at += 1;
        Ok(literal)
    }

    pub fn group(&mut self, delimiter: Delimiter) -> Option<Group> {
        let TokenTree::Group(group) =
            self.rest().first().filter(|token| is_group(token, delimiter))?.clone()
        else {
            return None;
        };
        self.at += 1;
        Some(group)
    }

    pub fn block(&mut self) -> Parsed<Group> {
        self.group(Delimiter::Brace).map_or_else(|| self.expected("a block in braces"), Ok)
    }

    pub fn crate_path(&mut self) -> TokenStream {
        self.group(Delimiter::Bracket).map_or_else(|| quote!(::chartcheck), |group| group.stream())
    }

    pub fn visibility(&mut self) -> TokenStream {
        let from = self.at;
        if self.eat("pub") {
            self.group(Delimiter::Parenthesis);
        }
        self.since(from)
    }

    pub fn attributes(&mut self) -> Parsed<Vec<Attribute>> {
        let mut attributes = Vec::new();
        while self.sees("#") {
            let from = self.at;
            self.at += 1;
            let Some(group) = self.group(Delimiter::Bracket) else {
                return self.expected("`[` after `#`");
            };
            let mut inside = Self::inside(&group);
            let name = inside.ident("the name of an attribute")?;
            inside.eat("=");
            let arguments = inside
                .group(Delimiter::Parenthesis)
                .map_or_else(|| stream(inside.rest()), |group| group.stream());
            attributes.push(Attribute { name, arguments, whole: self.since(from) });
        }
        Ok(attributes)
    }

    fn stops_at(&self, at: usize, stops: &[&str]) -> bool {
        let is_keyword =
            !matches!(self.tokens[at], TokenTree::Ident(_)) || !is_qualified(&self.tokens, at);
        is_keyword && stops.iter().any(|stop| self.sees_at(at, stop))
    }

    /// The tokens up to the first of `stops`, or to the end.
    pub fn until(&mut self, stops: &[&str]) -> TokenStream {
        let from = self.at;
        self.at = (from..self.tokens.len())
            .find(|&at| self.stops_at(at, stops))
            .unwrap_or(self.tokens.len());
        self.since(from)
    }

    /// As `until`, and there must be some.
    pub fn some_until(&mut self, what: &str, stops: &[&str]) -> Parsed<TokenStream> {
        let tokens = self.until(stops);
        if tokens.is_empty() { self.expected(what) } else { Ok(tokens) }
    }

    /// The tokens up to the first `:` that is not part of a path, or up to a `;`.
    pub fn some_until_colon(&mut self, what: &str) -> Parsed<TokenStream> {
        let from = self.at;
        self.some_until(what, &[":", ";"])?;
        while self.eat("::") {
            self.until(&[":", ";"]);
        }
        Ok(self.since(from))
    }

    /// If `opener` comes next, what follows it, as `some_until` reads it.
    pub fn clause(
        &mut self,
        opener: &str,
        what: &str,
        stops: &[&str],
    ) -> Parsed<Option<TokenStream>> {
        if self.eat(opener) { self.some_until(what, stops).map(Some) } else { Ok(None) }
    }

    /// The tokens up to the first of `stops` before which they are whole: the comma of `Map<K, V>` or of
    /// `|a, b|` is not one. If there is none, a comma is missing or they are half typed.
    fn whole(
        &mut self,
        what: &str,
        stops: &[&str],
        is_whole: fn(TokenStream) -> bool,
    ) -> Parsed<TokenStream> {
        const MOST_TRIES: usize = 32;
        let (from, len, mut ends) = (self.at, self.tokens.len(), Vec::new());
        for at in from..=len {
            if at == len || self.stops_at(at, stops) && !self.continues_an_if(from, at) {
                ends.push(at);
            }
            if ends.len() == MOST_TRIES {
                break;
            }
        }
        ends.extend((from + 1..ends[0]).filter(|&at| self.lacks_comma(at)).take(MOST_TRIES));
        let fits = |&&end: &&usize| end == from + 1 || is_whole(stream(&self.tokens[from..end]));
        self.at = *ends.iter().find(fits).unwrap_or(&ends[0]);
        if self.at == from { self.expected(what) } else { Ok(self.since(from)) }
    }

    pub fn expression(&mut self, what: &str, stops: &[&str]) -> Parsed<TokenStream> {
        self.whole(what, stops, |tokens| syn::parse2::<syn::Expr>(tokens).is_ok())
    }

    /// What stands where a type should, for rustc to judge.
    pub fn unchecked_ty(&mut self, what: &str, stops: &[&str]) -> Parsed<TokenStream> {
        self.whole(what, stops, |tokens| syn::parse2::<syn::Type>(tokens).is_ok())
    }

    /// A type. One that cannot be read is reported, and rustc is given a type that fits anywhere.
    pub fn ty(&mut self, what: &str, stops: &[&str], errors: &mut Errors) -> TokenStream {
        let ty = self.unchecked_ty(what, stops);
        let ty = ty.and_then(|ty| match syn::parse2::<syn::Type>(ty.clone()) {
            Ok(_) => Ok(ty),
            Err(_) => Err(syn::Error::new_spanned(&ty, format!("`{}` is not a type", text(&ty)))),
        });
        ty.unwrap_or_else(|error| {
            errors.push(error.clone());
            error.into_compile_error()
        })
    }

    /// Whether it looks as if the next item of a list starts here.
    fn lacks_comma(&self, at: usize) -> bool {
        match &self.tokens[at..] {
            [TokenTree::Ident(word), rest @ ..] => {
                word.to_string().starts_with(char::is_uppercase)
                    || starts_with(rest, ":") && !starts_with(rest, "::")
            }
            rest => starts_with(rest, "#") || starts_with(rest, ";"),
        }
    }

    fn continues_an_if(&self, from: usize, at: usize) -> bool {
        let count =
            |word| self.tokens[from..at].iter().filter(|token| is_word(token, word)).count();
        is_word(&self.tokens[at], "else") && count("if") > count("else")
    }

    /// Skips the rest of a line that could not be read, which began at `from`: past its `;`,
    /// or up to a word in `openers`.
    pub fn recover(&mut self, from: usize, openers: &[&str], errors: &mut Errors) {
        self.at = self.at.max(from + 1).min(self.tokens.len());
        while !self.is_empty()
            && !self.sees_at(self.at - 1, ";")
            && !self.stops_at(self.at, openers)
            && !self.sees("#")
        {
            self.at += 1;
        }
        errors.skip(self.since(from));
    }

    /// Reads a list with commas between its items. A bad item is reported, and the next is read.
    pub fn list<T>(
        self,
        errors: &mut Errors,
        mut item: impl FnMut(&mut Self, &mut Errors) -> Parsed<T>,
    ) -> Vec<T> {
        let mut items = Vec::new();
        self.each(errors, &mut |cursor, errors| {
            items.push(item(cursor, errors)?);
            Ok(())
        });
        items
    }

    /// As `list`, for items that have no value.
    pub fn each(
        mut self,
        errors: &mut Errors,
        item: &mut dyn FnMut(&mut Self, &mut Errors) -> Parsed<()>,
    ) {
        while !self.is_empty() {
            let from = self.at;
            let read = item(&mut self, errors);
            let sound = errors.keep(read).is_some();
            if sound && (self.is_empty() || self.eat(",")) {
                continue;
            }
            if sound {
                errors.keep(self.expect(","));
            }
            if !sound || !self.lacks_comma(self.at) {
                self.until(&[",", ";"]);
                errors.skip(self.since(from));
            }
            let _ = self.eat(",") || self.eat(";");
        }
    }
}
