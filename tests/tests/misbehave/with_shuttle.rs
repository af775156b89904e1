use chartcheck_tests::assert_says;
use shuttle::sync::Mutex;

use crate::charts::*;
use crate::concurrent::assert_is_a_lost_update;

fn lossy(count: &Mutex<u32>, event: CounterEvent) -> CounterReply {
    let seen = *count.lock().unwrap();
    let CounterEvent::Add(n) = event else { return CounterReply::Get(seen) };
    *count.lock().unwrap() = seen + n;
    CounterReply::None
}

fn sound(count: &Mutex<u32>, event: CounterEvent) -> CounterReply {
    let mut count = count.lock().unwrap();
    let CounterEvent::Add(n) = event else { return CounterReply::Get(*count) };
    *count += n;
    CounterReply::None
}

#[test]
fn a_lost_update_is_found_and_replays_exactly() {
    for seed in 0..10 {
        let folder = tempfile::tempdir().unwrap();
        let check = |seed| {
            let campaign = campaign(seed).save_failures(true).failures_dir(folder.path());
            campaign.retries(50).check_shuttle(|_| Mutex::new(0), lossy).unwrap_err()
        };
        let (found, again) = (check(seed), check(seed + 100));
        assert_is_a_lost_update(&found);
        assert_says(&again, &["a saved failure"]);
        assert_eq!(found.timeline(), again.timeline());
    }
}

#[test]
fn a_sound_counter_passes() {
    campaign::<Counter>(1).runs(40).check_shuttle(|_| Mutex::new(0), sound).unwrap();
}

#[test]
fn a_deadlock_is_found_and_shrunk() {
    let make = |_: &Counter| [Mutex::new(0), Mutex::new(0)];
    let failure = campaign(1).retries(50).check_shuttle(make, |[a, b], event| {
        let (first, second) = if matches!(event, CounterEvent::Get) { (a, b) } else { (b, a) };
        let _guards = (first.lock().unwrap(), second.lock().unwrap());
        drop(_guards);
        sound(a, event)
    });
    let failure = failure.unwrap_err();
    assert_eq!(failure.events().len(), 2, "{failure}");
    assert_says(&failure, &["deadlock", "Get did not return", "Add(1) did not return"]);
}
