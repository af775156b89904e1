use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};

use chartcheck::prelude::*;
use chartcheck::record::Record;
use chartcheck::{Attachment, Failure, Lane};
use chartcheck_tests::{assert_says, dawdle};

use crate::asynchronous::yield_now;
use crate::charts::*;

fn lossy(count: &AtomicU32, event: CounterEvent) -> CounterReply {
    let seen = count.load(SeqCst);
    let CounterEvent::Add(n) = event else { return CounterReply::Get(seen) };
    dawdle();
    count.store(seen + n, SeqCst);
    CounterReply::None
}

pub fn atomic(count: &AtomicU32, event: CounterEvent) -> CounterReply {
    let CounterEvent::Add(n) = event else { return CounterReply::Get(count.load(SeqCst)) };
    count.fetch_add(n, SeqCst);
    CounterReply::None
}

fn zero(_: &Counter) -> AtomicU32 {
    AtomicU32::new(0)
}

/// Two overlapping calls and one read.
#[track_caller]
pub fn assert_is_a_lost_update(failure: &Failure<Counter>) {
    let timeline = failure.timeline().unwrap_or_else(|| panic!("{failure}"));
    let mut events: Vec<_> = timeline.calls.iter().map(|call| call.event.as_str()).collect();
    assert_eq!(events[timeline.unexplained.unwrap()], "Get");
    events.sort_unstable();
    assert_eq!(events, ["Add(1)", "Add(1)", "Get"], "{failure}");
    let adds: Vec<_> = timeline.calls.iter().filter(|call| call.event != "Get").collect();
    assert!(adds[0].called < adds[1].returned && adds[1].called < adds[0].returned, "{failure}");
    assert!(!failure.is_flaky());
}

#[test]
fn a_lost_update_on_threads_shrinks_to_two_calls_and_a_read() {
    for seed in 0..10 {
        let failure = campaign(seed).retries(20).check_concurrent(zero, lossy).unwrap_err();
        assert_is_a_lost_update(&failure);
    }
}

fn locked(map: &Mutex<BTreeMap<u8, u8>>, event: MapEvent, racy: bool) -> MapReply {
    let mut guard = map.lock().unwrap();
    match event {
        MapEvent::Insert { key, value } => MapReply::Insert(guard.insert(key, value)),
        MapEvent::InsertNew { key, value } => {
            let new = !guard.contains_key(&key);
            if racy {
                drop(guard);
                dawdle();
                guard = map.lock().unwrap();
            }
            new.then(|| guard.insert(key, value));
            MapReply::InsertNew(new)
        }
        MapEvent::Remove { key } => MapReply::Remove(guard.remove(&key)),
        MapEvent::Get { key } => MapReply::Get(guard.get(&key).copied()),
    }
}

#[test]
fn a_locked_map_passes_and_a_check_then_act_does_not() {
    let check = |campaign: Campaign<Map>, racy| {
        campaign.check_concurrent(|_| Mutex::default(), |map, event| locked(map, event, racy))
    };
    check(campaign(1).runs(60).branches(3).branch_steps(2), false).unwrap();
    for seed in 0..10 {
        let failure = check(campaign(seed).retries(20), true).unwrap_err();
        assert!(failure.events().len() <= 3, "{failure}");
    }
}

#[cfg(feature = "dashmap")]
#[test]
fn dashmap_passes() {
    let campaign = Campaign::<Map>::new().seed(1).save_failures(false);
    let report = campaign.check_concurrent(
        |_| dashmap::DashMap::new(),
        |map, event| match event {
            MapEvent::Insert { key, value } => MapReply::Insert(map.insert(key, value)),
            MapEvent::InsertNew { key, value } => {
                let entry = map.entry(key);
                let new = matches!(entry, dashmap::Entry::Vacant(_));
                entry.or_insert(value);
                MapReply::InsertNew(new)
            }
            MapEvent::Remove { key } => MapReply::Remove(map.remove(&key).map(|(_, value)| value)),
            MapEvent::Get { key } => MapReply::Get(map.get(&key).map(|value| *value)),
        },
    );
    println!("{}", report.unwrap());
}

pub async fn lossy_task(count: &Cell<u32>, event: CounterEvent) -> CounterReply {
    let seen = count.get();
    let CounterEvent::Add(n) = event else { return CounterReply::Get(seen) };
    yield_now().await;
    count.set(seen + n);
    CounterReply::None
}

#[test]
fn a_lost_update_between_tasks_is_saved_and_replays_exactly() {
    for seed in 0..10 {
        let folder = tempfile::tempdir().unwrap();
        let check = |seed| {
            let campaign = campaign(seed).save_failures(true).failures_dir(folder.path());
            campaign
                .retries(30)
                .check_concurrent_async(async |_| Cell::new(0), lossy_task)
                .unwrap_err()
        };
        let (found, again) = (check(seed), check(seed + 100));
        assert_is_a_lost_update(&found);
        assert_says(&again, &["a saved failure"]);
        assert_eq!(found.timeline(), again.timeline());
        assert_says(&std::fs::read_to_string(found.saved().unwrap()).unwrap(), &["Get -> 1"]);
    }
}

#[test]
fn written_branches_are_drawn_as_a_timeline() {
    use CounterEvent::{Add, Get};
    let written = campaign::<Counter>(0).by_hand([Add(5)], [[Add(1)], [Add(1)]], [Get]);
    written.check_concurrent(zero, atomic).unwrap();
    assert!(written.check_concurrent(zero, lossy).is_err());

    let failure = written.check_concurrent_async(async |_| Cell::new(0), lossy_task).unwrap_err();
    assert_says(
        &failure,
        &[
            "  1  before    ├─┤              Add(5)\n",
            "  4  after                 ├─┤  Get -> 6   ← no order explains this\n",
            "no order of the calls explains the reply of call 4, Get -> 6",
            "the chart could have replied 7",
        ],
    );
}

#[test]
fn the_timeline_reaches_the_record() {
    let folder = tempfile::tempdir().unwrap();
    let campaign = campaign::<Counter>(1).retries(30).records_dir(folder.path());
    campaign.check_concurrent_async(async |_| Cell::new(0), lossy_task).unwrap_err();
    let file = folder.path().read_dir().unwrap().next().unwrap().unwrap().path();
    let failure = Record::parse(&std::fs::read_to_string(file).unwrap()).unwrap().failure.unwrap();
    let [Attachment::Timeline { bars, .. }] = &failure.attachments[..] else {
        panic!("{failure:?}")
    };
    let adds: Vec<_> = bars.iter().filter(|bar| !bar.marked).collect();
    assert!(bars.len() == 3 && bars.iter().any(|bar| bar.marked && bar.label == "Get -> 1"));
    assert!(
        adds[0].lane != adds[1].lane
            && Some(adds[0].start.max(adds[1].start)) < adds[0].end.min(adds[1].end)
    );
}

#[test]
fn the_prefix_is_called_first_and_a_pass_says_whether_calls_overlapped() {
    for seed in 0..10 {
        let prefixed = campaign::<Counter>(seed).runs(10).prefix([CounterEvent::Add(9)]);
        let report = prefixed.check_concurrent_async(
            async |_| AtomicU32::new(0),
            async |count, event| {
                assert!(count.load(SeqCst) > 0 || matches!(event, CounterEvent::Add(9)));
                atomic(count, event)
            },
        );
        let report = report.unwrap();
        assert_eq!(report.labels()["no calls overlapped"], 10);
        assert_says(&report, &["no calls overlapped"]);
    }
}

#[test]
fn a_bug_that_needs_no_race_shrinks_out_of_the_branches() {
    let failure = campaign(1).retries(10).check_concurrent(zero, |count, event| match event {
        CounterEvent::Add(n) => atomic(count, CounterEvent::Add(n.min(4))),
        get => atomic(count, get),
    });
    let failure = failure.unwrap_err();
    let calls = &failure.timeline().unwrap().calls;
    assert!(calls.len() == 2 && calls.iter().all(|call| call.lane == Lane::Before), "{failure}");
}

#[test]
fn a_panic_in_a_branch_is_reported_where_it_happened() {
    let failure = campaign::<Counter>(1).retries(20).check_concurrent(
        |_| (Mutex::new(()), AtomicU32::new(0)),
        |(lock, count), event| {
            let _guard = lock.try_lock().expect("two at once");
            dawdle();
            atomic(count, event)
        },
    );
    let failure = failure.unwrap_err();
    assert_eq!(failure.events().len(), 2, "{failure}");
    assert_says(&failure, &["two at once", "concurrent.rs", "did not return"]);
}

statechart! {
    Pool {
        context { lent: BTreeSet<Handle>, tokens: u8 }
        events {
            Lend { id: Handle in fresh() } when ctx.lent.len() < 3,
            Return { id: Handle in pick(ctx.lent.iter().copied()) },
            Mint,
            Spend(u8 in 1..=ctx.tokens),
            Audit(u8 in Just(ctx.tokens)),
        }
        on Lend { id } do { ctx.lent.insert(id); }
        on Return { id } do { ctx.lent.remove(&id); }
        on Mint do { ctx.tokens += 1; }
        on Spend(n) do { ctx.tokens -= n; }
        on Audit(_);
    }
}

#[test]
fn obligations_hold_in_every_order_in_search_and_in_shrinking() {
    for seed in 0..5 {
        let (broken, calls) = (Cell::new(None), Cell::new(0));
        let campaign = campaign::<Pool>(seed).runs(60).branches(3).branch_steps(2).retries(10);
        let failure = campaign.check_concurrent_async(
            async |_| Mutex::new((BTreeSet::new(), 0)),
            async |pool, event| {
                yield_now().await;
                let (lent, tokens) = &mut *pool.lock().unwrap();
                let sound = match event {
                    PoolEvent::Lend { id } => lent.insert(id) && lent.len() <= 3,
                    PoolEvent::Return { id } => lent.remove(&id),
                    PoolEvent::Mint => (*tokens += 1, true).1,
                    PoolEvent::Spend(n) => *tokens >= n && (*tokens -= n, true).1,
                    PoolEvent::Audit(n) => *tokens == n,
                };
                (!sound).then(|| broken.set(Some(event)));
                calls.set(calls.get() + 1);
                assert!(calls.get() < 3_000 || lent.len() < 3, "something to shrink");
            },
        );
        assert_says(&failure.unwrap_err(), &["something to shrink"]);
        assert!(broken.take().is_none());
    }
}

#[test]
fn branches_that_cannot_be_checked_are_refused() {
    let refusal =
        |campaign: Campaign<Pool>| campaign.check_concurrent(|_| (), |(), _| ()).unwrap_err();
    let racing = campaign::<Pool>(0).by_hand(
        [PoolEvent::Mint],
        [[PoolEvent::Spend(1)], [PoolEvent::Mint]],
        [],
    );
    racing.check_concurrent(|_| (), |(), _| ()).unwrap();
    assert_says(
        &refusal(campaign(0).by_hand([], [[PoolEvent::Mint], [PoolEvent::Spend(1)]], [])),
        &["in some order of the branches, Spend(1) (branch 2) cannot be sent"],
    );
    assert_says(&refusal(campaign(0).branch_steps(10)), &["more than 50000 ways"]);
    assert_says(&refusal(campaign(0).branches(usize::MAX)), &["more than 50000 ways"]);
    assert_says(&refusal(campaign(0).branches(1)), &["nothing would be concurrent"]);
}

statechart! {
    Toggle {
        events { On when is!(Dark), Off when is!(Lit) }
        state Dark { on On => Lit; }
        state Lit { on Off => Dark; }
    }
}

#[test]
fn a_chart_that_allows_nothing_concurrent_does_not_pass() {
    let failure = campaign::<Toggle>(0).runs(20).check_concurrent(|_| (), |(), _| ());
    assert_says(&failure.unwrap_err(), &["never met", "two branches"]);
}
