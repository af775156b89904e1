//! Asks the linearizability checker whether the chart explains an attempt.

use std::cell::RefCell;

use super::attempt::Record;
use crate::generate::canonical;
use crate::linearize::{Checker, Model, Operation, Verdict};
use crate::machine::Chart;
use crate::run::{Blame, Call, Fault, Lane, Timeline};

/// Several times what the largest branches that are allowed can need.
const MOST_WORK: u64 = 1_000_000;

/// The chart as a sequential model, whose operations are indices of `calls`.
struct Specification<'a, C: Chart> {
    start: &'a C,
    calls: &'a [(Lane, C::Event)],
    /// The replies that the chart gave where the system's differed, by call.
    unmatched: &'a RefCell<Vec<Vec<C::Reply>>>,
}

impl<C: Chart<Reply: PartialEq>> Model for Specification<'_, C> {
    type State = C;
    type Op = usize;
    type Reply = C::Reply;

    fn initial(&self) -> C {
        self.start.clone()
    }

    fn step(&self, model: &C, call: &usize, reply: Option<&C::Reply>, next: &mut Vec<C>) {
        let mut model = model.clone();
        let expected = model.send(self.calls[*call].1.clone()).reply;
        let unmatched = &mut self.unmatched.borrow_mut()[*call];
        if reply.is_none_or(|reply| *reply == expected) {
            next.push(model);
        } else if unmatched.len() < 4 && !unmatched.contains(&expected) {
            unmatched.push(expected);
        }
    }
}

/// What is inside a reply's variant.
fn reply_text(reply: &dyn std::fmt::Debug) -> Option<String> {
    let text = canonical(reply);
    let (_, inside) = text.split_once('(').filter(|_| text != "()")?;
    Some(inside.strip_suffix(')').unwrap_or(inside).to_owned())
}

pub(super) fn timeline<C: Chart>(
    calls: &[(Lane, C::Event)],
    records: &[Record<C::Reply>],
) -> Timeline {
    let calls = calls.iter().zip(records).map(|((lane, event), (called, returned))| Call {
        lane: *lane,
        event: canonical(event),
        reply: returned.as_ref().and_then(|(_, reply)| reply_text(reply)),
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
    let history = records.iter().enumerate().map(|(op, (called, returned))| Operation {
        op,
        called: called.expect("every call was made"),
        returned: returned.clone(),
        process: None,
    });
    let unmatched = RefCell::new(vec![Vec::new(); calls.len()]);
    let checker = Checker::without_memo(Specification { start, calls, unmatched: &unmatched });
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
    let shown = |reply: &C::Reply| reply_text(reply).unwrap_or_else(|| canonical(reply));
    let replied = records[call].1.as_ref().map(|(_, reply)| shown(reply)).unwrap_or_default();
    let mut message = format!(
        "no order of the calls explains the reply of call {}, {} -> {replied}",
        call + 1,
        timeline.calls[call].event
    );
    let others: Vec<_> = unmatched.borrow()[call].iter().map(shown).collect();
    if !others.is_empty() {
        message += &format!("\nthe chart could have replied {}", others.join(" or "));
    }
    let fault = Fault::new(Blame::System, "not linearizable", None).saying(message);
    Err(Fault { timeline: Some(Box::new(timeline)), ..fault })
}
