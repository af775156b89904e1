//! Finds the graph of models by running them, with no more than `Clone + Debug` to go on.
//!
//! The graph may be infinite, so the order matters: models that show a new configuration, a new size
//! of some field or a new value of it take turns with the rest. A counter is then followed a long way
//! even while a list beside it branches without end.

use std::collections::{HashMap, HashSet, VecDeque};
use std::fmt::Debug;
use std::rc::Rc;
use std::time::Duration;

use foldhash::fast::FixedState;

use super::goals::{Goal, outcomes};
use super::survey::{Act, Link, Node, ROOT, Survey};
use super::{Brief, PathOptions, Paths};
use crate::fault::catch;
use crate::generate::{Cause, Choice, Domain, Kit, Model, Move, canonical, mix_text, place};
use crate::machine::Mark;
use crate::sort::sort;
use crate::traverse::timing::{Epoch, duration, hidden_state};
use crate::traverse::took;

/// A step costs one more for this many bytes of its context's `Debug` text.
const BYTES_PER_STEP: usize = 200;
struct Surveyor<'a> {
    survey: Survey,
    options: &'a PathOptions,
    longest: usize,
    epoch: Epoch,
    reads_clock: bool,
    /// By field, then for the user's key: a number for each text.
    texts: Vec<HashMap<String, u64, FixedState>>,
    known: HashMap<Vec<u64>, usize, FixedState>,
    goals: HashMap<Goal, usize, FixedState>,
    features: HashSet<(usize, u64, u64), FixedState>,
    /// Most edges have the same few lists of transitions and of goals.
    lists: HashSet<Rc<[usize]>, FixedState>,
    /// One for each kind of feature, and the last for every node.
    queues: Vec<VecDeque<usize>>,
    too_deep: bool,
}

/// `Debug` text, with maps and sets in one order.
fn text(value: &dyn Debug) -> String {
    let text = format!("{value:?}");
    if text.contains('{') && text.contains(',') { canonical(value) } else { text }
}

impl Survey {
    /// From every start, or from the model of a run under way.
    pub(super) fn new(kit: &mut Kit, brief: &Brief, live: Option<&dyn Model>) -> Self {
        let (fields, handles) = (kit.schema.context.len(), kit.handles);
        let mut surveyor = Surveyor {
            survey: Self::default(),
            options: &brief.options,
            longest: brief.longest,
            epoch: Epoch::of(kit.table, kit.schema),
            reads_clock: kit.reads_clock(),
            texts: vec![HashMap::default(); fields + 1],
            known: HashMap::default(),
            goals: HashMap::default(),
            features: HashSet::default(),
            lists: HashSet::default(),
            queues: vec![VecDeque::new(); 2 * fields + 2],
            too_deep: false,
        };
        surveyor.run(kit, &mut brief.domain(kit), live);
        kit.handles = handles;
        surveyor.survey
    }
}

impl Surveyor<'_> {
    fn run(&mut self, kit: &mut Kit, domain: &mut Domain, live: Option<&dyn Model>) {
        self.survey.blank();
        if let Some(model) = live {
            self.survey.nodes[ROOT].handles = kit.handles;
            self.link(ROOT, Act::Begin(Vec::new()), model.fork(), (&[], Vec::new()));
        } else if catch(|| self.begin(kit, domain)).is_err() {
            return self.panicked(ROOT, Act::Begin(kit.interrupted_inputs()));
        }
        self.survey.nodes[ROOT].edges = 0..self.survey.edges.len();
        let effort = self.options.effort();
        let (mut turn, mut last_news, mut cut) = (0, 0, false);
        while let Some(node) = self.next(&mut turn) {
            // A tour has all that it needs, unless looking a little further turns up another way.
            if self.survey.spent > 2 * last_news + 2_000 && self.is_sated(kit) {
                return;
            } else if self.survey.spent >= effort {
                cut = true;
                break;
            }
            self.survey.nodes[node].expanded = true;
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
                last_news = self.survey.spent;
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
            took: Rc::default(),
            refused: false,
            goals: Rc::default(),
        });
    }

    fn is_sated(&self, kit: &Kit) -> bool {
        self.options.is(Paths::Transitions)
            && !self.options.each_value
            && !self.options.each_refusal
            && !self.options.each_outcome
            && self.options.ending.is_none()
            && self.options.event_key.is_none()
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

    fn next(&mut self, turn: &mut usize) -> Option<usize> {
        for _ in 0..self.queues.len() {
            *turn = (*turn + 1) % self.queues.len();
            let queue = &mut self.queues[*turn];
            let found = std::iter::from_fn(|| queue.pop_front())
                .find(|&node| !self.survey.nodes[node].expanded);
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
        let mut tried = HashSet::new();
        for case in 0..kit.schema.cases.len() {
            let event = kit.schema.cases[case].event;
            let mut refuse = self.options.each_refusal && kit.table.events[event].refusable;
            let each_key = refuse && self.options.event_key.is_some();
            let moves = match kit.is_advance(case) {
                _ if kit.weight(&*model, case) == 0.0 => continue,
                true => self.advances(kit, &*model, case).into(),
                false if !refuse && !kit.handles_event(&*model, event) => continue,
                false => domain.moves(kit, &*model, case, handles),
            };
            for sent in moves.iter() {
                self.survey.spent += 1;
                let accepted = kit.accepts(&*model, sent);
                // With a key, there is a refusal for each key and not one for the case.
                if accepted || std::mem::replace(&mut refuse, each_key) {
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
                    let (kind, took) = (self.options.kind_of(sent, accepted), took(&marks));
                    if !accepted {
                        extra.push(Goal::Refused(place(model.view()), kind));
                    } else if let Some(&first) = took.first() {
                        extra.push(Goal::By(first, kind));
                    }
                    if self.options.event_key.is_some() && !tried.insert((kind, accepted, took)) {
                        continue;
                    }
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
        sort(&mut times);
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
            Act::Send(sent) => &sent.choices,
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
        if self.options.is(Paths::States) {
            let Node { ending, place, .. } = self.survey.nodes[to];
            goals = Vec::from_iter(ending.then_some(Goal::At(place)));
        }
        let number = |goal| {
            *self.goals.entry(goal).or_insert_with(|| {
                self.survey.goals.push(goal);
                self.survey.goals.len() - 1
            })
        };
        let goals: Vec<_> = goals.into_iter().map(number).collect();
        let (took, goals) = (self.shared(&took), self.shared(&goals));
        self.survey.edges.push(Link { from, to, act, took, refused, goals });
    }

    fn shared(&mut self, list: &[usize]) -> Rc<[usize]> {
        self.lists.get(list).cloned().unwrap_or_else(|| {
            let list = Rc::from(list);
            self.lists.insert(Rc::clone(&list));
            list
        })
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
        let mut key = Vec::with_capacity(4 + trace.len() + view.active.len() + texts.len());
        key.push(trace.len() as u64);
        key.extend(trace.iter().map(|&t| t as u64).chain(view.active.iter().copied()));
        let mut features = Vec::with_capacity(1 + 2 * texts.len());
        features.push(0);
        let first = if options.key.is_some() { self.texts.len() - 1 } else { 0 };
        if options.key.is_some() {
            place ^= mix_text(&texts[0]);
        }
        for (text, known) in texts.into_iter().zip(&mut self.texts[first..]) {
            self.survey.spent += (text.len() / BYTES_PER_STEP) as u64;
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
            expanded: false,
        });
        node
    }
}
