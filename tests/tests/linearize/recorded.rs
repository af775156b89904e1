//! A register, a key-value store, and a reader for folders of their histories. The benchmark uses this file too.

use chartcheck::linearize::{Checker, Model, Operation, Verdict};
use serde::Deserialize;
use serde_json::Value;
use std::collections::BTreeMap;
use std::hash::Hash;
use std::path::Path;

/// Names the folder of recorded histories.
pub const FOLDER_VARIABLE: &str = "CHARTCHECK_HISTORIES";

pub type History<S> = Vec<Operation<<S as Spec>::Op, Value>>;

/// A deterministic model, in a form that any checker can call.
pub trait Spec: Clone + Send + Sync + 'static {
    type State: Clone + Default + Eq + Hash + Send + Sync + std::fmt::Debug;
    type Op: Clone + Send + Sync + std::fmt::Debug + for<'de> Deserialize<'de>;

    /// The next state, unless `reply` is wrong.
    fn apply(state: &Self::State, op: &Self::Op, reply: Option<&Value>) -> Option<Self::State>;

    /// Operations with different keys are independent.
    fn key(_op: &Self::Op) -> Option<&str> {
        None
    }
}

#[derive(Clone)]
pub struct Register;

#[derive(Clone, Debug, Deserialize)]
#[serde(tag = "op", rename_all = "lowercase")]
pub enum RegisterOp {
    Read,
    Write { value: i64 },
    Cas { from: i64, to: i64 },
}

impl Spec for Register {
    type State = Option<i64>;
    type Op = RegisterOp;

    fn apply(&state: &Option<i64>, op: &RegisterOp, reply: Option<&Value>) -> Option<Option<i64>> {
        match *op {
            RegisterOp::Read => reply.is_none_or(|reply| reply.as_i64() == state).then_some(state),
            RegisterOp::Write { value } => Some(Some(value)),
            RegisterOp::Cas { from, to } => {
                let swaps = state == Some(from);
                reply.is_none_or(|reply| *reply == swaps).then_some(if swaps {
                    Some(to)
                } else {
                    state
                })
            }
        }
    }
}

/// The state is the value of one key.
#[derive(Clone)]
pub struct Kv;

#[derive(Clone, Debug, Deserialize)]
#[serde(tag = "op", rename_all = "lowercase")]
pub enum KvOp {
    Get { key: String },
    Put { key: String, value: String },
    Append { key: String, value: String },
}

impl Spec for Kv {
    type State = String;
    type Op = KvOp;

    fn apply(state: &String, op: &KvOp, reply: Option<&Value>) -> Option<String> {
        match op {
            KvOp::Get { .. } => reply.is_none_or(|reply| reply == state).then(|| state.clone()),
            KvOp::Put { value, .. } => Some(value.clone()),
            KvOp::Append { value, .. } => Some([state.as_str(), value].concat()),
        }
    }

    fn key(op: &KvOp) -> Option<&str> {
        let (KvOp::Get { key } | KvOp::Put { key, .. } | KvOp::Append { key, .. }) = op;
        Some(key)
    }
}

pub struct SpecModel<S>(S);

impl<S: Spec> Model for SpecModel<S> {
    type State = S::State;
    type Op = S::Op;
    type Reply = Value;

    fn initial(&self) -> S::State {
        S::State::default()
    }

    fn step(&self, state: &S::State, op: &S::Op, reply: Option<&Value>, next: &mut Vec<S::State>) {
        next.extend(S::apply(state, op, reply));
    }
}

/// A checker with the default limits.
pub fn checker<S: Spec>(spec: S) -> Checker<'static, SpecModel<S>> {
    Checker::new(SpecModel(spec)).partition_by(|op| S::key(op).map(str::to_owned))
}

pub enum AnyHistory {
    Register(History<Register>),
    Kv(History<Kv>),
}

/// A history whose verdict is known.
pub struct Case {
    pub name: String,
    pub history: AnyHistory,
    pub linearizable: bool,
}

impl Case {
    pub fn gets_right_verdict(&self) -> bool {
        let verdict = match &self.history {
            AnyHistory::Register(history) => checker(Register).check(history),
            AnyHistory::Kv(history) => checker(Kv).check(history),
        };
        match verdict {
            Ok(Verdict::Linearizable { .. }) => self.linearizable,
            Ok(Verdict::NotLinearizable(_)) => !self.linearizable,
            Ok(Verdict::Unknown(_)) | Err(_) => false,
        }
    }
}

#[derive(Deserialize)]
struct Expected {
    model: String,
    linearizable: bool,
}

#[derive(Deserialize)]
struct Line<O> {
    process: usize,
    call: u64,
    #[serde(rename = "return")]
    returned: Option<u64>,
    #[serde(default)]
    result: Value,
    #[serde(flatten)]
    op: O,
}

/// Reads every history that the folder's `expected.json` lists.
pub fn load(folder: &Path) -> Result<Vec<Case>, String> {
    let expected: BTreeMap<String, Expected> =
        parse(&folder.join("expected.json"), |text| serde_json::from_str(text))?;
    let case = |(name, Expected { model, linearizable }): (String, Expected)| {
        let path = folder.join(&name);
        let history = match model.as_str() {
            "register" => AnyHistory::Register(parse(&path, operations::<Register>)?),
            "kv" => AnyHistory::Kv(parse(&path, operations::<Kv>)?),
            other => {
                return Err(format!("{name}: the model is {other:?}, not \"register\" or \"kv\""));
            }
        };
        Ok(Case { name, history, linearizable })
    };
    expected.into_iter().map(case).collect()
}

fn parse<T>(path: &Path, parser: impl Fn(&str) -> serde_json::Result<T>) -> Result<T, String> {
    let text =
        std::fs::read_to_string(path).map_err(|error| format!("{}: {error}", path.display()))?;
    parser(&text).map_err(|error| format!("{}: {error}", path.display()))
}

fn operations<S: Spec>(text: &str) -> serde_json::Result<History<S>> {
    let operation = |Line { process, call, returned, result, op }| Operation {
        op,
        called: call,
        returned: returned.map(|time| (time, result)),
        process: Some(process),
    };
    serde_json::Deserializer::from_str(text).into_iter().map(|line| line.map(operation)).collect()
}
