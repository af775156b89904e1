//! Files of format 1, which every later version must open. Never regenerate them.

use std::time::Duration;

use chartcheck::prelude::*;
use chartcheck::range;
use chartcheck_tests::assert_says;

use crate::everything::{Everything, EverythingEvent};
use crate::{campaign, careless, sound};

#[test]
fn the_carts_late_answer() {
    let file = include_str!("golden/cart.json");
    assert_says(&campaign().replay_json(file, careless).unwrap_err(), &["after 4 steps"]);
    assert_eq!(campaign().replay_json(file, sound).unwrap().steps(), 4);
}

#[test]
fn every_kind_of_value_and_recipe() {
    let mut seen = Vec::new();
    let body = |run: &mut Run<Everything>| {
        seen.push(format!("{:?}", run.model().ctx));
        seen.push(format!("{:?}", run.draw(range(Duration::ZERO..Duration::from_secs(9)))));
        while let Some(event) = run.next() {
            seen.push(format!("{event:?}"));
            match event {
                EverythingEvent::Answer => seen.push(run.invocation().to_string()),
                EverythingEvent::Sized { .. } => seen.push(run.case().unwrap().into()),
                EverythingEvent::Start => {
                    seen.push(format!("{:?}", (run.draw(fresh()), run.draw(pick(['a', 'b'])))));
                    run.feed(EverythingEvent::Seen);
                }
                _ => {}
            }
        }
    };
    campaign().replay_json(include_str!("golden/everything.json"), body).unwrap();
    let expected = [
        "EverythingContext { size: 3, mode: Foreign(1), open: {} }",
        "1.5s",
        "Plain { text: \"é\\\"\\n\", list: [Some(-1), None], letter: 'x', ratio: 0.1 }",
        "Wide(1267650600228229401496703205376)",
        "Picked(NaN)",
        "Grown(Foreign(400))",
        "Open(Handle(4))",
        "Sized { n: 201 }",
        "large",
        "Start",
        "(Handle(5), 'b')",
        "Answer",
        "0",
        "Advance(1.001s)",
    ];
    assert_eq!(seen, expected);
}

#[test]
fn a_recipe_that_now_gives_another_value_is_stale() {
    let file = include_str!("golden/everything.json");
    let body = crate::idle::<Everything>;
    let edited = |old, new| campaign().replay_json(&file.replace(old, new), body).unwrap_err();
    assert_says(&edited("Foreign(400)", "Foreign(401)"), &["stale", "step 4 (Grown)"]);
    assert_says(&edited("\"1267650", "\"7"), &["stale", "step 2 (Wide)"]);
    let drawing = |run: &mut Run<Everything>| {
        run.draw(range(Duration::from_nanos(1)..Duration::from_secs(9)));
        body(run);
    };
    assert_says(&campaign().replay_json(file, drawing).unwrap_err(), &["stale", "gave 1.5s"]);
    assert_says(&edited("NaN", "1.0"), &["stale", "step 3 (Picked)"]);
    assert_says(&edited("\"version\": \"2\"", "\"version\": \"1\""), &["stale", "version 1"]);
}

#[test]
fn turns_that_begin_by_complicating_are_the_files_fault_and_not_the_charts() {
    let file = include_str!("golden/everything.json").replace("Foreign(400)", "Foreign(1000)");
    let damaged = file.replace("\"turns\": \"", "\"turns\": \"c");
    assert_ne!(damaged, file);
    let failure = campaign().replay_json(&damaged, crate::idle::<Everything>).unwrap_err();
    assert_says(&failure, &["stale", "step 4 (Grown)"]);
}

#[test]
fn a_file_is_shown_without_its_chart() {
    let shown = |file| chartcheck::Fixture::parse(file).unwrap().to_string();
    let expected = r#"chart   everything, version 2

start  mode: Foreign(1), size: 3
 drew  1.5s
    1  Plain { letter: "x", list: [-1,null], ratio: 0.1, text: "é\"\n" }
    2  Wide(1267650600228229401496703205376)
    3  Picked(NaN)
    4  Grown(Foreign(400))
    5  Open(4)
    6  Sized { n: 201 }, as the case large
    7  Start
 drew  Handle(5)
 drew  'b'
  fed  Seen
    8  Answer, for start 0
    9  Advance({"nanos":1000000,"secs":1})
"#;
    assert_eq!(shown(include_str!("golden/everything.json")), expected);
}
