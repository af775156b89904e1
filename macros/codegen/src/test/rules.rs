//! A `model_test!` block with no chart. Its rules become the events of one, and the arms of its body.

use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;

use super::block::Block;
use super::function::Test;
use super::lines::take_line;
use super::rule::Rule;
use super::scope::Scope;
use crate::cursor::{Attribute, Cursor};
use crate::errors::{Errors, Parsed, error};
use crate::fragments::allow_reshaping;
use crate::statechart;
use crate::tokens::{mentions, regroup};
use crate::words::pascal;

/// After one step in how many a `#[sampled]` invariant is checked.
const SAMPLING: u64 = 50;

/// A line that is not a rule, and how seldom it is checked.
struct Invariant {
    line: Cursor,
    one_in: Option<u64>,
}

/// The invariants as code.
#[derive(Default)]
struct Checks {
    each_step: TokenStream,
    sampled: Vec<TokenStream>,
    /// For each of those.
    one_in: Vec<u64>,
    finally: TokenStream,
}

struct Rules<'a> {
    krate: &'a TokenStream,
    home: Span,
    chart: Ident,
    event: Ident,
    setup: TokenStream,
    rules: Vec<Rule>,
    invariants: Vec<Invariant>,
}

/// `test` has the block as its body, and no type yet.
pub(super) fn expand(mut test: Test, krate: &TokenStream, errors: &mut Errors) -> TokenStream {
    let block = Rules::read(&test, krate, errors);
    if block.rules.is_empty() {
        return TokenStream::new();
    }
    // Their mistakes are reported when the test is expanded.
    let settings = super::options::parse(test.options.clone(), &mut Errors::default());
    let concurrent = settings.iter().find(|it| it.name == "concurrent").map(|it| it.name.span());
    let cfg = Attribute::written(&test.attributes, &|attribute| attribute.name == "cfg");
    let mut output = block.chart(&test, concurrent.is_some(), errors);
    if let Some(span) = concurrent {
        test.shared = Some(format_ident!("{}_shared", test.name, span = Span::call_site()));
        output.extend(block.shared(&test, span, errors));
    }
    let chart = &block.chart;
    test.ty = quote!(#krate::Run<#chart>);
    test.body = block.body(&test, errors);
    let test = test.expand(errors);
    quote!(#cfg #krate::__testing! { #output } #test)
}

fn is_invariant(line: &Cursor) -> bool {
    ["always", "never", "compare"].iter().any(|word| line.sees(word))
}

fn invariant(attributes: &[Attribute], line: Cursor) -> Parsed<Invariant> {
    if ["on", "in", "reachable"].iter().any(|word| line.sees(word)) {
        return error(
            line.span(),
            "this line needs a chart; write `fn name for Chart`, or a `rule`",
        );
    }
    let mut one_in = None;
    for Attribute { name, arguments, .. } in attributes.iter().filter(|a| a.name != "doc") {
        if name != "sampled" || !is_invariant(&line) {
            let remedy = "a rule takes `#[weight(..)]`, and `always`, `never` and `compare` take `#[sampled]`";
            return error(name.span(), format!("`#[{name}]` has no meaning here; {remedy}"));
        }
        let number = syn::parse2::<syn::LitInt>(arguments.clone()).and_then(|n| n.base10_parse());
        one_in = Some(match number {
            _ if arguments.is_empty() => SAMPLING,
            Ok(number @ 1..) => number,
            _ => {
                return error(
                    name.span(),
                    "expected `#[sampled]`, or `#[sampled(N)]` for one step in N",
                );
            }
        });
    }
    Ok(Invariant { line, one_in })
}

impl<'a> Rules<'a> {
    fn read(test: &Test, krate: &'a TokenStream, errors: &mut Errors) -> Self {
        let (home, mut cursor) = (test.name.span(), Cursor::inside(&test.body));
        let chart = format!("{}Rules", pascal(&test.name.unraw().to_string(), "Test"));
        let (chart, event) = (Ident::new(&chart, home), Ident::new(&format!("{chart}Event"), home));
        let setup = take_line(&mut cursor, 0).until(&[]);
        let scope = Scope::new(&setup, home, !test.output.is_empty());
        let (mut rules, mut invariants, mut broken) = (Vec::<Rule>::new(), Vec::new(), false);
        while !cursor.is_empty() {
            let attributes = errors.keep(cursor.attributes()).unwrap_or_default();
            let line = take_line(&mut cursor, 1);
            if !line.sees("rule") {
                invariants.extend(errors.keep(invariant(&attributes, line)));
                continue;
            }
            let rule = Rule::read(attributes, line, &scope, errors);
            match errors.keep(rule) {
                Some(rule) if rules.iter().any(|known| known.variant == rule.variant) => errors
                    .add(
                        rule.name.span(),
                        format!("duplicate rule `{}`; rename or remove one", rule.name),
                    ),
                Some(rule) => rules.push(rule),
                None => broken = true,
            }
        }
        if rules.is_empty() && !broken {
            let remedy = "add `rule name() { .. }`, or name a chart with `for Chart`";
            errors.add(home, format!("this test has no rule, so it would check nothing; {remedy}"));
        }
        Self { krate, home, chart, event, setup: scope.code(&setup), rules, invariants }
    }

    /// Only a concurrent test has use for replies.
    fn chart(&self, test: &Test, replies: bool, errors: &mut Errors) -> TokenStream {
        let (Self { krate, chart, .. }, visibility) = (self, &test.visibility);
        let ctx = Ident::new("ctx", self.home);
        let reply = replies.then(|| quote!(-> #krate::__private::rules::Answer));
        let end = (!replies).then(|| quote!(;));
        let events = self.rules.iter().map(Rule::event);
        let variants = self.rules.iter().map(|rule| &rule.variant);
        let about = format!("The rules of `{}`, as a chart.", test.name);
        let source = quote! {
            #[doc = #about]
            #visibility #chart {
                context { __rules: #krate::__private::rules::Taken }
                events { #(#events #reply),* }
                #(on #variants { .. } do { #ctx.__rules.one_more() #end })*
            }
        };
        let chart = statechart::read(&mut Cursor::new(source), self.krate.clone(), errors);
        let Some(mut chart) = chart else { return TokenStream::new() };
        for event in &mut chart.events.items {
            let rule = self.rules.iter().find(|rule| rule.variant == event.variant.ident);
            event.variant.name = rule.map(|rule| rule.name.unraw().to_string()).unwrap_or_default();
        }
        statechart::expand(&mut chart, errors)
    }

    /// `preamble` opens each check.
    fn checks(&self, lines: &[&Invariant], preamble: TokenStream, errors: &mut Errors) -> Checks {
        let (chart, mut checks) = (&self.chart, Checks::default());
        let (chart, mut named) = (quote!(#chart), Vec::new());
        for Invariant { line, one_in } in lines {
            let mut block = Block::new(self.krate, &chart, self.home, errors);
            (block.preamble, block.named) = (preamble.clone(), named);
            block.read_line(line.clone());
            named = block.named;
            checks.finally.extend(block.finally);
            match one_in {
                Some(one_in) => {
                    checks.sampled.push(block.checks);
                    checks.one_in.push(*one_in);
                }
                None => checks.each_step.extend(block.checks),
            }
        }
        checks
    }

    fn body(&self, test: &Test, errors: &mut Errors) -> Group {
        let (Self { krate, event, setup, .. }, run) = (self, &test.run);
        let Checks { each_step, sampled, one_in, finally } = self.checks(
            &Vec::from_iter(&self.invariants),
            quote!(__cc::oracle::checking(#run, __cc::Some(ORACLE));),
            errors,
        );
        let arms: Vec<_> =
            self.rules.iter().map(|rule| rule.arm(event, run, test.shared.is_some())).collect();
        let ok = (!test.output.is_empty()).then(|| quote!(::core::result::Result::Ok(())));
        let allow = allow_reshaping();
        // The rules stand before the invariants, so that rustc has inferred the set-up's types by then.
        let lowered = quote! {
            use #krate::__private as __cc;
            #setup
            let mut __started = false;
            #allow
            #[allow(unused_labels)]
            '__steps: loop {
                if __started {
                    '__step: loop {
                        __cc::oracle::checking(#run, __cc::None);
                        let __cc::Some(__event) = #run.next() else { break '__steps };
                        '__rule: {
                            match __event { #(#arms)* }
                            break '__step;
                        }
                        __cc::rules::unavailable(#run);
                    }
                }
                __started = true;
                #each_step
                #(if __cc::rules::sample(#run, #one_in) { #sampled __cc::rules::sampled(#run); })*
            }
            #allow
            { #(#sampled)* #finally }
            __cc::oracle::checking(#run, __cc::None);
            #ok
        };
        regroup(&test.body, Delimiter::Brace, lowered)
    }

    /// The function that sets the system up for a concurrent run.
    fn shared(&self, test: &Test, option: Span, errors: &mut Errors) -> TokenStream {
        let Self { krate, chart, event, setup, .. } = self;
        let (Test { visibility, shared, run, .. }, allow) = (test, allow_reshaping());
        let signature = quote! {
            #[doc(hidden)]
            #[allow(dead_code)]
            #visibility fn #shared(__lend: &mut dyn ::core::ops::FnMut(#krate::__private::rules::Shared<'_, #chart>))
        };
        let needs_run = |code: &TokenStream| mentions(code, &["run".into()]);
        // The rest need a sequence of steps, and are left to the sequential test.
        let kept =
            self.invariants.iter().filter(|it| is_invariant(&it.line) || it.line.sees("finally"));
        let kept: Vec<_> = kept.collect();
        let mut lines = kept.iter().map(|it| it.line.clone().until(&[]));
        let obstacle = if test.asyncness.is_some() || !test.output.is_empty() {
            Some((option, "a concurrent block is not `async` and returns nothing".to_owned()))
        } else if needs_run(setup) || lines.any(|line| needs_run(&line)) {
            Some((option, "a concurrent block has no `run`; use it only in another block".into()))
        } else {
            self.rules.iter().find(|rule| rule.needs_run()).map(|rule| {
                let why = "uses `run`, `draw!`, a pool or a generator that reads the system, which no \
                           thread can; give it arguments that are drawn beforehand";
                (rule.name.span(), format!("the concurrent rule `{}` {why}", rule.name))
            })
        };
        if let Some((span, message)) = obstacle {
            errors.add(span, message);
            return quote!(#signature {});
        }
        let Checks { each_step, sampled, finally, .. } =
            self.checks(&kept, TokenStream::new(), errors);

        let reply = format_ident!("{chart}Reply");
        let arms: Vec<_> = self.rules.iter().map(|rule| rule.shared_arm(event, &reply)).collect();
        let exclusive = (0..self.rules.len()).filter(|&at| self.rules[at].asks_the_system);
        let apply = quote_spanned!(option=> &|__event| match __event { #(#arms)* });
        quote! {
            #signature {
                use #krate::__private as __cc;
                #setup
                #allow
                #[allow(dead_code, unused_labels)]
                __lend(__cc::rules::Shared {
                    apply: #apply,
                    check: &|__moment| {
                        let #run = __cc::rules::Referee;
                        #each_step #(#sampled)*
                        if __moment == __cc::rules::Moment::End { #finally }
                    },
                    exclusive: &[#(#exclusive),*],
                });
            }
        }
    }
}
