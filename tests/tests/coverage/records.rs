//! What a test leaves behind.

use chartcheck::prelude::*;
use chartcheck::record::{Cause, Outline, Record};
use chartcheck::{Attachment, Tracked, attach};
use chartcheck_tests::assert_says;
use chartcheck_tests::scratch::Output;
use tempfile::TempDir;

use crate::charts::*;

#[test]
fn a_record_holds_the_chart_the_seed_the_budget_and_the_stop() {
    let folder = TempDir::new().unwrap();
    let campaign = quiet::<Player>().name("plays").seed(7).runs(20).records_dir(folder.path());
    let report = campaign.check(idle).unwrap();
    let [record] = &records(folder.path())[..] else { panic!() };
    assert_eq!((&*record.name, record.seed, record.budget.runs), ("plays", Some(7), Some(20)));
    assert_eq!((&*record.stop, record.steps), ("its runs were used up", report.steps()));
    assert_eq!((record.chart(), &record.coverage()), (&Outline::of::<Player>(), report.coverage()));
}

#[test]
fn by_default_it_goes_under_the_target_folder() {
    Campaign::<Lift>::new().name("left_in_the_target").runs(1).check(idle).unwrap();
    let exe = std::env::current_exe().unwrap();
    let folder = exe.ancestors().nth(3).unwrap().join("chartcheck/records");
    let folder = std::env::var_os("CHARTCHECK_RECORDS").map_or(folder, Into::into);
    let mut names = folder.read_dir().unwrap().map(|entry| entry.unwrap().file_name());
    assert!(names.any(|name| name.to_string_lossy().starts_with("left_in_the_target-")));
}

#[test]
fn the_campaigns_of_one_test_add_up() {
    let folder = TempDir::new().unwrap();
    for seed in 0..3 {
        quiet::<Lift>().seed(seed).runs(5).records_dir(folder.path()).check(idle).unwrap();
    }
    let [record] = &records(folder.path())[..] else { panic!() };
    assert_eq!(record.runs, 15);
    assert!(record.coverage().states().hits("Open") >= Some(15));
}

#[test]
fn a_failure_is_recorded_with_its_trace_and_what_the_shrunk_run_attached() {
    struct Log(Vec<String>);
    impl Drop for Log {
        fn drop(&mut self) {
            attach(Attachment::text("log", self.0.join(" ")));
            attach(Attachment::png("shot", b"hello"));
        }
    }
    let folder = TempDir::new().unwrap();
    let failure = quiet::<Lift>().records_dir(folder.path()).check(|run| {
        let mut log = Log(Vec::new());
        while let Some(event) = run.next() {
            log.0.push(format!("{event:?}"));
            assert!(!(run.accepted() && matches!(event, LiftEvent::Stop)));
        }
    });
    let recorded = records(folder.path()).remove(0).failure.unwrap();
    assert_eq!((recorded.cause, recorded.report), (Cause::Run, failure.unwrap_err().to_string()));
    let trail: Vec<_> = recorded.trace.iter().map(|step| (&*step.active, &*step.took)).collect();
    assert_eq!(trail, [(&[0, 1][..], &[][..]), (&[0, 3], &[1, 3]), (&[0, 1], &[4])]);
    let [log, Attachment::Image { base64, .. }] = &recorded.attachments[..] else { panic!() };
    assert_eq!((log, &**base64), (&Attachment::text("log", "Go Stop"), "aGVsbG8="));
}

#[test]
fn an_edit_changes_the_fingerprint_and_a_move_does_not() {
    macro_rules! fingerprint {
        ($($chart:tt)*) => {{
            statechart! { Counter { context { n: u32 } events { Tick } $($chart)* } }
            Outline::of::<Counter>().fingerprint()
        }};
    }
    let first = fingerprint!(state A { on Tick do { ctx.n += 1; } });
    assert_eq!(first, fingerprint!(state A { on Tick do { ctx.n += 1; } }));
    assert_ne!(first, fingerprint!(state A { on Tick do { ctx.n += 2; } }));
    assert_ne!(first, fingerprint!(state B { on Tick do { ctx.n += 1; } }));
}

#[test]
fn a_folder_that_cannot_be_written_fails_the_test() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let failure = quiet::<Lift>().runs(1).records_dir(file.path()).check(idle).unwrap_err();
    assert_says(&failure, &["cannot write the record"]);
}

fn sample() -> String {
    let folder = TempDir::new().unwrap();
    quiet::<Player>().runs(5).records_dir(folder.path()).check(idle).unwrap();
    records(folder.path())[0].to_json()
}

#[test]
fn what_is_not_a_sound_record_is_refused() {
    let text = sample();
    let newer = text.replace("\"chartcheck-record\":1", "\"chartcheck-record\":2");
    let cases = [
        (&text[..text.len() / 2], "cut short"),
        ("{\"name\": 3}", "not a chartcheck record"),
        (&text.replacen("}", ",}", 1), "not JSON (trailing comma at line 1"),
        ("[]", "not a chartcheck record"),
        (&newer, "in format 2"),
        (&text.replace("\"blocked\":[", "\"blocked\":[0,"), "do not fit its chart"),
    ];
    for (text, why) in cases {
        assert_says(&Record::parse(text).unwrap_err(), &[why]);
    }
}

#[test]
fn no_changed_number_in_a_record_makes_its_reader_panic() {
    let text = sample();
    let chart = text.find("\"chart\":").unwrap();
    for (at, _) in text.match_indices(|c: char| c.is_ascii_digit()).filter(|(at, _)| *at > chart) {
        for number in ["0", "99"] {
            if let Ok(record) = Record::parse(&[&text[..at], number, &text[at + 1..]].concat()) {
                _ = record.coverage_with([&record]).to_string();
            }
        }
    }
}

#[test]
#[ignore = "the next test reads its records"]
fn on_two_threads() {
    let go = |mut lift: Tracked<Lift>| lift.send(LiftEvent::Go).accepted;
    let first = std::thread::spawn(move || go(Tracked::new(Lift::new())));
    let second = std::thread::spawn(move || go(Tracked::new(Lift::new())));
    assert!(first.join().unwrap() && second.join().unwrap());
}

#[test]
fn a_model_on_a_thread_with_no_name_is_recorded_under_its_place() {
    let folder = TempDir::new().unwrap();
    let mut harness = std::process::Command::new(std::env::current_exe().unwrap());
    harness.args(["--ignored", "--exact", "records::on_two_threads"]);
    Output::of(harness.env("CHARTCHECK_RECORDS", folder.path())).passed();
    let [one, other] = &records(folder.path())[..] else { panic!() };
    assert!(one.name != other.name && one.name.starts_with(file!()), "{}", one.name);
    assert_eq!(one.coverage_with([other]).states().hits("Moving"), Some(2));
}
