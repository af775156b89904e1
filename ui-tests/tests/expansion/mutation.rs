//! Whatever is typed, the macros answer with code or with errors, and never panic.

use std::fs;
use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;
use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};

use crate::{Call, errors_in, messages};

const MUTANTS: u64 = 2_000;
/// What an edit may put in, besides the tokens of the call itself.
const SCRAPS: &str = r#"state parallel final history deep on auto after at entry invoke done do if in
    when else cases from context events children reachable is now raise _ self Self r#type Advance None
    ; , . : = | # ! @ .. ..= => -> :: 'a 0 1s 1e999s 99999999999999999999999999999999999999999d "" () [] {}"#;

/// The calls in the other tests' files.
fn samples() -> Vec<Call> {
    let folders = ["tests/cases", "tests/expansion/inputs"];
    let files = folders.iter().flat_map(|folder| fs::read_dir(folder).unwrap());
    let mut files: Vec<_> = files.map(|file| file.unwrap().path()).collect();
    files.retain(|file| file.extension().is_some_and(|end| end == "rs"));
    files.sort();
    let sources = files.iter().map(|file| fs::read_to_string(file).unwrap());
    // Outside rustc, a JSON file is looked for only from the package's root.
    sources
        .flat_map(|text| Call::all_in(&text.replace(" from \"", " from \"tests/cases/")))
        .collect()
}

fn every_token(tokens: TokenStream) -> Vec<TokenTree> {
    let with_inner = |token: TokenTree| match &token {
        TokenTree::Group(group) => [every_token(group.stream()), vec![token]].concat(),
        _ => vec![token],
    };
    tokens.into_iter().flat_map(with_inner).collect()
}

/// Edits the token that is `countdown` tokens on.
fn edit(tokens: TokenStream, countdown: &mut isize, new: &TokenTree, rng: &mut Rng) -> TokenStream {
    let mut edited = Vec::new();
    for token in tokens {
        *countdown -= 1;
        match (token, (*countdown == -1).then(|| rng.u8(..7))) {
            (TokenTree::Group(group), None) => {
                let inside = edit(group.stream(), countdown, new, rng);
                edited.push(Group::new(group.delimiter(), inside).into());
            }
            (token, None) => edited.push(token),
            (_, Some(0)) => {}
            (_, Some(1)) => break,
            (token, Some(2)) => edited.extend([token.clone(), token]),
            (token, Some(3)) => edited.extend([new.clone(), token]),
            (token, Some(4)) => {
                use Delimiter::{Brace, Bracket, Parenthesis};
                let inside = match token {
                    TokenTree::Group(group) => group.stream(),
                    token => token.into(),
                };
                let delimiter = rng.choice([Brace, Bracket, Parenthesis, Delimiter::None]);
                edited.push(Group::new(delimiter.unwrap(), inside).into());
            }
            _ => edited.push(new.clone()),
        }
    }
    edited.into_iter().collect()
}

fn mutate(tokens: &mut TokenStream, rng: &mut Rng) {
    let own = every_token(tokens.clone());
    let mut countdown = rng.usize(..own.len().max(1)) as isize;
    let from =
        if own.is_empty() || rng.bool() { every_token(SCRAPS.parse().unwrap()) } else { own };
    *tokens = edit(tokens.clone(), &mut countdown, &rng.choice(from).unwrap(), rng);
}

#[test]
fn a_mutated_chart_or_test_never_makes_a_macro_panic() {
    let (samples, mut accepted) = (samples(), 0);
    for seed in 0..MUTANTS {
        let rng = &mut Rng::with_seed(seed);
        let mut call = rng.choice(&samples).unwrap().clone();
        for _ in 0..rng.u8(1..5) {
            let in_options = rng.bool();
            match &mut call {
                Call::Function(options, _) if in_options => mutate(options, rng),
                Call::Chart(tokens) | Call::Block(tokens) | Call::Function(_, tokens) => {
                    mutate(tokens, rng);
                }
            }
        }
        let Ok(expansion) = catch_unwind(AssertUnwindSafe(|| call.clone().expand())) else {
            let (Call::Chart(tokens) | Call::Block(tokens) | Call::Function(_, tokens)) = call;
            panic!("seed {seed}: {tokens}");
        };
        accepted += u64::from(messages(expansion).is_empty());
    }
    assert!((MUTANTS / 100..MUTANTS / 2).contains(&accepted), "{accepted} were accepted");
}

#[test]
fn mutated_json_text_never_makes_the_importer_panic() {
    const BYTES: &[u8] = b"{}[]\",:.#*\\ 0a\0\xff";
    let (file, mut accepted) = (tempfile::NamedTempFile::new().unwrap(), 0);
    for seed in 0..300 {
        let (rng, mut json) =
            (&mut Rng::with_seed(seed), fs::read("tests/cases/shop.json").unwrap());
        for _ in 0..rng.u8(1..3) {
            let at = rng.usize(..json.len() - 2);
            json.splice(at..at + rng.usize(..3), rng.choice(BYTES).copied());
        }
        fs::write(&file, json).unwrap();
        let errors = catch_unwind(|| errors_in(&format!("M from {:?}", file.path())));
        accepted += u32::from(errors.unwrap_or_else(|_| panic!("seed {seed}")).is_empty());
    }
    assert!((3..200).contains(&accepted), "{accepted} were accepted");
}
