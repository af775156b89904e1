//! The user's code in a `model_test!` block, and the states that it names.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;

use super::block::Block;
use crate::chart::Path;
use crate::cursor::Cursor;
use crate::errors::Parsed;
use crate::syntax::path;
use crate::tokens::rewrite;

impl Block<'_> {
    /// The user's code, with `is!` and `now!` written out.
    pub fn code(&mut self, code: &TokenStream) -> TokenStream {
        let run = self.variable("run");
        rewrite(code.clone(), (&["ctx", "run"], self.home), &mut |name, arguments| {
            let mut arguments = Cursor::new(arguments);
            if name == "now" {
                if !arguments.is_empty() {
                    self.errors.add(name.span(), "`now!()` takes no arguments");
                }
                Some(quote!(__cc::Chart::now(#run.model())))
            } else if name == "is" {
                let test = self.is(&mut arguments);
                if test.is_ok() && !arguments.is_empty() {
                    self.errors.keep(arguments.expect("|"));
                }
                Some(self.errors.keep(test).unwrap_or_else(|| quote!(false)))
            } else {
                None
            }
        })
    }

    /// Whether the model is in one of `A | B.C`.
    pub fn is(&self, cursor: &mut Cursor) -> Parsed<TokenStream> {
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
    pub fn state(&self, Path(segments): &Path) -> TokenStream {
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
}
