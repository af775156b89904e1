//! Counts what the checked steps did.

use std::any::TypeId;
use std::sync::Arc;

use crate::coverage::{Coverage, Hits, MOST_CONFIGURATIONS, Outline, Pairs, Unreachable};
use crate::generate::{Kit, Schema};
use crate::machine::{ChildMark, Mark, Table};

/// Nothing has arrived at the state in this run.
const NOWHERE: usize = usize::MAX;

/// Hits, by the numbers of the chart's tables.
#[derive(Clone)]
pub(crate) struct Tally {
    pub states: Box<[u64]>,
    pub transitions: Box<[u64]>,
    pub events: Box<[u64]>,
    /// For each case: refused, then accepted.
    pub cases: Box<[[u64; 2]]>,
    blocked: Box<[u64]>,
    /// By the numbers of [`Pairs`].
    pairs: Box<[u64]>,
    /// By state: which of its incoming transitions was the last.
    arrived: Box<[usize]>,
    routes: Arc<[Route]>,
    /// Only for a chart with regions. Otherwise a configuration is a leaf.
    configurations: Option<Configurations>,
    unreachable: Option<Unreachable>,
    outline: Arc<Outline>,
    /// For each chart among the children, at any depth: the hits of all its models.
    children: Vec<(TypeId, Tally)>,
}

/// What taking one transition means for the counts.
struct Route {
    source: usize,
    first_pair: usize,
    /// Each state that it arrives at, and its place among that state's incoming transitions.
    arrivals: Box<[(usize, usize)]>,
    exits: (usize, usize),
}

impl Tally {
    pub fn new(kit: &Kit) -> Self {
        Self::of(kit.table, kit.schema)
    }

    pub fn of(table: &Table, schema: &Schema) -> Self {
        let children = schema.descendants().into_iter();
        let children = children.map(|kin| (kin.id, Self::alone(kin.table, kin.schema))).collect();
        Self { children, ..Self::alone(table, schema) }
    }

    fn alone(table: &Table, schema: &Schema) -> Self {
        let outline = Outline::new(table, schema);
        let pairs = Pairs::new(&outline);
        let routes = outline.transitions.iter().enumerate().map(|(index, def)| {
            let place =
                |&state: &usize| (state, pairs.incoming[state].partition_point(|&t| t < index));
            Route {
                source: def.source,
                first_pair: pairs.first[index],
                arrivals: def.arrives.iter().map(place).collect(),
                exits: table.transitions[index].exits,
            }
        });
        // What the outline leaves out starts at a state past the last, where nothing ever arrives.
        let unlisted = (outline.transitions.len()..table.transitions.len()).map(|_| Route {
            source: table.states.len(),
            first_pair: 0,
            arrivals: Box::default(),
            exits: (0, 0),
        });
        let none = Hits::none(&outline);
        Self {
            states: none.states.into(),
            transitions: vec![0; table.transitions.len()].into(),
            events: none.events.into(),
            cases: none.cases.into(),
            blocked: none.blocked.into(),
            pairs: vec![0; pairs.len()].into(),
            arrived: vec![NOWHERE; table.states.len() + 1].into(),
            routes: routes.chain(unlisted).collect(),
            configurations: table.has_parallel.then(|| Configurations::new(table.states.len())),
            unreachable: None,
            outline: Arc::new(outline),
            children: Vec::new(),
        }
    }

    /// Counts the start of a run, or one step of the run that started last.
    pub fn count(&mut self, marks: &[Mark]) {
        if let [Mark::Entered(0), ..] = marks {
            self.arrived.fill(NOWHERE);
        }
        let routes: &[Route] = &self.routes;
        each!(mark in marks => {
            match *mark {
                Mark::Entered(state) => self.states[state] += 1,
                Mark::Took(transition) => {
                    self.transitions[transition] += 1;
                    let route = &routes[transition];
                    if self.arrived[route.source] != NOWHERE {
                        self.pairs[route.first_pair + self.arrived[route.source]] += 1;
                    }
                    each!(arrival in &*route.arrivals => { self.arrived[arrival.0] = arrival.1 });
                }
                Mark::Blocked(transition) => self.blocked[transition] += 1,
                Mark::Raised(signal) if signal < self.events.len() => self.events[signal] += 1,
                Mark::Raised(_) => {}
                Mark::Child(chart, mark) => {
                    let child = self.children.iter_mut().find(|(id, _)| *id == chart);
                    child.into_iter().for_each(|(_, tally)| tally.count_child(mark));
                }
            }
        });
        if let Some(configurations) = &mut self.configurations {
            configurations.follow(routes, marks);
        }
    }

    /// The marks of a chart's many models are mixed, so nothing is counted that follows one model.
    fn count_child(&mut self, mark: ChildMark) {
        let (hits, index) = match mark {
            ChildMark::Entered(state) => (&mut self.states, state),
            ChildMark::Took(transition) => (&mut self.transitions, transition),
            ChildMark::Blocked(transition) => (&mut self.blocked, transition),
            ChildMark::Raised(signal) => (&mut self.events, signal),
        };
        if let Some(hits) = hits.get_mut(index as usize) {
            *hits += 1;
        }
    }

    /// Notes what an exhaustive check that ran to its end never entered and never took.
    pub fn rule_out(&mut self, states: Vec<usize>, mut transitions: Vec<usize>) {
        transitions.retain(|&transition| transition < self.outline.transitions.len());
        self.unreachable = Some(Unreachable { states, transitions });
    }

    pub fn coverage(&self) -> Coverage {
        let (mut pairs, mut pair) = (Vec::new(), 0);
        each!(hits in &*self.pairs => {
            if *hits > 0 {
                pairs.push((pair, *hits));
            }
            pair += 1;
        });
        let configurations = self.configurations.as_ref().map(|known| known.entries.clone());
        let hits = Hits {
            states: self.states.to_vec(),
            transitions: self.transitions[..self.outline.transitions.len()].to_vec(),
            blocked: self.blocked.to_vec(),
            events: self.events.to_vec(),
            cases: self.cases.to_vec(),
            pairs,
            configurations: configurations.unwrap_or_default(),
            unreachable: self.unreachable.clone(),
            of_child: false,
        };
        let children = self.children.iter().map(|(_, tally)| tally.coverage());
        Coverage::new(Arc::clone(&self.outline), hits).with_children(children)
    }
}

/// Counts the sets of active states. A hash table of the standard library would cost more than the
/// step itself in an unoptimised build.
#[derive(Clone)]
struct Configurations {
    active: Box<[u64]>,
    /// As in [`Hits::configurations`].
    entries: Vec<u64>,
    /// Open addressing: one more than where an entry starts, or 0. Never more than half full.
    slots: Box<[usize]>,
}

impl Configurations {
    fn new(states: usize) -> Self {
        let (active, slots) = (vec![0; states.div_ceil(64)], vec![0; 2 * MOST_CONFIGURATIONS]);
        Self { active: active.into(), entries: Vec::new(), slots: slots.into() }
    }

    /// A microstep marks its transitions and then its entries, so one ends where the next transition is.
    fn follow(&mut self, routes: &[Route], marks: &[Mark]) {
        if let [Mark::Entered(0), ..] = marks {
            self.active.fill(0);
        }
        let mut entered = false;
        each!(mark in marks => {
            match *mark {
                Mark::Entered(state) => {
                    self.active[state >> 6] |= 1 << (state & 63);
                    entered = true;
                }
                Mark::Took(transition) => {
                    if entered {
                        self.count();
                        entered = false;
                    }
                    let (mut state, end) = routes[transition].exits;
                    while state < end {
                        self.active[state >> 6] &= !(1 << (state & 63));
                        state += 1;
                    }
                }
                Mark::Blocked(_) | Mark::Raised(_) | Mark::Child(..) => {}
            }
        });
        if entered {
            self.count();
        }
    }

    fn count(&mut self) {
        let mut hash = 0_u64;
        each!(word in &*self.active => { hash = (hash ^ *word).wrapping_mul(0x9e37_79b9_7f4a_7c15) });
        let (entries, words) = (self.entries.as_mut_slice(), self.active.len());
        let mut slot = (hash >> (64 - (2 * MOST_CONFIGURATIONS).ilog2())) as usize;
        while self.slots[slot] > 0 {
            let (bits, mut word) = (self.slots[slot], 0);
            while word < words && entries[bits + word] == self.active[word] {
                word += 1;
            }
            if word == words {
                entries[bits - 1] += 1;
                return;
            }
            slot = (slot + 1) % (2 * MOST_CONFIGURATIONS);
        }
        if entries.len() < MOST_CONFIGURATIONS * (1 + words) {
            self.entries.push(1);
            self.slots[slot] = self.entries.len();
            self.entries.extend_from_slice(&self.active);
        }
    }
}
