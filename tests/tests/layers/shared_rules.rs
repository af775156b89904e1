use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};

use chartcheck_tests::{assert_says, dawdle};

use crate::campaign;

chartcheck::model_test! {
    #[options(seed = 1, step_budget = 300, concurrent(steps = 2, step_budget = 5_000, retries = 20, expect_failure = "not linearizable"))]
    fn lossy {
        let count = AtomicU32::new(0);

        rule add(n: u32 in 1..=3) {
            let seen = count.load(SeqCst);
            dawdle();
            count.store(seen + n, SeqCst);
        }
        rule get -> u32 { count.load(SeqCst) }
    }

    #[options(seed = 1, runs = 2, concurrent(runs = 200, retries = 20, expect_failure = "always \"the total\""))]
    fn bank {
        let accounts = [AtomicU32::new(10), AtomicU32::new(10)];

        rule pay(from: usize in 0..2) {
            let left = accounts[from].load(SeqCst);
            assume!(left > 0);
            dawdle();
            accounts[from].store(left - 1, SeqCst);
            accounts[1 - from].fetch_add(1, SeqCst);
        }

        always "the total": accounts.iter().map(|it| it.load(SeqCst)).sum::<u32>() == 20;
    }

    /// `pop` would panic if another rule could run between its `when` and its body.
    #[options(seed = 1, runs = 2, concurrent(steps = 2, runs = 25, attempts = 3))]
    fn locked {
        let stack = Mutex::new(Vec::new());

        rule push(item: u8) -> usize {
            let mut stack = stack.lock().unwrap();
            stack.push(item);
            stack.len()
        }
        #[weight(2)]
        rule pop -> u8 when !stack.lock().unwrap().is_empty() {
            dawdle();
            stack.lock().unwrap().pop().unwrap()
        }
    }
}

#[test]
fn a_race_shrinks_to_two_calls_and_a_read() {
    let failure =
        campaign(2).steps(2).retries(20).check_concurrent_rules(lossy_shared).unwrap_err();
    let mut calls: Vec<_> = failure.timeline().unwrap().calls.iter().map(|it| &it.event).collect();
    calls.sort();
    assert_eq!(calls, ["add { n: 1 }", "add { n: 1 }", "get"], "{failure}");
    assert_says(&failure, &["get -> 1", "the system alone could have replied 2"]);
}

#[test]
fn a_race_can_be_written_by_hand() {
    use LossyRulesEvent::{Add, Get};
    let race = campaign(0).by_hand([], [[Add { n: 1 }], [Add { n: 2 }]], [Get]);
    assert!(race.check_concurrent_rules(lossy_shared).unwrap_err().is_counterexample());
    let calm = campaign(0).retries(5).by_hand([], [[Add { n: 1 }], [Get]], [Get]);
    calm.check_concurrent_rules(lossy_shared).unwrap();
}

chartcheck::model_test! {
    #[options(paths = transitions, concurrent(runs = 2))]
    fn paths_are_for_the_sequential_test {
        let count = AtomicU32::new(0);

        rule add -> u32 { count.fetch_add(1, SeqCst) }
    }
}

#[test]
fn the_builder_refuses_runs_that_have_no_branches() {
    let suite = campaign(1).suite("any.json");
    let failure = suite.check_concurrent_rules(paths_are_for_the_sequential_test_shared);
    assert_says(&failure.unwrap_err(), &["takes no `paths` or `suite`"]);
}
