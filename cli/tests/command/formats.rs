//! What each format says, and that names stay text in it.

use chartcheck_tests::assert_says;
use roxmltree::Document;
use serde_json::Value;

use crate::gallery::{self, recorded};
use crate::{Ended, PROGRAM, command};

#[test]
fn reports_say_what_was_missed_and_keep_names_as_text() {
    let folder = recorded();
    let report = |format: &str| {
        let out = command(folder.path(), &format!("report --format {format} .")).with(0).out;
        let obeyed = out.chars().find(|&c| c.is_control() && c != '\n');
        assert_eq!(obeyed, None, "{format}");
        out
    };
    let missed = "Playing: on Overheat if ctx.volume > 9 => Broken";
    assert_says(
        &report("text"),
        &["Cart (examples/cart/chart.rs, 2 tests, partial)", &format!("missed  {missed}, at cli/")],
    );

    let json: Value = serde_json::from_str(&report("json")).unwrap();
    let [awkward, _, player, ..] = &json["charts"].as_array().unwrap()[..] else { panic!() };
    assert_eq!(
        (&json["version"], &awkward["tests"][0]["name"]),
        (&1.into(), &gallery::NASTY.into())
    );
    let states = &player["coverage"]["states"];
    assert_eq!(states["covered"].as_u64().unwrap() + 1, states["total"]);

    let junit = report("junit");
    let junit = Document::parse(&junit).unwrap();
    let case =
        |name| junit.descendants().find(|node| node.attribute("name") == Some(name)).unwrap();
    assert!(case(missed).children().any(|child| child.has_tag_name("failure")));
    assert!(!case("</text><script>alert(2)</script>").has_children());
    let failures = junit.descendants().filter(|node| node.has_tag_name("failure")).count();
    assert_eq!(junit.root_element().attribute("failures"), Some(&*failures.to_string()));

    let markdown = report("markdown");
    assert_says(&markdown, &["| SAFE-4 | missed | 0 |", r"]\]&gt; a\|b", "````text"]);
    assert!(
        markdown
            .lines()
            .filter(|line| line.starts_with(['|', '#']))
            .all(|line| !line.contains('<'))
    );

    let html = report("html");
    assert_says(
        &html,
        &["class=\"state leaf missed\"", "data-took=", "class=\"timeline\"", "&lt;script&gt;"],
    );
    assert_eq!((html.matches("<script").count(), html.matches("<img").count()), (1, 1));
}

#[test]
fn a_race_is_shown_as_its_timeline() {
    let html = command(recorded().path(), "report --format html .").with(0).out;
    let (_, race) = html.split_once("::races</h4>").unwrap();
    assert_says(
        &race,
        &[">branch 1</b>", ">branch 2</b>", ">Add(1)</code>", "✗ Get -&gt; 1</code>"],
    );
    assert!(!race.contains("data-took"), "its calls were made in no one order");
}

#[test]
fn reports_show_properties_labels_and_what_one_test_proved_unreachable() {
    let folder = recorded();
    let report = |format| command(folder.path(), &format!("report --format {format} .")).out;
    let respond = "respond \"it shuts by itself\"";
    let text = report("text");
    let (_, text) = text.split_once("Valve (").unwrap();
    assert_says(
        &text,
        &["2/2  100.0%", "unreachable  Venting", &format!("  met  {respond}"), "dry: 9 of 10 runs"],
    );
    assert_says(
        &report("markdown"),
        &[
            "| Unreachable |",
            "| Venting | states |",
            &format!("| {respond} | met |"),
            "| dry | 9 |",
        ],
    );
    assert_says(&report("junit"), &["name=\"Venting\"><skipped message=\"unreachable\"/>"]);
    assert_says(
        &report("html"),
        &["<h3>Unreachable", "state leaf unreachable", "it shuts by itself", "<code>dry</code>"],
    );
    let json: Value = serde_json::from_str(&report("json")).unwrap();
    let valve = &json["charts"][4];
    assert_eq!(valve["coverage"]["states"]["items"][2]["class"], "unreachable");
    assert!(valve["properties"][0]["satisfied"].as_u64() > Some(0) && valve["labels"]["dry"] == 9);
}

#[test]
fn colour_is_for_terminals_and_no_color_wins() {
    let folder = recorded();
    let coloured = |no_color: &str| {
        let mut command = std::process::Command::new(PROGRAM);
        command.args(["chartcheck", "report"]).arg(folder.path());
        Ended::of(command.envs([("CLICOLOR_FORCE", "1"), ("NO_COLOR", no_color)]))
            .out
            .contains('\x1b')
    };
    assert_eq!((coloured(""), coloured("1")), (true, false));
}
