//! `#[model_test]`.

use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;

use super::options;
use crate::cursor::{Attribute, Cursor};
use crate::errors::{Errors, Parsed, error};
use crate::tokens::{shown_at, stream, text};

/// The options without which a failing run could not be played again.
const SHAPING: [&str; 3] = ["generator", "generator_with", "start_from"];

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

/// Reads up to the test's name.
pub(super) fn head(
    cursor: &mut Cursor,
) -> Parsed<(Vec<Attribute>, TokenStream, Option<Ident>, Ident)> {
    let (attributes, visibility) = (cursor.attributes()?, cursor.visibility());
    let asyncness = cursor.sees("async").then(|| cursor.ident("`async`")).transpose()?;
    if !cursor.eat("fn") {
        return cursor.expected("a function");
    }
    Ok((attributes, visibility, asyncness, cursor.name("the name of the test")?))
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
    let (attributes, visibility, asyncness, name) = head(cursor)?;
    let Some(parameters) = cursor.group(Delimiter::Parenthesis) else {
        return error(cursor.span(), SHAPE);
    };
    let mut inside = Cursor::inside(&parameters);
    let run = inside.until(&[":"]);
    let ty = (inside.eat(":") && inside.eat("&") && inside.eat("mut"))
        .then(|| inside.whole::<syn::Type>("a type", &[","]));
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

impl Test {
    pub(super) fn expand(self, errors: &mut Errors) -> TokenStream {
        let Self {
            attributes,
            options,
            visibility,
            asyncness,
            name,
            run,
            ty,
            output,
            body,
            shared,
        } = self;
        let mut settings = options::parse(options, errors);
        let shards = options::shards(&mut settings, errors);
        let shared = shared.map(|stage| (stage, options::concurrent(&mut settings, errors)));
        let is =
            |attribute: &Attribute, names: &[&str]| names.iter().any(|name| attribute.name == name);
        let those = |keep: &dyn Fn(&Attribute) -> bool| {
            attributes.iter().filter(|a| keep(a)).map(|a| a.whole.clone()).collect::<TokenStream>()
        };
        let lints = ["allow", "warn", "deny", "forbid", "expect"];
        let on_body = those(&|attribute| is(attribute, &lints) || is(attribute, &["cfg"]));
        let on_test = those(&|attribute| !is(attribute, &lints) && !is(attribute, &["test"]));

        let (plain, function) =
            (name.unraw().to_string(), format_ident!("{name}_body", span = Span::call_site()));
        let played = if asyncness.is_none() && output.is_empty() {
            quote!(#visibility fn #function(#run: &mut #ty) #body)
        } else {
            let inner = Ident::new(&format!("__{plain}"), Span::call_site());
            let call = if asyncness.is_some() {
                quote!(<#ty>::__block_on(#inner(run)))
            } else {
                quote!(#inner(run))
            };
            let finish = quote_spanned!(output.span()=> <#ty>::__finish(#call));
            quote! {
                #visibility fn #function(run: &mut #ty) {
                    #[allow(clippy::unused_async, clippy::unnecessary_wraps, clippy::future_not_send)]
                    #asyncness fn #inner(#run: &mut #ty) #output #body
                    #finish;
                }
            }
        };
        // A generator that the test supplies may be the one that the chart lacks.
        let supplies = settings
            .iter()
            .any(|setting| setting.name == "generator" || setting.name == "generator_with");
        let generable = (!supplies).then(|| quote_spanned!(shown_at(name.span())=> .__generable()));
        let shaping: String = (settings.iter())
            .filter(|setting| SHAPING.iter().any(|name| setting.name == name))
            .map(|setting| format!(".{}({})", setting.name, text(&setting.arguments)))
            .collect();
        let shaping = (!shaping.is_empty()).then(|| quote!(.__shaped_by(#shaping)));
        let unsaved = attributes
            .iter()
            .any(|attribute| is(attribute, &["should_panic"]))
            .then(|| quote!(.save_failures(false)));
        let calls: TokenStream = settings.into_iter().map(|setting| setting.call).collect();
        let body_name = function.to_string();
        let campaign = |plain: &str| {
            let path = quote!(::core::concat!(::core::module_path!(), "::", #plain));
            let new = quote_spanned!(shown_at(name.span())=> <#ty>::__campaign(#path, #body_name));
            quote!(#new #generable #unsaved #shaping #calls)
        };
        let concurrent = shared.map(|(stage, calls)| {
            let name = format_ident!("{name}_concurrent");
            let campaign = campaign(&name.to_string());
            quote! {
                #on_test
                #[test]
                #visibility fn #name() {
                    #campaign #calls.__test_concurrent(#stage);
                }
            }
        });
        let campaign = campaign(&plain);
        let test = |name: Ident, shard: TokenStream| {
            quote! {
                #on_test
                #[test]
                #visibility fn #name() {
                    #campaign #shard.__test(#function);
                }
            }
        };
        let tests = match shards {
            None => test(name.clone(), TokenStream::new()),
            Some(of) => (1..=of)
                .map(|n| test(format_ident!("{name}_shard_{n}_of_{of}"), quote!(.shard(#n, #of))))
                .collect(),
        };
        quote! {
            #on_body
            #[doc(hidden)]
            #[allow(dead_code)]
            #played

            #tests
            #concurrent
        }
    }
}
