//! One `rule`: its event, and the arm that runs it.

use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::parse::Parser;
use syn::spanned::Spanned;
use syn::visit::Visit;

use super::block::oracle;
use crate::cursor::{Attribute, Cursor};
use crate::emit::{bounds, condition};
use crate::errors::{Errors, Parsed, error};
use crate::tokens::{calls, is_group, is_qualified, is_word, rewrite, shown_at, stream};
use crate::xstate::pascal;

/// What a block's set-up gives its rules.
pub(super) struct Scope {
    /// The names that it declares, and `run`.
    names: Vec<String>,
    home: Span,
    /// Whether the test returns a `Result`.
    fallible: bool,
}

impl Visit<'_> for Scope {
    fn visit_pat_ident(&mut self, pattern: &syn::PatIdent) {
        self.names.push(pattern.ident.to_string());
    }

    fn visit_expr(&mut self, _: &syn::Expr) {}

    fn visit_item(&mut self, item: &syn::Item) {
        self.names.extend(match item {
            syn::Item::Const(item) => Some(item.ident.to_string()),
            syn::Item::Static(item) => Some(item.ident.to_string()),
            syn::Item::Fn(item) => Some(item.sig.ident.to_string()),
            _ => None,
        });
    }
}

/// Whether the code uses one of these variables, and not a field or a method of the same name.
fn uses(code: &TokenStream, names: &[String]) -> bool {
    let tokens: Vec<_> = code.clone().into_iter().collect();
    tokens.iter().enumerate().any(|(at, token)| match token {
        TokenTree::Group(group) => uses(&group.stream(), names),
        TokenTree::Ident(_) if is_qualified(&tokens, at) => false,
        token => crate::tokens::mentions(&token.to_token_stream(), names),
    })
}

impl Scope {
    pub fn new(setup: &TokenStream, home: Span, fallible: bool) -> Self {
        let mut scope = Self { names: vec!["run".into()], home, fallible };
        for statement in syn::Block::parse_within.parse2(setup.clone()).unwrap_or_default() {
            scope.visit_stmt(&statement);
        }
        scope
    }

    /// The user's code, with its `run` the one that the body is given.
    pub fn code(&self, code: &TokenStream) -> TokenStream {
        rewrite(code.clone(), (&["ctx", "run"], self.home), &mut |_, _| None)
    }
}

/// Finds a `return` that would end the run as if it had passed.
struct Returns {
    found: Option<Span>,
    fallible: bool,
}

impl Visit<'_> for Returns {
    fn visit_expr_return(&mut self, expr: &syn::ExprReturn) {
        let value = expr.expr.to_token_stream().into_iter().next();
        if !self.fallible || value.is_none_or(|value| is_word(&value, "Ok")) {
            self.found.get_or_insert(expr.span());
        }
    }

    fn visit_expr_closure(&mut self, _: &syn::ExprClosure) {}
    fn visit_expr_async(&mut self, _: &syn::ExprAsync) {}
    fn visit_item(&mut self, _: &syn::Item) {}
}

/// Where an argument comes from.
enum Origin {
    /// It is a field of the rule's event, declared thus.
    Event(TokenStream),
    /// A generator that reads the system, and so is drawn from in mid-step.
    System(TokenStream),
    Pool {
        pool: TokenStream,
        consumes: bool,
    },
}

struct Argument {
    mutable: Option<TokenStream>,
    name: Ident,
    ty: Option<TokenStream>,
    origin: Origin,
}

pub(super) struct Rule {
    attributes: TokenStream,
    pub name: Ident,
    pub variant: Ident,
    arguments: Vec<Argument>,
    reply: Option<TokenStream>,
    when: Option<TokenStream>,
    /// Whether its `when` reads the system.
    pub asks_the_system: bool,
    body: TokenStream,
}

/// `[mut] name [: TYPE] [in GENERATOR]`. `late` are the names that only a running body has.
fn argument(cursor: &mut Cursor, scope: &Scope, late: &mut Vec<String>) -> Parsed<Argument> {
    let mutable = cursor.eat("mut").then(|| quote!(mut));
    let (from, name) = (cursor.at, cursor.name("the name of an argument")?);
    let ty = cursor.eat(":").then(|| cursor.whole::<syn::Type>("a type", &[",", "in"]));
    let generator = cursor.eat("in").then(|| cursor.whole::<syn::Expr>("a generator", &[","]));
    let (ty, generator) = (ty.transpose()?, generator.transpose()?.unwrap_or_default());
    let origin = match &Cursor::new(generator.clone()).rest() {
        [word, TokenTree::Group(pool)] if is_word(word, "reuse") || is_word(word, "consume") => {
            Origin::Pool { pool: pool.stream(), consumes: is_word(word, "consume") }
        }
        _ if ty.is_none() => {
            let forms = format!(
                "`{name}: TYPE in GENERATOR`, `{name} in reuse(POOL)` or `{name} in consume(POOL)`"
            );
            return error(name.span(), format!("expected {forms}"));
        }
        _ if uses(&generator, late) => Origin::System(scope.code(&generator)),
        _ => Origin::Event(cursor.since(from)),
    };
    late.retain(|known| name != known);
    late.extend((!matches!(origin, Origin::Event(_))).then(|| name.to_string()));
    Ok(Argument { mutable, name, ty, origin })
}

/// What follows `in`, as a `Generator`.
fn generator(code: &TokenStream) -> TokenStream {
    match bounds(code, &mut |end| end.unwrap_or_else(|error| error.to_compile_error())) {
        Some((start, end)) => quote_spanned!(code.span()=> __cc::range((#start, #end))),
        None if syn::parse2::<syn::LitStr>(code.clone()).is_ok() => quote!(__cc::regex(#code)),
        None => code.clone(),
    }
}

impl Rule {
    /// `rule NAME[(ARGUMENTS)] [-> TYPE] [when CONDITION] { .. }`
    pub fn read(
        attributes: &[Attribute],
        mut line: Cursor,
        scope: &Scope,
        errors: &mut Errors,
    ) -> Parsed<Self> {
        if let Some(other) = attributes.iter().find(|a| a.name != "doc" && a.name != "weight") {
            let message = format!("`#[{}]` has no meaning on a rule; remove it", other.name);
            errors.add(other.name.span(), message);
        }
        let kept = attributes.iter().filter(|a| a.name == "doc" || a.name == "weight");
        line.expect("rule")?;
        let (name, mut late) = (line.ident("the name of the rule")?, scope.names.clone());
        let arguments = line.group(Delimiter::Parenthesis).map_or_else(Vec::new, |group| {
            Cursor::inside(&group).list(errors, |cursor, _| argument(cursor, scope, &mut late))
        });
        let tokens = match line.rest() {
            [tokens @ .., end] if matches!(&*end.to_string(), "," | ";") => tokens,
            tokens => tokens,
        };
        let Some((body, head)) =
            tokens.split_last().filter(|(it, _)| is_group(it, Delimiter::Brace))
        else {
            let message = "expected the rule to end in a block. Set-up goes above the first `rule`";
            return error(name.span(), message);
        };
        let mut head = Cursor::new(stream(head));
        let reply = head.eat("->").then(|| head.some_until("a type", &["when"])).transpose()?;
        let when = head.eat("when").then(|| head.some_until("a condition", &[])).transpose()?;
        if !head.is_empty() {
            return head.expected("`-> TYPE`, `when CONDITION` or the rule's block");
        }
        let mut returns = Returns { found: None, fallible: scope.fallible };
        syn::parse2(body.to_token_stream()).iter().for_each(|block| returns.visit_block(block));
        if let Some(span) = returns.found {
            errors.add(span, "`return` would end the whole run; use `if`, or `assume!(CONDITION)`");
        }
        Ok(Self {
            attributes: kept.map(|attribute| attribute.whole.clone()).collect(),
            variant: Ident::new(&pascal(&name.unraw().to_string(), "Rule"), name.span()),
            asks_the_system: when.as_ref().is_some_and(|when| uses(when, &late)),
            when: when.map(|when| condition(&scope.code(&when))),
            body: scope.code(&body.to_token_stream()),
            name,
            arguments,
            reply,
        })
    }

    fn early(&self) -> impl Iterator<Item = (&Argument, &TokenStream)> {
        self.arguments.iter().filter_map(|argument| match &argument.origin {
            Origin::Event(field) => Some((argument, field)),
            _ => None,
        })
    }

    /// Its line in the chart's `events`.
    pub fn event(&self) -> TokenStream {
        let Self { attributes, variant, .. } = self;
        let fields: Vec<_> = self.early().map(|(_, field)| field).collect();
        let fields = (!fields.is_empty()).then(|| quote!({ #(#fields),* }));
        quote!(#attributes #variant #fields)
    }

    fn pattern(&self, event: &Ident) -> TokenStream {
        let variant = &self.variant;
        let fields = self.early().map(|(Argument { mutable, name, .. }, _)| quote!(#mutable #name));
        quote!(#event::#variant { #(#fields),* })
    }

    pub fn needs_run(&self) -> bool {
        let code = [self.when.to_token_stream(), self.body.clone()];
        self.early().count() < self.arguments.len()
            || code.iter().any(|code| uses(code, &["run".into()]) || calls(code, "draw"))
    }

    /// The block, with `assume!` and `draw!` written out. They leave by `give_up`.
    fn block(&self, run: &TokenStream, give_up: &TokenStream) -> TokenStream {
        let body = rewrite(self.body.clone(), (&[], Span::call_site()), &mut |name, arguments| {
            let expansion = match &*name.to_string() {
                "assume" => {
                    let holds = condition(&arguments);
                    quote!(let __holds: bool = #holds; if !__holds { #give_up })
                }
                "draw" => {
                    let generator = generator(&arguments);
                    quote!(match __cc::rules::draw(#run, #generator) { __cc::Some(it) => it, __cc::None => { #give_up } })
                }
                _ => return None,
            };
            let block = Group::new(Delimiter::Brace, expansion);
            Some(quote!((#block)))
        });
        let ty = self.reply.clone().unwrap_or(quote!(()));
        quote!(let __reply: #ty = #body;)
    }

    /// Draws the arguments that only the body can, or leaves by `'__rule`. Then the code that takes values
    /// out of their pools, which waits until the rule is sure to run.
    fn late_arguments(&self, run: &TokenStream) -> (TokenStream, TokenStream) {
        let (mut draws, mut takes, mut lends) =
            <(TokenStream, TokenStream, TokenStream)>::default();
        let mut chosen = Vec::<(String, bool, Ident)>::new();
        for (nth, Argument { mutable, name, ty, origin }) in self.arguments.iter().enumerate() {
            let ty = ty.as_ref().map(|ty| quote!(: #ty));
            match origin {
                Origin::Event(_) => {}
                Origin::System(code) => {
                    let generator = generator(code);
                    draws.extend(quote! {
                        let #mutable #name #ty = match __cc::rules::draw(#run, #generator) {
                            __cc::Some(it) => it,
                            __cc::None => break '__rule,
                        };
                    });
                }
                Origin::Pool { pool, consumes } => {
                    let number = format_ident!("__number{nth}");
                    let rivals = chosen.iter().filter(|(other, gone, _)| {
                        *other == pool.to_string() && (*gone || *consumes)
                    });
                    let rivals = rivals.map(|(.., number)| number);
                    draws.extend(quote! {
                        let __cc::Some(#number) = (#pool).__choose(#run, &[#(#rivals),*]) else { break '__rule };
                        let #name = (#pool).__get(#number);
                    });
                    match consumes {
                        true => {
                            takes.extend(quote!(let #mutable #name #ty = (#pool).__take(#number);))
                        }
                        false => lends.extend(quote!(let #name #ty = (#pool).__get(#number);)),
                    }
                    chosen.push((pool.to_string(), *consumes, number));
                }
            }
        }
        (draws, quote!(#takes #lends))
    }

    /// `compared` if a concurrent test compares the rule's replies.
    pub fn arm(&self, event: &Ident, run: &TokenStream, compared: bool) -> TokenStream {
        let (name, pattern) = (&self.name, self.pattern(event));
        let oracle = oracle(format!("rule {}", name.unraw()), name.span());
        let late = self.arguments.iter().filter(|it| !matches!(it.origin, Origin::Event(_)));
        let late: Vec<_> = late.map(|argument| argument.name.to_string()).collect();
        // A `when` that needs none of those comes first, so that it can protect their generators.
        let [before, after] = [false, true].map(|after| {
            let when = self.when.as_ref().filter(|when| uses(when, &late) == after)?;
            Some(quote!(let __holds: bool = #when; if !__holds { break '__rule; }))
        });
        let (draws, takes) = self.late_arguments(run);
        let block = self.block(run, &quote!(__cc::rules::dropped(#run); break '__step;));
        let judged = (self.reply.is_some() && !compared)
            .then(|| quote!(__cc::oracle::leftover(__reply).judge(true, ORACLE);));
        quote!(#pattern => {
            #oracle
            __cc::oracle::checking(#run, __cc::Some(ORACLE));
            #before #draws #after #takes #block #judged
        })
    }

    /// The arm of a concurrent test, whose value is the reply.
    pub fn shared_arm(&self, event: &Ident, reply: &Ident) -> TokenStream {
        let (variant, pattern) = (&self.variant, self.pattern(event));
        let skip = quote!(break '__rule __cc::rules::Answer::skipped(););
        let when = self.when.iter();
        let block = self.block(&TokenStream::new(), &skip);
        let answer = match &self.reply {
            Some(ty) => quote_spanned!(shown_at(ty.span())=> __cc::rules::Answer::of(&__reply)),
            None => quote!(__cc::rules::Answer::NONE),
        };
        quote!(#pattern => #reply::#variant('__rule: {
            #(let __holds: bool = #when; if !__holds { #skip })*
            #block
            #answer
        }),)
    }
}
