//! `#[model_test]`.

use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;

use super::options::{self, Setting};
use crate::cursor::{Attribute, Cursor};
use crate::errors::{Errors, Parsed, error};
use crate::tokens::{shown_at, stream, text};

/// The options without which a failing run could not be played again.
const SHAPING: [&str; 3] = ["generator", "generator_with", "start_from"];

/// The attributes that go on the body, and not on the `#[test]`.
const LINTS: [&str; 5] = ["allow", "warn", "deny", "forbid", "expect"];

/// A test in the function form. Its body is never parsed.
pub(super) struct Test {
    pub attributes: Vec<Attribute>,
    pub options: TokenStream,
    pub visibility: TokenStream,
    pub asyncness: Option<Ident>,
    pub name: Ident,
    /// The pattern of the one parameter.
    pub run: TokenStream,
    /// `Run<Chart>`.
    pub ty: TokenStream,
    /// `-> Type`, or nothing.
    pub output: TokenStream,
    pub body: Group,
    /// For rules that also run concurrently, the function that sets their system up.
    pub shared: Option<Ident>,
}

pub(crate) fn function(
    options: TokenStream,
    item: TokenStream,
    errors: &mut Errors,
) -> TokenStream {
    match errors.keep(parse(options, &mut Cursor::new(item.clone()))) {
        Some(test) => test.expand(errors),
        None => quote!(#[allow(dead_code)] #item),
    }
}

/// Reads up to the test's name, and leaves the rest of it empty.
pub(super) fn head(cursor: &mut Cursor) -> Parsed<Test> {
    let (attributes, visibility) = (cursor.attributes()?, cursor.visibility());
    let asyncness = cursor.sees("async").then(|| cursor.ident("`async`")).transpose()?;
    if !cursor.eat("fn") {
        return cursor.expected("a function");
    }
    Ok(Test {
        attributes,
        options: TokenStream::new(),
        visibility,
        asyncness,
        name: cursor.name("the name of the test")?,
        run: TokenStream::new(),
        ty: TokenStream::new(),
        output: TokenStream::new(),
        body: Group::new(Delimiter::Brace, TokenStream::new()),
        shared: None,
    })
}

/// Splits what is left of a function at its body.
pub(super) fn tail(cursor: &mut Cursor) -> Parsed<(TokenStream, Group)> {
    let from = cursor.at;
    while !cursor.is_empty() {
        let before = cursor.since(from);
        match cursor.group(Delimiter::Brace) {
            Some(body) => return Ok((before, body)),
            None => cursor.at += 1,
        }
    }
    cursor.expected("the body of the test")
}

fn parse(options: TokenStream, cursor: &mut Cursor) -> Parsed<Test> {
    const SHAPE: &str =
        "a model test takes one parameter, `run: &mut Run<YourChart>`, and is not generic";
    let test = head(cursor)?;
    let Some(parameters) = cursor.group(Delimiter::Parenthesis) else {
        return error(cursor.span(), SHAPE);
    };
    let mut inside = Cursor::inside(&parameters);
    let run = inside.until(&[":"]);
    let ty = (inside.eat(":") && inside.eat("&") && inside.eat("mut"))
        .then(|| inside.unchecked_ty("a type", &[","]));
    inside.eat(",");
    let Some(Ok(ty)) = ty.filter(|_| inside.is_empty()) else {
        return error(parameters.span(), SHAPE);
    };
    let (output, body) = tail(cursor)?;
    if !cursor.is_empty() {
        return Err(syn::Error::new_spanned(
            stream(cursor.rest()),
            "expected the end of the function",
        ));
    }
    Ok(Test { options, run, ty, output, body, ..test })
}

impl Test {
    pub(super) fn expand(self, errors: &mut Errors) -> TokenStream {
        let (Self { attributes, visibility, name, .. }, function) = (&self, self.function());
        let mut settings = options::parse(self.options.clone(), errors);
        let shards = options::shards(&mut settings, errors);
        let shared =
            self.shared.as_ref().map(|it| (it, options::concurrent(&mut settings, errors)));
        let on_body = Attribute::written(attributes, &|it| it.is_any(&LINTS) || it.name == "cfg");
        let on_test = Attribute::written(attributes, &|it| !it.is_any(&LINTS) && it.name != "test");
        let test = |name: &Ident, campaign: &Ident, finish: TokenStream| {
            let campaign = self.campaign(campaign, &settings);
            quote! {
                #on_test
                #[test]
                #visibility fn #name() {
                    #campaign #finish;
                }
            }
        };
        let mut tests = TokenStream::new();
        match shards {
            None => tests = test(name, name, quote!(.__test(#function))),
            Some(of) => {
                for n in 1..=of {
                    let shard = format_ident!("{name}_shard_{n}_of_{of}");
                    tests.extend(test(&shard, name, quote!(.shard(#n, #of).__test(#function))));
                }
            }
        }
        if let Some((stage, calls)) = shared {
            let name = format_ident!("{name}_concurrent");
            tests.extend(test(&name, &name, quote!(#calls.__test_concurrent(#stage))));
        }
        let played = self.played();
        quote! {
            #on_body
            #[doc(hidden)]
            #[allow(dead_code)]
            #played

            #tests
        }
    }

    /// The name of the function that plays one run.
    fn function(&self) -> Ident {
        format_ident!("{}_body", self.name, span = Span::call_site())
    }

    /// That function, which is never `async` and returns nothing.
    fn played(&self) -> TokenStream {
        let (Self { visibility, asyncness, run, ty, output, body, .. }, function) =
            (self, self.function());
        if asyncness.is_none() && output.is_empty() {
            return quote!(#visibility fn #function(#run: &mut #ty) #body);
        }
        let inner = format_ident!("__{}", self.name, span = Span::call_site());
        let call = match asyncness {
            Some(_) => quote!(<#ty>::__block_on(#inner(run))),
            None => quote!(#inner(run)),
        };
        let finish = quote_spanned!(output.span()=> <#ty>::__finish(#call));
        quote! {
            #visibility fn #function(run: &mut #ty) {
                #[allow(clippy::unused_async, clippy::unnecessary_wraps, clippy::future_not_send)]
                #asyncness fn #inner(#run: &mut #ty) #output #body
                #finish;
            }
        }
    }

    /// The builder of the campaign with this name, with the settings applied.
    fn campaign(&self, name: &Ident, settings: &[Setting]) -> TokenStream {
        let (ty, here) = (&self.ty, shown_at(self.name.span()));
        let (name, function) = (name.unraw().to_string(), self.function().to_string());
        let path = quote!(::core::concat!(::core::module_path!(), "::", #name));
        let mut campaign = quote_spanned!(here=> <#ty>::__campaign(#path, #function));
        // A generator that the test supplies may be the one that the chart lacks.
        if !settings.iter().any(|it| it.name == "generator" || it.name == "generator_with") {
            campaign.extend(quote_spanned!(here=> .__generable()));
        }
        if self.attributes.iter().any(|attribute| attribute.name == "should_panic") {
            campaign.extend(quote!(.save_failures(false)));
        }
        let mut shaping = String::new();
        for Setting { name, arguments, .. } in settings {
            if SHAPING.contains(&&*name.to_string()) {
                shaping += &format!(".{name}({})", text(arguments));
            }
        }
        if !shaping.is_empty() {
            campaign.extend(quote!(.__shaped_by(#shaping)));
        }
        campaign.extend(options::calls(settings));
        campaign
    }
}
