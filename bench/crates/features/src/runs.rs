//! The features that play or check runs.

use std::sync::atomic::{AtomicU32, Ordering::SeqCst};

use chartcheck::prelude::*;
use chartcheck::{Search, Tracked};
use measure::timed;

use crate::charts::*;
use crate::{Cost, Feature, campaign, idle};

pub const FEATURES: [Feature; 18] = [
    ("function form", "step", |scale| search(scale, campaign(), function_body)),
    ("block form", "step", |scale| search(scale, campaign(), block_body)),
    ("builder, no system", "step", |scale| search::<Depot>(scale, campaign(), idle)),
    ("builder, random", "step", |scale| {
        search::<Depot>(scale, campaign().search(Search::Random), idle)
    }),
    ("builder, async", "step", |scale| {
        let campaign = campaign::<Depot>().step_budget(20_000 * scale);
        steps(|| campaign.check_async(async |run| idle(run)))
    }),
    ("search of regions", "step and region", |scale| {
        let (steps, seconds) = match scale {
            1 => search::<Yard>(1, campaign(), idle),
            _ => search::<Port>(1, campaign(), idle),
        };
        (steps * 3 * scale, seconds)
    }),
    ("rules", "step", |scale| search(scale, campaign(), rules_body)),
    ("temporal monitors", "step", |scale| search(scale, campaign(), monitored_body)),
    ("paths", "model", |scale| {
        // With one row there would be no way north, and so fewer steps for each model.
        let campaign = campaign().start_from(crane(10 * scale)).path_effort(u64::MAX);
        (1_000 * scale, steps(|| campaign.paths(Paths::Pairs).check(idle)).1)
    }),
    ("exhaustive check", "state", |scale| {
        let (found, seconds) = timed(|| Explorer::new().start_from(crane(100 * scale)).check());
        found.assert_holds();
        (found.states() as u64, seconds)
    }),
    ("replay", "step", |scale| {
        steps(|| campaign().replay(Depot::new(), events(scale), block_body))
    }),
    ("shrinking", "step found", |scale| {
        let fails_last = |run: &mut Run<Depot>| {
            while let Some(event) = run.next() {
                assert!(!matches!(event, DepotEvent::Audit) || run.model().ctx.stock.len() < 3);
            }
        };
        let events = events(scale).chain([DepotEvent::Audit]);
        let (failed, seconds) = timed(|| campaign().shrink(Depot::new(), events, fails_last));
        assert_eq!(failed.expect_err("the audit fails").events().len(), 4);
        (1_000 * scale, seconds)
    }),
    ("scenario", "step", |scale| {
        (
            1_000 * scale,
            timed(|| {
                _ = Scenario::<Depot>::new().when_all(events(scale)).then_in(DepotState::Open)
            })
            .1,
        )
    }),
    ("suite, from its text", "step", |scale| {
        let suite = campaign().steps(100).runs(20 * scale).record_runs(usize::MAX, block_body);
        let text = suite.expect("the system is sound").to_json();
        let parsed = || chartcheck::Suite::parse(&text).expect("it was just written");
        steps(|| campaign().replay_suite(&parsed(), block_body))
    }),
    ("log", "line", |scale| {
        let line =
            "{\"event\": {\"Deliver\": {\"item\": 3, \"count\": 1}}, \"states\": [\"Open\"]}\n";
        let log = line.repeat(10_000 * scale as usize);
        let (lines, seconds) = timed(|| Tracked::new(Depot::new()).check_log(log.as_bytes()));
        (lines.expect("the chart explains it") as u64, seconds)
    }),
    ("concurrent tasks", "step", |scale| {
        let apply = async |level: &AtomicU32, event| gauge(level, event);
        let campaign = campaign::<Gauge>().runs(250 * scale);
        steps(|| campaign.check_concurrent_async(async |_| AtomicU32::new(0), apply))
    }),
    ("concurrent threads", "step", |scale| {
        let campaign = campaign::<Gauge>().runs(250 * scale);
        steps(|| campaign.check_concurrent(|_| AtomicU32::new(0), gauge))
    }),
    ("concurrent rules", "step", |scale| {
        steps(|| campaign().runs(250 * scale).check_concurrent_rules(till_shared))
    }),
];

fn gauge(level: &AtomicU32, event: GaugeEvent) -> GaugeReply {
    match event {
        GaugeEvent::Raise(by) => {
            level.fetch_add(by, SeqCst);
            GaugeReply::None
        }
        GaugeEvent::Read => GaugeReply::Read(level.load(SeqCst)),
    }
}

fn steps<C: Chart>(
    work: impl FnOnce() -> Result<chartcheck::Report, chartcheck::Failure<C>>,
) -> Cost {
    let (checked, seconds) = timed(work);
    (checked.unwrap_or_else(|failure| failure.fail()).steps(), seconds)
}

fn search<C: Chart>(scale: u64, campaign: Campaign<C>, body: fn(&mut Run<C>)) -> Cost {
    steps(|| campaign.step_budget(20_000 * scale).check(body))
}

fn crane(rows: u64) -> Crane {
    Crane::new(rows as u16)
}

fn events(scale: u64) -> impl Iterator<Item = DepotEvent> {
    (0..1_000 * scale).map(|n| match n % 3 {
        0 => DepotEvent::Take { item: (n % 11) as u8 },
        _ => DepotEvent::Deliver { item: (n % 12) as u8, count: 1 + (n % 20) as u32 },
    })
}
