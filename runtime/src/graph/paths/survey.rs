//! Finds the graph of models by running them, with no more than `Clone + Debug` to go on.
//!
//! The graph may be infinite, so the order matters: models that show a new configuration, a new size
//! of some field or a new value of it take turns with the rest. A counter is then followed a long way
//! even while a list beside it branches without end.

use std::collections::{HashMap, HashSet, VecDeque};
use std::fmt::Debug;
use std::ops::Range;
use std::time::Duration;

use super::super::timing::{Epoch, duration, hidden_state};
use super::super::took;
use super::goals::{Goal, outcomes};
use super::{PathOptions, Paths};
use crate::generate::{
    Breadth, Cause, Choice, Domain, Kit, Model, Move, canonical, mix_text, place,
};
use crate::machine::Mark;
use crate::run::catch;

/// The default of `path_effort`.
const EFFORT: u64 = 50_000;
/// A step costs one more for this many bytes of its context's `Debug` text.
const BYTES_PER_STEP: usize = 200;
/// The node that the starts lead from.
pub(super) const ROOT: usize = 0;

pub(crate) struct Node {
    /// `None` for the root, and after a step in which the chart's code panicked.
    pub model: Option<Box<dyn Model>>,
    pub edges: Range<usize>,
    /// The edge that found it. These edges lead from the root to this very model.
    pub via: usize,
    /// Equal for nodes that count as one state to reach.
    pub place: u64,
    /// Whether a path may end here.
    pub ending: bool,
    handles: u32,
    depth: usize,
}

pub(crate) enum Act {
    Begin(Vec<Choice>),
    Send(Move),
}

pub(crate) struct Link {
    pub from: usize,
    pub to: usize,
    pub act: Act,
    pub took: Vec<usize>,
    pub refused: bool,
    /// What a tour must cover, by number.
    pub goals: Vec<usize>,
}

#[derive(Default)]
pub(crate) struct Survey {
    pub nodes: Vec<Node>,
    pub edges: Vec<Link>,
    pub goals: usize,
    /// An edge in which the chart's code panicked.
    pub panic: Option<usize>,
    /// What was left out.
    pub notes: Vec<String>,
}

struct Surveyor<'a> {
    survey: Survey,
    options: &'a PathOptions,
    longest: usize,
    epoch: Epoch,
    reads_clock: bool,
    /// By field, then for the user's key: a number for each text.
    texts: Vec<HashMap<String, u64>>,
    known: HashMap<Vec<u64>, usize>,
    goals: HashMap<Goal, usize>,
    features: HashSet<(usize, u64, u64)>,
    /// One for each kind of feature, and the last for every node.
    queues: Vec<VecDeque<usize>>,
    spent: u64,
    too_deep: bool,
}

pub(super) fn domain(kit: &Kit, options: &PathOptions, seed: u64) -> Domain {
    Domain::new(kit, Breadth { field: 32, case: 256, samples: options.samples.unwrap_or(3), seed })
}

/// `Debug` text, with maps and sets in one order.
fn text(value: &dyn Debug) -> String {
    let text = format!("{value:?}");
    if text.contains('{') && text.contains(',') { canonical(value) } else { text }
}

impl Survey {
    pub(super) fn new(kit: &mut Kit, options: &PathOptions, longest: usize, seed: u64) -> Self {
        let fields = kit.schema.context.len();
        let mut surveyor = Surveyor {
            survey: Self::default(),
            options,
            longest,
            epoch: Epoch::of(kit.table, kit.schema),
            reads_clock: kit.reads_clock(),
            texts: vec![HashMap::new(); fields + 1],
            known: HashMap::new(),
            goals: HashMap::new(),
            features: HashSet::new(),
            queues: vec![VecDeque::new(); 2 * fields + 2],
            spent: 0,
            too_deep: false,
        };
        surveyor.run(kit, &mut domain(kit, options, seed));
        Self { goals: surveyor.goals.len(), ..surveyor.survey }
    }

    /// The edges that found a node.
    pub(super) fn trail(&self, mut node: usize) -> Vec<usize> {
        let mut trail = Vec::new();
        while node != ROOT {
            trail.push(self.nodes[node].via);
            node = self.edges[self.nodes[node].via].from;
        }
        trail.reverse();
        trail
    }

    fn blank(&mut self) -> usize {
        let via = self.edges.len();
        let node =
            Node { model: None, edges: 0..0, via, place: 0, ending: false, handles: 0, depth: 0 };
        self.nodes.push(node);
        self.nodes.len() - 1
    }
}

impl Surveyor<'_> {
    fn run(&mut self, kit: &mut Kit, domain: &mut Domain) {
        self.survey.blank();
        if catch(|| self.begin(kit, domain)).is_err() {
            return self.panicked(ROOT, Act::Begin(kit.interrupted_inputs()));
        }
        self.survey.nodes[ROOT].edges = 0..self.survey.edges.len();
        let (effort, mut expanded) = (self.options.effort.unwrap_or(EFFORT), HashSet::new());
        let (mut turn, mut last_news, mut cut) = (0, 0, false);
        while let Some(node) = self.next(&mut turn, &expanded) {
            // A tour has all that it needs, unless looking a little further turns up another way.
            if self.spent > 2 * last_news + 2_000 && self.is_sated(kit) {
                return;
            } else if self.spent >= effort {
                cut = true;
                break;
            }
            expanded.insert(node);
            let (first, goals, mut sending) = (self.survey.edges.len(), self.goals.len(), None);
            if catch(|| self.expand(kit, domain, node, &mut sending)).is_err() {
                // A panic that no move explains comes from a closure in the options.
                let Some(sent) = kit.interrupted().or(sending) else {
                    self.expand(kit, domain, node, &mut None);
                    continue;
                };
                return self.panicked(node, Act::Send(sent));
            }
            self.survey.nodes[node].edges = first..self.survey.edges.len();
            if self.goals.len() > goals {
                last_news = self.spent;
            }
        }
        if !self.is_sated(kit) {
            self.take_notes(kit, domain, cut.then_some(effort));
        }
    }

    fn panicked(&mut self, from: usize, act: Act) {
        let to = self.survey.blank();
        self.survey.panic = Some(self.survey.edges.len());
        self.survey.edges.push(Link {
            from,
            to,
            act,
            took: Vec::new(),
            refused: false,
            goals: Vec::new(),
        });
    }

    fn is_sated(&self, kit: &Kit) -> bool {
        self.options.is(Paths::Transitions)
            && !self.options.each_value
            && !self.options.each_refusal
            && !self.options.each_outcome
            && self.options.ending.is_none()
            && (0..kit.table.transitions.len()).all(|t| self.goals.contains_key(&Goal::Took(t)))
    }

    fn take_notes(&mut self, kit: &Kit, domain: &Domain, effort: Option<u64>) {
        let sizes =
            kit.schema.context.iter().zip(&self.texts).map(|(name, texts)| (texts.len(), name));
        let grew = match sizes.max().filter(|(values, _)| *values > 20) {
            Some((values, name)) => format!("; `{name}` grew most, to {values} values"),
            None if self.epoch == Epoch::Start => "; the chart reads the clock, which grows".into(),
            None if kit.table.timers.len() > 1 => "; its timers overlap in many ways".into(),
            None => String::new(),
        };
        let (models, notes) = (self.survey.nodes.len() - 1, &mut self.survey.notes);
        if let Some(effort) = effort {
            notes.push(format!(
                "planning stopped at its `path_effort` of {effort}, after {models} models{grew}"
            ));
        } else if self.too_deep {
            notes.push(format!("planning stopped at paths of {} `steps`{grew}", self.longest));
        }
        if !domain.sampled.is_empty() {
            notes.push(format!("planning only sampled `{}`", domain.sampled.join("`, `")));
        }
    }

    fn next(&mut self, turn: &mut usize, expanded: &HashSet<usize>) -> Option<usize> {
        for _ in 0..self.queues.len() {
            *turn = (*turn + 1) % self.queues.len();
            let queue = &mut self.queues[*turn];
            let found =
                std::iter::from_fn(|| queue.pop_front()).find(|node| !expanded.contains(node));
            if found.is_some() {
                return found;
            }
        }
        None
    }

    fn begin(&mut self, kit: &mut Kit, domain: &mut Domain) {
        for (mut model, inputs) in domain.starts(kit) {
            let mut marks = Vec::new();
            if catch(|| model.start(&mut marks)).is_err() {
                return self.panicked(ROOT, Act::Begin(inputs));
            }
            let extra = self.options.each_outcome.then(|| outcomes(kit, &*model, None, &marks));
            self.link(ROOT, Act::Begin(inputs), model, (&marks, extra.unwrap_or_default()));
        }
    }

    fn expand(
        &mut self,
        kit: &mut Kit,
        domain: &mut Domain,
        node: usize,
        sending: &mut Option<Move>,
    ) {
        let Node { model: Some(model), handles, .. } = &self.survey.nodes[node] else { return };
        let (model, handles, mut marks) = (model.fork(), *handles, Vec::new());
        for case in 0..kit.schema.cases.len() {
            let event = kit.schema.cases[case].event;
            let mut refuse = self.options.each_refusal && kit.table.events[event].refusable;
            let moves = match kit.is_advance(case) {
                _ if kit.weight(&*model, case) == 0.0 => continue,
                true => self.advances(kit, &*model, case).into(),
                false if !refuse && !kit.handles_event(&*model, event) => continue,
                false => domain.moves(kit, &*model, case, handles),
            };
            for sent in moves.iter() {
                self.spent += 1;
                let accepted = kit.accepts(&*model, sent);
                if accepted || std::mem::take(&mut refuse) {
                    let mut next = model.fork();
                    marks.clear();
                    *sending = Some(sent.clone());
                    next.send(sent.event(), 0, &mut marks);
                    let mut extra = Vec::new();
                    if self.options.each_outcome {
                        let cause = Cause {
                            before: &*model,
                            event: Some(sent.event()),
                            effects: usize::MAX,
                        };
                        extra = outcomes(kit, &*next, Some(cause), &marks);
                    }
                    *sending = None;
                    extra.extend((!accepted).then(|| Goal::Refused(place(model.view()), case)));
                    self.link(node, Act::Send(sent.clone()), next, (&marks, extra));
                }
            }
        }
    }

    /// To the next deadline; just short of it if timers can race; and the chart's own times if it can
    /// read the clock.
    fn advances(&self, kit: &mut Kit, model: &dyn Model, case: usize) -> Vec<Move> {
        let (view, tick) = (model.view(), Duration::from_millis(1));
        let mut times = Vec::new();
        if let Some(due) = view.until_next_timer().map(duration) {
            times.push(due.max(tick));
            if due > tick
                && (view.timers.len() + view.core.delayed.len() > 1 || self.epoch == Epoch::Start)
            {
                times.push(due - tick);
            }
        }
        if self.reads_clock {
            times.extend(kit.notable_times().flat_map(|time| [time, time + tick]).chain([tick]));
        }
        times.sort_unstable();
        times.dedup();
        times.into_iter().filter_map(|by| kit.advance(model, case, by)).collect()
    }

    fn link(
        &mut self,
        from: usize,
        act: Act,
        model: Box<dyn Model>,
        (marks, extra): (&[Mark], Vec<Goal>),
    ) {
        let (took, refused) = (took(marks), matches!(extra.last(), Some(Goal::Refused(..))));
        let mut goals: Vec<_> = took.iter().map(|&t| Goal::Took(t)).chain(extra).collect();
        let choices = match &act {
            Act::Begin(inputs) => inputs,
            Act::Send(sent) => {
                let values = if self.options.each_value { sent.key() } else { 0 };
                goals.extend(took.first().map(|&first| Goal::By(first, sent.case, values)));
                &sent.choices
            }
        };
        let parent = &self.survey.nodes[from];
        let mut trace: &[usize] = &[];
        if self.options.is(Paths::Pairs) {
            let last = if from == ROOT { &[][..] } else { &self.survey.edges[parent.via].took };
            goals.extend(last.iter().flat_map(|&a| took.iter().map(move |&b| Goal::Pair(a, b))));
            trace = &took;
        }
        let handles = Choice::handles_after(choices, parent.handles);
        let to = self.node(model, (handles, parent.depth + 1), trace);
        let number = |goal| {
            let next = self.goals.len();
            *self.goals.entry(goal).or_insert(next)
        };
        let goals = goals.into_iter().map(number).collect();
        self.survey.edges.push(Link { from, to, act, took, refused, goals });
    }

    /// The node of a model, which is added if it is new. `trace` tells further nodes apart.
    fn node(
        &mut self,
        model: Box<dyn Model>,
        (handles, depth): (u32, usize),
        trace: &[usize],
    ) -> usize {
        let (view, options) = (model.view(), self.options);
        let (mut texts, mut place) = (Vec::new(), place(view));
        match &options.key {
            Some(key) => texts.push(key(model.chart())),
            None => model.context_fields(&mut |field| texts.push(text(field))),
        }
        let mut key = vec![trace.len() as u64];
        key.extend(trace.iter().map(|&t| t as u64).chain(view.active.iter().copied()));
        let mut features = vec![0];
        let first = if options.key.is_some() { self.texts.len() - 1 } else { 0 };
        if options.key.is_some() {
            place ^= mix_text(&texts[0]);
        }
        for (text, known) in texts.into_iter().zip(&mut self.texts[first..]) {
            self.spent += (text.len() / BYTES_PER_STEP) as u64;
            let (size, next) = (text.matches(',').count() as u64, known.len() as u64);
            let number = *known.entry(text).or_insert(next);
            features.extend([size, number]);
            key.push(number);
        }
        // With a key of the user's, what grows without end is theirs to keep or leave out.
        let epoch = if options.key.is_some() { Epoch::Now } else { self.epoch };
        key.push(if options.key.is_some() { 0 } else { handles.into() });
        hidden_state(view, epoch, &mut key);

        let new = self.survey.nodes.len();
        let node = *self.known.entry(key).or_insert(new);
        if node != new {
            return node;
        }
        let open =
            !view.core.done && !options.stop.as_ref().is_some_and(|stop| stop(model.chart()));
        self.too_deep |= open && depth > self.longest;
        if open && depth <= self.longest {
            let last = self.queues.len() - 1;
            for (queue, feature) in features.into_iter().enumerate().take(last) {
                if self.features.insert((queue, place, feature)) {
                    self.queues[queue].push_back(node);
                }
            }
            self.queues[last].push_back(node);
        }
        let ending = options.ending.as_ref().is_none_or(|ending| ending(model.chart()));
        let via = self.survey.edges.len();
        self.survey.nodes.push(Node {
            model: Some(model),
            edges: 0..0,
            via,
            place,
            ending,
            handles,
            depth,
        });
        node
    }
}
