//! The linearizability checker, used by itself.

mod brute_force;
mod recorded;

use chartcheck::linearize::{
    Checker, HistoryError, Limit, Model, Operation, Verdict, Violation, branching_fn, step_fn,
};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Op {
    Read,
    Write(u32),
}
use Op::{Read, Write};

type Call = Operation<(char, Op), u32>;

fn register() -> impl Model<State = u32, Op = (char, Op), Reply = u32> {
    step_fn(0, |value: &mut u32, &(_, op): &(char, Op)| {
        if let Write(new) = op {
            *value = new;
        }
        *value
    })
}

fn write(value: u32, called: u64, returned: u64) -> Call {
    Operation::completed(('a', Write(value)), called, returned, value)
}

fn read(value: u32, called: u64, returned: u64) -> Call {
    Operation::completed(('a', Read), called, returned, value)
}

fn on(key: char, calls: impl IntoIterator<Item = Call>) -> Vec<Call> {
    calls.into_iter().map(|call| Operation { op: (key, call.op.1), ..call }).collect()
}

/// Overlapping writes of `1..=writes`, then a read of `seen`. Refuting a wrong read takes every subset of them.
fn crowd(writes: u32, seen: u32) -> Vec<Call> {
    (1..=writes).map(|value| write(value, 0, 1)).chain([read(seen, 2, 3)]).collect()
}

fn violation(verdict: Result<Verdict, HistoryError>) -> Violation {
    match verdict {
        Ok(Verdict::NotLinearizable(violation)) => violation,
        other => panic!("expected a violation, got {other:?}"),
    }
}

#[test]
fn the_witness_may_differ_from_the_order_of_calls() {
    let history = [write(1, 0, 9), read(0, 1, 2), read(1, 3, 4)];
    assert_eq!(Checker::new(register()).assert_linearizable(&history), [1, 0, 2]);
    assert_eq!(Checker::new(register()).assert_linearizable(&[]), [0; 0]);
}

#[test]
fn a_stale_read_is_described() {
    let history = [
        write(1, 0, 1),
        Operation::timed_out(('a', Write(2)), 2),
        read(2, 3, 4),
        read(1, 5, 6).by(7),
    ];
    let expected = "\
not linearizable: no order explains the reply of
  #3 ('a', Read) -> 1 (process 7, time 5 to 6)
longest explained prefix, of length 3:
  #0 ('a', Write(1)) -> 1 (time 0 to 1)
  #1 ('a', Write(2)) timed out (from time 2)
  #2 ('a', Read) -> 2 (time 3 to 4)";
    assert_eq!(Checker::new(register()).check(&history).unwrap().describe(&history), expected);
}

#[test]
fn a_timed_out_operation_takes_effect_late_or_never_but_not_early() {
    let checker = Checker::new(register());
    let lost = Operation::timed_out(('a', Write(1)), 5);
    assert_eq!(checker.assert_linearizable(&[lost.clone(), read(0, 6, 7)]), [1]);
    assert_eq!(
        checker.assert_linearizable(&[lost.clone(), read(0, 6, 7), read(1, 8, 9)]),
        [1, 0, 2]
    );
    assert_eq!(violation(checker.check(&[lost, read(1, 0, 4)])).operation, 1);
}

#[test]
fn unused_timed_out_writes_do_not_multiply_the_work() {
    let lost = (1..=100).map(|value| Operation::timed_out(('a', Write(value)), 0));
    let history: Vec<_> = lost.chain([read(99, 1, 2), read(3, 3, 4), read(99, 5, 6)]).collect();
    let violation = violation(Checker::new(register()).max_work(100_000).check(&history));
    assert_eq!((violation.operation, violation.prefix), (102, vec![98, 100, 2, 101]));
}

#[test]
fn more_than_a_word_of_operations_may_overlap() {
    let counter = step_fn(0, |count: &mut u64, (): &()| std::mem::replace(count, *count + 1));
    let history: Vec<_> =
        (0..200).map(|index| Operation::completed((), index, 500 + index, 199 - index)).collect();
    assert!(Checker::new(counter).assert_linearizable(&history).into_iter().eq((0..200).rev()));
}

#[test]
fn a_state_needs_neither_eq_nor_hash() {
    let sum = || {
        step_fn(0.0, |sum: &mut f64, add: &f64| {
            *sum += add;
            *add == 0.0 && *sum == 1.0
        })
    };
    let mut history = vec![Operation::completed(1.0, 0, 1, false); 10];
    history.push(Operation::completed(0.0, 2, 3, true));
    let keyed = Checker::with_key(sum(), |sum| sum.to_bits()).max_work(10_000);
    assert_eq!(violation(keyed.check(&history)).operation, 10);
    let plain = Checker::without_memo(sum()).max_work(10_000);
    assert_eq!(plain.check(&history), Ok(Verdict::Unknown(Limit::Work(10_000))));
    assert_eq!(violation(plain.check(&history[6..])).operation, 4);
}

#[test]
#[should_panic = "linearizability is unknown: the search reached its limit of 1000 steps; raise `max_work`"]
fn unknown_is_not_a_pass() {
    Checker::new(register()).max_work(1000).assert_linearizable(&crowd(40, 0));
}

#[test]
fn the_memo_counts_against_the_memory_limit() {
    let verdict = Checker::new(register()).max_memory(100_000).check(&crowd(40, 0));
    assert_eq!(verdict, Ok(Verdict::Unknown(Limit::Memory(100_000))));
}

#[test]
fn a_memo_of_wide_rows_reaches_the_memory_limit_in_few_steps() {
    // These are too late to be tried, but every row has a bit for each: 800 bytes in all.
    let late = vec![Operation::timed_out(('a', Read), 9); 6_400];
    let checker = Checker::new(register()).max_memory(2 << 20).max_work(200_000);
    let verdict = checker.check(&[crowd(40, 0), late].concat());
    assert_eq!(verdict, Ok(Verdict::Unknown(Limit::Memory(2 << 20))));
}

#[test]
fn the_heap_of_states_counts_against_the_memory_limit() {
    let log = step_fn(vec![0_u8; 100_000], |log: &mut Vec<u8>, (): &()| log.push(0));
    let history: Vec<_> =
        (0..50).map(|time| Operation::completed((), 2 * time, 2 * time + 1, ())).collect();
    assert_eq!(
        Checker::new(log).max_memory(1 << 20).check(&history),
        Ok(Verdict::Unknown(Limit::Memory(1 << 20)))
    );
}

#[test]
fn without_a_memo_only_the_states_on_the_path_count_at_their_declared_size() {
    struct Heavy;
    impl Model for Heavy {
        type State = ();
        type Op = (char, Op);
        type Reply = u32;

        fn initial(&self) {}

        fn step(&self, (): &(), &(_, op): &(char, Op), _: Option<&u32>, next: &mut Vec<()>) {
            next.extend((op != Read).then_some(()));
        }

        fn heap_bytes(&self, (): &()) -> usize {
            1 << 20
        }
    }
    let check = |bytes| Checker::without_memo(Heavy).max_memory(bytes).check(&crowd(6, 0));
    assert_eq!(violation(check(8 << 20)).operation, 6);
    assert_eq!(check(4 << 20), Ok(Verdict::Unknown(Limit::Memory(4 << 20))));
}

#[test]
#[cfg(target_pointer_width = "64")]
fn a_long_history_counts_against_the_memory_limit_by_its_length() {
    let history: Vec<_> =
        (0..16_000).map(|n| Operation::completed((), 2 * n, 2 * n + 1, ())).collect();
    let check =
        |bytes| Checker::without_memo(step_fn((), |(), ()| ())).max_memory(bytes).check(&history);
    assert_eq!(check(1_850_000), Ok(Verdict::Unknown(Limit::Memory(1_850_000))));
    assert!(check(2_000_000).unwrap().is_linearizable());
}

#[test]
fn each_outcome_of_a_branching_model_counts_as_work() {
    let history = [Operation::completed((), 0, 1, ()), Operation::completed((), 2, 3, ())];
    let dice = || branching_fn(0, |_: &u32, (): &()| (0..100).map(|face| (face, ())));
    let check = |work| Checker::new(dice()).max_work(work).check(&history);
    assert_eq!(check(100), Ok(Verdict::Unknown(Limit::Work(100))));
    assert!(check(101).unwrap().is_linearizable());
}

#[test]
fn a_slow_partition_does_not_hide_a_failing_one() {
    let history = [crowd(40, 0), on('b', crowd(8, 0)), on('c', crowd(40, 0))].concat();
    let checker = || Checker::new(register()).partition_by(|op| op.0);
    assert_eq!(violation(checker().max_work(50_000).check(&history)).operation, 49);
    assert_eq!(violation(checker().max_memory(60_000).check(&history)).operation, 49);
}

#[test]
fn an_undecided_partition_makes_the_whole_unknown() {
    let history = [crowd(40, 0), on('b', crowd(3, 1))].concat();
    let verdict =
        Checker::new(register()).partition_by(|op| op.0).max_memory(60_000).check(&history);
    assert_eq!(verdict, Ok(Verdict::Unknown(Limit::Memory(60_000))));
}

#[test]
fn partitions_that_fit_only_one_at_a_time_are_all_decided() {
    let history: Vec<_> = ('a'..='t').flat_map(|key| on(key, crowd(10, 1))).collect();
    let checker = Checker::new(register()).partition_by(|op| op.0).max_memory(150_000);
    assert_eq!(checker.assert_linearizable(&history).len(), history.len());
}

#[test]
fn a_long_history_needs_no_deep_stack() {
    let check = || {
        let mut history: Vec<_> =
            (0..50_000).map(|n| write(n, 2 * u64::from(n), 2 * u64::from(n) + 1)).collect();
        assert_eq!(Checker::without_memo(register()).assert_linearizable(&history).len(), 50_000);
        history.push(read(0, 200_000, 200_001));
        let verdict = Checker::new(register()).check(&history);
        assert_eq!(verdict.as_ref().unwrap().describe(&history).lines().count(), 14);
        assert_eq!(violation(verdict).prefix.len(), 50_000);
    };
    std::thread::Builder::new().stack_size(128 << 10).spawn(check).unwrap().join().unwrap();
}

#[test]
fn malformed_histories_are_refused() {
    let checker = Checker::new(register());
    let backwards = checker.check(&[read(0, 0, 1), read(0, 3, 2)]).unwrap_err();
    assert!(backwards.to_string().starts_with("operation 1 returns before it is called"));
    for called in [1, 4] {
        let overlap =
            checker.check(&[read(0, called, 5).by(3), read(0, 2, 2).by(1), read(0, 0, 4).by(3)]);
        assert_eq!(overlap, Err(HistoryError::ProcessOverlaps { process: 3, first: 2, second: 0 }));
    }
    checker.assert_linearizable(&[
        Operation::timed_out(('a', Read), 0).by(3),
        read(0, 1, u64::MAX).by(3),
    ]);
}

#[test]
#[ignore = "needs a folder of histories, named by CHARTCHECK_HISTORIES"]
fn recorded_histories_get_their_known_verdicts() {
    let folder =
        std::env::var_os(recorded::FOLDER_VARIABLE).expect("CHARTCHECK_HISTORIES names a folder");
    let cases = recorded::load(folder.as_ref()).unwrap();
    assert!(!cases.is_empty(), "the folder lists no histories");
    let wrong: Vec<_> =
        cases.iter().filter(|case| !case.gets_right_verdict()).map(|case| &case.name).collect();
    assert!(wrong.is_empty(), "wrong verdicts: {wrong:?}");
}
