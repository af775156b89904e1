//! The workloads that the timing program and the heap program share.

mod generate;
mod porcupine;
#[path = "../../../../tests/tests/linearize/recorded.rs"]
mod recorded;

use recorded::{AnyHistory, Case, Kv, Register};

/// A checker, ready to run on one history. It returns whether its verdict is the known one.
pub type Check = Box<dyn Fn() -> bool>;

/// One row of the table.
pub struct Workload {
    pub name: String,
    pub is_recorded: bool,
    pub ours: Vec<Check>,
    pub porcupine: Vec<Check>,
}

impl Workload {
    fn new(name: String, is_recorded: bool, cases: Vec<Case>) -> Self {
        let porcupine = |case: &Case| match &case.history {
            AnyHistory::Register(history) => {
                porcupine::prepare::<Register>(history, case.linearizable)
            }
            AnyHistory::Kv(history) => porcupine::prepare::<Kv>(history, case.linearizable),
        };
        let porcupine = cases.iter().map(porcupine).collect();
        let ours = cases
            .into_iter()
            .map(|case| Box::new(move || case.gets_right_verdict()) as Check)
            .collect();
        Self { name, is_recorded, ours, porcupine }
    }
}

/// The recorded histories, a row for each subfolder and verdict, and then the generated ones.
pub fn workloads() -> Result<Vec<Workload>, String> {
    let verdict = |linearizable| if linearizable { "valid" } else { "invalid" };
    let mut groups = std::collections::BTreeMap::<_, Vec<_>>::new();
    if let Some(folder) =
        std::env::var_os(recorded::FOLDER_VARIABLE).filter(|folder| !folder.is_empty())
    {
        for case in recorded::load(folder.as_ref())? {
            let subfolder = case.name.split_once('/').map_or(".", |(subfolder, _)| subfolder);
            groups
                .entry(format!("{subfolder}/, {}", verdict(case.linearizable)))
                .or_default()
                .push(case);
        }
    }
    let mut workloads: Vec<_> =
        groups.into_iter().map(|(name, cases)| Workload::new(name, true, cases)).collect();
    for (operations, seeds) in [(1_000, 5), (10_000, 2)] {
        for linearizable in [true, false] {
            let name = format!("{operations} operations, {}", verdict(linearizable));
            let case = |seed| {
                let history =
                    AnyHistory::Register(generate::history(seed, operations, linearizable));
                Case { name: name.clone(), history, linearizable }
            };
            let cases = (0..seeds).map(case).collect();
            workloads.push(Workload::new(name, false, cases));
        }
    }
    Ok(workloads)
}
