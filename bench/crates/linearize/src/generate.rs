//! Histories of simulated clients of one register.

use crate::recorded::{History, Register, RegisterOp};
use chartcheck::linearize::Operation;
use serde_json::{Value, json};

const CLIENTS: usize = 8;
const VALUES: i64 = 5;

enum Client {
    Idle,
    Called(usize),
    Answered(usize, Value),
}

/// At each tick a random client calls, takes effect or returns. In an invalid history, the first read after
/// the middle returns a value that nobody wrote, so a checker must rule out every order of the first half.
pub fn history(seed: u64, operations: usize, linearizable: bool) -> History<Register> {
    let mut rng = fastrand::Rng::with_seed(seed);
    let mut history = History::<Register>::new();
    let mut clients = [const { Client::Idle }; CLIENTS];
    let (mut register, mut time, mut finished) = (None, 0, 0);
    while finished < operations {
        time += 1;
        let process = rng.usize(..CLIENTS);
        clients[process] = match std::mem::replace(&mut clients[process], Client::Idle) {
            Client::Idle if history.len() == operations => Client::Idle,
            Client::Idle => {
                history.push(Operation::timed_out(random_op(&mut rng), time).by(process));
                Client::Called(history.len() - 1)
            }
            Client::Called(index) => {
                Client::Answered(index, execute(&mut register, &history[index].op))
            }
            Client::Answered(index, reply) => {
                history[index].returned = Some((time, reply));
                finished += 1;
                Client::Idle
            }
        };
    }
    if !linearizable {
        let read = history[operations / 2..]
            .iter_mut()
            .find(|operation| matches!(operation.op, RegisterOp::Read));
        let (_, reply) =
            read.and_then(|read| read.returned.as_mut()).expect("the second half has a read");
        *reply = json!(VALUES);
    }
    history
}

fn random_op(rng: &mut fastrand::Rng) -> RegisterOp {
    match rng.u8(..3) {
        0 => RegisterOp::Read,
        1 => RegisterOp::Write { value: rng.i64(0..VALUES) },
        _ => RegisterOp::Cas { from: rng.i64(0..VALUES), to: rng.i64(0..VALUES) },
    }
}

fn execute(register: &mut Option<i64>, op: &RegisterOp) -> Value {
    match *op {
        RegisterOp::Read => json!(*register),
        RegisterOp::Write { value } => {
            *register = Some(value);
            Value::Null
        }
        RegisterOp::Cas { from, to } if *register == Some(from) => {
            *register = Some(to);
            json!(true)
        }
        RegisterOp::Cas { .. } => json!(false),
    }
}
