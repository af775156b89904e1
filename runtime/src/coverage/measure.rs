//! Gives hits their names and classes.

use std::fmt;
use std::sync::{Arc, OnceLock};

use super::combinations::{configurations, count_configurations, is_leaf};
use super::hits::totals;
use super::{Class, Dimension, Hits, Item, Outline, Pairs};

/// How many pairs or configurations are listed before they have been seen.
const MOST_LISTED: usize = 2_000;
/// How many are listed of more configurations than that. The first differ only in their last regions.
const SAMPLE: usize = 50;

type Measure = fn(&Coverage) -> &Dimension;

const DIMENSIONS: [(&str, Measure); 9] = [
    ("states", Coverage::states),
    ("transitions", Coverage::transitions),
    ("guards", Coverage::guards),
    ("events", Coverage::events),
    ("cases", Coverage::cases),
    ("requirements", Coverage::requirements),
    ("refusals", Coverage::refusals),
    ("pairs", Coverage::pairs),
    ("configurations", Coverage::configurations),
];

const OF_CHILDREN: [&str; 5] = ["states", "transitions", "guards", "events", "requirements"];

/// What the checked steps reached, counted on every microstep. Runs made while shrinking are not counted.
#[derive(Clone, Default)]
pub struct Coverage {
    outline: Arc<Outline>,
    pub(crate) hits: Hits,
    /// Named when first asked for: a `stop_when` is given a new coverage after every run.
    named: Box<[OnceLock<Dimension>; DIMENSIONS.len()]>,
    children: Vec<Coverage>,
}

impl Coverage {
    pub(crate) fn new(outline: Arc<Outline>, hits: Hits) -> Self {
        Self { outline, hits, named: Box::default(), children: Vec::new() }
    }

    pub(crate) fn with_children(self, children: impl Iterator<Item = Self>) -> Self {
        let mut children: Vec<_> = children.collect();
        children.iter_mut().for_each(|child| child.hits.of_child = true);
        Self { children, ..self }
    }

    /// The coverage of each child chart, at any depth, over all its models. It counts states,
    /// transitions, guards, events and requirements.
    pub fn children(&self) -> &[Self] {
        &self.children
    }

    /// The chart that was covered.
    pub fn outline(&self) -> &Outline {
        &self.outline
    }

    /// How often each state was entered, even if only in passing.
    pub fn states(&self) -> &Dimension {
        self.named[0]
            .get_or_init(|| (0..self.outline.states.len()).filter_map(|s| self.state(s)).collect())
    }

    /// How often each transition was taken.
    pub fn transitions(&self) -> &Dimension {
        self.named[1]
            .get_or_init(|| (0..self.hits.transitions.len()).map(|t| self.transition(t)).collect())
    }

    /// Both outcomes of each guard, named as the transition with ` (true)` or ` (false)` after it.
    pub fn guards(&self) -> &Dimension {
        let outcomes = |index: usize| {
            let (taken, source) = (self.transition(index), self.outline.transitions[index].source);
            let name = format!("{} (false)", taken.name);
            let otherwise = unless(self.is_unreachable(source), Class::Missed);
            let blocked = self.item(name, self.hits.blocked[index], otherwise, taken.line);
            [Item { name: format!("{} (true)", taken.name), ..taken }, blocked]
        };
        let guarded = |&index: &usize| self.outline.transitions[index].guard.is_some();
        self.named[2].get_or_init(|| {
            (0..self.hits.blocked.len()).filter(guarded).flat_map(outcomes).collect()
        })
    }

    /// How often each event was sent, fed or raised.
    pub fn events(&self) -> &Dimension {
        self.named[3].get_or_init(|| {
            let mut hits = self.hits.events.clone();
            for (case, [refused, accepted]) in self.outline.cases.iter().zip(&self.hits.cases) {
                hits[case.event] =
                    hits[case.event].saturating_add(*refused).saturating_add(*accepted);
            }
            (self.outline.events.iter().zip(hits))
                .filter(|(event, _)| !event.sets_guards)
                .map(|(event, hits)| self.item(event.name.clone(), hits, Class::Missed, event.line))
                .collect()
        })
    }

    /// How often each named case was sent, as `Event/case`.
    pub fn cases(&self) -> &Dimension {
        let case = |(index, [refused, accepted]): (usize, &[u64; 2])| {
            self.outline.cases[index].name.as_ref()?;
            Some(self.case(index, refused.saturating_add(*accepted), Class::Missed))
        };
        self.named[4].get_or_init(|| self.hits.cases.iter().enumerate().filter_map(case).collect())
    }

    /// How often something that carries each `#[requirement(..)]` was reached.
    pub fn requirements(&self) -> &Dimension {
        self.named[5].get_or_init(|| self.carried().into_iter().collect())
    }

    /// How often each event, or each of its cases, was sent where the model refuses it.
    pub fn refusals(&self) -> &Dimension {
        let case = |(index, [refused, _]): (usize, &[u64; 2])| {
            let refusable = self.outline.events[self.outline.cases[index].event].refusable;
            refusable.then(|| self.case(index, *refused, Class::Unknown))
        };
        self.named[6].get_or_init(|| self.hits.cases.iter().enumerate().filter_map(case).collect())
    }

    /// At each state: each transition that arrives or stays there, followed by each transition of that
    /// state. Named `FIRST; then SECOND`.
    pub fn pairs(&self) -> &Dimension {
        self.named[7].get_or_init(|| {
            let pairs = Pairs::new(&self.outline);
            let unreached = (0..pairs.len().min(MOST_LISTED)).map(|pair| (pair, 0));
            let listed = totals(unreached.chain(self.hits.pairs.iter().copied()));
            let unlisted = pairs.len() - listed.len();
            let items = listed.into_iter().map(|(pair, hits)| {
                let (first, second) = pairs.get(&self.outline, pair);
                let [first, second] = [first, second].map(|t| &self.transitions().items[t]);
                let barred = [first, second].iter().any(|item| item.class == Class::Unreachable);
                let name = format!("{}; then {}", first.name, second.name);
                self.item(name, hits, unless(barred, Class::Unknown), second.line)
            });
            Dimension { unlisted, ..items.collect() }
        })
    }

    /// How often each set of leaves became the active one, named as `Playing + Muted`.
    pub fn configurations(&self) -> &Dimension {
        self.named[8].get_or_init(|| {
            let outline = &*self.outline;
            let leaves: Vec<_> =
                (1..outline.states.len()).filter(|&s| is_leaf(outline, s)).collect();
            if !outline.has_regions() {
                return leaves.into_iter().filter_map(|leaf| self.state(leaf)).collect();
            }
            let count = count_configurations(outline, 0);
            let most = if count > MOST_LISTED { SAMPLE } else { count };
            let mut listed =
                totals(configurations(outline, 0, most).into_iter().map(|set| (set, 0)));
            for (bits, hits) in self.hits.configurations() {
                let active = leaves.iter().filter(|&leaf| bits[leaf >> 6] >> (leaf & 63) & 1 == 1);
                listed.insert(active.copied().collect(), hits);
            }
            let unlisted = count.saturating_sub(listed.len());
            let items = listed.into_iter().map(|(set, hits)| {
                let labels: Vec<_> = set.iter().map(|&leaf| &*outline.states[leaf].label).collect();
                let barred = hits == 0 && set.iter().any(|&leaf| self.is_unreachable(leaf));
                let line = outline.states[set.first().copied().unwrap_or(0)].line;
                self.item(labels.join(" + "), hits, unless(barred, Class::Unknown), line)
            });
            Dimension { unlisted, ..items.collect() }
        })
    }

    /// Each dimension that has something to cover, by the name of its method. A chart without regions
    /// has no configurations here, since they are its leaves.
    pub fn dimensions(&self) -> impl Iterator<Item = (&'static str, &Dimension)> {
        (DIMENSIONS.iter())
            .filter(|(name, _)| *name != "configurations" || self.outline.has_regions())
            .filter(|(name, _)| !self.hits.of_child || OF_CHILDREN.contains(name))
            .map(|(name, measure)| (*name, measure(self)))
            .filter(|(_, dimension)| !dimension.items.is_empty())
    }

    pub(super) fn dimension(&self, name: &str) -> Option<&Dimension> {
        DIMENSIONS.iter().find(|(known, _)| *known == name).map(|(_, measure)| measure(self))
    }

    /// How many of the events sent were ones that the model refuses.
    pub fn refused(&self) -> u64 {
        self.hits.cases.iter().fold(0, |sum, [refused, _]| refused.saturating_add(sum))
    }

    /// The name of a case, how often it was sent, and how many of those were refused.
    pub(crate) fn sent(&self, case: usize) -> (String, u64, u64) {
        let [refused, accepted] = self.hits.cases[case];
        (self.case(case, 0, Class::Missed).name, refused.saturating_add(accepted), refused)
    }

    /// The item of a state, by its place in the [`outline`](Self::outline). The root and history
    /// states have none.
    pub fn state(&self, index: usize) -> Option<Item> {
        let shape = self.outline.states.get(index)?.shape;
        (index > 0 && !shape.is_history()).then(|| self.any_state(index))
    }

    fn any_state(&self, index: usize) -> Item {
        let state = &self.outline.states[index];
        let otherwise = unless(self.is_unreachable(index), Class::Missed);
        self.item(state.label.clone(), self.hits.states[index], otherwise, state.line)
    }

    fn transition(&self, index: usize) -> Item {
        let def = &self.outline.transitions[index];
        let barred = self.hits.unreachable.iter().any(|none| none.transitions.contains(&index));
        let otherwise = unless(barred, Class::Missed);
        self.item(self.outline.describe(index), self.hits.transitions[index], otherwise, def.line)
    }

    fn case(&self, index: usize, hits: u64, otherwise: Class) -> Item {
        let case = &self.outline.cases[index];
        let event = &self.outline.events[case.event];
        let name = match &case.name {
            Some(name) => format!("{}/{name}", event.name),
            None => event.name.clone(),
        };
        self.item(name, hits, otherwise, event.line)
    }

    fn carried(&self) -> Vec<Item> {
        let states = (self.outline.states.iter().enumerate())
            .flat_map(|(s, def)| def.requirements.iter().map(move |r| (r, self.any_state(s))));
        let transitions = (self.outline.transitions.iter().enumerate())
            .flat_map(|(t, def)| def.requirements.iter().map(move |r| (r, self.transition(t))));
        let mut carried: Vec<(&String, Vec<Item>)> = Vec::new();
        for (name, carrier) in states.chain(transitions) {
            match carried.iter_mut().find(|(known, _)| *known == name) {
                Some((_, carriers)) => carriers.push(carrier),
                None => carried.push((name, vec![carrier])),
            }
        }
        let requirement = |(name, carriers): (&String, Vec<Item>)| {
            let hits = carriers.iter().fold(0, |sum, carrier| carrier.hits.saturating_add(sum));
            let barred = carriers.iter().all(|carrier| carrier.class == Class::Unreachable);
            let otherwise = unless(barred, Class::Missed);
            Item {
                carriers: carriers.clone(),
                ..self.item(name.clone(), hits, otherwise, carriers[0].line)
            }
        };
        carried.into_iter().map(requirement).collect()
    }

    fn is_unreachable(&self, state: usize) -> bool {
        self.hits.states[state] == 0
            && self.hits.unreachable.iter().any(|none| none.states.contains(&state))
    }

    fn item(&self, name: String, hits: u64, otherwise: Class, line: u32) -> Item {
        let class = if hits > 0 { Class::Covered } else { otherwise };
        let file = self.outline.source.as_ref().unwrap_or(&self.outline.file).clone();
        Item { name, class, hits, file, line, carriers: Vec::new() }
    }
}

impl PartialEq for Coverage {
    fn eq(&self, other: &Self) -> bool {
        (&self.outline, &self.hits, &self.children)
            == (&other.outline, &other.hits, &other.children)
    }
}

impl fmt::Debug for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.dimensions()).finish()
    }
}

/// A line for each dimension, and one for each item that is missed or unreachable.
impl fmt::Display for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (title, dimension) in self.dimensions() {
            writeln!(f, "  {title:<12} {}/{}", dimension.covered(), dimension.total())?;
            dimension
                .of_class(Class::Missed)
                .try_for_each(|item| writeln!(f, "    missed  {item}"))?;
            if matches!(title, "states" | "transitions" | "requirements") {
                (dimension.of_class(Class::Unreachable))
                    .try_for_each(|item| writeln!(f, "    unreachable  {item}"))?;
            }
        }
        for child in &self.children {
            writeln!(f, "  child {}", child.outline.name)?;
            child.to_string().lines().try_for_each(|line| writeln!(f, "  {line}"))?;
        }
        Ok(())
    }
}

fn unless(barred: bool, class: Class) -> Class {
    if barred { Class::Unreachable } else { class }
}
