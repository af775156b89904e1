//! What recording, merging and checking a log cost, all on the cart.

use std::fs::File;
use std::hint::black_box;
use std::io::{BufReader, BufWriter, Write};
use std::path::Path;

use chartcheck::prelude::*;
use chartcheck::{Saved, Tracked};
use chartcheck_report::Summary;
use chartcheck_tests::cart::{Cart, Store, play};
use measure::{figure, peak_memory, timed};

/// One round of shopping, which leaves the cart as it found it.
const ROUND: &str = r#"{"event": {"Add": {"sku": "Apple", "qty": 2}}, "states": ["Shopping"]}
{"event": "Checkout", "states": ["Paying"]}
{"event": {"Advance": {"secs": 30, "nanos": 0}}}
{"event": {"Pay": {"Ok": 1}}, "accepted": false}
{"event": {"Remove": {"sku": "Apple"}}}
"#;

fn campaign(seed: u64) -> Campaign<Cart> {
    Campaign::new().name(format!("test_{seed}")).seed(seed).save_failures(false)
}

fn seconds(campaign: Campaign<Cart>) -> f64 {
    timed(|| campaign.check(|run| play(run, Store::new)).expect("the store is sound")).1
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// A record costs the same however long its campaign, so it is measured on one with no runs, where
/// noise does not drown it.
fn record(folder: &Path) {
    let whole = median((0..9).map(|seed| seconds(campaign(seed).record(false))).collect());
    let added = |seed| {
        let short = campaign(seed).saved(Saved::Only);
        seconds(short.clone().records_dir(folder)) - seconds(short.record(false))
    };
    let added = median((0..101).map(added).collect());
    figure("default_campaign_ms", whole * 1e3);
    figure("record_ms", added * 1e3);
    figure("record_percent", 100.0 * added / whole);
}

fn merge(folder: &Path) {
    (0..1_000).for_each(|seed| _ = seconds(campaign(seed).step_budget(2_000).records_dir(folder)));
    let (summary, merging) = timed(|| Summary::read([folder]).expect("the folder is readable"));
    assert_eq!(summary.charts()[0].records().len(), 1_000);
    figure("merge_1000_ms", merging * 1e3);
    figure("html_ms", timed(|| black_box(summary.html())).1 * 1e3);
}

fn log(folder: &Path) -> std::io::Result<()> {
    for lines in [10_000, 10_000_000] {
        let path = folder.join("log.jsonl");
        let mut file = BufWriter::new(File::create(&path)?);
        (0..lines / 5).try_for_each(|_| file.write_all(ROUND.as_bytes()))?;
        file.flush()?;
        let log = BufReader::new(File::open(&path)?);
        let (checked, seconds) = timed(|| Tracked::new(Cart::new(2)).check_log(log));
        assert_eq!(checked, Ok(lines));
        figure(&format!("log_{lines}_seconds"), seconds);
        figure(&format!("log_{lines}_peak_mib"), peak_memory() as f64 / f64::from(1 << 20));
    }
    Ok(())
}

fn main() -> std::io::Result<()> {
    let folder = tempfile::tempdir()?;
    match std::env::args().nth(1).as_deref() {
        Some("record") => record(folder.path()),
        Some("merge") => merge(folder.path()),
        Some("log") => log(folder.path())?,
        _ => return Err(std::io::Error::other("expected record, merge or log")),
    }
    Ok(())
}
