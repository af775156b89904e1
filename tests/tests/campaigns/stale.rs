//! Saved failures that meet an edited chart, or have been edited themselves.

use std::fs;

use chartcheck::prelude::*;
use chartcheck::{Failure, Saved};
use chartcheck_tests::assert_says;

use crate::saved::saving;
use crate::{Counter, CounterEvent, idle, one_digit};

/// Saves `Add(1), Add(9)`, edits the file, and replays it. The file must be left as it was.
fn replay<C: Chart>(edit: impl Fn(String) -> Vec<u8>, body: fn(&mut Run<C>)) -> Failure<C> {
    let folder = tempfile::tempdir().unwrap();
    let found = saving(&folder).prefix([1, 9].map(CounterEvent::Add)).check(one_digit);
    let path = found.unwrap_err().saved().unwrap().to_owned();
    let edited = edit(fs::read_to_string(&path).unwrap());
    fs::write(&path, &edited).unwrap();
    let failure = saving(&folder).saved(Saved::Only).check(body).unwrap_err();
    assert_eq!(fs::read(&path).unwrap(), edited);
    assert_says(&failure, &[&path.to_string_lossy()]);
    failure
}

macro_rules! after_the_edit {
    ($($name:ident: { $($chart:tt)* } => $says:expr;)*) => {$(
        #[test]
        fn $name() {
            statechart! { Counter { $($chart)* } }
            let failure = replay::<Counter>(String::into_bytes, idle);
            assert!(!failure.is_counterexample());
            assert_says(&failure, &["is stale", $says, "Edit it to fit, or delete it"]);
        }
    )*};
}

after_the_edit! {
    a_renamed_event: { events { Plus(u32) } on Plus(_); }
        => "step 1 (Add) cannot be sent: the chart has no such event";
    a_narrower_range: { events { Add(u32 in 1..=5) } on Add(_); }
        => "step 2 (Add) cannot be sent: the generator of `0` cannot give that value";
    a_shorter_pick: { events { Add(u32 in pick([1, 2])) } on Add(_); } => "step 2 (Add)";
    a_new_when: { events { Add(n: u32) when n < 9 } on Add(_); }
        => "step 2 (Add) cannot be sent: its `when` does not hold";
    a_new_type: { events { Add(bool) } on Add(_); } => "step 1 (Add)";
    a_renamed_field: { events { Add { n: u32 } } on Add { .. }; } => "no field `0`";
    a_new_field: { events { Add(u32, u32) } on Add(..); } => "the field `1` has no value";
    a_new_input: { context { size: u8 in 1..3 } events { Add(u32) } on Add(_); }
        => "its start is not possible: the field `size`";
    an_event_now_internal: { events { Go, #[internal] Add(u32) } on Go | Add(_); } => "never sent";
    a_reply_now_refused: { events { Add(u32) -> u32 } on Add(1) do { 1 } }
        => "step 2 (Add) cannot be sent: the model refuses it";
}

#[test]
fn added_events_new_weights_and_wider_ranges_do_no_harm() {
    statechart! {
        Counter {
            context { extra: bool, total: u32 }
            events { #[weight(50)] New, #[weight(0)] Add(u32 in 0..1_000) }
            on New;
            on Add(n) do { ctx.total += n; }
        }
    }
    let failure = replay::<Counter>(String::into_bytes, |run| {
        idle(run);
        assert_ne!(run.model().ctx.total, 10);
    });
    assert_eq!(failure.events(), [CounterEvent::Add(1), CounterEvent::Add(9)]);
}

#[test]
fn a_renamed_chart_keeps_its_failures_through_its_id() {
    statechart! { Tally { events { Add(u32) } on Add(_); } }
    statechart! { #[id("Counter")] Kept { events { Add(u32) } on Add(_); } }
    assert_says(&replay::<Tally>(String::into_bytes, idle), &["saved for the chart `Counter`"]);
    assert!(replay::<Kept>(String::into_bytes, |_| panic!()).is_counterexample());
}

#[test]
fn a_body_that_stops_short_has_not_replayed_it() {
    assert_says(&replay::<Counter>(String::into_bytes, |run| _ = run.next()), &["step 1 of 2"]);
}

#[test]
fn a_mistake_in_the_body_is_not_put_down_to_the_file() {
    let failure = replay::<Counter>(String::into_bytes, |run| _ = (run.next(), run.invocation()));
    assert_says(&failure, &["run.invocation()"]);
    assert!(!failure.to_string().contains("delete"), "{failure}");
}

#[test]
fn a_file_cut_short_at_any_byte_is_an_error() {
    let whole = crate::campaign().check(one_digit).unwrap_err().to_json().unwrap().to_owned();
    for len in 0..whole.trim_end().len() {
        let failure = crate::campaign::<Counter>().replay_json(&whole[..len], idle).unwrap_err();
        assert_says(&failure, &["cut short", "Restore it from version control"]);
    }
    assert_says(&replay(|text| text[..40].into(), one_digit), &["cut short"]);
}

#[test]
fn a_newer_format_and_other_damage_say_what_to_do() {
    let edits = [
        ("\"format\": 1", "\"format\": 2, \"news\": []", "Upgrade chartcheck"),
        ("\"format\": 1", "\"format\": 0", "it is not a saved failure"),
        ("\"steps\"", "\"stpes\"", "`stpes`"),
        ("\"steps\"", "<<<<<<< HEAD\n\"steps\"", "line"),
    ];
    for (old, new, says) in edits {
        let failure = replay(|text| text.replace(old, new).into(), one_digit);
        assert_says(&failure, &["cannot read", says, "It has not been changed"]);
    }
    assert_says(&replay(|_| vec![0xff, 0xfe, b'{', 0], one_digit), &["UTF-8"]);
}

#[test]
fn other_line_ends_and_other_layouts_read_the_same() {
    let edits: [fn(String) -> String; 3] = [
        |text| text.replace('\n', "\r\n"),
        |text| format!("\u{feff}{}", text.replace("  ", "\t")),
        |text| serde_json::from_str::<serde_json::Value>(&text).unwrap().to_string(),
    ];
    for edit in edits {
        assert_says(&replay(|text| edit(text).into(), one_digit), &["after 2 steps (a saved"]);
    }
}

#[test]
fn a_refusal_that_the_options_ask_for_is_not_stale_although_refusals_are_off() {
    statechart! {
        Door { events { Open, Close } state Shut { on Open => Ajar; } state Ajar { on Close => Shut; } }
    }
    let asks: [fn(Campaign<Door>) -> Campaign<Door>; 3] = [
        |campaign| campaign.each_refusal(true),
        |campaign| campaign.given_paths([[DoorEvent::Close]]),
        |campaign| campaign.prefix([DoorEvent::Close]),
    ];
    let body = |run: &mut Run<Door>| {
        while run.next().is_some() {
            assert!(run.accepted());
        }
    };
    for ask in asks {
        let folder = tempfile::tempdir().unwrap();
        let campaign = ask(saving(&folder).refusals(false));
        assert!(!campaign.check(body).unwrap_err().is_flaky());
        assert_says(&campaign.check(body).unwrap_err(), &["(a saved failure)"]);
    }
}
