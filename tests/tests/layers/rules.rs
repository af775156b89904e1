use std::cell::Cell;
use std::collections::{BTreeMap, VecDeque};

use chartcheck::Stop;
use chartcheck::prelude::*;
use chartcheck_tests::assert_says;

use crate::campaign;

thread_local! {
    /// A body is a plain function, so these tell a test what it did.
    static COUNTS: [Cell<u64>; 3] = const { [Cell::new(0), Cell::new(0), Cell::new(0)] };
    static MENDED: Cell<bool> = const { Cell::new(false) };
}

fn count(which: usize) {
    COUNTS.with(|counts| counts[which].set(counts[which].get() + 1));
}

fn counts() -> [u64; 3] {
    COUNTS.with(|counts| counts.each_ref().map(Cell::take))
}

chartcheck::model_test! {
    #[options(expect_failure = "rule pop panicked")]
    fn stack_as_queue {
        let (mut stack, mut queue) = (Vec::new(), VecDeque::new());

        /// Doc comments are kept.
        #[weight(2)]
        rule push(item: u8 in 0..100) {
            stack.push(item);
            queue.push_back(item);
        }
        rule pop when !stack.is_empty() && !MENDED.get() {
            assert_eq!(stack.pop().unwrap(), queue.pop_front().unwrap());
        }

        compare stack.len() == queue.len();
    }
}

#[test]
fn a_failure_shrinks_to_its_minimum_and_names_its_rule() {
    use StackAsQueueRulesEvent::{Pop, Push};
    for seed in 0..20 {
        let failure = campaign(seed).check(stack_as_queue_body).unwrap_err();
        let [Push { item: a }, Push { item: b }, Pop] = failure.events() else {
            panic!("{failure}")
        };
        assert_eq!(a + b, 1, "{failure}");
        let parts = ["fails its rules after 3 steps", "push { item: 0 }", "3  pop\n", "rules.rs:"];
        assert_says(&failure, &parts);
        assert!(!failure.to_string().contains("__rules"));
    }
}

#[test]
fn rules_serve_as_a_regression_test() {
    use StackAsQueueRulesEvent::{Pop, Push};
    let replay = |events: &[_]| {
        campaign(0).replay(StackAsQueueRules::new(), events.to_vec(), stack_as_queue_body)
    };
    replay(&[Push { item: 1 }, Pop]).unwrap();
    assert!(replay(&[Push { item: 1 }, Push { item: 2 }, Pop]).unwrap_err().is_counterexample());

    let misuse = replay(&[Push { item: 1 }, Pop, Pop]).unwrap_err();
    assert!(!misuse.is_counterexample());
    assert_says(&misuse, &["step 3 of the sequence cannot be taken", "`when`"]);

    let failure = campaign(0).check(stack_as_queue_body).unwrap_err();
    assert_says(&failure.to_rust().unwrap(), &["StackAsQueueRulesEvent::Push { item: 0 }"]);
}

#[test]
fn a_saved_failure_is_replayed_and_never_passed_over() {
    let folder = tempfile::tempdir().unwrap();
    let saving = campaign(1).save_failures(true).failures_dir(folder.path());
    let path = saving.check(stack_as_queue_body).unwrap_err().saved().unwrap().to_owned();
    assert_says(&std::fs::read_to_string(&path).unwrap(), &["\"event\": \"push\""]);
    assert_says(&saving.check(stack_as_queue_body).unwrap_err(), &["(a saved failure)"]);

    MENDED.set(true);
    let stale = saving.check(stack_as_queue_body).unwrap_err();
    assert_says(&stale, &["is stale: step 3 (pop) cannot be taken"]);
}

chartcheck::model_test! {
    #[options(runs = 3)]
    fn picky {
        let mut level = 0;

        #[weight(3)]
        rule heavy { count(0); }
        rule light { count(1); }
        rule fussy(n: u8 in 0..4) {
            assume!(n == 0);
            count(2);
            level += 1;
        }
        rule guarded when level == 0 { assert_eq!(level, 0); count(2); }
    }
}

#[test]
fn a_dropped_or_unavailable_step_uses_none_of_the_budget() {
    let report = campaign(1).step_budget(3_000).steps(20).check(picky_body).unwrap();
    assert_eq!(counts().iter().sum::<u64>(), 3_000);
    assert_eq!((report.steps(), report.longest_run(), report.stop()), (3_000, 20, Stop::Steps));
}

#[test]
fn skipped_steps_are_counted_and_can_be_capped() {
    let events = [1, 0, 2].map(|n| PickyRulesEvent::Fussy { n });
    let report = campaign(1).replay(PickyRules::new(), events, picky_body).unwrap();
    assert_eq!((report.steps(), report.skipped_steps()), (1, 2));

    let capped = campaign(1).runs(3).require_that("no skips", |it| it.skipped_steps() == 0);
    assert_says(&capped.check(picky_body).unwrap_err(), &["\"no skips\" was required"]);
    capped.weight("fussy", 0).weight("guarded", 0).check(picky_body).unwrap();
}

#[test]
fn weights_say_how_often_a_rule_runs() {
    let random = campaign(1).search(chartcheck::Search::Random).step_budget(4_000);
    random.check(picky_body).unwrap();
    let [heavy, light, _] = counts();
    assert!((2.5..3.5).contains(&(heavy as f64 / light as f64)), "{heavy} to {light}");

    random.weight("heavy", 0).check(picky_body).unwrap();
    assert_eq!(counts()[0], 0);
}

chartcheck::model_test! {
    #[options(expect_failure = "dropped")]
    fn half_done {
        let mut marks = 0;

        rule mark {
            marks += 1;
            assume!(false);
        }
        rule look { assert!(marks < 2); }
    }
}

#[test]
fn work_done_before_an_assumption_stays_in_the_failure() {
    use HalfDoneRulesEvent::{Look, Mark};
    let failure = campaign(2).check(half_done_body).unwrap_err();
    assert_eq!(failure.events(), [Mark, Mark, Look]);
    assert!(!failure.is_flaky());
}

chartcheck::model_test! {
    #[options(expect_failure = "never \"a large value\"")]
    fn reading {
        let mut map = BTreeMap::new();

        rule insert(key: u8 in 0..50) { map.insert(key, 0); }
        rule raise(key: u8 in pick(map.keys().copied()), by: u32 in 1..=map.len() as u32) when key > 6 {
            let more: u32 = draw!(0..1_000);
            *map.get_mut(&key).unwrap() += by + more;
        }
        rule impossible {
            draw!(any::<u8>().prop_filter("nothing", |_| false));
            unreachable!();
        }

        never "a large value": map.values().any(|&value| value > 500);
    }
}

#[test]
fn arguments_may_read_the_system_and_draws_shrink() {
    for seed in 0..5 {
        let failure = campaign(seed).weight("impossible", 0.02).check(reading_body).unwrap_err();
        assert_eq!(failure.events().len(), 2, "{failure}");
        assert_says(
            &failure,
            &["insert { key: 7 }", "drew      key: 7\n", "drew      by: 1\n", "drew      500\n"],
        );
        let again = campaign(9).replay_json(failure.to_json().unwrap(), reading_body);
        assert!(again.unwrap_err().is_counterexample());
    }
}

#[test]
fn a_filter_that_gives_up_drops_the_step() {
    let only = campaign(1).weight("raise", 0).step_budget(20);
    assert_eq!(only.check(reading_body).unwrap().idle_rules(), ["raise", "impossible"]);
}

chartcheck::model_test! {
    #[ignore = "it fails, as the test below expects"]
    fn stuck {
        let open = false;

        rule enter when open {}
        rule knock { assume!(open); }
    }

    #[ignore = "it warns, as the test below expects"]
    #[options(runs = 2)]
    fn half_stuck {
        rule walk {}
        rule fly when false {}
    }
}

#[test]
fn a_test_in_which_no_rule_ran_fails() {
    let failure = campaign(1).runs(3).check(stuck_body).unwrap_err();
    assert!(!failure.is_counterexample());
    assert_says(&failure, &["no rule ever ran", "`when`"]);
}

#[test]
fn a_rule_that_never_ran_is_named_even_when_output_is_captured() {
    let report = campaign(1).runs(2).check(half_stuck_body).unwrap();
    assert_says(&report, &["fly: never ran", "walk: "]);

    let mut harness = std::process::Command::new(std::env::current_exe().unwrap());
    let output = harness.args(["--ignored", "--exact", "rules::half_stuck"]).output().unwrap();
    assert!(output.status.success());
    assert_says(&String::from_utf8_lossy(&output.stderr), &["half_stuck, `fly` never ran"]);
}

chartcheck::model_test! {
    #[options(runs = 3)]
    fn sampling {
        rule step {}

        always "each step": { count(0); true };
        #[sampled(10)]
        always "costly": { count(1); true };
        #[sampled(1_000_000_000)]
        compare count(2) == ();
    }

    #[options(expect_failure = "always \"small\"")]
    fn seldom_checked {
        let mut total = 0;

        rule add(n: u32 in 1..=3) { total += n; }
        rule reset { total = 0; }

        #[sampled]
        always "small": total < 3;
    }
}

#[test]
fn invariants_run_after_every_step_and_sampled_ones_at_both_ends() {
    let report = campaign(1).runs(20).steps(100).check(sampling_body).unwrap();
    let ([each, costly, ends], steps) = (counts(), report.steps());
    assert_eq!((each, ends), (steps + 20, 40));
    assert!((steps / 15..steps / 7).contains(&(costly - 40)), "{costly} in {steps}");
}

#[test]
fn a_sampled_failure_shrinks_like_any_other() {
    for seed in 0..20 {
        let failure = campaign(seed).check(seldom_checked_body).unwrap_err();
        assert_eq!(failure.events(), [SeldomCheckedRulesEvent::Add { n: 3 }], "{failure}");
    }
}

chartcheck::model_test! {
    #[options(expect_failure = "invalid digit")]
    async fn parsing -> Result<(), Box<dyn std::error::Error>> {
        let mut ctx = String::from("0");

        rule r#type(text: String in "[0-9x]") {
            ctx = std::future::ready(text).await;
        }
        rule parse { ctx.parse::<u8>().map_err(|error| error.to_string())?; }

        always "its own `ctx`": ctx.len() == 1;
        sometimes "a seven": ctx == "7";
        finally { assert!(!ctx.is_empty()); }
    }

    #[options(isolate, seed = 1, expect_failure = "crashed after 2 steps")]
    fn in_another_process {
        let mut armed = false;

        rule arm { armed = true; }
        rule never_ready when false {}
        rule waver { assume!(false); }
        rule fire when armed { std::process::exit(3); }
    }
}

chartcheck::model_test! {
    #[options(runs = 3)]
    fn one_in_twenty {
        let mut turn = 0;

        rule usual(nth: u8 in 0..19) when nth == turn { turn += 1; }
        rule last when turn == 19 { turn = 0; }
    }

    #[options(expect_failure = "after 60 steps")]
    fn long_way {
        let mut level = 0;

        rule climb { level += 1; }

        never "the top": level == 60;
    }

    #[options(expect_failure = "respond \"drained\"")]
    fn slow_drain {
        let mut queued = 0;

        rule push when queued < 2 { queued += 1; }
        rule pop when queued > 0 { queued -= 1; }

        respond "drained" within 1: queued == 2 => queued == 0;
    }
}

#[test]
fn no_run_is_lost_when_few_steps_can_be_taken() {
    let report = campaign(1).steps(30).runs(1).check(one_in_twenty_body).unwrap();
    assert_eq!(report.steps(), 30);
}

/// A system with a lifetime and a type parameter, and an invariant that takes `&self`.
struct Reader<'a, T>(&'a [T], usize);

impl<T> Reader<'_, T> {
    fn is_sound(&self) -> bool {
        self.1 <= self.0.len()
    }
}

chartcheck::model_test! {
    #[options(expect_failure = "always \"in bounds\"")]
    fn configured {
        let items = ["a", "b"];
        let mut reader = Reader(&items, 0);

        #[cfg(any())]
        rule absent { does_not_exist() }
        #[weight(2)]
        #[cfg(test)]
        rule read { reader.1 += 1; }

        #[cfg(not(test))]
        always "left out": false;
        always "in bounds": reader.is_sound();
    }
}

#[test]
fn cfg_keeps_or_removes_a_line() {
    let failure = campaign(0).check(configured_body).unwrap_err();
    let is_read = |event: &_| match event {
        ConfiguredRulesEvent::Read => true,
    };
    assert!(failure.events().len() == 3 && failure.events().iter().all(is_read));
}

#[test]
fn mistakes_in_a_block_are_compile_errors_that_name_the_remedy() {
    let cases = [
        ("fn t { rule a {} rule a {} }", "duplicate rule `a`; rename or remove one"),
        ("fn t { let x = 1; always \"x\": x == 1; }", "this test has no rule"),
        ("fn t { rule a { return; } }", "use `if`, or `assume!"),
        ("fn t { rule a(x in 0..3) {} }", "expected `x: TYPE in GENERATOR`"),
        ("fn t { rule a {} on B => (), }", "this line needs a chart"),
        ("fn t { rule a {} let late = 1; }", "Set-up goes above the first `rule`"),
        ("fn t { #[sampled] rule a {} }", "has no meaning on a rule"),
        ("fn t { rule a {} #[sampled(0)] always \"x\": true; }", "`#[sampled(N)]`"),
        ("fn t for Cart { rule a {} }", "a test has rules or a chart"),
        ("#[options(concurrent)] fn t { rule a { draw!(0..3); } }", "the concurrent rule `a` uses"),
    ];
    for (block, message) in cases {
        assert_says(&chartcheck_codegen::model_test_block(block.parse().unwrap()), &[message]);
    }
}
