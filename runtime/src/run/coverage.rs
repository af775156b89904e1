//! Counts what the checked steps did, and shows it.

use std::fmt;

use crate::generate::Kit;
use crate::machine::{Mark, StateKind};

/// Hits, by the numbers of the chart's tables.
#[derive(Clone)]
pub(crate) struct Tally {
    pub states: Box<[u64]>,
    pub transitions: Box<[u64]>,
    pub events: Box<[u64]>,
    /// For each case: refused, then accepted.
    pub cases: Box<[[u64; 2]]>,
}

impl Tally {
    pub fn new(kit: &Kit) -> Self {
        Self {
            states: vec![0; kit.table.states.len()].into(),
            transitions: vec![0; kit.table.transitions.len()].into(),
            events: vec![0; kit.table.events.len()].into(),
            cases: vec![[0; 2]; kit.schema.cases.len()].into(),
        }
    }

    pub fn count(&mut self, marks: &[Mark]) {
        each!(mark in marks => {
            match *mark {
                Mark::Entered(state) => self.states[state] += 1,
                Mark::Took(transition) => self.transitions[transition] += 1,
                Mark::Raised(signal) if signal < self.events.len() => self.events[signal] += 1,
                Mark::Raised(_) | Mark::Blocked(_) => {}
            }
        });
    }

    pub fn coverage(&self, kit: &Kit) -> Coverage {
        let table = kit.table;
        let item = |name: String, hits, line| Item { name, hits, file: table.file, line };
        let states = (table.states.iter().zip(&self.states).skip(1))
            .filter(|(def, _)| !matches!(def.kind, StateKind::History(_)))
            .map(|(def, &hits)| item(def.label.into(), hits, def.line));
        let transitions = (table.transitions.iter().enumerate())
            .map(|(index, def)| item(table.describe(index), self.transitions[index], def.line));
        let mut sent = self.events.clone();
        let mut cases = Vec::new();
        for (index, (case, [refused, accepted])) in
            kit.schema.cases.iter().zip(&self.cases).enumerate()
        {
            sent[case.event] += refused + accepted;
            let line = table.events[case.event].line;
            cases.extend(case.name.map(|_| item(kit.case_name(index), refused + accepted, line)));
        }
        let events =
            table.events.iter().zip(sent).map(|(def, hits)| item(def.name.into(), hits, def.line));

        let mut requirements: Vec<Item> = Vec::new();
        let on_states =
            table.states.iter().zip(&self.states).map(|(s, n)| (s.requirements, n, s.line));
        let on_transitions = table
            .transitions
            .iter()
            .zip(&self.transitions)
            .map(|(t, n)| (t.requirements, n, t.line));
        for (names, &hits, line) in on_states.chain(on_transitions) {
            for &name in names {
                match requirements.iter_mut().find(|known| known.name == name) {
                    Some(known) => known.hits += hits,
                    None => requirements.push(item(name.into(), hits, line)),
                }
            }
        }
        Coverage {
            states: Dimension(states.collect()),
            transitions: Dimension(transitions.collect()),
            events: Dimension(events.collect()),
            cases: Dimension(cases),
            requirements: Dimension(requirements),
            refused: self.cases.iter().map(|[refused, _]| refused).sum(),
        }
    }
}

/// What a campaign's checked steps reached. Runs made while shrinking are not counted.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Coverage {
    states: Dimension,
    transitions: Dimension,
    events: Dimension,
    cases: Dimension,
    requirements: Dimension,
    refused: u64,
}

impl Coverage {
    /// How often each state was entered, even if only in passing.
    pub fn states(&self) -> &Dimension {
        &self.states
    }

    /// How often each transition was taken.
    pub fn transitions(&self) -> &Dimension {
        &self.transitions
    }

    /// How often each event was sent, fed or raised.
    pub fn events(&self) -> &Dimension {
        &self.events
    }

    /// How often each named case was sent, as `Event/case`.
    pub fn cases(&self) -> &Dimension {
        &self.cases
    }

    /// How often something that carries each `#[requirement(..)]` was reached.
    pub fn requirements(&self) -> &Dimension {
        &self.requirements
    }

    /// How many of the events sent were ones that the model refuses.
    pub fn refused(&self) -> u64 {
        self.refused
    }
}

impl fmt::Display for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let dimensions = [
            ("states", &self.states),
            ("transitions", &self.transitions),
            ("events", &self.events),
            ("cases", &self.cases),
            ("requirements", &self.requirements),
        ];
        for (title, dimension) in dimensions.into_iter().filter(|(_, d)| d.total() > 0) {
            writeln!(f, "  {title:<13}{}/{}", dimension.covered(), dimension.total())?;
            for item in dimension.missed() {
                writeln!(f, "    missed  {}, at {}:{}", item.name, item.file, item.line)?;
            }
        }
        Ok(())
    }
}

/// One kind of thing to cover, in the chart's order.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Dimension(Vec<Item>);

impl Dimension {
    /// Everything, covered or not.
    pub fn items(&self) -> &[Item] {
        &self.0
    }

    /// What was never reached.
    pub fn missed(&self) -> impl Iterator<Item = &Item> {
        self.0.iter().filter(|item| item.hits == 0)
    }

    /// The hits of the item with this name, if there is one.
    pub fn hits(&self, name: &str) -> Option<u64> {
        self.0.iter().find(|item| item.name == name).map(|item| item.hits)
    }

    /// How many items were reached.
    pub fn covered(&self) -> usize {
        self.total() - self.missed().count()
    }

    /// How many items there are.
    pub fn total(&self) -> usize {
        self.0.len()
    }

    /// The share that was reached, from 0 to 1. With nothing to cover it is 1.
    pub fn ratio(&self) -> f64 {
        if self.0.is_empty() { 1.0 } else { self.covered() as f64 / self.total() as f64 }
    }
}

/// A state, transition, event, case or requirement.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Item {
    /// As its author wrote it.
    pub name: String,
    /// How often it was reached.
    pub hits: u64,
    /// The file that declares it.
    pub file: &'static str,
    /// The line that declares it.
    pub line: u32,
}
