//! The reports and diagrams, of a chart with 3 regions and one with 30.

use std::hint::black_box;
use std::process::{Command, Stdio};

use chartcheck_report::{Diagram, Summary};
use measure::{children_cpu_time, timed};
use tempfile::TempDir;

use crate::charts::{Port, Yard};
use crate::{Cost, Feature, campaign, idle};

pub const FEATURES: [Feature; 9] = [
    ("text report", "region", |scale| render(scale, Summary::text)),
    ("Markdown report", "region", |scale| render(scale, Summary::markdown)),
    ("JSON report", "region", |scale| render(scale, Summary::json)),
    ("JUnit report", "region", |scale| render(scale, Summary::junit)),
    ("HTML report", "region", |scale| render(scale, Summary::html)),
    ("SVG diagram", "region", |scale| render(scale, |summary| diagram(summary).svg())),
    ("Mermaid diagram", "region", |scale| render(scale, |summary| diagram(summary).mermaid())),
    ("DOT diagram", "region", |scale| render(scale, |summary| diagram(summary).dot())),
    ("the command's report", "region", command),
];

fn records(scale: u64) -> TempDir {
    let folder = TempDir::new().expect("there is a temporary folder");
    let passed = match scale {
        1 => campaign::<Yard>()
            .record(true)
            .records_dir(folder.path())
            .step_budget(500)
            .check(idle)
            .is_ok(),
        _ => campaign::<Port>()
            .record(true)
            .records_dir(folder.path())
            .step_budget(500)
            .check(idle)
            .is_ok(),
    };
    assert!(passed);
    folder
}

fn diagram(summary: &Summary) -> Diagram<'_> {
    Diagram::covered(summary.charts()[0].coverage())
}

fn render(scale: u64, format: fn(&Summary) -> String) -> Cost {
    let folder = records(scale);
    let read = || Summary::read([folder.path()]).expect("it was just written");
    (3 * scale, timed(|| black_box(format(&read()))).1)
}

fn command(scale: u64) -> Cost {
    let program =
        std::env::current_exe().expect("a program knows itself").with_file_name("cargo-chartcheck");
    let (folder, before) = (records(scale), children_cpu_time());
    let mut command = Command::new(program);
    command.args(["chartcheck", "report"]).arg(folder.path()).stdout(Stdio::null());
    assert!(command.status().expect("`run` builds the command").success());
    (3 * scale, (children_cpu_time() - before).as_secs_f64())
}
