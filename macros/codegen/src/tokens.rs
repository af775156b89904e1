//! Questions about the user's tokens, which are mostly passed through unparsed.

use proc_macro2::{Delimiter, Group, Ident, LineColumn, Spacing, Span, TokenStream, TokenTree};

pub(crate) fn is_word(token: &TokenTree, word: &str) -> bool {
    matches!(token, TokenTree::Ident(ident) if ident == word)
}

pub(crate) fn is_group(token: &TokenTree, delimiter: Delimiter) -> bool {
    matches!(token, TokenTree::Group(group) if group.delimiter() == delimiter)
}

/// Whether `tokens` start with these marks, written together.
pub(crate) fn starts_with(tokens: &[TokenTree], marks: &str) -> bool {
    tokens.len() >= marks.len()
        && marks.chars().zip(tokens).enumerate().all(|(nth, (mark, token))| {
            matches!(token, TokenTree::Punct(punct)
                if punct.as_char() == mark && (nth + 1 == marks.len() || punct.spacing() == Spacing::Joint))
        })
}

/// Whether the token at `at` is a field, a method or the tail of a path, and so no variable or keyword.
pub(crate) fn is_qualified(tokens: &[TokenTree], at: usize) -> bool {
    let before = |back: usize, marks| at >= back && starts_with(&tokens[at - back..], marks);
    before(1, ".") && !before(2, "..") || before(2, "::")
}

pub(crate) fn stream(tokens: &[TokenTree]) -> TokenStream {
    tokens.iter().cloned().collect()
}

/// A group that stands where `like` does.
pub(crate) fn regroup(like: &Group, delimiter: Delimiter, inside: TokenStream) -> Group {
    let mut group = Group::new(delimiter, inside);
    group.set_span(like.span());
    group
}

/// The tokens of a stream, with the invisible groups that `macro_rules!` puts round a fragment opened.
/// An operator expression gets parentheses, since rustc forgets an invisible group that has passed
/// through a macro like ours.
pub(crate) fn open(tokens: TokenStream) -> Vec<TokenTree> {
    let mut opened = Vec::new();
    for token in tokens {
        match token {
            TokenTree::Group(group) if group.delimiter() == Delimiter::None => {
                use syn::Expr::{Binary, Cast, Closure, Range, Reference, Unary};
                let is_type = syn::parse2::<syn::Type>(group.stream()).is_ok();
                match syn::parse2(group.stream()) {
                    Ok(Binary(_) | Cast(_) | Closure(_) | Range(_) | Reference(_) | Unary(_))
                        if !is_type =>
                    {
                        opened.push(regroup(&group, Delimiter::Parenthesis, group.stream()).into());
                    }
                    _ => opened.extend(open(group.stream())),
                }
            }
            token => opened.push(token),
        }
    }
    opened
}

/// The tokens without any parentheses that enclose them all.
pub(crate) fn unwrapped(tokens: TokenStream) -> Vec<TokenTree> {
    let tokens = open(tokens);
    match &tokens[..] {
        [TokenTree::Group(group)] if group.delimiter() == Delimiter::Parenthesis => {
            let inside = unwrapped(group.stream());
            if inside.is_empty() || position(&inside, ",").is_some() { tokens } else { inside }
        }
        _ => tokens,
    }
}

/// Where these marks first stand, outside any brackets.
pub(crate) fn position(tokens: &[TokenTree], marks: &str) -> Option<usize> {
    (0..tokens.len()).find(|&at| starts_with(&tokens[at..], marks))
}

/// Whether the code may use one of these names: as a word, or inside a format string.
pub(crate) fn mentions(tokens: &TokenStream, names: &[String]) -> bool {
    tokens.clone().into_iter().any(|token| match token {
        TokenTree::Group(group) => mentions(&group.stream(), names),
        TokenTree::Ident(ident) => names.iter().any(|name| ident == name),
        TokenTree::Literal(literal) => {
            let text = literal.to_string();
            names.iter().any(|name| text.contains(&format!("{{{name}")))
        }
        TokenTree::Punct(_) => false,
    })
}

/// As `mentions`, but a field or a method of the same name does not count.
pub(crate) fn uses(code: &TokenStream, names: &[String]) -> bool {
    let tokens: Vec<_> = code.clone().into_iter().collect();
    (0..tokens.len()).any(|at| match &tokens[at] {
        TokenTree::Group(group) => uses(&group.stream(), names),
        TokenTree::Ident(_) if is_qualified(&tokens, at) => false,
        token => mentions(&token.clone().into(), names),
    })
}

/// Where the code first calls the macro with this name.
pub(crate) fn first_call(tokens: &TokenStream, name: &str) -> Option<Span> {
    let tokens: Vec<_> = tokens.clone().into_iter().collect();
    (0..tokens.len()).find_map(|at| match &tokens[at] {
        TokenTree::Group(group) => first_call(&group.stream(), name),
        token => {
            (macro_call(&tokens[at..]).is_some() && is_word(token, name)).then(|| token.span())
        }
    })
}

pub(crate) fn calls(tokens: &TokenStream, name: &str) -> bool {
    first_call(tokens, name).is_some()
}

/// For generated tokens that rustc may point at. Lints still see that a macro wrote them.
pub(crate) fn shown_at(span: Span) -> Span {
    Span::call_site().located_at(span)
}

/// The name and arguments of a macro call at the start of `tokens`.
fn macro_call(tokens: &[TokenTree]) -> Option<(&Ident, &Group)> {
    match tokens {
        [TokenTree::Ident(name), TokenTree::Punct(bang), TokenTree::Group(arguments), ..]
            if bang.as_char() == '!' =>
        {
            Some((name, arguments))
        }
        _ => None,
    }
}

/// Replaces calls of our macros, and makes each of `variables` the one that generated code binds.
///
/// Within a `macro_rules!`, a `ctx` from the macro's body and one from its arguments are different
/// variables. Giving all of them the hygiene of `home` makes them one.
pub(crate) fn rewrite(
    tokens: TokenStream,
    (variables, home): (&[&str], Span),
    expand: &mut dyn FnMut(&Ident, TokenStream) -> Option<TokenStream>,
) -> TokenStream {
    let tokens = open(tokens);
    let (mut out, mut at) = (Vec::new(), 0);
    while at < tokens.len() {
        let qualified = is_qualified(&tokens, at);
        if let Some((name, arguments)) = macro_call(&tokens[at..]).filter(|_| !qualified) {
            let inside = rewrite(arguments.stream(), (variables, home), expand);
            match expand(name, inside.clone()) {
                Some(expansion) => out.extend(expansion),
                None => out.extend([
                    name.clone().into(),
                    tokens[at + 1].clone(),
                    regroup(arguments, arguments.delimiter(), inside).into(),
                ]),
            }
            at += 3;
            continue;
        }
        out.push(match &tokens[at] {
            TokenTree::Group(group) => {
                let inside = rewrite(group.stream(), (variables, home), expand);
                regroup(group, group.delimiter(), inside).into()
            }
            TokenTree::Ident(ident) if !qualified && variables.iter().any(|name| ident == name) => {
                Ident::new(&ident.to_string(), ident.span().resolved_at(home)).into()
            }
            token => token.clone(),
        });
        at += 1;
    }
    out.into_iter().collect()
}

/// The tokens on one line, spaced as they were written.
pub(crate) fn text(tokens: &TokenStream) -> String {
    struct Line {
        text: String,
        end: Option<LineColumn>,
    }

    impl Line {
        fn push(&mut self, piece: &str, span: Span, glue: bool) {
            let touches =
                self.end.is_none_or(|end| end == span.start() && span.start() != span.end());
            if !touches && !glue && !self.text.ends_with(['(', '[']) {
                self.text.push(' ');
            }
            self.text.push_str(piece);
            self.end = Some(span.end());
        }

        fn write(&mut self, tokens: TokenStream) {
            let mut joined = false;
            for token in open(tokens) {
                match &token {
                    TokenTree::Group(group) => {
                        let (open, close) = match group.delimiter() {
                            Delimiter::Brace => ("{", "}"),
                            Delimiter::Bracket => ("[", "]"),
                            _ => ("(", ")"),
                        };
                        self.push(open, group.span_open(), false);
                        self.write(group.stream());
                        self.push(close, group.span_close(), close != "}");
                    }
                    token => {
                        let piece = token.to_string();
                        self.push(
                            &piece,
                            token.span(),
                            joined || matches!(&*piece, "." | "," | ";" | "?"),
                        );
                    }
                }
                joined =
                    matches!(&token, TokenTree::Punct(punct) if punct.spacing() == Spacing::Joint);
            }
        }
    }

    let mut line = Line { text: String::new(), end: None };
    line.write(tokens.clone());
    line.text
}

/// The nanoseconds of a literal such as `500ms` or `1.5s`. `None` if the tokens are no suffixed number.
pub(crate) fn duration(tokens: &[TokenTree]) -> Option<Result<u128, syn::Error>> {
    const UNITS: [(&str, u128); 8] = [
        ("ns", 1),
        ("us", 1_000),
        ("ms", 1_000_000),
        ("s", 1_000_000_000),
        ("m", 60_000_000_000),
        ("min", 60_000_000_000),
        ("h", 3_600_000_000_000),
        ("d", 86_400_000_000_000),
    ];
    let [TokenTree::Literal(literal)] = tokens else { return None };
    let (digits, suffix) = match syn::Lit::new(literal.clone()) {
        syn::Lit::Int(int) => (int.base10_digits().to_owned(), int.suffix().to_owned()),
        syn::Lit::Float(float) => (float.base10_digits().to_owned(), float.suffix().to_owned()),
        _ => return None,
    };
    let (_, unit) = UNITS.iter().find(|(name, _)| *name == suffix)?;
    let nanos = match digits.parse::<u128>() {
        Ok(whole) => whole.checked_mul(*unit),
        Err(_) => digits.parse::<f64>().ok().map(|number| (number * *unit as f64).round() as u128),
    };
    let nanos = nanos.filter(|nanos| *nanos / 1_000_000_000 <= u64::MAX.into());
    Some(nanos.ok_or_else(|| syn::Error::new(literal.span(), "this is too long for a `Duration`")))
}
