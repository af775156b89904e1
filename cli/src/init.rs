//! `init`.

use std::fmt::Write;
use std::path::{Component, Path, PathBuf};

use crate::cargo::Workspace;
use crate::source::{self, Written};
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
    let Written { events, mistakes, .. } = source::import(chart, name)?;
    let mistakes: String = mistakes.iter().map(|(_, why)| format!("\n  {why}")).collect();
    match &*mistakes {
        "" if events.is_empty() => {
            Err("the chart has no events, so there is nothing to test".into())
        }
        "" => Ok(events),
        _ => Err(format!("the chart cannot be imported:{mistakes}")),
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
        let chart = output::canonical(&self.chart)?;
        let name = self.name.unwrap_or_else(|| source::type_name(&chart));
        let events = events(&name, &chart)?;

        let workspace = Workspace::current()?;
        let package =
            workspace.package_of(Path::new(".")).ok_or("run this in a package's folder")?;
        let root = output::canonical(package.root())?;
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
