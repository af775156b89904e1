//! Deals the events of a search into lanes.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;

use super::{Shape, obligations};
use crate::fault::Lane;
use crate::generate::{Choice, Kit, Model, Move, Repair};
use crate::run::{Progress, Source};
use crate::search::{LONGEST_RUN, Searcher, Steering};

/// The longest prefix, unless the test sets `steps`.
const LONGEST_BEFORE: usize = 30;
const LONGEST_AFTER: usize = 3;
/// How many events are offered a place before it is left empty.
const OFFERS: usize = 8;

type LanedMove = (Lane, Move);

pub(crate) struct Brancher {
    /// Made when there is a kit, unless the test has a source of its own.
    search: Option<Rc<RefCell<dyn Source>>>,
    steering: Steering,
    shape: Shape,
    /// Tells the body that the run is new, and has been checked here.
    fresh: Rc<Cell<bool>>,
    /// The places left to fill.
    places: VecDeque<Lane>,
    /// The lane of the current step.
    lane: Lane,
    /// The model after the prefix, and the steps since.
    fork: Option<(Box<dyn Model>, Vec<LanedMove>)>,
}

impl Brancher {
    pub fn new(
        search: Option<Rc<RefCell<dyn Source>>>,
        steering: Steering,
        shape: Shape,
        fresh: Rc<Cell<bool>>,
    ) -> Self {
        let (places, lane) = (VecDeque::new(), Lane::Before);
        Self { search, steering, shape, fresh, places, lane, fork: None }
    }

    fn lay_out(&mut self, kit: &mut Kit, fixed: usize) {
        let rng = &mut kit.rng;
        let before = fixed + rng.skewed(self.steering.steps.unwrap_or(LONGEST_BEFORE) + 1);
        let branches = 2 + rng.below(self.shape.branches - 1);
        let lengths: Vec<_> =
            (0..branches).map(|_| 1 + rng.below(self.shape.branch_steps)).collect();
        self.places = vec![Lane::Before; before].into();
        for round in 0..self.shape.branch_steps {
            let longer = (0..branches).filter(|&branch| lengths[branch] > round);
            self.places.extend(longer.map(|branch| Lane::Branch(branch + 1)));
        }
        self.places.extend(vec![Lane::After; rng.below(LONGEST_AFTER + 1)]);
    }

    /// Whether the move can be sent in every order, in the current lane.
    fn admits(&mut self, kit: &mut Kit, model: &dyn Model, sent: &Move) -> bool {
        if self.lane == Lane::Before {
            return sent.age == 0;
        }
        let (start, steps) = self.fork.get_or_insert_with(|| (model.fork(), Vec::new()));
        steps.push((self.lane, Rc::clone(sent)));
        let admitted = obligations::check(kit, &**start, steps, self.steering.refusals).is_ok();
        steps.truncate(steps.len() - usize::from(!admitted));
        admitted
    }
}

impl Source for Brancher {
    fn has_run(&mut self, run: u64) -> bool {
        self.search.as_ref().is_none_or(|search| search.borrow_mut().has_run(run))
    }

    fn begin(&mut self, kit: &mut Kit) -> Result<(Box<dyn Model>, Vec<Choice>), String> {
        let search = self.search.get_or_insert_with(|| {
            let steering = Steering { steps: Some(LONGEST_RUN), ..self.steering.clone() };
            Rc::new(RefCell::new(Searcher::new(kit, steering)))
        });
        let begun = search.borrow_mut().begin(kit);
        self.lay_out(kit, self.fixed());
        self.fork = None;
        self.fresh.set(true);
        begun
    }

    fn next(&mut self, kit: &mut Kit, run: &Progress<'_>) -> Result<Option<Move>, String> {
        let search = self.search.clone().expect("the run has begun");
        // A move that is turned down spoils the search's plan, as a fed event does.
        let mut fed = false;
        while let Some(lane) = self.places.pop_front() {
            self.lane = lane;
            for _ in 0..OFFERS {
                match search.borrow_mut().next(kit, &Progress { fed, ..*run })? {
                    Some(sent) if self.admits(kit, run.model, &sent) => return Ok(Some(sent)),
                    Some(_) => fed = true,
                    None => return Ok(None),
                }
            }
        }
        Ok(None)
    }

    fn recorded(&self, _: usize) -> Option<(Option<Choice>, Repair)> {
        let at = Lane::all(self.shape.branches).position(|lane| lane == self.lane);
        Some((at.map(Choice::nth), Repair::Nearest))
    }

    fn fixed(&self) -> usize {
        self.search.as_ref().map_or(0, |search| search.borrow().fixed())
    }
}
