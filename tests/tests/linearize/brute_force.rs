//! The checker against a search that tries every order and shares nothing with it.

use chartcheck::linearize::{Checker, Operation, Verdict, branching_fn};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use std::cell::Cell;
use std::collections::BTreeSet;

#[derive(Clone, Copy, Debug)]
enum Action {
    Read,
    Write(u8),
    Increment,
    /// Sets the cell to either of two values.
    Scramble,
    /// Takes effect only when the cell is not 0.
    Take,
}

/// An action on one of two cells.
type Op = (usize, Action);
type Cells = [u8; 2];
type History = [Operation<Op, u8>];

fn outcomes(cells: &Cells, &(cell, action): &Op) -> Vec<(Cells, u8)> {
    let old = cells[cell];
    let values = match action {
        Action::Read => vec![(old, old)],
        Action::Write(new) => vec![(new, 0)],
        Action::Increment => vec![((old + 1) % 3, old)],
        Action::Scramble => vec![(1, 0), (2, 0)],
        Action::Take => (old > 0).then_some((0, old)).into_iter().collect(),
    };
    let with = |value| if cell == 0 { [value, cells[1]] } else { [cells[0], value] };
    values.into_iter().map(|(value, reply)| (with(value), reply)).collect()
}

/// The states that are possible after `next` follows `order`; none if that is illegal.
fn extend(
    history: &History,
    order: &[usize],
    states: &BTreeSet<Cells>,
    next: usize,
) -> BTreeSet<Cells> {
    let operation = &history[next];
    let must_wait =
        |other: usize| history[other].returned.is_some_and(|(time, _)| time < operation.called);
    if order.contains(&next)
        || (0..history.len()).any(|other| must_wait(other) && !order.contains(&other))
    {
        return BTreeSet::new();
    }
    let all = states.iter().flat_map(|cells| outcomes(cells, &operation.op));
    all.filter(|(_, reply)| operation.reply().is_none_or(|seen| seen == reply))
        .map(|(cells, _)| cells)
        .collect()
}

fn is_legal(history: &History, order: &[usize]) -> bool {
    let start = BTreeSet::from([[0, 0]]);
    !(0..order.len())
        .fold(start, |states, at| extend(history, &order[..at], &states, order[at]))
        .is_empty()
}

fn by_return(history: &History) -> Vec<usize> {
    let returns = history
        .iter()
        .enumerate()
        .filter_map(|(index, op)| Some((op.returned?.0, op.called, index)));
    returns.collect::<BTreeSet<_>>().into_iter().map(|(.., index)| index).collect()
}

/// How many returns in a row `order` explains, and how many completed operations it holds.
fn score(returns: &[usize], order: &[usize]) -> (usize, usize) {
    let taken = returns.iter().map(|index| order.contains(index));
    (taken.clone().take_while(|&taken| taken).count(), taken.filter(|&taken| taken).count())
}

fn best(
    history: &History,
    returns: &[usize],
    order: &mut Vec<usize>,
    states: &BTreeSet<Cells>,
) -> (usize, usize) {
    let mut found = score(returns, order);
    for next in 0..history.len() {
        let states = extend(history, order, states, next);
        if !states.is_empty() && found.0 < returns.len() {
            order.push(next);
            found = found.max(best(history, returns, order, &states));
            order.pop();
        }
    }
    found
}

/// Asserts that `verdict` is right in every detail, and returns whether it is a pass.
fn judge(history: &History, verdict: &Verdict) -> bool {
    let returns = by_return(history);
    match verdict {
        Verdict::Linearizable { order } => {
            assert!(is_legal(history, order));
            assert_eq!(score(&returns, order).0, returns.len());
        }
        Verdict::NotLinearizable(violation) => {
            let best = best(history, &returns, &mut Vec::new(), &BTreeSet::from([[0, 0]]));
            assert_eq!(returns.get(best.0), Some(&violation.operation));
            assert!(is_legal(history, &violation.prefix));
            assert_eq!(score(&returns, &violation.prefix), best);
        }
        Verdict::Unknown(limit) => panic!("{limit}"),
    }
    verdict.is_linearizable()
}

/// An operation, how long before its effect it is called and after it returns, a false reply, and a coin.
type Plan = (Op, u64, Option<u64>, Option<u8>, bool);

/// Replies come from a real execution, but a few are replaced. Times often tie.
fn histories() -> impl Strategy<Value = Vec<Operation<Op, u8>>> {
    let action = prop_oneof![
        2 => Just(Action::Read),
        2 => (0..3_u8).prop_map(Action::Write),
        2 => Just(Action::Increment),
        1 => Just(Action::Scramble),
        1 => Just(Action::Take),
    ];
    let cell = prop_oneof![3 => Just(0_usize), 1 => Just(1)];
    let lie = proptest::option::weighted(0.15, 0..3_u8);
    let call =
        ((cell, action), 0..5_u64, proptest::option::weighted(0.7, 0..5_u64), lie, any::<bool>());
    let execute = |calls: Vec<Plan>| {
        let mut cells = [0, 0];
        let record = |((op, early, late, lie, coin), now): (Plan, u64)| {
            let outcomes = outcomes(&cells, &op);
            let (next, reply) =
                *if coin { outcomes.first() } else { outcomes.last() }.unwrap_or(&(cells, 0));
            if late.is_some() || coin {
                cells = next;
            }
            let returned = late.map(|late| (now + late, lie.unwrap_or(reply)));
            Operation { op, called: now - early, returned, process: None }
        };
        calls.into_iter().zip((5..).step_by(2)).map(record).collect::<Vec<_>>()
    };
    proptest::collection::vec(call, 0..=9).prop_map(execute).prop_shuffle()
}

fn for_many_histories(passes: impl Fn(&History) -> bool) {
    const CASES: u32 = 2000;
    let config = Config {
        cases: CASES,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    };
    let passed = Cell::new(0);
    let result = TestRunner::new(config).run(&histories(), |history| {
        passed.set(passed.get() + u32::from(passes(&history)));
        Ok(())
    });
    result.unwrap();
    assert!(
        (CASES / 4..CASES * 3 / 4).contains(&passed.get()),
        "both verdicts are common: {passed:?}"
    );
}

#[test]
fn verdicts_witnesses_and_blame_agree_with_and_without_a_memo() {
    let model = || branching_fn([0, 0], outcomes);
    let checkers = [
        Checker::new(model()),
        Checker::with_key(model(), |&[a, b]| a * 3 + b),
        Checker::without_memo(model()),
    ];
    for_many_histories(|history| {
        let passes =
            checkers.each_ref().map(|checker| judge(history, &checker.check(history).unwrap()));
        passes[0]
    });
}

#[test]
fn partitions_give_the_same_verdict_and_one_witness() {
    let whole = Checker::new(branching_fn([0, 0], outcomes));
    let split = Checker::new(branching_fn([0, 0], outcomes)).partition_by(|op| op.0);
    for_many_histories(|history| {
        let verdict = split.check(history).unwrap();
        assert_eq!(verdict.is_linearizable(), whole.check(history).unwrap().is_linearizable());
        let Verdict::NotLinearizable(mut violation) = verdict else {
            return judge(history, &verdict);
        };
        let cell = history[violation.operation].op.0;
        let members: Vec<_> =
            (0..history.len()).filter(|&index| history[index].op.0 == cell).collect();
        for index in violation.prefix.iter_mut().chain([&mut violation.operation]) {
            *index = members.binary_search(index).unwrap();
        }
        let part: Vec<_> = members.iter().map(|&index| history[index].clone()).collect();
        judge(&part, &Verdict::NotLinearizable(violation))
    });
}

#[test]
fn a_tight_limit_never_gives_a_wrong_verdict() {
    let checker = || Checker::new(branching_fn([0, 0], outcomes)).partition_by(|op| op.0);
    for_many_histories(|history| {
        let passes = checker().check(history).unwrap().is_linearizable();
        for limited in [
            checker().max_work(5),
            checker().max_work(12).max_memory(1500),
            checker().max_memory(20),
        ] {
            let verdict = limited.check(history).unwrap();
            assert!(matches!(verdict, Verdict::Unknown(_)) || verdict.is_linearizable() == passes);
        }
        passes
    });
}
