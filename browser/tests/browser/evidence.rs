//! Screenshots and logs.

use std::collections::HashSet;
use std::fs;

use chartcheck::Attachment;
use chartcheck::prelude::*;
use chartcheck_report::Summary;
use tempfile::TempDir;

use crate::visit::*;

const COUNTER: &str = r#"<button onclick="console.log('<b>', ++textContent); fetch('/echo');
    if (textContent == 3) throw new Error('three')">0</button>"#;

#[test]
#[ignore = "needs Chromium"]
fn a_failure_keeps_a_picture_of_each_step_its_log_and_its_fixture() {
    let (site, folder) = (serve(COUNTER), TempDir::new().unwrap());
    let campaign = Campaign::<Plain>::new().seed(1).save_failures(false).records_dir(folder.path());
    let failure = campaign.step_budget(20).check_async(async |run| {
        let page = local().open(run, &site.url("/")).await;
        while run.next().is_some() {
            page.click("button").await;
        }
    });
    let (failure, summary) = (failure.unwrap_err(), Summary::read([folder.path()]).unwrap());

    let kept = &summary.charts()[0].records()[0].failure.as_ref().unwrap().attachments;
    let [pictures @ .., Attachment::Text { text: log, .. }, fixture] = &kept[..] else {
        panic!("there is no log in {kept:?}");
    };
    let pictures = pictures.iter().map(|picture| match picture {
        Attachment::Image { name, base64, .. } => (&**name, base64),
        other => panic!("{other:?} is no picture"),
    });
    let (names, pictures): (Vec<_>, HashSet<_>) = pictures.unzip();
    assert_eq!((names, pictures.len()), (vec!["start", "1  Go", "2  Go", "3  Go"], 4));
    assert_says(
        log,
        &["2  Go\n    page.click button\n    console.log: <b> 2\n", "← 200 GET", "three"],
    );
    assert_eq!(fixture, &Attachment::text("fixture", failure.to_json().unwrap()));

    let html = summary.html();
    assert!(pictures.iter().all(|picture| html.contains(*picture)));
    assert_says(&html, &["console.log: &lt;b&gt; 2", "fixture"]);
}

#[test]
#[ignore = "needs Chromium"]
fn checkpoints_are_named_by_label_or_number_and_stay_in_their_folder() {
    let folder = TempDir::new().unwrap();
    let setup = local().folder(folder.path()).viewport(320, 200).keep_last_run(true);
    passes(visit(setup, COUNTER, async |page| {
        page.click("button").await;
        for (label, name) in [("reçu", "reçu.png"), ("", "2.png"), ("../up", "%2E%2E%2Fup.png")] {
            assert_eq!(page.checkpoint(label).await, folder.path().join(name));
        }
    }));
    let png = fs::read(folder.path().join("2.png")).unwrap();
    assert_eq!((&png[1..4], &png[16..24]), (&b"PNG"[..], &[0, 0, 1, 64, 0, 0, 0, 200][..]));
    assert_says(&fs::read_to_string(folder.path().join("last-run.log")).unwrap(), &["<b> 1"]);
}
