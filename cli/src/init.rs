//! `init`. The macro's own expansion says what the chart's events are called, and whether it compiles.

use std::fmt::Write;
use std::path::{Component, Path, PathBuf};

use crate::cargo::Workspace;
use crate::{Result, Verdict, output};

#[derive(clap::Args)]
pub(crate) struct Init {
    /// A chart in XState's JSON
    #[arg(value_name = "CHART.json")]
    chart: PathBuf,
    /// The name of the chart's Rust type [default: from the file's name]
    #[arg(long)]
    name: Option<String>,
    /// The file to write, which must not exist [default: tests/NAME.rs in the current package]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
}

/// Names that the test file uses for something else.
const TAKEN: [&str; 12] = [
    "Arbitrary",
    "Box",
    "Campaign",
    "Chart",
    "Handle",
    "Just",
    "Option",
    "Result",
    "Run",
    "Self",
    "Some",
    "Strategy",
];

fn type_name(stem: &str) -> String {
    let words = stem.trim_start_matches(|c: char| !c.is_ascii_alphabetic());
    let capital = |word: &str| {
        let shouts = !word.contains(char::is_lowercase);
        let rest = if shouts { word[1..].to_ascii_lowercase() } else { word[1..].to_owned() };
        word[..1].to_ascii_uppercase() + &rest
    };
    let words = words.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let name: String = words.map(capital).collect();
    if name.is_empty() || TAKEN.contains(&&*name) { name + "Model" } else { name }
}

fn snake_case(name: &str) -> String {
    let (mut out, mut after_lower) = (String::new(), false);
    for c in name.chars() {
        out.extend((c.is_uppercase() && after_lower).then_some('_'));
        out.extend(c.to_lowercase());
        after_lower = c.is_lowercase();
    }
    out
}

/// The way from a folder to a file, both absolute.
fn relative(file: &Path, folder: &Path) -> String {
    let shared = file.components().zip(folder.components()).take_while(|(a, b)| a == b).count();
    let up = folder.components().skip(shared).map(|_| Component::ParentDir);
    let parts =
        up.chain(file.components().skip(shared)).map(|part| part.as_os_str().to_string_lossy());
    if shared == 0 { file.display().to_string() } else { parts.collect::<Vec<_>>().join("/") }
}

/// A pattern for each event.
fn events(name: &str, chart: &Path) -> Result<Vec<String>> {
    let input = format!("[::chartcheck] pub {name} from {:?}", chart.to_string_lossy());
    let input = input.parse().map_err(|_| format!("`{name}` cannot name a Rust type"))?;
    let expansion = chartcheck_codegen::statechart(input);
    let items = syn::parse2::<syn::File>(expansion).map_err(|error| error.to_string())?.items;
    let (mut errors, mut patterns) = (Vec::new(), Vec::new());
    for item in items {
        match item {
            syn::Item::Macro(call)
                if call.mac.path.segments.iter().any(|s| s.ident == "compile_error") =>
            {
                errors.extend(call.mac.parse_body::<syn::LitStr>().map(|text| text.value()));
            }
            syn::Item::Enum(events) if events.ident == format!("{name}Event") => {
                patterns.extend(events.variants.iter().map(|variant| {
                    let fields = match variant.fields {
                        syn::Fields::Named(_) => " { .. }",
                        syn::Fields::Unnamed(_) => "(..)",
                        syn::Fields::Unit => "",
                    };
                    format!("{name}Event::{}{fields}", variant.ident)
                }));
            }
            _ => {}
        }
    }
    match &errors[..] {
        [] if patterns.is_empty() => {
            Err("the chart has no events, so there is nothing to test".into())
        }
        [] => Ok(patterns),
        _ => Err(format!("the chart cannot be imported:\n  {}", errors.join("\n  "))),
    }
}

fn test_file(name: &str, path: &str, events: &[String]) -> String {
    let mut arms = String::new();
    events.iter().for_each(|event| _ = writeln!(arms, "            {event} => {{}}"));
    format!(
        "//! Checks a system against the chart `{name}`.

use chartcheck::prelude::*;

statechart! {{ pub {name} from {path:?} }}

#[model_test]
fn system_follows_the_chart(run: &mut Run<{name}>) {{
    // Make the system here.
    while let Some(event) = run.next() {{
        // Give each event to the system.
        match event {{
{arms}        }}
        // Compare the system with `run.model()` and `run.accepted()`. Until then only the chart is tested.
    }}
}}
"
    )
}

impl Init {
    pub fn run(self) -> Result {
        let unreadable = |error| format!("cannot read {}: {error}", self.chart.display());
        let chart = self.chart.canonicalize().map_err(unreadable)?;
        let stem = chart.file_stem().unwrap_or_default().to_string_lossy();
        let name = self.name.unwrap_or_else(|| type_name(&stem));
        syn::parse_str::<syn::Ident>(&name)
            .map_err(|_| format!("`{name}` cannot name a Rust type"))?;
        let events = events(&name, &chart)?;

        let workspace = Workspace::current()?;
        let package =
            workspace.package_of(Path::new(".")).ok_or("run this in a package's folder")?;
        let root = package.root().canonicalize().map_err(|error| error.to_string())?;
        let file =
            self.output.unwrap_or_else(|| root.join(format!("tests/{}.rs", snake_case(&name))));
        if file.symlink_metadata().is_ok() {
            return Err(format!("{} exists. Name another file with --output", file.display()));
        }
        output::write(Some(&file), &test_file(&name, &relative(&chart, &root), &events))?;
        output::say(&format!("wrote {}", file.strip_prefix(&root).unwrap_or(&file).display()))?;
        if package.dependencies.iter().all(|dependency| dependency.name != "chartcheck") {
            output::say("It needs chartcheck among the package's dev-dependencies.")?;
        }
        Ok(Verdict::Passed)
    }
}
