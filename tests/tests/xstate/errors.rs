//! What the importer says of a chart that it cannot take.

use chartcheck::proptest::prelude::*;
use chartcheck::proptest::sample::Index;
use chartcheck::proptest::test_runner::{Config, RngSeed, TestRunner};
use chartcheck_tests::assert_says;
use serde_json::{Value, json};

const CHECKOUT: &str = include_str!("../../manual/charts/checkout.json");

fn errors_in(source: &str) -> String {
    let expansion = chartcheck_codegen::statechart(source.parse().unwrap()).to_string();
    let errors = expansion.split("compile_error ! { \"").skip(1);
    errors.map(|error| error.split("\" }").next().unwrap().replace("\\\"", "\"") + "\n").collect()
}

/// The messages, one on each line.
fn errors(json: impl AsRef<[u8]>, bindings: &str) -> String {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, json).unwrap();
    errors_in(&format!("M from {:?} {{ {bindings} }}", file.path()))
}

#[track_caller]
fn assert_one(errors: &str, part: &str) {
    assert_says(&errors, &[part]);
    assert_eq!(errors.lines().count(), 1, "{errors}");
}

#[test]
fn a_file_that_cannot_be_read_is_named() {
    assert_one(&errors_in(r#"M from "absent.json" { reachable A; }"#), "absent.json");
    assert_one(&errors("{\n  \"states\": {,}}", ""), "not valid JSON: unexpected ',' at line 2");
    assert_one(&errors(b"\xff\xfe{\0", ""), "UTF-8");
    assert_one(&errors("[]", ""), "an object with `states`");
    assert_eq!(errors(format!("\u{feff}{CHECKOUT}"), ""), "");
}

#[test]
fn a_mistake_in_a_state_is_told_with_its_path() {
    for (state, message) in [
        (json!({"on": {"go on": ["a", "c"]}}), r#"at states.a.on["go on"][1]: unknown state `c`"#),
        (json!({"on": {"E": "#n.a"}}), "at states.a.on.E: unknown id `n`; did you mean `m`?"),
        (
            json!({"on": {"E": {"target": ["a", "b"]}}}),
            "at states.a.on.E.target[1]: this conflicts",
        ),
        (
            json!({"on": {"E": {"gaurd": "g"}}}),
            "at states.a.on.E.gaurd: unknown or unsupported key `gaurd`; did you mean `guard`?",
        ),
        (json!({"on": {"E": {"reenter": "yes"}}}), "at states.a.on.E.reenter: expected `true`"),
        (json!({"on": {"": "b"}}), "under `always`"),
        (json!({"on": {"a.*.b": "b"}}), "only as the last part"),
        (json!({"on": []}), "at states.a.on: expected an object"),
        (json!({"states": {"x": {}}}), "at states.a: this state has children and no `initial`"),
        (json!({"initial": "y", "states": {"x": {}}}), "at states.a.initial: unknown state `y`"),
        (
            json!({"initial": {"target": "x", "actions": "t"}, "states": {"x": {}}}),
            "at states.a.initial.actions: actions on `initial`",
        ),
        (json!({"type": "final", "states": {"x": {}}}), "type `final` has no children"),
        (json!({"type": "paralel"}), "did you mean `parallel`?"),
        (json!({"id": "m"}), "duplicate id `m`"),
        (json!({"entry": {"type": "xstate.assign"}}), "at states.a.entry: `xstate.assign` changes"),
        (json!({"entry": [{"params": {}}]}), "at states.a.entry[0]: `type` is missing"),
        (json!({"after": {"-5": "b"}}), "a delay is from 0"),
        (json!({"invoke": {"src": "s", "onSnapshot": "b"}}), "at states.a.invoke.onSnapshot"),
        (json!({"invoke": {"src": {"states": {}}}}), "a chart written inline"),
        (json!({"invoke": [{"id": "j", "src": "s"}, {"id": "j", "src": "t"}]}), "can run together"),
        (json!({"activities": ["beep"]}), "at states.a.activities"),
    ] {
        let chart = json!({"id": "m", "initial": "a", "states": {"a": state, "b": {}}});
        assert_one(&errors(chart.to_string(), ""), message);
    }
}

#[test]
fn a_binding_that_does_not_fit_is_told() {
    for (bindings, message) in [
        (r#"guard "has item": true;"#, "unknown guard `has item`; did you mean `has items`?"),
        (r#"action "fits" do {}"#, "unknown action `fits`"),
        (r#"delay "time out": 1s;"#, "did you mean `timeout`?"),
        (r#"service "charges" {}"#, "did you mean `charge`?"),
        (r#"service "charge" { ok(u8) }"#, "unknown outcome `ok`"),
        (r#"events { AddIten(u8) }"#, "did you mean `AddItem`?"),
        (r#"events { "pay" as Buy }"#, "did you mean `PAY`?"),
        (r#"events { Pay -> u8 }"#, "have no replies"),
        (r#"guard "fits": true; guard "fits": false;"#, "bound twice"),
        (r#"guard "fits" on Pay: true;"#, "bind it `on AddItem` too"),
        (
            r#"action "show spinner" on Pay do {}"#,
            "at states.paying.entry: `show spinner` is bound only with `on`",
        ),
        (r#"guard "fits": is!("payed");"#, "unknown state `payed`"),
        (r#"context { guards: u8 }"#, "rename this field"),
        (r#"state Extra { on Pay; }"#, "`state` has no place here"),
        (r#"gaurd "fits": true;"#, "did you mean `guard`?"),
    ] {
        assert_one(&errors(CHECKOUT, bindings), message);
    }
}

#[test]
fn what_may_be_deliberate_is_allowed() {
    let chart = json!({"initial": "a", "onDone": {}, "states": {
        "a": {"on": {"E": ["b", "c"]}, "onDone": "b"},
        "b": {"always": "c"}, "c": {"always": "b"},
        "unreachable": {"type": "final", "on": {"E": "a"}},
    }});
    assert_eq!(errors(chart.to_string(), ""), "");
}

#[test]
fn a_chart_past_the_limits_is_refused() {
    let nest = |inner, _| format!(r#"{{"initial": "a", "states": {{"a": {inner}}}}}"#);
    assert_one(&errors((0..70).fold("{}".to_owned(), nest), ""), "nested 64 deep");
    assert_one(&errors("[".repeat(100_000), ""), "depth limit");
}

fn pointers(value: &Value, at: String, out: &mut Vec<String>) {
    for (key, child) in value.as_object().into_iter().flatten() {
        pointers(child, format!("{at}/{key}"), out);
    }
    out.push(at);
}

#[test]
fn a_mutated_chart_never_makes_the_importer_panic() {
    let files = [
        CHECKOUT,
        include_str!("charts/bugs.json"),
        include_str!("charts/logic.json"),
        include_str!("charts/names.json"),
    ];
    let keys = ["type", "initial", "target", "states", "history", "id", "on", "always", "guard"];
    let scraps = json!([
        null,
        1e300,
        true,
        "",
        "#",
        ".",
        "history",
        "final",
        "parallel",
        "h",
        "a",
        [],
        {},
        [[]]
    ]);
    let config = Config {
        cases: 200,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..Config::default()
    };
    let edits = prop::collection::vec(any::<([Index; 3], [bool; 2])>(), 1..5);
    let result = TestRunner::new(config).run(&(any::<Index>(), edits), |(file, edits)| {
        let mut chart: Value = serde_json::from_str(files[file.index(files.len())]).unwrap();
        for ([to, from, key], [graft, add]) in edits {
            let mut places = Vec::new();
            pointers(&chart, String::new(), &mut places);
            let copied = chart.pointer(&places[from.index(places.len())]).filter(|_| graft);
            let new = copied.unwrap_or(from.get(scraps.as_array().unwrap())).clone();
            match chart.pointer_mut(&places[to.index(places.len())]).unwrap() {
                Value::Object(object) if add => drop(object.insert((*key.get(&keys)).into(), new)),
                old => *old = new,
            }
        }
        errors(chart.to_string(), "");
        Ok(())
    });
    result.unwrap();
}
