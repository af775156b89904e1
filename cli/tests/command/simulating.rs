//! Steps played on a chart alone, and runs exported as Rust.

use chartcheck_tests::assert_says;
use chartcheck_tests::scratch::Scratch;

use crate::{Ended, PROGRAM};

const TEST: &str = r#"
use chartcheck::prelude::*;

#[derive(Clone, Debug, PartialEq)]
enum Coin { Dime, Foreign(u8) }

statechart! {
    Till {
        context { cents: u32, forbidden: bool, limit: u32 in 20..=90 }
        events {
            Put { coin: Coin in pick([Coin::Dime, Coin::Foreign(2)]), count: u32 in 1..=3 },
            Tag(Vec<Option<u8>>, String in "[a-z,]{0,3}"),
            Total,
            Paid(Result<u8, ()>),
            #[weight(0.1)] Name(Handle in fresh()),
        }
        state Open {
            on Put { coin: Coin::Dime, count } if ctx.cents < ctx.limit do { ctx.cents += 10 * count; }
            on Total => Paying;
            on Name(_);
        }
        state Paying { invoke Paid; on Paid(_) => Open; after 30s => Open; }
        on Tag(_, text) do { ctx.forbidden = text == "forbidden"; }
        never "a forbidden tag": ctx.forbidden;
    }
}

statechart! { Shop from "shop.json" }

#[model_test(runs = 30, seed = 1, suite = "tests/till.suite.json")]
fn adds_up(run: &mut Run<Till>) {
    while run.next().is_some() {
        assert!(std::env::var_os("BROKEN").is_none() || run.model().ctx.cents < 40);
    }
}

#[model_test(runs = 30, seed = 1)]
fn sells(run: &mut Run<Shop>) {
    while run.next().is_some() {
        let sum = run.draw(0..100_u32);
        assert!(std::env::var_os("BROKEN").is_none() || sum < 70);
    }
}
"#;

const SHOP: &str = r#"{"initial": "open", "states": {"shut": {}, "open": {"on": {
    "pay, now": {"guard": "has items", "target": "shut"}, "add item": {"actions": "beep"}
}}}}"#;

fn package(name: &str) -> Scratch {
    let scratch = Scratch::new(name);
    scratch.write("tests/till/main.rs", TEST).write("shop.json", SHOP);
    scratch.amend(
        "[workspace]",
        &format!("[[test]]\nname = {name:?}\npath = \"tests/till/main.rs\"\n[workspace]"),
    );
    scratch.run("CHARTCHECK_RECORDS=records CHARTCHECK_SUITE=record cargo test --tests").passed();
    scratch
}

fn command(scratch: &Scratch, arguments: &[&str]) -> Ended {
    Ended::of(scratch.command(PROGRAM).env("CHARTCHECK_RECORDS", "records").args(arguments))
}

#[test]
fn typed_steps_are_played_on_the_chart_and_a_bad_one_is_numbered() {
    let scratch = package("simulated");
    let till =
        |steps| command(&scratch, &["simulate", "--chart", "Till", "--start", "limit: 20", steps]);
    let steps = r#"Put { coin: Dime, count: 2 }, Put{coin:Foreign(2),count:1}, Total, +29999, Advance(1ms),
        Total, Paid(Ok(7)) for start 0, Tag([Some(1), None], "a,b"), Paid(Err(()))"#;
    let table = r#"     start     limit: 20             Open
  1  Put { coin: Dime, count: 2 }   Open   cents: 20
  2  Put { coin: Foreign(2), count: 1 }   refused
  3  Total   Open → Paying
  4  Advance(29.999s)   Paying
  5  Advance(1ms)   Paying → Open
  6  Total   Open → Paying
  7  Paid(Ok(7)) for start 0   refused
  8  Tag([Some(1), None], "a,b")   Paying
  9  Paid(Err(()))   Paying → Open"#;
    let words = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    assert_eq!(words(&till(steps).with(0).out), words(table));
    scratch.write("steps.txt", "\u{feff}Total\r\n\r\n+1min\r\n");
    assert_says(&till("Name(Handle(4))").with(0).out, &["1  Name(Handle(4))"]);
    assert_says(&till("steps.txt").with(0).out, &["2  Advance(60s)", "Paying → Open"]);
    assert_says(
        &till(r#"Tag([], "forbidden"), Total"#).with(1).out,
        &["never \"a forbidden tag\""],
    );

    for (steps, why) in [
        ("Total, Totl", "step 2 (Totl) cannot be sent: the chart has no such event"),
        ("Put { coin: Dime, count: 4 }", "step 1 (Put) cannot be sent: the generator of `count`"),
        (
            "Put { coin: Dime, count: many }",
            "step 1 (Put) cannot be sent: the generator of `count`",
        ),
        ("Total, Paid(maybe)", "step 2 (Paid) cannot be sent"),
        ("Total, +soon", "step 2 (+soon) cannot be read"),
        ("Total, Paid(Ok(1)) Total", "step 2 (Paid(Ok(1)) Total) cannot be read"),
        (" , ", "there are no steps"),
        ("absent.json", "cannot read absent.json"),
    ] {
        assert_says(&till(steps).with(2).err, &[why]);
    }
    assert_says(
        &command(&scratch, &["simulate", "Total"]).with(2).err,
        &["name one chart", "::Shop"],
    );
    let no_start = command(&scratch, &["simulate", "--chart", "Till", "Total"]);
    assert_says(&no_start.with(2).err, &["`limit`", "--start"]);

    let steps = r#"add item, SetGuard { guard: "has items", value: false }, "pay, now""#;
    let shop = command(&scratch, &["simulate", "--chart", "Shop", steps]).with(0).out;
    assert_says(&words(&shop), &["emits Action(\"beep\")", "3 pay, now refused"]);
}

#[test]
fn saved_runs_and_typed_steps_become_tests_that_compile() {
    let scratch = package("exported");
    let failed =
        scratch.run("BROKEN=1 CHARTCHECK_RECORDS=off CHARTCHECK_SUITE=record cargo test --tests");
    let failed = failed.failed().text();
    let saved = |test: &str| {
        failed
            .lines()
            .filter_map(|line| line.strip_prefix("saved   "))
            .find(|file| file.contains(test))
            .unwrap()
    };
    assert_says(&command(&scratch, &["simulate", saved("adds_up")]).with(0).out, &["cents: 40"]);

    let inputs: [&[&str]; 4] = [
        &[saved("adds_up")],
        &[saved("sells")],
        &["tests/till.suite.json"],
        &["--chart", "Till", "--start", "limit: 20", "Total, +30s"],
    ];
    let modules = inputs.map(|input| command(&scratch, &[&["export"], input].concat()).with(0).out);
    assert_says(&modules[0], &["TillEvent::Put { coin: Coin::Dime", "adds_up_body"]);
    assert_says(&modules[1], &["replay_json(run, sells_body)"]);
    assert_says(&modules[2], &["fn adds_up_run_1()", "fn adds_up_run_2()"]);
    let mut main = TEST.to_owned();
    for (name, module) in ["failure", "drawn", "suite", "typed"].iter().zip(&modules) {
        scratch.write(&format!("tests/till/{name}.rs"), module);
        main += &format!("mod {name};\n");
    }
    scratch.write("tests/till/main.rs", &main);
    let test = |variables| {
        scratch.run(&format!("{variables} CHARTCHECK_RECORDS=off cargo test --tests ::"))
    };
    let passed = test("").passed().text();
    assert!(!passed.contains("warning"), "{passed}");
    assert_says(&passed, &["suite::adds_up_run_2 ... ok"]);
    assert_says(
        &test("BROKEN=1").failed().text(),
        &[
            "failure::adds_up_regression ... FAILED",
            "drawn::sells_regression ... FAILED",
            "typed::adds_up_regression ... ok",
        ],
    );
}
