//! `model_test!`.

use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream, TokenTree};
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;

use super::function::{Test, head, tail};
use super::{configured, rules};
use crate::chart::{Path, Temporal};
use crate::cursor::Cursor;
use crate::emit::{allow_reshaping, bound, condition, pattern};
use crate::errors::{Errors, Parsed, error, nearest, unknown};
use crate::syntax::{alternatives, path, property, spare};
use crate::tokens::{is_group, is_word, line, position, rewrite, shown_at, starts_with, text};

const KEYWORDS: [&str; 12] = [
    "on",
    "compare",
    "in",
    "always",
    "never",
    "sometimes",
    "eventually",
    "until",
    "respond",
    "reachable",
    "classify",
    "finally",
];
/// A longer line is cut short in reports.
const LONGEST_TEXT: usize = 100;

pub(super) struct Block<'a> {
    krate: &'a TokenStream,
    chart: &'a TokenStream,
    /// Gives `run` and `ctx` their hygiene.
    home: Span,
    errors: &'a mut Errors,
    arms: TokenStream,
    /// Opens each line, after its `ORACLE`.
    pub preamble: TokenStream,
    pub checks: TokenStream,
    pub finally: TokenStream,
    /// The test of each `in` line that names states.
    places: Vec<TokenStream>,
    /// The oracle and the block of each `in _`.
    elsewhere: Vec<(TokenStream, TokenStream)>,
    /// The properties so far that keep state under their kind and name.
    pub named: Vec<(String, String)>,
    /// Whether a line could not be read, so that an event may only seem to be missing.
    broken: bool,
}

pub(crate) fn blocks(cursor: &mut Cursor, errors: &mut Errors) -> TokenStream {
    let (krate, mut output) = (cursor.crate_path(), TokenStream::new());
    while !cursor.is_empty() {
        let from = cursor.at;
        let test = parse(cursor, &krate, errors);
        match errors.keep(test) {
            Some(test) if test.ty.is_empty() => output.extend(
                configured::fork(cursor.since(from), &krate)
                    .unwrap_or_else(|| rules::expand(test, &krate, errors)),
            ),
            Some(test) => output.extend(test.expand(errors)),
            None => _ = tail(cursor),
        }
    }
    output
}

/// A test with no chart is given back as it was written, with no type.
fn parse(cursor: &mut Cursor, krate: &TokenStream, errors: &mut Errors) -> Parsed<Test> {
    let (attributes, visibility, asyncness, name) = head(cursor)?;
    let (options, attributes): (Vec<_>, _) = attributes
        .into_iter()
        .partition(|attribute| attribute.name == "options" || attribute.name == "model_test");
    let options = options
        .iter()
        .map(|attribute| &attribute.arguments)
        .filter(|arguments| !arguments.is_empty());
    let has_chart = cursor.eat("for");
    let is_body = |token: &TokenTree| is_group(token, Delimiter::Brace);
    if !has_chart && !cursor.sees("->") && !cursor.rest().first().is_some_and(is_body) {
        return cursor.expected("`for` and the name of a chart, or a block of rules");
    }
    let (signature, mut body) = tail(cursor)?;
    let mut signature = Cursor::new(signature);
    let chart = has_chart.then(|| signature.some_until("the name of a chart", &["->"]));
    let (chart, output) = (chart.transpose()?, signature.until(&[]));
    let mut ty = TokenStream::new();
    if let Some(chart) = chart {
        body = Block::new(krate, &chart, name.span(), errors).lower(&body, !output.is_empty());
        ty = quote_spanned!(shown_at(chart.span())=> #krate::Run<#chart>);
    }
    let (options, run) = (quote!(#(#options),*), Ident::new("run", name.span()));
    let run = quote!(#run);
    Ok(Test {
        attributes,
        options,
        visibility,
        asyncness,
        name,
        run,
        ty,
        output,
        body,
        shared: None,
    })
}

/// Whether a line of ours starts here, and not a statement that uses one of our words as a name.
fn starts_line(tokens: &[TokenTree]) -> bool {
    let [word, next, ..] = tokens else { return false };
    match &*word.to_string() {
        "on" | "in" => {
            matches!(next, TokenTree::Ident(_))
                || starts_with(&tokens[1..], "|")
                || is_word(word, "in")
        }
        "rule" => matches!(next, TokenTree::Ident(name) if name != "as"),
        "#" if is_group(next, Delimiter::Bracket) => starts_line(&tokens[2..]),
        "reachable" => matches!(next, TokenTree::Literal(_) | TokenTree::Ident(_)),
        word if word == "classify" || property::KINDS.contains(&word) => {
            matches!(next, TokenTree::Literal(_))
        }
        "finally" => is_group(next, Delimiter::Brace),
        "compare" if is_group(next, Delimiter::Parenthesis) => position(tokens, "==")
            .is_some_and(|equals| position(tokens, ";").is_none_or(|end| equals < end)),
        "compare" => {
            !starts_with(&tokens[1..], ".")
                && !starts_with(&tokens[1..], "=")
                && !starts_with(&tokens[1..], "::")
        }
        _ => false,
    }
}

/// Cuts off the tokens before the next of our lines, looking from the token `skip` on.
pub(super) fn take_line(cursor: &mut Cursor, skip: usize) -> Cursor {
    let (from, tokens) = (cursor.at, cursor.rest());
    let after_statement = |at: usize| {
        at == 0
            || is_group(&tokens[at - 1], Delimiter::Brace)
            || starts_with(&tokens[at - 1..], ";")
            || starts_with(&tokens[at - 1..], ",")
    };
    // `in` also follows the pattern of a `for`.
    let in_loop = |at: usize| {
        tokens[..at]
            .iter()
            .rev()
            .take_while(|token| !is_word(token, "in"))
            .any(|token| is_word(token, "for"))
    };
    let len = (skip..tokens.len())
        .find(|&at| {
            after_statement(at)
                && starts_line(&tokens[at..])
                && !(is_word(&tokens[at], "in") && in_loop(at))
        })
        .unwrap_or(tokens.len());
    cursor.at += len;
    Cursor::new(cursor.since(from))
}

/// Declares the `ORACLE` that names a line in reports.
pub(super) fn oracle(mut text: String, span: Span) -> TokenStream {
    if let Some((cut, _)) = text.char_indices().nth(LONGEST_TEXT) {
        text.replace_range(cut.., " ..");
    }
    let line = proc_macro2::Literal::u32_unsuffixed(line(span));
    quote! {
        const ORACLE: &__cc::oracle::Oracle = &__cc::oracle::Oracle { text: #text, file: ::core::file!(), line: #line };
    }
}

impl<'a> Block<'a> {
    pub fn new(
        krate: &'a TokenStream,
        chart: &'a TokenStream,
        home: Span,
        errors: &'a mut Errors,
    ) -> Self {
        let (run, ctx) = (Ident::new("run", home), Ident::new("ctx", home));
        let preamble = quote! {
            __cc::oracle::checking(#run, __cc::Some(ORACLE));
            let #ctx = __cc::Chart::context(#run.model());
        };
        let (arms, checks, finally, places, elsewhere, named, broken) = Default::default();
        Self {
            krate,
            chart,
            home,
            errors,
            arms,
            preamble,
            checks,
            finally,
            places,
            elsewhere,
            named,
            broken,
        }
    }

    pub fn read_line(&mut self, mut line: Cursor) {
        if let Err(error) = self.line(&mut line).and_then(|()| self.end_of_line(&mut line)) {
            self.errors.push(error);
            self.broken = true;
        }
    }

    fn variable(&self, name: &str) -> Ident {
        Ident::new(name, self.home)
    }

    fn lower(mut self, body: &Group, returns: bool) -> Group {
        let mut cursor = Cursor::inside(body);
        let setup = take_line(&mut cursor, 0).until(&[]);
        let setup = self.code(&setup);
        while !cursor.is_empty() {
            self.read_line(take_line(&mut cursor, 1));
        }
        let places = &self.places;
        for (oracle, block) in &self.elsewhere {
            self.checks.extend(quote!({ #oracle if true #(&& !#places)* #block }));
        }
        let (run, ctx, allow) = (self.variable("run"), self.variable("ctx"), allow_reshaping());
        let Self { krate, chart, arms, checks, finally, .. } = &self;
        // The arm that is never taken keeps rustc from suggesting an edit inside this macro.
        let rest = quote_spanned!(self.home=> _ if false => {});
        let rest = if self.broken { quote!(_ => {}) } else { rest };
        let event = Ident::new("event", shown_at(self.home));
        let matched = quote_spanned!(self.home=> match #event { #arms #rest });
        let ok = returns.then(|| quote!(::core::result::Result::Ok(())));
        let lowered = quote! {
            use #krate::__private as __cc;
            #[allow(dead_code)]
            type __Event = <#chart as __cc::Chart>::Event;
            #[allow(dead_code)]
            type __State = <#chart as __cc::Chart>::State;

            #[allow(unused_variables)]
            let #ctx = __cc::Chart::context(#run.model());
            #setup
            #allow
            loop {
                #checks
                __cc::oracle::checking(#run, __cc::None);
                let __cc::Some(#event) = #run.next() else { break };
                #matched
            }
            #allow
            { #finally }
            __cc::oracle::checking(#run, __cc::None);
            #ok
        };
        let mut group = Group::new(Delimiter::Brace, lowered);
        group.set_span(body.span());
        group
    }

    fn end_of_line(&self, line: &mut Cursor) -> Parsed<()> {
        let _ = line.eat(";") || line.eat(",");
        match line.rest().first() {
            None => Ok(()),
            Some(word) if nearest(&word.to_string(), KEYWORDS).is_some() => {
                error(word.span(), unknown("line", &word.to_string(), KEYWORDS))
            }
            Some(word) => {
                let lines = KEYWORDS.join("`, `");
                let problem = format!("expected one of `{lines}`, found `{word}`");
                error(word.span(), format!("{problem}; set-up goes above the first `on`"))
            }
        }
    }

    /// The user's code, with `is!` and `now!` written out.
    fn code(&mut self, code: &TokenStream) -> TokenStream {
        let run = self.variable("run");
        rewrite(code.clone(), (&["ctx", "run"], self.home), &mut |name, arguments| match &*name
            .to_string()
        {
            "now" => Some(quote!(__cc::Chart::now(#run.model()))),
            "is" => {
                let test = self.is(&mut Cursor::new(arguments));
                Some(self.errors.keep(test).unwrap_or_else(|| quote!(false)))
            }
            _ => None,
        })
    }

    /// Whether the model is in one of `A | B.C`.
    fn is(&self, cursor: &mut Cursor) -> Parsed<TokenStream> {
        let mut tests = vec![self.is_in(&path(cursor)?)];
        while cursor.eat("|") {
            tests.push(self.is_in(&path(cursor)?));
        }
        Ok(quote!((#(#tests)||*)))
    }

    fn is_in(&self, path: &Path) -> TokenStream {
        let (run, state) = (self.variable("run"), self.state(path));
        quote!(__cc::Chart::is(#run.model(), #state))
    }

    /// A bare name is a variant, which rustc checks. A path is looked up in the chart's table, first at
    /// compile time.
    fn state(&self, Path(segments): &Path) -> TokenStream {
        let (chart, span) = (self.chart, segments[0].name.span());
        if let [only] = &segments[..]
            && only.index.is_none()
        {
            let state = quote_spanned!(span=> __State::);
            let name = &only.name;
            return quote!(#state #name);
        }
        let names: Vec<_> = segments
            .iter()
            .map(|s| format!("{}{}", s.name.unraw(), if s.index.is_some() { "[]" } else { "" }))
            .collect();
        let indices = segments.iter().map(|s| {
            s.index
                .as_ref()
                .map_or_else(|| quote!(__cc::None), |index| quote!(__cc::Some((#index) as usize)))
        });
        let message = format!("the chart has no state `{}`, or more than one", names.join("."));
        let known = quote_spanned! {span=>
            const _: () = ::core::assert!(<#chart as __cc::Chart>::TABLE.find(&[#((#names, __cc::None)),*]).is_some(), #message);
        };
        quote!({ #known __cc::oracle::state::<#chart>(&[#((#names, #indices)),*]) })
    }

    /// Opens a block in which a panic is put down to this line, and `ctx` is the model's.
    fn oracle(&self, line: &TokenStream, span: Span) -> TokenStream {
        let (oracle, preamble) = (oracle(text(line), span), &self.preamble);
        quote!(#oracle #preamble)
    }

    fn line(&mut self, line: &mut Cursor) -> Parsed<()> {
        if let Some(attribute) = line.attributes()?.iter().find(|it| it.name != "doc")
            && !line.sees("rule")
        {
            return error(
                attribute.name.span(),
                "a line of a test with a chart takes no attribute",
            );
        }
        *line = Cursor::new(line.until(&[]));
        let (keyword, run) = (line.ident("a line")?, self.variable("run"));
        match &*keyword.to_string() {
            "on" => self.arm(line, &keyword)?,
            "rule" => {
                let remedy = "write `on EVENT => ..`, or remove `for` and the chart's name";
                return error(keyword.span(), format!("a test has rules or a chart; {remedy}"));
            }
            "compare" => {
                let system = line.some_until("what the system shows", &["==", ";"])?;
                if !line.eat("==") {
                    return error(keyword.span(), "expected `compare SYSTEM == MODEL;`");
                }
                let model = line.some_until("what the model expects", &[";"])?;
                let (oracle, system, model) = (
                    self.oracle(&line.since(0), keyword.span()),
                    self.code(&system),
                    self.code(&model),
                );
                let [left, right] =
                    ["system", "model"].map(|name| Ident::new(name, shown_at(keyword.span())));
                let compared = quote_spanned!(keyword.span()=> if !(*#left == *#right) { ORACLE.mismatch(&#left, &#right) });
                self.checks.extend(quote!({ #oracle match (&(#system), &(#model)) { (#left, #right) => #compared } }));
            }
            "in" => {
                let test = (!line.eat("_")).then(|| self.is(line)).transpose()?;
                let (oracle, block) = (self.oracle(&line.since(0), keyword.span()), line.block()?);
                let block = self.code(&quote!(#block));
                match test.map(|test| self.code(&test)) {
                    Some(test) => {
                        self.checks.extend(quote!({ #oracle if #test #block }));
                        self.places.push(test);
                    }
                    None => self.elsewhere.push((oracle, block)),
                }
            }
            "finally" => {
                let (oracle, block) = (self.oracle(&line.since(0), keyword.span()), line.block()?);
                let block = self.code(&quote!(#block));
                self.finally.extend(quote!({ #oracle #block }));
            }
            "reachable" => {
                let demand = match line.rest().first() {
                    Some(TokenTree::Literal(_)) => {
                        let tag = line.string("a state, or a tag in quotes")?;
                        quote_spanned!(keyword.span()=> #run.reachable_tag(#tag);)
                    }
                    _ => {
                        let state = self.state(&path(line)?);
                        quote_spanned!(keyword.span()=> #run.reachable(#state);)
                    }
                };
                self.checks.extend(demand);
            }
            _ => self.property(line, &keyword)?,
        }
        Ok(())
    }

    /// `KIND "name" [within BOUND]: CONDITION [=> CONDITION]`, which is a call of that method of `Run`.
    fn property(&mut self, line: &mut Cursor, keyword: &Ident) -> Parsed<()> {
        let name = line.string("a name in quotes")?;
        let key = (keyword.to_string(), name.value());
        if self.named.contains(&key) {
            self.errors
                .add(name.span(), format!("duplicate property {:?}; rename or remove one", key.1));
        } else if !["always", "never", "classify"].contains(&&*key.0) {
            self.named.push(key);
        }
        let (run, oracle) = (self.variable("run"), self.oracle(&line.since(0), keyword.span()));
        let Temporal { within, conditions, .. } = property::temporal(line, keyword)?;
        let method = match within {
            Some(_) => format_ident!("{keyword}_within", span = keyword.span()),
            None => keyword.clone(),
        };
        let within = within.map(|within| self.code(&bound(&within))).into_iter();
        let values: Vec<_> = conditions.iter().map(|code| condition(&self.code(code))).collect();
        let names = ["holds", "follows"].map(|name| Ident::new(name, Span::mixed_site()));
        let names = &names[..values.len()];
        let judged =
            quote_spanned!(keyword.span()=> #run.#method(#name, #(#within,)* #(#names),*););
        self.checks.extend(quote!({ #oracle #(let #names = #values;)* #judged }));
        Ok(())
    }

    /// `on PATTERN [if GUARD] => CALL`
    fn arm(&mut self, line: &mut Cursor, keyword: &Ident) -> Parsed<()> {
        let written = line.some_until("an event", &["if", "=>", "->", "do", ","])?;
        spare("run", written.clone())?;
        let alternatives = alternatives(written)?;
        let guard = line.eat("if").then(|| line.some_until("a guard", &["=>"])).transpose()?;
        line.expect("=>")?;
        let call = line.whole::<syn::Expr>("what to do to the system", &[",", ";"])?;
        let (run, ctx, chart) = (self.variable("run"), self.variable("ctx"), self.chart);
        let (oracle, call) = (self.oracle(&line.since(0), keyword.span()), self.code(&call));
        let guard = guard
            .map(|guard| self.code(&guard))
            .map(|guard| quote!(if { let #ctx = __cc::Chart::context(#run.model()); #guard }));
        let judged = |value| quote!(__cc::oracle::leftover(#value).judge(#run.accepted(), ORACLE););
        let Some(alternatives) = alternatives else {
            let call = judged(call);
            self.arms.extend(quote!(_ #guard => { #oracle #call }));
            return Ok(());
        };
        for alternative in &alternatives {
            let (pattern, span) =
                (pattern(&format_ident!("__Event"), alternative), alternative.name.span());
            let (name, got) = (&alternative.name, Ident::new("got", shown_at(call.span())));
            let check =
                quote_spanned!(span=> <#chart>::__EVENTS.#name(#run.reply()).check(#got, ORACLE));
            let check = judged(check);
            self.arms.extend(quote!(#pattern #guard => { #oracle let #got = #call; #check }));
        }
        Ok(())
    }
}
