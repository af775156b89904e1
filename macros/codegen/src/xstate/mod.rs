//! Reads an XState v5 chart, and the Rust bound to it, into the one representation.

mod bindings;
mod code;
mod events;
mod json;
mod lines;
mod states;
mod stubs;
mod transitions;
mod upgrade;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use jzon::JsonValue;
use proc_macro2::Span;
use syn::LitStr;

use crate::chart::{Chart, Import, Signal};
use crate::cursor::Cursor;
use crate::errors::{Errors, Parsed, error};
use crate::words::Words;
use bindings::Bindings;
use json::Node;

struct Importer<'a> {
    chart: &'a mut Chart,
    errors: &'a mut Errors,
    /// The path of the file, on which everything in the file is blamed.
    span: Span,
    bindings: Bindings,
    /// By state, as are the next three.
    nodes: Vec<Node<'a>>,
    ids: Vec<String>,
    /// The events that are the outcomes of each invocation, with what they lead to.
    outcomes: Vec<Vec<(usize, Option<Node<'a>>)>>,
    timers: Vec<Vec<(usize, &'a str, Node<'a>)>>,
    /// Everything that a transition can wait for, by its name in XState.
    signals: HashMap<String, Signal>,
    event_words: Words,
    /// Each transition that waits for a wildcard, with that wildcard.
    wildcards: Vec<(usize, &'a str)>,
}

/// Reads what follows `from`: the path, and perhaps a block of bindings.
pub(crate) fn import(chart: &mut Chart, cursor: &mut Cursor, errors: &mut Errors) -> Parsed<()> {
    let file = cursor.string("the path of a JSON file, in quotes")?;
    let bindings = Bindings::read(cursor, chart, errors);
    chart.import = Some(Import::default());
    let Some((json, lines)) = errors.keep(load(&file, chart)) else {
        (errors.lost_name, errors.lost_handler, errors.lost_target) = (true, true, true);
        chart.events.items = bindings.events.into_iter().map(|(_, event)| event).collect();
        return Ok(());
    };
    let mut importer = Importer {
        chart,
        errors,
        span: file.span(),
        bindings,
        nodes: Vec::new(),
        ids: Vec::new(),
        outcomes: Vec::new(),
        timers: Vec::new(),
        signals: HashMap::new(),
        event_words: Words::default(),
        wildcards: Vec::new(),
    };
    importer.states(Node::root(&json, &lines, &file))?;
    importer.signals();
    importer.behaviour();
    importer.close_events();
    importer.bindings.report_unused(importer.chart, importer.errors);
    chart.import.get_or_insert_default().json = upgrade::as_v5(json);
    Ok(())
}

impl Importer<'_> {
    fn import(&mut self) -> &mut Import {
        self.chart.import.get_or_insert_default()
    }
}

/// Looks beside the source file, and then at the package's root.
fn locate(file: &LitStr) -> Parsed<PathBuf> {
    let beside = file.span().local_file().and_then(|source| source.parent().map(Path::to_owned));
    let package = std::env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from);
    let mut places = Vec::new();
    for folder in [beside, Some(package.unwrap_or_default())] {
        let Some(Ok(place)) = folder.map(|folder| std::path::absolute(folder.join(file.value())))
        else {
            continue;
        };
        if place.is_file() {
            return Ok(place);
        }
        places.push(place.display().to_string());
    }
    places.dedup();
    error(file.span(), format!("cannot find this file; looked for {}", places.join(" and ")))
}

/// The JSON, and its lines.
fn load(file: &LitStr, chart: &mut Chart) -> Parsed<(JsonValue, JsonValue)> {
    let (path, name) = (locate(file)?, file.value());
    let (import, here) = (chart.import.get_or_insert_default(), std::env::current_dir());
    import.file = path.to_str().map(String::from);
    import.shown =
        path.strip_prefix(here.unwrap_or_default()).unwrap_or(&path).display().to_string();
    let text = std::fs::read_to_string(&path)
        .or_else(|why| error(file.span(), format!("cannot read {name}: {why}")))?;
    let text = text.trim_start_matches('\u{feff}');
    let json = jzon::parse(text).or_else(|why| {
        let why = match why {
            jzon::Error::UnexpectedCharacter { ch, line, column } => {
                format!("unexpected {ch:?} at line {line}, column {column}")
            }
            why => why.to_string().to_lowercase(),
        };
        error(file.span(), format!("{name} is not valid JSON: {why}"))
    })?;
    Ok((json, lines::lines_of(text)))
}
