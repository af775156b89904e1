//! Jobs that have no option, because plain Rust does them.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::time::{Duration, Instant};

use chartcheck::Stop;
use chartcheck::prelude::*;
use chartcheck_tests::assert_says;

use crate::{Counter, CounterEvent, campaign, idle, one_digit};

#[test]
fn a_local_hears_how_each_run_ended() {
    type Ending = (Vec<CounterEvent>, bool);
    struct Hook<'a>(&'a mut Vec<Ending>, Vec<CounterEvent>);
    impl Drop for Hook<'_> {
        fn drop(&mut self) {
            self.0.push((std::mem::take(&mut self.1), std::thread::panicking()));
        }
    }
    let mut endings = Vec::new();
    let failure = campaign().check(|run: &mut Run<Counter>| {
        let mut hook = Hook(&mut endings, Vec::new());
        while let Some(event) = run.next() {
            hook.1.push(event);
            assert!(run.model().ctx.total < 30);
        }
    });
    let failure = failure.unwrap_err();
    let (searched, shrunk) = endings.split_at(failure.report().runs() as usize);
    assert_eq!(searched.iter().position(|(_, failed)| *failed), Some(searched.len() - 1));
    assert!(shrunk.contains(&(failure.events().to_vec(), true)));
    assert!(shrunk.iter().any(|(_, failed)| !failed));
}

#[test]
fn a_run_and_a_search_can_be_held_to_a_time() {
    let slow = campaign().shrink_steps(0).check(|run: &mut Run<Counter>| {
        let started = Instant::now();
        while run.next().is_some() {
            std::thread::sleep(Duration::from_millis(1));
            run.always("in time", started.elapsed() < Duration::from_millis(1));
        }
    });
    assert_says(&slow.unwrap_err(), &["always \"in time\""]);
    let cut_short = campaign::<Counter>().runs(100).time(Duration::ZERO).check(idle).unwrap();
    assert_eq!((cut_short.stop(), cut_short.runs()), (Stop::Time, 1));
}

#[test]
fn labels_count_contexts() {
    let report = campaign().runs(30).steps(1).weight("Add", 0).check(|run: &mut Run<Counter>| {
        while run.next().is_some() {
            run.collect("total", run.model().ctx.total);
        }
    });
    assert_eq!(report.unwrap().labels(), &[("total: 0".into(), 30)].into());
}

#[test]
fn a_failure_from_a_restored_model_is_replayed_and_shown_in_ones_own_way() {
    let mut counter = Counter::new();
    counter.send(CounterEvent::Add(7));
    let restored = serde_json::from_str(&serde_json::to_string(&counter).unwrap()).unwrap();
    let from_seven = campaign().start_from(restored);
    let failure = from_seven.check(one_digit).unwrap_err();
    from_seven.reproduce(failure.to_json().unwrap(), one_digit).unwrap();

    let mut model = failure.start().unwrap().clone();
    let shown = failure.events().iter().map(|event| {
        model.send(event.clone());
        format!("{:#x}", model.ctx.total)
    });
    assert_eq!(shown.collect::<Vec<_>>(), ["0xa"]);
}

#[test]
fn a_long_counterexample_is_replayed_whole() {
    let deep = |run: &mut Run<Counter>| {
        while run.next().is_some() {
            assert!(run.steps() < 70);
        }
    };
    let failure = campaign().shrink_steps(3_000).check(deep).unwrap_err();
    let again = campaign().reproduce(failure.to_json().unwrap(), deep).unwrap();
    assert_eq!((again.events().len(), failure.is_flaky(), again.is_flaky()), (70, false, false));
}

#[test]
fn a_second_chart_can_be_a_rule_about_each_step() {
    statechart! {
        Manners {
            events { Write, Look }
            state Seen { on Write => Unseen; on Look; }
            state Unseen { on Look => Seen; }
        }
    }
    let failure = campaign().check(|run: &mut Run<Counter>| {
        let mut manners = Manners::new();
        while let Some(event) = run.next() {
            let reads = event == CounterEvent::Read;
            let step = manners.send(if reads { MannersEvent::Look } else { MannersEvent::Write });
            run.always("no two writes in a row", step.accepted);
        }
    });
    let failure = failure.unwrap_err();
    assert!(failure.events().len() == 2 && !failure.events().contains(&CounterEvent::Read));
}

#[test]
fn ids_that_the_system_chooses_at_random_survive_shrinking_and_replay() {
    statechart! {
        Rows {
            context { rows: Vec<Handle> }
            events {
                Insert(Handle in fresh()),
                Touch(Handle in pick(ctx.rows.iter().copied())),
            }
            on Insert(row) do { ctx.rows.push(row); }
            on Touch(_);
        }
    }
    let body = |run: &mut Run<Rows>| {
        let (mut ids, mut touches) = (HashMap::new(), HashMap::new());
        while let Some(event) = run.next() {
            match event {
                RowsEvent::Insert(row) => _ = ids.insert(row, RandomState::new().hash_one(0)),
                RowsEvent::Touch(row) => *touches.entry(ids[&row]).or_insert(0) += 1,
            }
            assert!(touches.values().all(|&times| times < 2), "touched twice");
        }
    };
    let failure = campaign().check(body).unwrap_err();
    let again = campaign().reproduce(failure.to_json().unwrap(), body).unwrap();
    assert_eq!(again.events().len(), 3);
    assert_says(&again, &["touched twice"]);
}

statechart! {
    Desk {
        events { Flip }
        parallel All {
            state Lamp { state Dark { on Flip => Lit; } state Lit; }
            state Fan { state Still { on Flip => Turning; } state Turning; }
        }
    }
}

chartcheck::model_test! {
    #[options(runs = 5, require_share("both regions", 1.0))]
    fn each_region_has_its_own_assertions for Desk {
        let mut lamp_checked_at = None;
        on Flip => {},
        in Lit { lamp_checked_at = Some(run.steps()); }
        in Turning { run.classify("both regions", lamp_checked_at == Some(run.steps())); }
    }
}
