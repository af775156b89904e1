//! A record and a suite of format 1, which every later version must open. Never regenerate them.

use chartcheck::record::{Cause, Record};
use chartcheck::{Attachment, Suite};
use chartcheck_tests::cart::{Cart, Store, play};
use serde_json::Value;

use crate::charts::*;

const RECORD: &str = include_str!("golden/record.json");
const SUITE: &str = include_str!("golden/suite.json");

/// Whether `new` has all that `old` has. A format may gain keys.
fn keeps(old: &Value, new: &Value) -> bool {
    match (old, new) {
        (Value::Object(old), _) => old.iter().all(|(key, old)| keeps(old, &new[key])),
        (Value::Array(old), Value::Array(new)) => {
            old.len() == new.len() && old.iter().zip(new).all(|(old, new)| keeps(old, new))
        }
        _ => old == new,
    }
}

#[test]
fn the_numbers_of_a_record_keep_their_meaning() {
    let record = Record::parse(RECORD).unwrap();
    let coverage = record.coverage();
    let missed: Vec<_> = coverage.transitions().missed().map(|item| &*item.name).collect();
    let expected =
        ["Playing: on Play => Paused", "Muted: on Mute => Loud", "Empty: on Load => Last"];
    assert_eq!(missed, expected);
    let pair = "Paused: on Play => Starting; then Starting: auto => Playing";
    assert_eq!((coverage.pairs().hits(pair), coverage.pairs().covered()), (Some(1), 1));
    assert_eq!(coverage.configurations().hits("Playing + Muted"), Some(1));
    assert_eq!(coverage.configurations().hits("Paused + Muted"), Some(0));

    let failure = record.failure.unwrap();
    assert_eq!((failure.cause, &*failure.trace[1].took), (Cause::Run, &[0, 1][..]));
    assert_eq!(failure.attachments, [Attachment::text("log", "ejected")]);
}

#[test]
fn a_record_is_written_as_it_was_read_however_it_was_saved() {
    let old: Value = serde_json::from_str(RECORD).unwrap();
    let resaved = format!("\u{feff}{old:#}").replace('\n', "\r\n");
    let written = Record::parse(&resaved).unwrap().to_json();
    assert!(keeps(&old, &serde_json::from_str(&written).unwrap()), "{written}");
}

#[test]
fn the_carts_suite_covers_it_and_keeps_its_bytes() {
    let suite = Suite::parse(SUITE).unwrap();
    let campaign = quiet::<Cart>().coverage(|gate| gate.states(1.0).transitions(1.0).guards(1.0));
    campaign.replay_suite(&suite, |run| play(run, Store::new)).unwrap();
    assert_eq!(suite.to_json(), SUITE.replace("\r\n", "\n"));
}
