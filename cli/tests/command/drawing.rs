//! Diagrams, from records and from source.

use std::collections::BTreeSet;
use std::fs;

use chartcheck_tests::assert_says;
use chartcheck_tests::scratch::checkout;
use roxmltree::{Document, Node};
use tempfile::TempDir;

use crate::gallery::{self, recorded};
use crate::{Ended, command};

#[test]
fn diagrams_are_drawn_from_records() {
    let folder = recorded();
    let draw = |line: &str| command(folder.path(), &format!("draw {line} .")).with(0).out;
    let svg = draw("Awkward");
    let svg = Document::parse(&svg).unwrap();
    assert!(!svg.descendants().any(|node| node.has_tag_name("script") || node.has_tag_name("img")));
    assert!(
        svg.descendants()
            .any(|node| node.text().is_some_and(|text| text.contains("</text><script>")))
    );

    assert_says(&draw("Player"), &["✗ Broken", "✓ after 200ms ×", "Last (H*)", "→ Last"]);
    assert!(!draw("Player --plain").contains('✓'));
    assert_says(
        &draw("Cart --plain --format mermaid"),
        &["[*] --> s1", "s2 --> s3 : on Pay(Ok(#95;))"],
    );
    assert_says(&draw("Awkward --format dot"), &[r#"\"quoted\""#, r"back\\N slash\\"]);
    assert_eq!(
        draw("Player --format xstate").trim(),
        chartcheck::xstate::export::<gallery::Player>().trim()
    );
    assert_says(
        &command(folder.path(), "draw Kart .").with(2).err,
        &["no chart `Kart`", "::Cart, in"],
    );
}

#[test]
fn a_chart_is_drawn_from_its_source_as_from_its_record() {
    let (folder, gallery) = (recorded(), "cli/tests/command/gallery.rs");
    let sources = [
        ("Player", gallery),
        ("Awkward", gallery),
        ("Tally", gallery),
        ("Cart", "examples/cart/chart.rs"),
    ];
    for (chart, file) in sources {
        let recorded = command(folder.path(), &format!("draw {chart} --plain .")).with(0).out;
        assert_eq!(
            command(checkout(), &format!("draw {chart} --source {file}")).with(0).out,
            recorded
        );
    }
    let json = command(checkout(), "draw --format dot --source cli/tests/command/awkward.json");
    assert_eq!(json.with(0).out, command(folder.path(), "draw Awkward --plain --format dot .").out);
    let several = command(checkout(), &format!("draw --source {gallery}")).with(2);
    assert_says(&several.err, &["which are Player, Awkward, Valve, Tally"]);
}

fn draw(file: &str, text: &str, format: &str) -> Ended {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join(file), text).unwrap();
    command(folder.path(), &format!("draw --source {file} --format {format}"))
}

#[test]
fn a_chart_with_mistakes_is_drawn_and_they_are_listed() {
    let rust = "mod door { chartcheck::statechart! { Door {
        events { Open, Close }
        state Shut { on Open => Ajar; }
        state Ajar { on Close => Shutt; }
        state Stuck;
    } } }";
    let drawn =
        draw("door.rs", &format!("\u{feff}{rust}").replace('\n', "\r\n"), "mermaid").with(1);
    assert_says(&drawn.out, &["s1 --> s2 : on Open", "Ajar<br>on Close → ?", "Stuck"]);
    assert_says(&drawn.err, &["door.rs:4:34: unknown state `Shutt`", "door.rs:5:15: ", "`Stuck`"]);

    let json =
        r#"{"initial": "a", "states": {"a": {"on": {"GO": "b", "HOP": "nowhere"}}, "b": {}}}"#;
    let drawn = draw("walk.json", json, "mermaid").with(1);
    assert_says(&drawn.out, &["\"Walk\"", "s1 --> s2 : on GO"]);
    assert_says(&drawn.err, &["states.a.on.HOP", "nowhere"]);

    assert_says(&draw("a.rs", "fn main() {}", "svg").with(2).err, &["has no `statechart!`"]);
    assert_says(&draw("a.rs", "\nstatechart! { A {", "svg").with(2).err, &["a.rs:2: a bracket"]);
    assert_says(&draw("a.rs", "statechart! { }", "svg").with(2).err, &["line 1 cannot be read"]);
}

fn numbers(text: &str) -> Vec<f64> {
    let words = text.split(|c: char| !c.is_ascii_digit() && !".-".contains(c));
    words.filter_map(|word| word.parse().ok()).collect()
}

/// Where an element's own coordinates start.
fn origin(node: Node) -> [f64; 2] {
    let moves = node.ancestors().filter_map(|node| node.attribute("transform")).map(numbers);
    moves.fold([0.0; 2], |at, by| [at[0] + by[0], at[1] + by[1]])
}

/// States in a ring, each with arrows this far ahead, under labels of many sizes.
fn ring(states: usize, reach: &[usize]) -> String {
    let state = |from: usize| {
        let lines = reach.iter().flat_map(|by| {
            let (to, guard) =
                ((from + by) % states, " && ready()".repeat((from + by) % 3 * by % 4));
            (0..=(from * by) % 3).map(move |n| format!("on Go if is({n}){guard} => S{to};"))
        });
        format!("state S{from} {{ {} }}", lines.collect::<String>())
    };
    (0..states).map(state).collect()
}

/// A hub with an arrow to and from each other state, which is laid out sideways.
fn star(rays: usize) -> String {
    let out: String = (0..rays).map(|n| format!("on Go if is({n}) && ready() => S{n};")).collect();
    let ray = |n| format!("state S{n} {{ on Go if tired() => Hub; }}");
    format!("state Hub {{ {out} }} {}", (0..rays).map(ray).collect::<String>())
}

#[test]
fn no_arrow_passes_behind_a_state_or_the_label_of_another() {
    let mut sideways = BTreeSet::new();
    for (body, parts) in [(ring(6, &[1, 2, 3, 5]), 30), (ring(9, &[1, 4, 7]), 36), (star(7), 22)] {
        let chart = format!("statechart! {{ Web {{ events {{ Go }} {body} }} }}");
        let svg = draw("web.rs", &chart, "svg").with(0).out;
        sideways.insert(svg.contains("rotate(0)"));
        let svg = Document::parse(&svg).unwrap();
        let of_class =
            |class| svg.descendants().filter(move |n| n.attribute("class") == Some(class));
        let boxes = of_class("box").skip(1).map(|node| (node, None));
        let plates = of_class("plate").map(|node| {
            let mut texts = node.parent().unwrap().descendants();
            (node, texts.find_map(|text| text.attribute("data-t")))
        });
        let obstacles: Vec<_> = boxes.chain(plates).collect();
        assert_eq!(obstacles.len(), parts);

        for shaft in of_class("shaft") {
            let own = shaft.parent().unwrap().attribute("data-t").unwrap().split(' ').next();
            let (points, [left, top]) = (numbers(shaft.attribute("d").unwrap()), origin(shaft));
            let points: Vec<_> = points.chunks(2).map(|at| (left + at[0], top + at[1])).collect();
            for (node, _) in obstacles.iter().filter(|(_, label)| *label != own) {
                let [x, y] = origin(*node);
                let [wide, high] =
                    ["width", "height"].map(|key| numbers(node.attribute(key).unwrap())[0]);
                let crosses = |ends: &[(f64, f64)]| {
                    (0..=50).any(|part| {
                        let between = |a: f64, b: f64| a + (b - a) * f64::from(part) / 50.0;
                        (1.0..wide - 1.0).contains(&(between(ends[0].0, ends[1].0) - x))
                            && (1.0..high - 1.0).contains(&(between(ends[0].1, ends[1].1) - y))
                    })
                };
                assert!(!points.windows(2).any(crosses), "{own:?} at {x}, {y} in {body}");
            }
        }
    }
    assert_eq!(sideways.len(), 2, "both directions of layout are tried");
}
