//! Asks the linearizability checker whether the chart explains an attempt.

use std::cell::RefCell;

use super::attempt::Record;
use crate::fault::{Blame, Call, Fault, Lane, Timeline};
use crate::generate::{canonical, inside, renamed};
use crate::linearize::{Checker, Model, Operation, Verdict};
use crate::machine::Chart;

/// Several times what the largest branches that are allowed can need.
const MOST_WORK: u64 = 1_000_000;

/// A start, and what one of the calls, made alone, does to a state and replies.
type Sequential<'a, S, R> = (S, &'a dyn Fn(&S, usize) -> (S, R));

/// A model whose operations are indices of calls.
struct Specification<'a, S, R> {
    model: Sequential<'a, S, R>,
    /// The replies that the model gave where the system's differed, by call.
    unmatched: &'a RefCell<Vec<Vec<R>>>,
}

impl<S: Clone, R: PartialEq> Model for Specification<'_, S, R> {
    type State = S;
    type Op = usize;
    type Reply = R;

    fn initial(&self) -> S {
        self.model.0.clone()
    }

    fn step(&self, state: &S, call: &usize, reply: Option<&R>, next: &mut Vec<S>) {
        let (state, expected) = self.model.1(state, *call);
        let unmatched = &mut self.unmatched.borrow_mut()[*call];
        if reply.is_none_or(|reply| *reply == expected) {
            next.push(state);
        } else if unmatched.len() < 4 && !unmatched.contains(&expected) {
            unmatched.push(expected);
        }
    }
}

pub(super) fn timeline<C: Chart>(
    calls: &[(Lane, C::Event)],
    records: &[Record<C::Reply>],
) -> Timeline {
    let calls = calls.iter().zip(records).map(|((lane, event), (called, returned))| Call {
        lane: *lane,
        event: renamed(event, C::TABLE.events[C::signal(event)].name),
        reply: returned.as_ref().and_then(|(_, reply)| inside(reply)),
        called: *called,
        returned: returned.as_ref().map(|(time, _)| *time),
    });
    Timeline { calls: calls.collect(), unexplained: None }
}

/// Whether two calls were under way at once.
pub(super) fn overlaps<R>(records: &[Record<R>]) -> bool {
    records.iter().any(
        |record| matches!(record, (Some(called), Some((returned, _))) if *returned > called + 1),
    )
}

pub(super) fn judge<C: Chart<Reply: PartialEq>>(
    start: &C,
    calls: &[(Lane, C::Event)],
    records: &[Record<C::Reply>],
) -> Result<(), Fault> {
    let step = |model: &C, call: usize| {
        let mut model = model.clone();
        let reply = model.send(calls[call].1.clone()).reply;
        (model, reply)
    };
    explain::<C, C>((start.clone(), &step), "the chart", calls, records)
}

/// Fails unless some order of the calls gives their replies. `who` names the model in the message.
pub(crate) fn explain<C: Chart<Reply: PartialEq>, S: Clone>(
    model: Sequential<'_, S, C::Reply>,
    who: &str,
    calls: &[(Lane, C::Event)],
    records: &[Record<C::Reply>],
) -> Result<(), Fault> {
    let history = records.iter().enumerate().map(|(op, (called, returned))| Operation {
        op,
        called: called.expect("every call was made"),
        returned: returned.clone(),
        process: None,
    });
    let unmatched = RefCell::new(vec![Vec::new(); calls.len()]);
    let checker = Checker::without_memo(Specification { model, unmatched: &unmatched });
    let verdict = checker.max_work(MOST_WORK).check(&history.collect::<Vec<_>>());
    let call = match verdict.expect("one clock stamped every call") {
        Verdict::Linearizable { .. } => return Ok(()),
        Verdict::NotLinearizable(violation) => violation.operation,
        Verdict::Unknown(_) => {
            return Err(Fault::misuse(
                "linearizability is unknown: the calls overlap in more ways than can be searched. \
                 Use fewer or shorter branches",
            ));
        }
    };
    let timeline = Timeline { unexplained: Some(call), ..timeline::<C>(calls, records) };
    let shown = |reply: &C::Reply| inside(reply).unwrap_or_else(|| canonical(reply));
    let replied = records[call].1.as_ref().map(|(_, reply)| shown(reply)).unwrap_or_default();
    let mut message = format!(
        "no order of the calls explains the reply of call {}, {} -> {replied}",
        call + 1,
        timeline.calls[call].event
    );
    let others: Vec<_> = unmatched.borrow()[call].iter().map(shown).collect();
    if !others.is_empty() {
        message += &format!("\n{who} could have replied {}", others.join(" or "));
    }
    let fault = Fault::new(Blame::System, "not linearizable", None).saying(message);
    Err(Fault { timeline: Some(Box::new(timeline)), ..fault })
}
