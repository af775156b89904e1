//! One `rule`: its event, and the arm that runs it.

use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;

use super::block::oracle;
use super::scope::Scope;
use crate::cursor::{Attribute, Cursor};
use crate::errors::{Errors, Parsed, error};
use crate::fragments::{bounds, condition, strategy};
use crate::tokens::{calls, is_group, is_word, rewrite, shown_at, stream, uses};
use crate::words::pascal;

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
    let ty = cursor.eat(":").then(|| cursor.unchecked_ty("a type", &[",", "in"]));
    let generator = cursor.eat("in").then(|| cursor.expression("a generator", &[","]));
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
        None => strategy(code, code.clone()),
    }
}

impl Rule {
    /// `rule NAME[(ARGUMENTS)] [-> TYPE] [when CONDITION] { .. }`
    pub fn read(
        mut attributes: Vec<Attribute>,
        mut line: Cursor,
        scope: &Scope,
        errors: &mut Errors,
    ) -> Parsed<Self> {
        Attribute::only(&mut attributes, &["weight"], "a rule", errors);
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
        let reply = head.clause("->", "a type", &["when"])?;
        let when = head.clause("when", "a condition", &[])?;
        if !head.is_empty() {
            return head.expected("`-> TYPE`, `when CONDITION` or the rule's block");
        }
        if let Some(span) = scope.passing_return(body) {
            errors.add(span, "`return` would end the whole run; use `if`, or `assume!(CONDITION)`");
        }
        Ok(Self {
            attributes: Attribute::written(&attributes, &|_| true),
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
                    quote!(match __cc::rules::draw(#run, "", #generator) { __cc::Some(it) => it, __cc::None => { #give_up } })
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
            let (ty, shown) = (ty.as_ref().map(|ty| quote!(: #ty)), name.unraw().to_string());
            match origin {
                Origin::Event(_) => {}
                Origin::System(code) => {
                    let generator = generator(code);
                    draws.extend(quote! {
                        let #mutable #name #ty = match __cc::rules::draw(#run, #shown, #generator) {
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
                        let __cc::Some(#number) = (#pool).__choose(#run, #shown, &[#(#rivals),*]) else { break '__rule };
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
