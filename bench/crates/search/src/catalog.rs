//! The zoo's systems and bugs as plain data.

use trial::{Job, Tool};
use zoo::{Workload, unseen};

/// A group of systems that are measured together.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Set {
    /// The six systems on which the search was developed.
    Zoo,
    /// The four that were written apart from it.
    Unseen,
    /// The three of the first six that have no states, which are also written as rules.
    Rules,
}

impl Set {
    /// Its systems.
    pub fn systems(self) -> Vec<System> {
        match self {
            Self::Zoo => vec![
                System::of::<zoo::lru::Lru>(),
                System::of::<zoo::ring::Ring>(),
                System::of::<zoo::kv::Kv>(),
                System::of::<zoo::connection::Connection>(),
                System::of::<zoo::checkout::Checkout>(),
                System::of::<zoo::player::Player>(),
            ],
            Self::Rules => Self::Zoo.systems().into_iter().take(3).collect(),
            Self::Unseen => vec![
                System::of::<unseen::notes::Notes>(),
                System::of::<unseen::files::Files>(),
                System::of::<unseen::journal::Journal>(),
                System::of::<unseen::wizard::Wizard>(),
            ],
        }
    }
}

/// A system with planted bugs.
#[derive(Debug)]
pub struct System {
    /// Its name.
    pub name: &'static str,
    /// Its bugs.
    pub bugs: Vec<Bug>,
}

impl System {
    fn of<W: Workload>() -> Self {
        let describe = |(index, &bug)| Bug {
            system: W::NAME,
            index,
            name: format!("{}::{bug:?}", W::NAME),
            minimum: W::shortest(bug).len(),
        };
        Self { name: W::NAME, bugs: W::BUGS.iter().enumerate().map(describe).collect() }
    }
}

/// A planted bug.
#[derive(Debug)]
pub struct Bug {
    system: &'static str,
    index: usize,
    /// Its name, with its system's.
    pub name: String,
    /// The length of its shortest known sequence.
    pub minimum: usize,
}

impl Bug {
    /// A job that stops on the bug, or when `tool` would by default.
    pub fn job(&self, tool: Tool, seed: u64) -> Job {
        Job { bug: Some(self.index), ..Job::new(tool, self.system, seed) }
    }

    /// A job that searches for the whole [`BUDGET`](crate::BUDGET), and shrinks what it finds.
    pub fn full_job(&self, tool: Tool, seed: u64) -> Job {
        Job { shrink: true, ..self.job(tool, seed).lasting(crate::BUDGET) }
    }
}
