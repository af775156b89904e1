//! A chart's runs as proptest strategies, played on the model alone.

use std::cell::RefCell;
use std::fmt;
use std::rc::Rc;

use proptest::prelude::RngExt;
use proptest::strategy::{NewTree, Strategy, ValueTree};
use proptest::test_runner::TestRunner;

use super::Campaign;
use crate::generate::{Bias, Kept, Kit, Model, Rng, cast, typed};
use crate::machine::Chart;
use crate::run::{Play, Replay, Runner, Script, Source};
use crate::search::{Search, Searcher, Steering};
use crate::shrink::Edits;

/// The longest sequence, and the longest way to a model, unless the campaign sets `steps`.
const SEQUENCE: usize = 10;
const WAY: usize = 50;

/// Events that a model accepts one after another.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Sequence<C: Chart> {
    /// The model before them.
    pub start: C,
    /// The events.
    pub events: Vec<C::Event>,
    /// The model after them.
    pub end: C,
}

impl<C: Chart> Campaign<C> {
    /// The chart's legal event sequences, as a proptest strategy. Each has up to
    /// [`steps`](Self::steps) events, 10 by default, and shrinks only to other legal ones.
    ///
    /// The campaign's weights, generators, `when`s and start apply. The seed is the caller's.
    ///
    /// # Panics
    ///
    /// If an option is wrong. The strategy panics if the chart does, or breaks its own property.
    #[track_caller]
    pub fn sequences(&self) -> impl Strategy<Value = Sequence<C>> + Clone + use<C> {
        self.walks(SEQUENCE)
    }

    /// The models at the ends of such [`sequences`](Self::sequences), of up to 50 events by default.
    ///
    /// # Panics
    ///
    /// As `sequences`.
    #[track_caller]
    pub fn models(&self) -> impl Strategy<Value = C> + Clone + use<C> {
        self.walks(WAY).prop_map(|sequence| sequence.end)
    }

    #[track_caller]
    fn walks(&self, longest: usize) -> Walks<C> {
        assert!(self.options.mistakes.is_empty(), "{}", self.options.mistakes.join("\n"));
        let mut campaign = self.clone().search(Search::Random).refusals(false);
        campaign.options.steering.steps.get_or_insert(longest);
        campaign.options.steering.swarm.get_or_insert(true);
        Walks { campaign: Rc::new(campaign), generators: Rc::default() }
    }
}

#[derive(Clone)]
struct Walks<C: Chart> {
    campaign: Rc<Campaign<C>>,
    /// Those that have been built.
    generators: Rc<RefCell<Vec<Option<Kept>>>>,
}

impl<C: Chart> fmt::Debug for Walks<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the sequences of {}", C::TABLE.name)
    }
}

impl<C: Chart> Walks<C> {
    fn play<S: Source + 'static>(
        &self,
        source: impl FnOnce(&mut Kit) -> S,
    ) -> (Script, Sequence<C>) {
        let (options, generators) = (&self.campaign.options, &mut *self.generators.borrow_mut());
        let mut kit = options.kit(Campaign::<C>::TABLES, 0);
        kit.swap_generators(generators);
        let (source, mut ends) = (source(&mut kit), None);

        let mut body = |mut play: Box<Play>, mut model: Box<dyn Model>| {
            let start = typed::<C>(model.chart()).clone();
            while play.next(&mut *model).is_some() {}
            ends = Some((start, typed::<C>(model.chart()).clone()));
            (play, None)
        };
        let mut runner = Runner::new(kit, &mut body);
        let played = runner.run(Rc::new(RefCell::new(source)), u64::MAX, false);
        runner.kit().swap_generators(generators);

        let sent = played.script.turns.iter().map(|turn| cast::<C::Event>(turn.sent.event()));
        let events = sent.cloned().collect();
        if let Some(fault) = played.fault {
            let (chart, oracle) = (C::TABLE.name, fault.headline());
            panic!("the chart {chart} is at fault after {events:?}: {oracle} {}", fault.message);
        }
        let (start, end) = ends.expect("a run without a fault has been played");
        (played.script, Sequence { start, events, end })
    }
}

impl<C: Chart> Strategy for Walks<C> {
    type Tree = Walk<C>;
    type Value = Sequence<C>;

    fn new_tree(&self, runner: &mut TestRunner) -> NewTree<Self> {
        let best = self.play(|kit| {
            kit.rng = Rng::new(runner.rng().random());
            let steering = self.campaign.options.steering.clone();
            let steps = steering.steps.map(|longest| kit.rng.below(longest.saturating_add(1)));
            let searcher = Searcher::new(kit, Steering { steps, ..steering });
            kit.bias = Bias::Pointed;
            searcher
        });
        Ok(Walk { walks: self.clone(), best, trial: None, edits: Edits::default() })
    }
}

struct Walk<C: Chart> {
    walks: Walks<C>,
    best: (Script, Sequence<C>),
    trial: Option<(Script, Sequence<C>)>,
    edits: Edits,
}

impl<C: Chart> Walk<C> {
    fn propose(&mut self) -> bool {
        while let Some(edited) = self.edits.next(&self.best.0) {
            let trial = self.walks.play(|_| Replay::new(edited, false));
            if self.edits.is_worth_trying(&trial.0, &self.best.0) {
                self.trial = Some(trial);
                return true;
            }
        }
        false
    }
}

impl<C: Chart> ValueTree for Walk<C> {
    type Value = Sequence<C>;

    fn current(&self) -> Sequence<C> {
        self.trial.as_ref().unwrap_or(&self.best).1.clone()
    }

    fn simplify(&mut self) -> bool {
        if let Some(trial) = self.trial.take() {
            self.best = trial;
            self.edits.succeeded();
        }
        self.propose()
    }

    fn complicate(&mut self) -> bool {
        self.trial.take().map(|_| self.propose()).is_some()
    }
}
