//! The lines of a `model_test!` block, and the loop that runs them for a chart.

use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream, TokenTree};
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;

use super::lines::{keywords, take_line};
use crate::chart::Temporal;
use crate::cursor::Cursor;
use crate::errors::{Errors, Parsed, error, nearest, unknown};
use crate::fragments::{allow_reshaping, bound, condition, line_number, pattern};
use crate::syntax::{alternatives, path, spare, temporal};
use crate::tokens::{regroup, shown_at, text};

/// A longer line is cut short in reports.
const LONGEST_TEXT: usize = 100;

pub(super) struct Block<'a> {
    krate: &'a TokenStream,
    pub chart: &'a TokenStream,
    /// Gives `run` and `ctx` their hygiene.
    pub home: Span,
    pub errors: &'a mut Errors,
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

/// Declares the `ORACLE` that names a line in reports.
pub(super) fn oracle(mut text: String, span: Span) -> TokenStream {
    if let Some((cut, _)) = text.char_indices().nth(LONGEST_TEXT) {
        text.replace_range(cut.., " ..");
    }
    let line = line_number(span);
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

    pub fn variable(&self, name: &str) -> Ident {
        Ident::new(name, self.home)
    }

    pub fn lower(mut self, body: &Group, returns: bool) -> Group {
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
        regroup(body, Delimiter::Brace, lowered)
    }

    fn end_of_line(&self, line: &mut Cursor) -> Parsed<()> {
        let _ = line.eat(";") || line.eat(",");
        match line.rest().first() {
            None => Ok(()),
            Some(word) if nearest(&word.to_string(), keywords()).is_some() => {
                error(word.span(), unknown("line", &word.to_string(), keywords()))
            }
            Some(word) => {
                let lines = keywords().join("`, `");
                let problem = format!("expected one of `{lines}`, found `{word}`");
                error(word.span(), format!("{problem}; set-up goes above the first `on`"))
            }
        }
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
            "compare" => self.compare(line, &keyword)?,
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

    /// `compare SYSTEM == MODEL`
    fn compare(&mut self, line: &mut Cursor, keyword: &Ident) -> Parsed<()> {
        let (span, system) =
            (keyword.span(), line.some_until("what the system shows", &["==", ";"])?);
        let Some(model) = line.clause("==", "what the model expects", &[";"])? else {
            return error(span, "expected `compare SYSTEM == MODEL;`");
        };
        let (oracle, system, model) =
            (self.oracle(&line.since(0), span), self.code(&system), self.code(&model));
        let (left, right) =
            (Ident::new("system", shown_at(span)), Ident::new("model", shown_at(span)));
        let compared =
            quote_spanned!(span=> if !(*#left == *#right) { ORACLE.mismatch(&#left, &#right) });
        self.checks.extend(
            quote!({ #oracle match (&(#system), &(#model)) { (#left, #right) => #compared } }),
        );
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
        let Temporal { within, conditions, .. } = temporal(line, keyword)?;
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
        let guard = line.clause("if", "a guard", &["=>"])?;
        line.expect("=>")?;
        let call = line.expression("what to do to the system", &[",", ";"])?;
        let (run, ctx, chart) = (self.variable("run"), self.variable("ctx"), self.chart);
        let (oracle, call) = (self.oracle(&line.since(0), keyword.span()), self.code(&call));
        let guard = guard
            .map(|guard| self.code(&guard))
            .map(|guard| quote!(if { let #ctx = __cc::Chart::context(#run.model()); #guard }));
        let judged = |value| quote!(__cc::oracle::leftover(#value).judge(#run.accepted(), ORACLE););
        let Some(alternatives) = alternatives else {
            let call = judged(quote!(__cc::oracle::unnamed(#call, #run, ORACLE)));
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
