//! Gives porcupine-rs the same models, partitions and histories.

use crate::Check;
use crate::recorded::{History, Spec};
use porcupine_rs::{Model, Operation};
use serde_json::Value;
use std::collections::BTreeMap;

#[derive(Clone)]
struct Peer<S>(S);

impl<S: Spec> Model for Peer<S> {
    type State = S::State;
    type Op = (S::Op, Option<Value>);
    type Metadata = ();

    fn partition_operations(history: &[Operation<Self>]) -> Vec<Vec<Operation<Self>>> {
        let mut partitions = BTreeMap::<_, Vec<_>>::new();
        for operation in history {
            partitions.entry(S::key(&operation.op.0)).or_default().push(operation.clone());
        }
        partitions.into_values().collect()
    }

    fn init() -> S::State {
        S::State::default()
    }

    fn step(state: &S::State, (op, reply): &Self::Op) -> (bool, S::State) {
        let next = S::apply(state, op, reply.as_ref());
        (next.is_some(), next.unwrap_or_default())
    }
}

/// Converts the history outside the measurement. A timed-out operation returns after all others, with any reply.
pub fn prepare<S: Spec>(history: &History<S>, linearizable: bool) -> Check {
    let convert = |operation: &chartcheck::linearize::Operation<S::Op, Value>| Operation::<Peer<S>> {
        client_id: None,
        call_time: operation.called as i64,
        return_time: operation.returned.as_ref().map_or(i64::MAX, |&(time, _)| time as i64),
        op: (operation.op.clone(), operation.reply().cloned()),
        metadata: None,
    };
    let history: Vec<_> = history.iter().map(convert).collect();
    Box::new(move || porcupine_rs::check_operations(&history) == linearizable)
}
