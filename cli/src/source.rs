//! Reads charts from their source, with the macro's own parser and no build.

use std::path::Path;

use chartcheck::record::Outline;
use proc_macro2::{Literal, TokenStream, TokenTree};

use crate::{Result, output};

/// A chart as it is written, which need not pass its checks.
pub(crate) struct Written {
    /// As much as could be read.
    pub outline: Outline,
    /// A pattern for each event.
    pub events: Vec<String>,
    /// What the compiler would say, each with its line and column.
    pub mistakes: Vec<((usize, usize), String)>,
}

/// `input` is what stands inside a `statechart!`.
fn read(input: TokenStream) -> Result<Written> {
    let krate: TokenStream = "[::chartcheck]".parse().expect("these are tokens");
    let (described, errors) =
        chartcheck_codegen::describe(krate.into_iter().chain(input).collect());
    let place = |error: &syn::Error| (error.span().start().line, error.span().start().column + 1);
    let mistakes: Vec<_> = errors.iter().map(|error| (place(error), error.to_string())).collect();
    let Some(described) = described else {
        let ((line, _), why) = &mistakes[0];
        return Err(format!("the chart at line {line} cannot be read: {why}"));
    };
    let outline = serde_json::from_str(&described.outline).map_err(|error| error.to_string())?;
    Ok(Written { outline, events: described.events, mistakes })
}

/// Imports a file of XState's JSON under this name.
pub(crate) fn import(file: &Path, name: &str) -> Result<Written> {
    syn::parse_str::<syn::Ident>(name).map_err(|_| format!("`{name}` cannot name a Rust type"))?;
    let input = format!("{name} from {:?}", output::canonical(file)?.to_string_lossy());
    read(input.parse().expect("a name and a string are tokens"))
}

/// Each `statechart!` in a file of Rust.
pub(crate) fn charts_in(file: &Path) -> Result<Vec<Result<Written>>> {
    let tokens = output::read(file)?.parse().map_err(|error: proc_macro2::LexError| {
        let (file, line) = (file.display(), error.span().start().line);
        format!("{file}:{line}: a bracket or a quote is not closed, or this is not Rust")
    })?;
    let (file, mut inputs) = (output::canonical(file)?, Vec::new());
    find(tokens, &mut inputs);
    Ok(inputs.into_iter().map(|input| read(with_whole_path(input, &file))).collect())
}

fn find(tokens: TokenStream, inputs: &mut Vec<TokenStream>) {
    let tokens: Vec<_> = tokens.into_iter().collect();
    for (at, token) in tokens.iter().enumerate() {
        let TokenTree::Group(group) = token else { continue };
        match &tokens[..at] {
            [.., TokenTree::Ident(name), TokenTree::Punct(mark)]
                if name == "statechart" && mark.as_char() == '!' =>
            {
                inputs.push(group.stream());
            }
            _ => find(group.stream(), inputs),
        }
    }
}

/// Outside the compiler the macro does not know its file or its package, where it looks for JSON.
fn with_whole_path(input: TokenStream, file: &Path) -> TokenStream {
    let package = file.ancestors().find(|folder| folder.join("Cargo.toml").is_file());
    let whole = |token: TokenTree| {
        let Ok(path) = syn::parse2::<syn::LitStr>(token.clone().into()) else { return token };
        let mut places = file.parent().into_iter().chain(package).map(|at| at.join(path.value()));
        let Some(found) = places.find(|place| place.is_file()) else { return token };
        let mut literal = Literal::string(&found.to_string_lossy());
        literal.set_span(token.span());
        literal.into()
    };
    input.into_iter().map(whole).collect()
}

/// The name of the Rust type for a file of JSON.
pub(crate) fn type_name(file: &Path) -> String {
    /// Names that a test file uses for something else.
    const TAKEN: &str =
        "Arbitrary Box Campaign Chart Handle Just Option Result Run Self Some Strategy";
    let stem = file.file_stem().unwrap_or_default().to_string_lossy();
    let words = stem.trim_start_matches(|c: char| !c.is_ascii_alphabetic());
    let capital = |word: &str| {
        let shouts = !word.contains(char::is_lowercase);
        let rest = if shouts { word[1..].to_ascii_lowercase() } else { word[1..].to_owned() };
        word[..1].to_ascii_uppercase() + &rest
    };
    let words = words.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let name: String = words.map(capital).collect();
    if name.is_empty() || TAKEN.split(' ').any(|taken| taken == name) {
        name + "Model"
    } else {
        name
    }
}
